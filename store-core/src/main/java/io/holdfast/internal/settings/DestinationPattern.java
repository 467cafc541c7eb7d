package io.holdfast.internal.settings;

import io.holdfast.internal.text.Text;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Words separated by dots, where {@code *} is any one word and a last {@code >} is one or more. {@code queue:} or
 * {@code topic:} in front limits it to that kind.
 */
public record DestinationPattern(String kind, List<String> words) {
    /** At the first word that differs, a name beats {@code *}, which beats {@code >}. Then a kind beats none. */
    public static final Comparator<DestinationPattern> MOST_SPECIFIC_FIRST = Comparator.comparing(
                    DestinationPattern::shape)
            .thenComparing(pattern -> pattern.kind().isEmpty());

    private static final Pattern KIND = Pattern.compile("(?i)(queue|topic):(.*)");

    public static DestinationPattern parse(String key, String text) {
        Matcher limited = KIND.matcher(text);
        String kind = limited.matches() ? limited.group(1).toLowerCase(Locale.ROOT) : "";
        String names = kind.isEmpty() ? text : limited.group(2).strip();
        List<String> words = List.of(names.split("\\.", -1));
        for (int i = 0; i < words.size(); i++) {
            String word = words.get(i);
            if (names.isEmpty() || !(word.matches("[^*>]*|\\*") || (word.equals(">") && i == words.size() - 1))) {
                throw new SettingException(
                        "Setting %s holds '%s'. In a pattern * stands for one whole word between dots, and > for the rest of the name."
                                .formatted(key, Text.printable(text)));
            }
        }
        return new DestinationPattern(kind, words);
    }

    public String text() {
        return (kind.isEmpty() ? "" : kind + ":") + String.join(".", words);
    }

    public boolean matches(boolean topic, String name) {
        if (kind.equals(topic ? "queue" : "topic")) {
            return false;
        }
        String[] given = name.split("\\.", -1);
        for (int i = 0; i < Math.min(words.size(), given.length); i++) {
            if (words.get(i).equals(">")) {
                return true;
            }
            if (!words.get(i).equals("*") && !words.get(i).equals(given[i])) {
                return false;
            }
        }
        return given.length == words.size();
    }

    private String shape() {
        return words.stream()
                .map(word -> word.equals(">") ? "2" : word.equals("*") ? "1" : "0")
                .collect(Collectors.joining());
    }
}
