package io.holdfast.internal.topics;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicPatternTest {

    @ParameterizedTest
    @CsvSource({
        "a.>, a, true", "a.>, a.b.c, true", "a.>, ab, false", "a.#, a, true", "a.*, a, false", "a.*, a.b, true",
                "a.*, a.b.c, false",
        "*.b, a.b, true", "a.#.z, a.z, true", "a.#.z, a.z.y.z, true", "a.#.z, a.z.y, false", "'#.*.#', a, true",
                "a*.#, ab, false", "a*.#, a*, true"
    })
    void matches(String pattern, String topic, boolean matches) {
        assertThat(new TopicPattern(pattern).matches(TopicPattern.wordsOf(topic)))
                .isEqualTo(matches);
    }

    /** Trying every split would never end here. */
    @Test
    void theLongestNamesDoNotMakeItSearchEverySplit() {
        assertThat(new TopicPattern("#.a.".repeat(240) + "b").matches(TopicPattern.wordsOf("a.".repeat(499) + "c")))
                .isFalse();
    }
}
