package io.holdfast.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class KeyRunsTest {
    private final KeyRuns runs = new KeyRuns();

    private Set<String> keys() {
        return runs.longest(Integer.MAX_VALUE, 1).stream()
                .flatMap(run ->
                        LongStream.rangeClosed(run.first(), run.last()).mapToObj(number -> run.writer() + number))
                .collect(Collectors.toSet());
    }

    @Test
    void holdsExactlyItsKeysWhateverTheirOrder() {
        Random random = new Random(1);
        Set<String> expected = new HashSet<>();
        for (int step = 0; step < 3000; step++) {
            String writer = random.nextBoolean() ? "a" : "b";
            int number = random.nextInt(400);
            runs.add(writer, number);
            expected.add(writer + number);
            assertThat(keys()).isEqualTo(expected);
        }
    }

    @Test
    void joinsRunsWhenTheirGapIsFilled() {
        LongStream.of(1, 2, 4, 5, 3, 9).forEach(number -> runs.add("a", number));

        assertThat(runs.longest(5, 2)).containsExactly(new KeyRuns.Run("a", 1, 5));
    }

    @Test
    void forgetsShortRunsFirst() {
        LongStream.rangeClosed(1, 10).forEach(number -> runs.add("a", number));
        LongStream.range(0, 5L * KeyRuns.MOST_RUNS).forEach(number -> runs.add("b", 2 * number));

        assertThat(runs.longest(Integer.MAX_VALUE, 1))
                .hasSizeLessThanOrEqualTo(KeyRuns.MOST_RUNS)
                .contains(new KeyRuns.Run("a", 1, 10));
    }
}
