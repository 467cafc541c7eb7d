package io.holdfast.internal.request;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoreException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One piece of an operator's work.
 *
 * @param messageId empty for any, like {@code selector}
 * @param sequence picks one of the copies that share an id, or is 0 for any
 * @param through the last sequence that the task may touch, so that what came after a count is safe
 * @param target the queue of a move
 */
public record AdminTask(
        Verb verb,
        @Nullable DestinationName destination,
        String selector,
        String messageId,
        long sequence,
        long through,
        String target) {
    /** The names are stored. */
    public enum Verb {
        COUNT,
        DELETE,
        MOVE,
        RETRY,
        REMOVE,
        HAND_OVER,
        READ_PAUSES,
        REPORT;

        public boolean changesAnything() {
            return this != COUNT && this != READ_PAUSES && this != REPORT;
        }
    }

    public static AdminTask of(Verb verb) {
        return new AdminTask(verb, null, "", "", 0, Long.MAX_VALUE, "");
    }

    public DestinationName queue() {
        if (destination == null) {
            throw StoreException.rejected("The request names no destination");
        }
        return destination;
    }

    @Override
    public String toString() {
        return verb.name().toLowerCase(Locale.ROOT).replace('_', ' ')
                + (destination == null ? "" : " in " + destination);
    }
}
