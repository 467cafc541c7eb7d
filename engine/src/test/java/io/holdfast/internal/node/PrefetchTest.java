package io.holdfast.internal.node;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PrefetchTest {
    private final Prefetch prefetch = new Prefetch();

    // The clock overflows during a test, as System.nanoTime may.
    private long nanos = Long.MAX_VALUE - 1_000_000;

    private void consume(int messages, long microsEach, int weight) {
        for (int i = 0; i < messages; i++) {
            prefetch.delivered(nanos, weight);
            nanos += microsEach * 1000;
            prefetch.asked(nanos);
        }
    }

    @Test
    void beginsAfterEightQuickRequestsAndGrowsByOneToSixtyFour() {
        consume(8, 10, 1);
        assertThat(prefetch.messages()).isZero();

        consume(3, 10, 1);
        assertThat(prefetch.messages()).isEqualTo(3);

        consume(500, 10, 1);
        assertThat(prefetch.messages()).isEqualTo(64);
    }

    @Test
    void coversATenthOfASecondOfWorkAndFollowsAChangeOfPace() {
        consume(100, 10_000, 1);
        assertThat(prefetch.messages()).isEqualTo(10);

        consume(30, 40_000, 1);
        assertThat(prefetch.messages()).isEqualTo(2);
    }

    @Test
    void staysWithin256Kibibytes() {
        consume(100, 10, 16 << 10);
        assertThat(prefetch.messages()).isEqualTo(16);

        consume(1, 10, 300 << 10);
        assertThat(prefetch.messages()).isZero();
    }

    @Test
    void warmsUpAnewAfterOneSlowMessage() {
        consume(100, 10, 1);

        consume(1, 100_001, 1);
        consume(8, 10, 1);

        assertThat(prefetch.messages()).isZero();
    }

    @Test
    void warmsUpAnewAfterAReset() {
        consume(100, 10, 1);

        prefetch.reset();
        consume(8, 10, 1);

        assertThat(prefetch.messages()).isZero();
    }

    @Test
    void requestsThatGetNothingNeitherCountNorEndAStreak() {
        consume(10, 10, 1);

        for (int i = 0; i < 20; i++) {
            nanos += 1_000_000_000;
            prefetch.asked(nanos);
        }

        assertThat(prefetch.messages()).isEqualTo(2);
    }
}
