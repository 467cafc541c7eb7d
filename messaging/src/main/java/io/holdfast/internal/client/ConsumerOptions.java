package io.holdfast.internal.client;

import io.holdfast.internal.selector.Selector;
import jakarta.jms.Destination;
import jakarta.jms.InvalidSelectorException;
import java.io.Serializable;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a destination's name asks of its consumers, after a question mark. */
public record ConsumerOptions(boolean exclusive, String selector, boolean noLocal) implements Serializable {
    static final ConsumerOptions NONE = new ConsumerOptions(false, "", false);

    /** These only tune what Holdfast paces by itself. */
    private static final Set<String> HINTS =
            Set.of("consumer.prefetchSize", "consumer.dispatchAsync", "producer.windowSize", "producer.dispatchAsync");

    /** These ask for what Holdfast does in any case. */
    private static final Set<String> DEFAULTS = Set.of(
            "consumer.retroactive=false",
            "consumer.priority=0",
            "consumer-priority=0",
            "durable=true",
            "last-value=false",
            "non-destructive=false",
            "purge-on-no-consumers=false",
            "auto-delete=false",
            "max-consumers=-1");

    /** A destination that was made from a name with options. */
    interface Bearer {
        ConsumerOptions options();
    }

    public static ConsumerOptions of(@Nullable Destination destination) {
        return destination instanceof Bearer bearer ? bearer.options() : NONE;
    }

    /** Throws {@link IllegalArgumentException} at an option that Holdfast cannot honour. */
    static ConsumerOptions parse(String query) {
        boolean exclusive = false;
        boolean noLocal = false;
        String selector = "";
        for (String option : query.split("[&;]", -1)) {
            String[] parts = option.split("=", 2);
            String value = URLDecoder.decode(parts.length == 2 ? parts[1] : "", StandardCharsets.UTF_8);
            switch (parts[0]) {
                case "consumer.exclusive", "exclusive" -> exclusive = flag(parts[0], value);
                case "consumer.noLocal" -> noLocal = flag(parts[0], value);
                case "consumer.selector" -> selector = value;
                default -> {
                    if (!option.isEmpty() && !HINTS.contains(parts[0]) && !DEFAULTS.contains(option)) {
                        throw new IllegalArgumentException("Holdfast does not have the option " + parts[0]);
                    }
                }
            }
        }
        return new ConsumerOptions(exclusive, selector, noLocal);
    }

    private static boolean flag(String option, String value) {
        if (!value.matches("(?i)true|false")) {
            throw new IllegalArgumentException("The option " + option + " must be true or false");
        }
        return Boolean.parseBoolean(value);
    }

    /** As in Classic, the name's selector replaces the consumer's. */
    public Selector selectorOr(@Nullable String own) throws InvalidSelectorException {
        return Selector.parse(selector.isEmpty() ? own : selector);
    }
}
