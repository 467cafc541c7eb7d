package io.holdfast.internal.wildfly;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.as.controller.OperationContext;
import org.jboss.as.controller.OperationFailedException;
import org.jboss.dmr.ModelNode;
import org.jboss.dmr.Property;

/** Turns one Artemis server's address settings into the adapter's settings for redelivery and dead letters. */
record AddressSettings(OperationContext context, ModelNode server, Notes notes) {
    private static final String TYPE = "address-setting";
    private static final int MOST_DELIVERIES = 1_000_000;

    /** These change what consumers get. The others are about Artemis's own paging and housekeeping. */
    private static final List<String> LACKING = List.of(
            "last-value-queue",
            "default-last-value-key",
            "default-non-destructive",
            "default-purge-on-no-consumers",
            "default-ring-size",
            "expiry-delay",
            "min-expiry-delay",
            "max-expiry-delay",
            "default-max-consumers");

    interface Notes {
        void add(String type, String name, String reason);
    }

    /** Says whether the adapter, if there is one, leaves all of these settings at their defaults. */
    static boolean areUnsetIn(ModelNode adapter) {
        return Profile.children(adapter, "config-properties").stream()
                .noneMatch(setting -> setting.getName()
                        .matches("(?i).*deliver.*|deadLetterQueue|expiryQueue|exclusive|policies|configFile"));
    }

    /** @param wanted false if the adapter's own settings are to stand */
    void carryTo(Profile profile, boolean wanted) throws OperationFailedException {
        List<Property> settings = new ArrayList<>();
        for (Property setting : Profile.children(server, TYPE)) {
            if (setting.getValue().toString().contains("${")) {
                notes.add(TYPE, setting.getName(), "Its expressions are replaced by their present values");
            }
            settings.add(new Property(setting.getName(), context.resolveExpressions(setting.getValue())));
        }
        settings.sort(Comparator.comparing(Property::getName, MOST_SPECIFIC_FIRST));
        Map<String, String> properties = new TreeMap<>();
        List<String> policies = new ArrayList<>();
        Set<String> taken = new HashSet<>();
        for (Property setting : settings) {
            String match = setting.getName();
            noteLacks(setting);
            Map<String, String> values = translate(match, merged(match, settings));
            if (!wanted) {
                notes.add(TYPE, match, "The adapter's own settings stand");
            } else if (match.equals("#") || match.equals("jms.#")) {
                values.forEach(properties::putIfAbsent);

            } else if (!values.isEmpty()) {
                addPolicy(match, values, policies, taken);
            }
        }
        // These are Holdfast's defaults too.
        properties.remove("maxDeliveries", "10");
        properties.remove("deadLetterQueue", "DLQ");
        if (!policies.isEmpty()) {
            properties.put("policies", String.join("; ", policies));
        }
        properties.forEach(
                (name, value) -> profile.add(Installation.adapterIn(profile).append("config-properties", name))
                        .get("value")
                        .set(value));
    }

    private static final Comparator<String> MOST_SPECIFIC_FIRST = Comparator.<String, Boolean>comparing(
                    match -> match.contains("#"))
            .thenComparing(match -> match.contains("*"))
            .thenComparing(String::length, Comparator.reverseOrder());

    /** Artemis fills in what a setting leaves out from every wider one, where Holdfast takes one policy alone. */
    private static ModelNode merged(String match, List<Property> settings) {
        ModelNode merged = new ModelNode();
        for (Property wider : settings) {
            if (covers(wider.getName(), match)) {
                wider.getValue().asPropertyList().stream()
                        .filter(value -> !merged.hasDefined(value.getName()))
                        .forEach(value -> merged.get(value.getName()).set(value.getValue()));
            }
        }
        return merged;
    }

    private static boolean covers(String wider, String match) {
        String words = Stream.of(wider.split("\\.", -1))
                .map(word -> word.equals("#") ? "(\\..*)?" : word.equals("*") ? "\\.[^.#]*" : Pattern.quote("." + word))
                .collect(Collectors.joining());
        return ("." + match).matches(words);
    }

    private void noteLacks(Property setting) {
        for (String attribute : LACKING) {
            if (!setting.getValue().get(attribute).asString("false").matches("false|-1")) {
                notes.add(TYPE, setting.getName(), "Holdfast has nothing like " + attribute);
            }
        }
        if (setting.getValue().get("address-full-policy").asString("PAGE").matches("DROP|FAIL|BLOCK")) {
            notes.add(TYPE, setting.getName(), "Holdfast has no address-full-policy, but limits for the whole node");
        }
    }

    private Map<String, String> translate(String match, ModelNode setting) {
        Map<String, String> values = new TreeMap<>();
        if (setting.hasDefined("max-delivery-attempts")) {
            int attempts = setting.get("max-delivery-attempts").asInt();
            values.put(
                    "maxDeliveries",
                    Integer.toString(attempts < 1 ? MOST_DELIVERIES : Math.min(attempts, MOST_DELIVERIES)));
        }
        if (setting.hasDefined("redelivery-delay")) {
            long delay = setting.get("redelivery-delay").asLong();
            double multiplier = setting.get("redelivery-multiplier").asDouble(1);
            long longest = setting.get("max-redelivery-delay").asLong(0);
            values.put("immediateRedeliveries", "0");
            values.put("redeliveryDelayMillis", delayOf(delay));
            // Artemis's default for the longest delay is ten times the first.
            values.put(
                    "maxRedeliveryDelayMillis", delayOf(multiplier <= 1 ? delay : longest > 0 ? longest : 10 * delay));
            if (multiplier > 1 && multiplier != 2) {
                notes.add(TYPE, match, "Holdfast doubles the delay, in place of the redelivery-multiplier");
            }
        }
        Map.of("dead-letter-address", "deadLetterQueue", "expiry-address", "expiryQueue")
                .forEach((attribute, own) -> {
                    if (!setting.get(attribute).asString("").isEmpty()) {
                        values.put(own, setting.get(attribute).asString().replaceFirst("^jms\\.queue\\.", ""));
                    }
                });
        if (setting.hasDefined("default-exclusive-queue")) {
            values.put("exclusive", setting.get("default-exclusive-queue").asString());
        }
        return values;
    }

    /** Holdfast's longest delay is a day. */
    private static String delayOf(long millis) {
        return Long.toString(Math.min(millis, TimeUnit.DAYS.toMillis(1)));
    }

    /** @param taken the patterns of more specific settings, which no second policy may have */
    private void addPolicy(String match, Map<String, String> values, List<String> policies, Set<String> taken) {
        Matcher parts = Pattern.compile("jms\\.(queue|topic)\\.((?:(?:[^.*#>,;]+|\\*)\\.)*(?:[^.*#>,;]+|\\*|#))")
                .matcher(match);
        if (!parts.matches() || values.values().stream().anyMatch(value -> value.contains(";"))) {
            notes.add(TYPE, match, "Holdfast has no such pattern. Write a policy for it");
            return;
        }
        String pattern = parts.group(1) + ":" + parts.group(2);
        // Artemis's # matches no word too, and a policy's > does not.
        String patterns = Stream.of(pattern.replace('#', '>'), pattern.replaceFirst("\\.#$", ""))
                .filter(each -> !each.endsWith("#") && taken.add(each))
                .collect(Collectors.joining(","));
        if (!patterns.isEmpty()) {
            String name = "artemis-" + taken.size();
            policies.add(name + ".destinations=" + patterns);
            values.forEach((key, value) -> policies.add(name + "." + key + "=" + value));
        }
    }
}
