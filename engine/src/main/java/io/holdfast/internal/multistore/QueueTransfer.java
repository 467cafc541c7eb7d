package io.holdfast.internal.multistore;

import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.node.Broker;
import io.holdfast.internal.node.LocalMaster;
import io.holdfast.internal.node.MessageMover;
import java.lang.System.Logger.Level;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Moves all of a queue's messages to another store, in order, a page for each transaction. A transfer passes no message
 * that is in flight or in doubt, and so may be run again after any failure.
 */
final class QueueTransfer {
    private static final System.Logger LOG = System.getLogger("io.holdfast");

    private final LocalMaster source;
    private final DestinationName queue;
    private final Broker target;
    private final DestinationName targetName;
    private final AtomicLong moved = new AtomicLong();
    private final AtomicLong unreadable = new AtomicLong();

    QueueTransfer(LocalMaster source, DestinationName queue, Broker target, DestinationName targetName) {
        this.source = source;
        this.queue = queue;
        this.target = target;
        this.targetName = targetName;
    }

    /** The result fails with {@code CONFLICT} at a message that cannot be taken now. */
    CompletableFuture<Void> run(MultiStoreCoordinator coordinator) {
        return source.reader()
                .readHorizon(queue)
                .thenCompose(horizon -> source.epoch().scan(queue).claim(found -> {
                    if (!found.busy().isEmpty()) {
                        found.waiting().forEach(found.queue().claims()::putBack);
                        throw new StoreException(
                                StoreException.Kind.CONFLICT,
                                "A message of %s cannot be moved now: %s"
                                        .formatted(queue, found.busy().get(0).description()));
                    }
                    return MessageMover.move(source, found, row -> copyOf(row, horizon), coordinator::commit)
                            .thenAccept(count -> {
                                moved.addAndGet(count);
                                unreadable.addAndGet((long) found.waiting().size() - count);
                            });
                }));
    }

    long moved() {
        return moved.get();
    }

    /** Counts the messages that stay, since their bodies are damaged. */
    long unreadable() {
        return unreadable.get();
    }

    private CompletableFuture<Optional<MessageMover.Copy>> copyOf(StoredMessage row, long horizon) {
        Envelope envelope = row.envelope();
        int count = Math.max(row.deliveryCount(), envelope.persistent() && row.sequence() <= horizon ? 1 : 0);
        return MessageMover.bodyFor(target, source, envelope)
                .thenApply(body -> Optional.of(new MessageMover.Copy(
                        target, new Change.Add(targetName, envelope.withBody(body), "", "", 0, count))))
                .exceptionally(failure -> {
                    StoreException cause = StoreException.of(failure);
                    cause.rethrowUnless(StoreException.Kind.DAMAGED);
                    LOG.log(
                            Level.ERROR,
                            "Message %s of %s stays in store '%s'. %s"
                                    .formatted(envelope.messageId(), queue, source.storeName(), cause.getMessage()));
                    return Optional.empty();
                });
    }
}
