package io.holdfast.internal.admin;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.selector.Selector;
import jakarta.jms.InvalidSelectorException;
import org.jspecify.annotations.Nullable;

/**
 * Which messages of a destination are meant. An empty text means any.
 *
 * @param sequence picks one of the copies that share an id, as do two subscriptions' dead letters; 0 means any
 */
public record Choice(String selector, String messageId, long sequence) {
    public static final Choice ALL = new Choice("", "", 0);

    public Choice {
        parse(selector);
        // A sequence alone could name another message after a takeover.
        if (sequence < 0 || (sequence > 0 && messageId.isEmpty())) {
            throw Refusal.wrong("A sequence must be above 0, and needs the message's id beside it.");
        }
    }

    public static Choice bySelector(@Nullable String selector) {
        return new Choice(requireNonNullElse(selector, ""), "", 0);
    }

    public static Choice ofOne(@Nullable String messageId, long sequence) {
        if (messageId == null || messageId.isBlank()) {
            throw Refusal.wrong("The message's id is empty.");
        }
        return new Choice("", messageId.strip(), sequence);
    }

    /** Writes a text as a selector's string. */
    static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    Selector parsed() {
        return parse(selector);
    }

    String idKey() {
        return messageId.isEmpty() ? "" : Envelope.idKey(messageId);
    }

    private static Selector parse(String selector) {
        try {
            return Selector.parse(selector);
        } catch (InvalidSelectorException e) {
            throw Refusal.wrong(String.valueOf(e.getMessage()));
        }
    }
}
