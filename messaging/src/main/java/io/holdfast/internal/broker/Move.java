package io.holdfast.internal.broker;

import io.holdfast.internal.store.Body;
import io.holdfast.internal.store.Change;
import io.holdfast.internal.store.DestinationName;
import io.holdfast.internal.store.Envelope;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoredMessage;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Moves all of a queue's messages to another store, in order, a page for each transaction. It passes no message that
 * is out or in doubt, and so may be run again after any failure.
 */
public final class Move {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final long MAX_BYTES_AT_ONCE = 4 << 20;

    /** Commits the Parts, with the decision in the first one's store. */
    public interface Committer {
        CompletableFuture<Void> commit(List<Part> parts);
    }

    private final Committer committer;
    private final Tenure tenure;
    private final DispatchQueue queue;
    private final Broker target;
    private final DestinationName targetName;
    private final CompletableFuture<Void> result = new CompletableFuture<>();
    private long horizon;
    private long moved;
    private long unreadable;

    private Move(Committer committer, Tenure tenure, DestinationName queue, Broker target, DestinationName targetName) {
        this.committer = committer;
        this.tenure = tenure;
        this.queue = tenure.queue(queue);
        this.target = target;
        this.targetName = targetName;
    }

    public static Move start(
            Committer committer, Tenure from, DestinationName queue, Broker target, DestinationName targetName) {
        Move move = new Move(committer, from, queue, target, targetName);
        move.then(from.read(shelf -> shelf.store().horizon(queue)), horizon -> {
            move.horizon = horizon;
            // Delayed ones first: one that falls due meanwhile goes to a lane that is yet to come.
            move.page(Envelope.LOWEST_LANE, 0);
        });
        return move;
    }

    public static CompletableFuture<Boolean> isEmpty(Tenure tenure, DestinationName queue) {
        return tenure.read(shelf -> shelf.isEmpty(queue));
    }

    /** Fails with {@code CONFLICT} at a message that cannot be taken now. */
    public CompletableFuture<Void> result() {
        return result;
    }

    /** For once it has ended. */
    public long moved() {
        return moved;
    }

    /** Counts the messages that stay, since their bodies are damaged. */
    public long unreadable() {
        return unreadable;
    }

    private <T> void then(CompletableFuture<T> step, Consumer<T> next) {
        var unused = step.thenAccept(next).exceptionally(failure -> {
            result.completeExceptionally(StoreException.of(failure));
            return null;
        });
    }

    private void page(int lane, long after) {
        if (lane > Envelope.MAX_PRIORITY) {
            result.complete(null);
            return;
        }
        then(
                queue.find(shelf -> leading(shelf.page(queue.name(), lane, after, Long.MAX_VALUE, Lane.PAGE)), true),
                found -> {
                    if (!found.busy().isEmpty()) {
                        found.waiting().forEach(queue::returnUnseen);
                        throw new StoreException(
                                StoreException.Kind.CONFLICT,
                                "A message of %s cannot be moved now: %s"
                                        .formatted(
                                                queue.name(),
                                                found.busy().get(0).description()));
                    }
                    if (found.rows().isEmpty()) {
                        page(lane + 1, 0);
                    } else {
                        then(
                                carry(found.waiting()),
                                carried -> page(
                                        lane,
                                        found.rows()
                                                .get(found.rows().size() - 1)
                                                .sequence()));
                    }
                });
    }

    /** Returns as many of the first as one transaction should carry. */
    static List<StoredMessage> leading(List<StoredMessage> rows) {
        int count = 0;
        for (long bytes = 0; count < rows.size() && bytes < MAX_BYTES_AT_ONCE; count++) {
            Envelope envelope = rows.get(count).envelope();
            bytes += (long) envelope.headers().length() + envelope.body().length();
        }
        return rows.subList(0, count);
    }

    private CompletableFuture<Void> carry(List<StoredMessage> claimed) {
        List<CompletableFuture<Optional<Change.Add>>> copies =
                claimed.stream().map(this::copyOf).toList();
        return CompletableFuture.allOf(copies.toArray(CompletableFuture<?>[]::new))
                .whenComplete((copied, failure) -> {
                    if (failure != null) {
                        claimed.forEach(queue::returnUnseen);
                    }
                })
                .thenCompose(copied -> commit(
                        claimed, copies.stream().map(CompletableFuture::join).toList()));
    }

    private CompletableFuture<Void> commit(List<StoredMessage> claimed, List<Optional<Change.Add>> copies) {
        Part taking = new Part(tenure.broker());
        Part giving = new Part(target);
        for (int i = 0; i < claimed.size(); i++) {
            if (copies.get(i).isPresent()) {
                giving.send(copies.get(i).get());
                taking.receive(new Delivery.Receipt(queue, claimed.get(i)));

            } else {
                queue.returnUnseen(claimed.get(i));
                unreadable++;
            }
        }
        // The target first, so that it decides: no page can then be in doubt there while the next one passes it.
        return taking.hasReceived()
                ? committer
                        .commit(List.of(giving, taking))
                        .thenRun(() -> moved +=
                                copies.stream().filter(Optional::isPresent).count())
                : CompletableFuture.completedFuture(null);
    }

    /** Reads a body, and makes it ready to be sent in that store. */
    static CompletableFuture<Body> bodyFor(Broker target, Tenure from, Envelope envelope) {
        return from.services()
                .bodies()
                .read(envelope.body())
                .thenCompose(bytes -> envelope.persistent() && bytes.length() > Body.MAX_INLINE_BYTES
                        ? target.stage(bytes)
                        : CompletableFuture.<Body>completedFuture(new Body.Inline(bytes)));
    }

    private CompletableFuture<Optional<Change.Add>> copyOf(StoredMessage row) {
        Envelope envelope = row.envelope();
        int count = Math.max(row.deliveryCount(), envelope.persistent() && row.sequence() <= horizon ? 1 : 0);
        return bodyFor(target, tenure, envelope)
                .thenApply(body -> Optional.of(
                        new Change.Add(targetName, envelope.with(envelope.headers(), body), "", "", 0, count)))
                .exceptionally(failure -> {
                    StoreException cause = StoreException.of(failure);
                    if (cause.kind() != StoreException.Kind.DAMAGED) {
                        throw cause;
                    }
                    LOG.log(
                            Level.ERROR,
                            "Message %s of %s stays in store '%s'. %s"
                                    .formatted(
                                            envelope.messageId(),
                                            queue.name(),
                                            tenure.broker().storeName(),
                                            cause.getMessage()));
                    return Optional.empty();
                });
    }
}
