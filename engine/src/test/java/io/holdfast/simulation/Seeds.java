package io.holdfast.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongFunction;

/**
 * The seeds that a test runs, and what their runs reached. {@code -Dholdfast.simulation.seeds=N} runs that many,
 * {@code -Dholdfast.simulation.firstSeed=N} begins at that one, and {@code -Dholdfast.simulation.seed=N} replays that one.
 */
final class Seeds {
    private Seeds() {}

    /** Returns null unless one seed is being replayed. */
    static Long replayed() {
        return Long.getLong("holdfast.simulation.seed");
    }

    /** A run of fewer seeds than by default need not reach everything. */
    static void run(String name, int byDefault, LongFunction<Trace> simulation, Collection<String> toReach) {
        if (replayed() != null) {
            System.out.println(simulation.apply(replayed()).last(Integer.MAX_VALUE));
            return;
        }
        long first = Long.getLong("holdfast.simulation.firstSeed", 1);
        int seeds = Integer.getInteger("holdfast.simulation.seeds", byDefault);
        long beganNanos = System.nanoTime();
        Map<String, Long> seen = new HashMap<>();
        for (long seed = first; seed < first + seeds; seed++) {
            simulation.apply(seed).lines().forEach(line -> seen.merge(line.what(), 1L, Long::sum));
        }
        long millisEach = (System.nanoTime() - beganNanos) / Timeline.MILLI / seeds;
        System.out.printf(
                "%s seeds of %s from %s, %s ms each: %s%n", seeds, name, first, millisEach, new TreeMap<>(seen));
        if (seeds >= byDefault) {
            assertThat(seen.keySet()).as("what the seeds reached").containsAll(toReach);
        }
    }
}
