package io.holdfast.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.simulation.Faults.Fault;
import io.holdfast.simulation.MemoryDatabase.Defect;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Takes the system properties of {@link Seeds}. */
class SimulationTest {
    private static final int DEFAULT_SEEDS = 100;

    @Test
    void keepsEveryPromiseOfQueues() {
        runSeeds(
                Scenario.QUEUES,
                Set.of(Fault.ROW_LOCKED, Fault.GRANT_LOCKED),
                List.of("stale delivery of a consumed message", "loss reported"));
    }

    @Test
    void keepsEveryPromiseOfDispatch() {
        runSeeds(
                Scenario.DISPATCH,
                Set.of(Fault.TAIL_LOST),
                List.of(
                        "subscribed on master",
                        "subscribed on standby",
                        "delivery from a topic",
                        "delivery from a topic by selector",
                        "delivery from a queue by selector",
                        "delivery in a group",
                        "delayed",
                        "delivery after a delay",
                        "CONSUMED",
                        "EXPIRED",
                        "DEAD_LETTER",
                        "publish on a deposed master",
                        "master cut off",
                        "master put to sleep",
                        "Xid reused",
                        "lock met in the storm",
                        "lock met in the calm",
                        "lock before a commit",
                        "grant locked before a commit",
                        "first delivery after a recall",
                        "non-persistent delivery on a standby",
                        "lock before a posted decision"));
    }

    @ParameterizedTest
    @EnumSource
    void givesTheSameTraceForTheSameSeed(Scenario scenario) {
        for (long seed = 1; seed <= 3; seed++) {
            assertThat(trace(scenario, seed)).isEqualTo(trace(scenario, seed)).isNotEqualTo(trace(scenario, seed + 1));
        }
    }

    @Test
    void catchesTheRemovalOfTheFence() {
        assertThatThrownBy(() -> runDefaultSeeds(Defect.NO_FENCE))
                .hasMessageContaining("ONE_MASTER")
                .hasMessageContaining("-pl engine")
                .hasMessageContaining("-Dholdfast.simulation.seed=");
    }

    @Test
    void catchesTheRemovalOfTheLostReplyCheck() {
        assertThatThrownBy(() -> runDefaultSeeds(Defect.NO_LOST_REPLY_CHECK)).hasMessageContaining("EXACTLY_ONCE");
    }

    @Test
    void catchesTheRemovalOfTheCompareAndSet() {
        assertThatThrownBy(() -> runDefaultSeeds(Defect.NO_COMPARE_AND_SET))
                .hasMessageFindingMatch("a confirmed consumption is not on record|a message was consumed twice");
    }

    private static void runSeeds(Scenario scenario, Set<Fault> leftOut, List<String> ofScenario) {
        List<String> toReach = new ArrayList<>(ofScenario);
        Stream.of(Fault.values())
                .filter(fault -> !leftOut.contains(fault))
                .map(Enum::name)
                .forEach(toReach::add);
        toReach.addAll(List.of("reply lost", "commit lost", "freeze in call", "recovery", "error"));
        toReach.addAll(List.of(
                "grant",
                "prefetch",
                "recall",
                "eviction",
                "commit under a grant",
                "prepare under a grant",
                "commit refused",
                "commit through a takeover",
                "commit across its node's promotion"));
        Seeds.run(scenario.name(), DEFAULT_SEEDS, seed -> Simulation.run(scenario, seed, Defect.NONE), toReach);
    }

    private static String trace(Scenario scenario, long seed) {
        return Simulation.run(scenario, seed, Defect.NONE).last(Integer.MAX_VALUE);
    }

    private static void runDefaultSeeds(Defect defect) {
        for (long seed = 1; seed <= DEFAULT_SEEDS; seed++) {
            Simulation.run(Scenario.QUEUES, seed, defect);
        }
    }
}
