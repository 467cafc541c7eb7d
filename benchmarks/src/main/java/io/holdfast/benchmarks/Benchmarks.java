package io.holdfast.benchmarks;

import io.holdfast.benchmarks.failover.PatroniBenchmark;
import io.holdfast.benchmarks.failover.Soak;
import io.holdfast.benchmarks.failover.TakeoverBenchmark;
import io.holdfast.benchmarks.peers.CliffsBenchmark;
import io.holdfast.benchmarks.peers.ClusterBenchmark;
import io.holdfast.benchmarks.peers.DistanceBenchmark;
import io.holdfast.benchmarks.peers.EnduranceBenchmark;
import io.holdfast.benchmarks.peers.PeersBenchmark;
import io.holdfast.benchmarks.scaling.ScalingBenchmark;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** {@code mvn verify -pl benchmarks -am -Dbenchmark="NAME key=value ..."}; see docs/performance.md. */
public final class Benchmarks {
    private static final Map<String, Benchmark> ALL = new TreeMap<>(Map.ofEntries(
            Map.entry("takeover", new TakeoverBenchmark()),
            Map.entry("soak", new Soak()),
            Map.entry("scaling", new ScalingBenchmark()),
            Map.entry("peers", new PeersBenchmark()),
            Map.entry("cliffs", new CliffsBenchmark()),
            Map.entry("distance", new DistanceBenchmark()),
            Map.entry("endurance", new EnduranceBenchmark()),
            Map.entry("cluster", new ClusterBenchmark()),
            Map.entry("breadth", new BreadthBenchmark()),
            Map.entry("backlog", new BacklogBenchmark()),
            Map.entry("journal", new JournalBenchmark()),
            Map.entry("patroni", new PatroniBenchmark()),
            Map.entry("drain", new DrainBenchmark())));

    private Benchmarks() {}

    public static void main(String[] arguments) throws Exception {
        Benchmark benchmark = arguments.length == 0 ? null : ALL.get(arguments[0]);
        if (benchmark == null) {
            throw new IllegalArgumentException("Name one of the benchmarks " + ALL.keySet());
        }
        System.out.println("== " + arguments[0]);
        benchmark.run(new Options(benchmark.defaults(), List.of(arguments).subList(1, arguments.length)));
    }
}
