package io.holdfast.internal.request;

import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the master tells a node, as the content of a {@link Grant}. */
public sealed interface Notice {
    /** Returns the id of the credit, registration or call that the notice answers. */
    long id();

    /**
     * A message for a consumer, or for a claim. A claim, and a master's grant to itself, have the consumer 0.
     *
     * @param index the message's place in its credit
     * @param count the delivery count, with this attempt
     * @param carried a non-persistent message, which no Store has
     */
    record Lent(
            @Override long id,
            long consumer,
            long index,
            int count,
            @Nullable StoredMessage carried) implements Notice {
        public Lent withoutContent() {
            return new Lent(id, consumer, index, count, carried == null ? null : carried.withoutContent());
        }

        public boolean isClaim() {
            return consumer == 0 && id != 0;
        }
    }

    /** The row stays for as long as the registration does, so that the next master knows of it from its start. */
    record Registered(@Override long id, Registration registration) implements Notice {}

    /** The call is done, or there is no message for the claim, or for the credit, which has then ended. */
    record Done(@Override long id) implements Notice {}

    /** The next page starts in that lane, after that sequence. */
    record Page(@Override long id, List<StoredMessage> messages, int lane, long after) implements Notice {}

    record Failed(@Override long id, StoreException.Kind kind, String reason) implements Notice {}
}
