package io.holdfast.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.store.Inbox.End;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What two scans may hand on, when rows were committed between them. */
class FirstRowsTest {
    private static final String A = "a00000001";
    private static final String LATER_A = "a00000002";
    private static final String B = "b00000001";

    private static FirstRows<End> confirmed(List<End> first, List<End> second, int limit) {
        return FirstRows.confirmed(first, second, limit, end -> end);
    }

    @Test
    void takesARowThatTheFirstScanPassedAndLeavesWhatCameAfterIt() {
        assertThat(confirmed(
                        List.of(new End(A, 2)),
                        List.of(new End(A, 1), new End(A, 2), new End(A, 3), new End(B, 1)),
                        10))
                .isEqualTo(new FirstRows<>(List.of(new End(A, 1), new End(A, 2)), false));
    }

    @Test
    void aFullScanSaysThatMoreFollowThoughRowsWereLeftOut() {
        assertThat(confirmed(List.of(new End(B, 1), new End(B, 2)), List.of(new End(A, 1), new End(B, 1)), 2))
                .isEqualTo(new FirstRows<>(List.of(new End(B, 1)), true));
    }

    @Test
    void aNodesLaterWriterWaitsForARowOfItsEarlierOne() {
        assertThat(confirmed(List.of(new End(LATER_A, 2)), List.of(new End(A, 1), new End(LATER_A, 2)), 10))
                .isEqualTo(new FirstRows<>(List.of(), true));
    }
}
