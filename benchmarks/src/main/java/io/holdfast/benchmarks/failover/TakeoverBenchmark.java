package io.holdfast.benchmarks.failover;

import static java.util.Objects.requireNonNull;

import io.holdfast.benchmarks.DatabaseBenchmark;
import io.holdfast.benchmarks.Options;
import io.holdfast.benchmarks.Product;
import io.holdfast.internal.settings.Setting;
import io.holdfast.testkit.DatabaseServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;

/** Times each fault to the next delivery, at the default lease. */
public final class TakeoverBenchmark implements DatabaseBenchmark {
    private static final Duration LEASE =
            Duration.ofMillis(Long.parseLong(Setting.LEASE_MILLIS.defaultValue().orElseThrow()));
    private static final Duration PAST_LEASE = LEASE.plusSeconds(2);
    private static final Map<Fault, Duration> TARGETS = new EnumMap<>(Map.of(
            Fault.KILL,
            Duration.ofSeconds(1),
            Fault.CLEAN_STOP,
            Duration.ofSeconds(1),
            Fault.FREEZE,
            PAST_LEASE,
            Fault.FREEZE_IN_TRANSACTION,
            PAST_LEASE,
            Fault.PARTITION,
            PAST_LEASE,
            Fault.PARTITION_IN_TRANSACTION,
            PAST_LEASE,
            Fault.DATABASE_RESTART,
            Duration.ofSeconds(2),
            Fault.DATABASE_OUTAGE,
            Duration.ofSeconds(2)));

    @Override
    public Map<String, String> defaults() {
        return Map.of(
                "databases",
                "postgresql,mysql",
                "rounds",
                "5",
                "kinds",
                TARGETS.keySet().stream().map(Fault::name).collect(Collectors.joining(",")));
    }

    @Override
    public void run(Product product, DatabaseServer server, Options options) throws Exception {
        Random phases = new Random(1);
        Map<Fault, List<Long>> millis = new EnumMap<>(Fault.class);
        try (Cluster cluster = Cluster.readable(product, server, 2, LEASE, Path.of("logs"))) {
            for (int round = 0; round < options.number("rounds"); round++) {
                for (Fault fault : options.choices("kinds", Fault.class)) {
                    cluster.awaitSteady();
                    // So that the fault falls anywhere between two renewals.
                    Load.pause(Duration.ofMillis(phases.nextLong(LEASE.toMillis() / 4)));
                    millis.computeIfAbsent(fault, unused -> new ArrayList<>())
                            .add(fault.strike(cluster, phases).toMillis());
                }
            }
            System.out.println(cluster.audit().orThrow());
        }
        millis.forEach(TakeoverBenchmark::report);
    }

    private static void report(Fault fault, List<Long> millis) {
        List<Long> sorted = millis.stream().sorted().toList();
        long worst = sorted.get(sorted.size() - 1);
        long target = requireNonNull(TARGETS.get(fault)).toMillis();
        System.out.printf(
                "%-26s median %5s ms, %5s to %5s, target %5s %s%n",
                fault, sorted.get(sorted.size() / 2), sorted.get(0), worst, target, worst <= target ? "met" : "MISSED");
    }
}
