package io.holdfast.benchmarks.peers;

import io.holdfast.benchmarks.DatabaseBenchmark;
import io.holdfast.benchmarks.Options;
import io.holdfast.benchmarks.Product;
import io.holdfast.testkit.DatabaseServer;
import io.holdfast.testkit.FaultProxy;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;

/** Runs the workloads through a proxy that adds to each round trip, and counts them. */
public final class DistanceBenchmark implements DatabaseBenchmark {
    private static final String BATCHES = "SELECT last_batch FROM HF_LEASE";

    @Override
    public Map<String, String> defaults() {
        return Map.of(
                "databases",
                "postgresql,mysql",
                "workloads",
                "send1,send32,pipe,xa",
                "roundTripMillis",
                "1",
                "warmUpSeconds",
                "6",
                "seconds",
                "4");
    }

    @Override
    public void run(Product product, DatabaseServer server, Options options) throws Exception {
        for (Workload workload : options.choices("workloads", Workload.class)) {
            Site site = Site.on(server);
            try (FaultProxy proxy = FaultProxy.to(server.port())) {
                proxy.addToRoundTrips(Duration.ofMillis(options.number("roundTripMillis")));
                Traffic traffic = new Traffic(() -> Contender.HOLDFAST.start(site.through(server.port(), proxy)));
                Meter meter = traffic.start(workload);
                meter.measure(Duration.ZERO, Duration.ofSeconds(options.number("warmUpSeconds")));
                long batches = -site.number(BATCHES);
                long trips = -proxy.roundTrips();
                Meter.Reading reading = meter.measure(Duration.ZERO, Duration.ofSeconds(options.number("seconds")));
                batches += site.number(BATCHES);
                trips += proxy.roundTrips();
                traffic.check();
                traffic.stop();
                System.out.printf(
                        Locale.ROOT,
                        "%-7s %,7.0f a second, %.1f ms at the median, %.2f round trips for each batch%n",
                        workload,
                        reading.perSecond(),
                        reading.median() / 1e3,
                        (double) trips / batches);
            }
        }
    }
}
