package io.holdfast.benchmarks.peers;

import io.holdfast.jms.HoldfastConnectionFactory;
import java.util.List;
import java.util.Properties;

/** A provider with one way of storing. */
enum Contender {
    HOLDFAST,
    /** A journal in front of the database. */
    HOLDFAST_JOURNALED,
    /** The consumers are on a second node. */
    HOLDFAST_STANDBY,
    /** On files, KahaDB with concurrent store and dispatch. */
    CLASSIC,
    /** KahaDB without. */
    CLASSIC_SERIAL,
    /** On files, ASYNCIO. */
    ARTEMIS,
    ARTEMIS_NIO,
    /** The consumers connect over TCP. */
    CLASSIC_TCP,
    ARTEMIS_TCP,
    /** No provider: see {@link Ceiling}. */
    CEILING;

    boolean isPeer() {
        return this != HOLDFAST && this != HOLDFAST_JOURNALED && this != HOLDFAST_STANDBY && this != CEILING;
    }

    /** Says whether the consumers are apart from the broker or the master. */
    boolean isRemote() {
        return this == HOLDFAST_STANDBY || this == CLASSIC_TCP || this == ARTEMIS_TCP;
    }

    boolean runsOn(Place place, Workload workload) {
        return switch (this) {
            case HOLDFAST -> true;
            case HOLDFAST_STANDBY, CLASSIC_TCP, ARTEMIS_TCP -> place == Place.POSTGRESQL && workload == Workload.PIPE;
            case CEILING -> workload == Workload.SEND1 || workload == Workload.SEND32;
            case HOLDFAST_JOURNALED -> place == Place.POSTGRESQL;
            case CLASSIC, ARTEMIS -> place != Place.SQLITE;
            case CLASSIC_SERIAL, ARTEMIS_NIO -> place == Place.FILE;
        };
    }

    Provider start(Site site) throws Exception {
        return switch (this) {
            case HOLDFAST, HOLDFAST_JOURNALED, HOLDFAST_STANDBY -> holdfast(site);
            case CLASSIC, CLASSIC_SERIAL, CLASSIC_TCP -> Classic.start(site, this == CLASSIC, isRemote());
            case ARTEMIS, ARTEMIS_NIO, ARTEMIS_TCP -> Artemis.start(site, this == ARTEMIS, isRemote());
            case CEILING -> throw new IllegalStateException("The ceiling is no provider");
        };
    }

    private Provider holdfast(Site site) {
        Properties settings = site.holdfastSettings("bench");
        if (this == HOLDFAST_JOURNALED) {
            settings.put("journalDirectory", site.folder().resolve("front").toString());
        }
        HoldfastConnectionFactory factory = new HoldfastConnectionFactory(settings);
        if (this == HOLDFAST_STANDBY) {
            Properties second = site.holdfastSettings("standby");
            second.put("canBeMaster", "false");
            factory.createContext().close();
            HoldfastConnectionFactory standby = new HoldfastConnectionFactory(second);
            return new Provider(factory, standby, factory, List.of(standby, factory));
        }
        return new Provider(factory, factory, factory, List.of(factory));
    }
}
