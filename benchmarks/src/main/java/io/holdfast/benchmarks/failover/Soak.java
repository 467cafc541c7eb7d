package io.holdfast.benchmarks.failover;

import io.holdfast.benchmarks.DatabaseBenchmark;
import io.holdfast.benchmarks.Options;
import io.holdfast.benchmarks.Product;
import io.holdfast.testkit.DatabaseServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Strikes a cluster with faults in a seeded order, and then accounts for every message. */
public final class Soak implements DatabaseBenchmark {
    @Override
    public Map<String, String> defaults() {
        return Map.ofEntries(
                Map.entry("databases", "postgresql,mysql"),
                Map.entry("faults", "200"),
                Map.entry("kinds", Stream.of(Fault.values()).map(Fault::name).collect(Collectors.joining(","))),
                Map.entry("seed", "1"),
                Map.entry("nodes", "3"),
                Map.entry("leaseMillis", "1500"),
                Map.entry("aimed", "false"),
                Map.entry("oneCommit", "false"),
                Map.entry("journaled", "false"),
                Map.entry("routed", "false"),
                Map.entry("spreadLeases", "false"),
                Map.entry("settings", ""));
    }

    @Override
    public void run(Product product, DatabaseServer server, Options options) throws Exception {
        Random random = new Random(options.number("seed"));
        boolean journaled = options.flag("journaled");
        // A frozen master keeps the lock on the folder.
        List<Fault> faults = options.choices("kinds", Fault.class).stream()
                .filter(fault -> !journaled || (fault != Fault.FREEZE && fault != Fault.FREEZE_IN_TRANSACTION))
                .toList();
        Map<String, String> settings =
                new HashMap<>(Map.of("spreadLeases", Boolean.toString(options.flag("spreadLeases"))));
        if (journaled) {
            settings.put(
                    "journalDirectory",
                    Files.createTempDirectory(Path.of("").toAbsolutePath(), "journal")
                            .toString());
            settings.put("checkpointMillis", "200");
        }
        if (options.flag("oneCommit")) {
            settings.put(NodeProgram.ONE_COMMIT, "true");
        }
        for (String setting : options.text("settings").split(";", -1)) {
            String[] keyAndValue = setting.split("=", 2);
            if (!setting.isEmpty()) {
                settings.put(keyAndValue[0], keyAndValue[1]);
            }
        }
        Cluster.Shape shape = new Cluster.Shape(
                options.number("nodes"),
                options.flag("aimed"),
                Duration.ofMillis(options.number("leaseMillis")),
                settings);
        Stores stores = options.flag("routed") ? Stores.two(server) : Stores.one(server.newStore());
        Map<Fault, Integer> struck = new EnumMap<>(Fault.class);
        try (Cluster cluster = new Cluster(product, server, stores, shape, Path.of("logs"))) {
            for (int i = 1; i <= options.number("faults"); i++) {
                Fault fault = faults.get(random.nextInt(faults.size()));
                System.out.printf(
                        "%3s %-30s served after %5s ms%n",
                        i, fault, fault.strike(cluster, random).toMillis());
                struck.merge(fault, 1, Integer::sum);
                cluster.throwFindings();
            }
            System.out.println(struck);
            System.out.println(cluster.audit().orThrow());
        }
    }
}
