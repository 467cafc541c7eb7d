package io.holdfast.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.admin.Sampler;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SamplerTest {
    private long nowSeconds;
    private long costSeconds;
    private int reads;
    private boolean failing;
    private final List<Runnable> begun = new ArrayList<>();

    private int read() {
        nowSeconds += costSeconds;
        if (failing) {
            throw new IllegalStateException("down");
        }
        return ++reads;
    }

    private long nanos() {
        return TimeUnit.SECONDS.toNanos(nowSeconds);
    }

    /** Returns for how long the last reading is kept. */
    private long secondsKept(Sampler<Integer> sampler) {
        long start = nowSeconds;
        int last = reads;
        costSeconds = 0;
        while (sampler.get() == last) {
            nowSeconds++;
        }
        return nowSeconds - start;
    }

    @ParameterizedTest
    @CsvSource({"false, 40, 40, 0", "true, 0, 40, 0", "true, 2, 2, 18", "true, 40, 40, 20"})
    void onlyTwoSlowCountsInARowPutTheNextOffAndNeverPastAMinute(boolean costly, int first, int second, int kept) {
        Sampler<Integer> sampler = costly
                ? Sampler.costly(this::read, Runnable::run, this::nanos)
                : Sampler.cheap(this::read, Runnable::run, this::nanos);
        for (int cost : List.of(first, second)) {
            nowSeconds += 100;
            costSeconds = cost;
            sampler.get();
        }

        assertThat(secondsKept(sampler)).isEqualTo(kept);
    }

    @Test
    void aReadingThatHangsOrFailsLeavesTheLastValueWithItsAge() {
        Sampler<Integer> sampler = Sampler.cheap(this::read, begun::add, this::nanos);
        assertThat(sampler.refresh()).isNotDone();
        begun.remove(0).run();
        nowSeconds = 1;
        assertThat(sampler.refresh()).isNotDone();
        nowSeconds = 41;

        assertThat(sampler.refresh()).isNotDone();
        assertThat(begun).hasSize(1);
        assertThat(sampler.reading()).isEqualTo(new Sampler.Reading<>(1, 41_000, "", 40_000));

        failing = true;
        begun.remove(0).run();
        assertThat(sampler.reading()).isEqualTo(new Sampler.Reading<>(1, 41_000, "down", 0));
    }
}
