package io.holdfast.internal.console;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.admin.Choice;
import io.holdfast.internal.admin.Refusal;
import io.holdfast.internal.model.DestinationName;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/** The parameters of a URL. One that is missing reads as empty, or as 0. */
record Parameters(Map<String, String> values) {
    private static final int MAX_LENGTH = 64 << 10;

    static Parameters of(URI url) {
        String raw = requireNonNullElse(url.getRawQuery(), "");
        if (raw.length() > MAX_LENGTH) {
            throw Refusal.wrong("The query is over the limit of 64 KiB.");
        }
        Map<String, String> values = new HashMap<>();
        for (String pair : raw.split("&", -1)) {
            String[] parts = pair.split("=", 2);
            String value = parts.length < 2 ? "" : parts[1];
            // A token is pasted into a URL as it is, and never has a space.
            values.put(
                    parts[0],
                    URLDecoder.decode(
                            parts[0].equals("token") ? value.replace("+", "%2B") : value, StandardCharsets.UTF_8));
        }
        return new Parameters(values);
    }

    String text(String name) {
        return values.getOrDefault(name, "");
    }

    long number(String name) {
        if (!text(name).matches("\\d{0,18}")) {
            throw Refusal.wrong("The parameter %s must be a number.".formatted(name));
        }
        return text(name).isEmpty() ? 0 : Long.parseLong(text(name));
    }

    DestinationName destination() {
        try {
            return DestinationName.ofKey(text("key"));
        } catch (IllegalArgumentException e) {
            throw Refusal.wrong("The key names no destination.");
        }
    }

    Choice choice() {
        return new Choice(text("selector"), text("id"), number("sequence"));
    }
}
