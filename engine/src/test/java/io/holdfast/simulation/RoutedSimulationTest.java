package io.holdfast.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Takes the system properties of {@link Seeds}. */
class RoutedSimulationTest {
    private static final int DEFAULT_SEEDS = 60;

    @Test
    void transactionsOnSeveralStoresStayWholeAndLeasesComeToRest() {
        Stream<String> crashes = Stream.of(
                        "prepare INTENT",
                        "prepare PART",
                        "prepare XID",
                        "end INTENT",
                        "commit XID",
                        "prepare COMMIT_RECORD",
                        "commit PART",
                        "end PART",
                        "end COMMIT_RECORD")
                .map(step -> "crash after " + step);
        Stream<String> grants = Stream.of(
                "grant",
                "prefetch",
                "recall",
                "eviction",
                "commit under a grant",
                "prepare under a grant",
                "commit through a takeover",
                "commit across its node's promotion");

        Seeds.run(
                "ROUTED",
                DEFAULT_SEEDS,
                Simulation::runRouted,
                Stream.concat(crashes, grants).toList());
    }

    @Test
    void givesTheSameTraceForTheSameSeed() {
        assertThat(trace(1)).isEqualTo(trace(1)).isNotEqualTo(trace(2));
    }

    private static String trace(long seed) {
        return Simulation.runRouted(seed).last(Integer.MAX_VALUE);
    }
}
