package io.holdfast.benchmarks.peers;

import io.holdfast.jms.HoldfastConnectionFactory;
import java.util.List;
import java.util.Properties;

/** A provider with one way of storing. */
enum Contender {
    HOLDFAST,
    /** A journal in front of the database. */
    HOLDFAST_JOURNALED,
    /** On files, KahaDB with concurrent store and dispatch. */
    CLASSIC,
    /** KahaDB without. */
    CLASSIC_SERIAL,
    /** On files, ASYNCIO. */
    ARTEMIS,
    ARTEMIS_NIO,
    /** No provider: see {@link Ceiling}. */
    CEILING;

    boolean isPeer() {
        return this != HOLDFAST && this != HOLDFAST_JOURNALED && this != CEILING;
    }

    boolean runsOn(Place place, Workload workload) {
        return switch (this) {
            case HOLDFAST -> true;
            case CEILING -> workload == Workload.SEND1 || workload == Workload.SEND32;
            case HOLDFAST_JOURNALED -> place == Place.POSTGRESQL;
            case CLASSIC, ARTEMIS -> place != Place.SQLITE;
            case CLASSIC_SERIAL, ARTEMIS_NIO -> place == Place.FILE;
        };
    }

    Provider start(Site site) throws Exception {
        return switch (this) {
            case HOLDFAST, HOLDFAST_JOURNALED -> holdfast(site);
            case CLASSIC, CLASSIC_SERIAL -> Classic.start(site, this == CLASSIC);
            case ARTEMIS, ARTEMIS_NIO -> Artemis.start(site, this == ARTEMIS);
            case CEILING -> throw new IllegalStateException("The ceiling is no provider");
        };
    }

    private Provider holdfast(Site site) {
        Properties settings = site.holdfastSettings("bench");
        if (this == HOLDFAST_JOURNALED) {
            settings.put("journalDirectory", site.folder().resolve("front").toString());
        }
        HoldfastConnectionFactory factory = new HoldfastConnectionFactory(settings);
        return new Provider(factory, factory, List.of(factory));
    }
}
