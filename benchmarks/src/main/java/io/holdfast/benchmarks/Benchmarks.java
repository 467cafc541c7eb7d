package io.holdfast.benchmarks;

import io.holdfast.benchmarks.failover.Soak;
import io.holdfast.benchmarks.failover.TakeoverBenchmark;
import io.holdfast.testkit.DatabaseServer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** {@code mvn verify -pl benchmarks -am -Dbenchmark="NAME key=value ..."}; see docs/benchmarks.md. */
public final class Benchmarks {
    private static final Map<String, Benchmark> ALL = new TreeMap<>(
            Map.of("takeover", new TakeoverBenchmark(), "soak", new Soak(), "backlog", new BacklogBenchmark()));

    private Benchmarks() {}

    public static void main(String[] arguments) throws Exception {
        Benchmark benchmark = arguments.length == 0 ? null : ALL.get(arguments[0]);
        if (benchmark == null) {
            throw new IllegalArgumentException("Name one of the benchmarks " + ALL.keySet());
        }
        Options options = new Options(benchmark.defaults(), List.of(arguments).subList(1, arguments.length));
        for (Product product : options.products()) {
            try (DatabaseServer server = product.start()) {
                System.out.println("== " + arguments[0] + " on " + product);
                benchmark.run(product, server, options);
            }
        }
    }
}
