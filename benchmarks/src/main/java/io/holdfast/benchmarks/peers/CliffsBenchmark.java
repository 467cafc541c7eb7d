package io.holdfast.benchmarks.peers;

import static java.util.Objects.requireNonNull;

import io.holdfast.benchmarks.Benchmark;
import io.holdfast.benchmarks.Options;
import io.holdfast.benchmarks.Product;
import io.holdfast.testkit.DatabaseServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs each {@link Variant} of two workloads, and gives what a message costs beside a plain one. */
public final class CliffsBenchmark implements Benchmark {
    private static final int CEILING_ROWS = 32;

    @Override
    public Map<String, String> defaults() {
        return Map.of(
                "store",
                "postgresql",
                "workloads",
                "send32,pipe",
                "variants",
                Stream.of(Variant.values())
                        .map(variant -> variant.name().toLowerCase(Locale.ROOT))
                        .collect(Collectors.joining(",")),
                "warmUpSeconds",
                "5",
                "seconds",
                "4");
    }

    @Override
    public void run(Options options) throws Exception {
        Place place = options.choices("store", Place.class).get(0);
        try (DatabaseServer server = place.product().map(Product::start).orElse(null)) {
            Path logs = Files.createDirectories(Path.of("logs", "cliffs").toAbsolutePath());
            Stores stores = new Stores(place, server, logs);
            for (Workload workload : options.choices("workloads", Workload.class)) {
                // The first is the warm-up.
                micros(stores, workload, Variant.PLAIN, options);
                double plain = micros(stores, workload, Variant.PLAIN, options);
                for (Variant variant : options.choices("variants", Variant.class)) {
                    if (variant.concerns(workload) && (server != null || variant.refusalPeriod() == 0)) {
                        double cost = variant == Variant.PLAIN ? plain : micros(stores, workload, variant, options);
                        double ofBytes = variant.bodyBytes() == Variant.PLAIN.bodyBytes()
                                ? 0
                                : ceilingMicros(stores, variant) - ceilingMicros(stores, Variant.PLAIN);
                        System.out.printf(
                                Locale.ROOT,
                                "%-7s %-15s %,7.0f µs a message; a plain one and the bytes alone take %,7.0f: %5.2f times%n",
                                workload,
                                variant,
                                cost,
                                plain + ofBytes,
                                cost / (plain + ofBytes));
                    }
                }
            }
        }
    }

    private static double micros(Stores stores, Workload workload, Variant variant, Options options) throws Exception {
        Site site = stores.create();
        Traffic traffic = new Traffic(() -> Contender.HOLDFAST.start(site), variant);
        if (variant.refusalPeriod() > 0) {
            traffic.awaitOpen();
            requireNonNull(stores.server())
                    .execute(
                            site.url(),
                            "ALTER TABLE HF_MESSAGE ADD CHECK (priority <> %s)".formatted(Traffic.REFUSED_PRIORITY));
        }
        Meter.Reading reading = traffic.start(workload)
                .measure(
                        Duration.ofSeconds(options.number("warmUpSeconds")),
                        Duration.ofSeconds(options.number("seconds")));
        traffic.check();
        traffic.stop();
        stores.delete(site);
        return 1e6 / reading.perSecond();
    }

    private static double ceilingMicros(Stores stores, Variant variant) throws Exception {
        Site site = stores.create();
        Meter.Reading reading = Ceiling.measure(site, CEILING_ROWS, variant.bodyBytes(), Duration.ofSeconds(3));
        stores.delete(site);
        return 1e6 / reading.perSecond();
    }
}
