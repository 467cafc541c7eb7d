package io.holdfast.internal.settings;

import io.holdfast.internal.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The settings {@code policies.NAME.*}, which give the destinations that match a pattern values of their own. */
final class Policies {
    static final String PREFIX = "policies.";

    private static final String DESTINATIONS = "destinations";
    private static final Pattern KEY = Pattern.compile("(?i)policies\\.([\\w-]{1,60})\\.(\\w{1,60})");
    private static final ValueFormat PATTERNS = ValueFormat.text(4000);
    private static final List<Setting> BY_DESTINATION = List.of(
            Setting.MAX_DELIVERIES,
            Setting.IMMEDIATE_REDELIVERIES,
            Setting.REDELIVERY_DELAY_MILLIS,
            Setting.MAX_REDELIVERY_DELAY_MILLIS,
            Setting.DEAD_LETTER_QUEUE,
            Setting.EXPIRY_QUEUE,
            Setting.DEDUP_WINDOW_MILLIS,
            Setting.EXCLUSIVE);

    private record Rule(String policy, DestinationPattern pattern, Map<Setting, String> values) {}

    private final List<Rule> rules = new ArrayList<>();

    /** Takes clean values under their clean keys. */
    Policies(Map<String, String> given) {
        Map<String, Map<String, String>> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        given.forEach((key, value) -> {
            String[] parts = key.split("\\.", -1);
            byName.computeIfAbsent(parts[1], name -> new HashMap<>()).put(parts[2], value);
        });
        byName.forEach(this::add);
        rules.sort(Comparator.comparing(Rule::pattern, DestinationPattern.MOST_SPECIFIC_FIRST));
    }

    private void add(String name, Map<String, String> given) {
        String key = PREFIX + name + "." + DESTINATIONS;
        String patterns = given.remove(DESTINATIONS);
        if (patterns == null) {
            throw new SettingException("Setting %s is needed, to say where that policy applies.".formatted(key));
        }
        Map<Setting, String> values = new EnumMap<>(Setting.class);
        given.forEach((setting, value) -> values.put(Setting.named(setting), value));
        for (String text : patterns.split(",", -1)) {
            DestinationPattern pattern = DestinationPattern.parse(key, text.strip());
            for (Rule rule : rules) {
                if (rule.pattern().equals(pattern) && !rule.policy().equals(name)) {
                    throw new SettingException("Policies '%s' and '%s' both have the pattern '%s'. Keep it in one."
                            .formatted(rule.policy(), name, Text.printable(text.strip())));
                }
            }
            rules.add(new Rule(name, pattern, values));
        }
    }

    /** Reads the setting {@code policies}, which holds these settings where only fixed names can be set. */
    static List<Map.Entry<String, String>> entriesIn(String text) {
        List<Map.Entry<String, String>> entries = new ArrayList<>();
        for (String entry : text.split(";", -1)) {
            String[] parts = entry.split("=", 2);
            if (parts.length == 2) {
                entries.add(Map.entry(PREFIX + parts[0].strip(), parts[1]));
            } else if (!entry.isBlank()) {
                throw new SettingException(
                        "Setting policies holds '%s'. Write NAME.SETTING=VALUE, with semicolons between entries."
                                .formatted(Text.printable(entry.strip())));
            }
        }
        return entries;
    }

    /** Returns the key in its own spelling, if it is a policy's. */
    static Optional<String> key(String given) {
        Matcher key = KEY.matcher(given);
        if (!key.matches()) {
            return Optional.empty();
        }
        List<String> known = Stream.concat(
                        Stream.of(DESTINATIONS), BY_DESTINATION.stream().map(Setting::key))
                .toList();
        String last = known.stream()
                .filter(key.group(2)::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> new SettingException(
                        "Unknown setting '%s'. A policy may set: %s.".formatted(given, String.join(", ", known))));
        return Optional.of(PREFIX + key.group(1) + "." + last);
    }

    static ValueFormat formOf(String key) {
        String last = key.substring(key.lastIndexOf('.') + 1);
        return last.equals(DESTINATIONS) ? PATTERNS : Setting.named(last).form();
    }

    Map<Setting, String> valuesFor(boolean topic, String name) {
        return rules.stream()
                .filter(rule -> rule.pattern().matches(topic, name))
                .map(Rule::values)
                .findFirst()
                .orElse(Map.of());
    }

    Stream<String> valuesOf(Setting setting) {
        return rules.stream().flatMap(rule -> Stream.ofNullable(rule.values().get(setting)));
    }
}
