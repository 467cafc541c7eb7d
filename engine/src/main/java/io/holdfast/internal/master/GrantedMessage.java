package io.holdfast.internal.master;

import io.holdfast.internal.dispatch.DispatchQueue;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.MessageRef;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.request.Notice;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A message that a node has under a Grant.
 *
 * @param queue null, like {@code message}, for a non-persistent message of an earlier epoch
 * @param message as it was before this delivery
 * @param written completes when the Grant's row is in the Store, or will never be
 * @param onEnd runs when the grant has ended, in whatever way
 */
public record GrantedMessage(
        Grant grant,
        Notice.Lent terms,
        @Nullable DispatchQueue queue,
        @Nullable StoredMessage message,
        CompletableFuture<Void> written,
        Runnable onEnd) {
    public Grant.Id id() {
        return grant.id();
    }

    /** Does nothing if this epoch does not have the message. */
    void inQueue(BiConsumer<DispatchQueue, StoredMessage> action) {
        if (queue != null && message != null) {
            action.accept(queue, message);
        }
    }

    Stream<MessageRef> ref() {
        return Stream.ofNullable(message).map(StoredMessage::ref);
    }
}
