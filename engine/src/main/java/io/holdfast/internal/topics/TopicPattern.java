package io.holdfast.internal.topics;

import java.util.List;

/**
 * The topic of a subscription that has wildcards. Between dots, {@code *} is one word, and {@code #} or {@code >} is any
 * number of words, or none.
 */
public final class TopicPattern {
    private final List<String> words;

    TopicPattern(String name) {
        this.words = wordsOf(name);
    }

    public static boolean hasWildcard(String name) {
        return wordsOf(name).stream().anyMatch(word -> word.equals("*") || isMany(word));
    }

    static List<String> wordsOf(String name) {
        return List.of(name.split("\\.", -1));
    }

    private static boolean isMany(String word) {
        return word.equals("#") || word.equals(">");
    }

    /** Goes back only to the last wildcard for many words, so that no pattern takes more than quadratic time. */
    boolean matches(List<String> topic) {
        int next = 0;
        int lastMany = -1;
        int takenTo = 0;
        for (int at = 0; at < topic.size(); ) {
            String word = next < words.size() ? words.get(next) : null;
            if (word != null && isMany(word)) {
                lastMany = next++;
                takenTo = at;
            } else if (word != null && (word.equals("*") || word.equals(topic.get(at)))) {
                next++;
                at++;
            } else if (lastMany >= 0) {
                next = lastMany + 1;
                at = ++takenTo;
            } else {
                return false;
            }
        }
        return words.subList(next, words.size()).stream().allMatch(TopicPattern::isMany);
    }
}
