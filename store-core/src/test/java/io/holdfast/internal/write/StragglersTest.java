package io.holdfast.internal.write;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class StragglersTest {
    private static final long NOW = -5_000;
    private static final long WRITE = 1_000;

    private final Stragglers stragglers = new Stragglers();

    @Test
    void aLoneCallerAndAnIdleWriterNeverWait() {
        assertThat(stragglers.timeLeft(1, NOW)).isZero();

        stragglers.written(1, 0, WRITE, NOW);
        assertThat(stragglers.timeLeft(1, NOW)).isZero();

        stragglers.written(8, 0, WRITE, NOW);
        assertThat(stragglers.timeLeft(1, NOW + WRITE)).isZero();
    }

    @Test
    void theWaitEndsWhenAllAreBackAndIsShortHoweverSlowTheWrite() {
        stragglers.written(4, 3, WRITE, NOW);
        assertThat(stragglers.timeLeft(6, NOW + 400)).isEqualTo(600);
        assertThat(stragglers.timeLeft(7, NOW + 400)).isZero();

        stragglers.written(7, 0, Duration.ofSeconds(10).toNanos(), NOW);
        assertThat(stragglers.timeLeft(1, NOW)).isEqualTo(Stragglers.LONGEST_WAIT_NANOS);
    }

    @Test
    void aWaitInVainIsNotTriedAgainForAWhile() {
        stragglers.written(4, 4, WRITE, NOW);

        for (int batch = 0; batch < Stragglers.BATCHES_WITHOUT_WAIT; batch++) {
            stragglers.written(4, 4, WRITE, NOW);
            assertThat(stragglers.timeLeft(4, NOW)).isZero();
        }

        stragglers.written(4, 4, WRITE, NOW);
        assertThat(stragglers.timeLeft(4, NOW)).isEqualTo(WRITE);
    }
}
