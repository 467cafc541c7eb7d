package io.holdfast.internal.dispatch;

import io.holdfast.internal.dispatch.InFlight.Place;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.MessageRef;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.work.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Reads and takes a queue's messages for callers that are not consumers, such as browsers, timers and operators. */
public final class QueueClaims {
    /** The rows that a read has found, the messages among them that were waiting, and the states of the rest. */
    public record Found(DispatchQueue queue, List<StoredMessage> rows, List<StoredMessage> waiting, List<Place> busy) {}

    private final DispatchQueue queue;
    private final DispatchContext context;
    private final QueuePager pager;
    private final InFlight inFlight;

    QueueClaims(DispatchQueue queue, DispatchContext context, QueuePager pager) {
        this.queue = queue;
        this.context = context;
        this.pager = pager;
        this.inFlight = pager.inFlight();
    }

    /** Reads rows of the queue. With {@code claim}, takes the messages that are waiting, to be changed or deleted. */
    public CompletableFuture<Found> find(Supplier<CompletableFuture<List<StoredMessage>>> read, boolean claim) {
        queue.markUsed();
        InFlight.Reading reading;
        synchronized (queue) {
            reading = inFlight.beginReading();
        }
        CompletableFuture<Found> result = new CompletableFuture<>();
        queue.updateWhenDone(read.get(), (rows, failure) -> {
            try (reading) {
                if (failure != null) {
                    result.completeExceptionally(failure);
                    return;
                }
                if (claim && queue.isDropped() && !rows.isEmpty()) {
                    // The rows belong to the DispatchQueue that has replaced the dropped one.
                    result.completeExceptionally(
                            StoreException.unavailable("The " + queue.name() + " was being reopened. Try again."));
                    return;
                }
                Found found = sort(rows, reading);
                if (claim) {
                    found.waiting().forEach(message -> pager.take(message, Place.CLAIMED));
                }
                result.complete(found);
            }
        });
        return result;
    }

    private Found sort(List<StoredMessage> rows, InFlight.Reading reading) {
        List<StoredMessage> free = new ArrayList<>();
        List<Place> busy = new ArrayList<>();
        for (StoredMessage row : rows) {
            reading.waiting(row).ifPresent(free::add);
            inFlight.find(row.sequence()).ifPresent(out -> busy.add(out.place()));
        }
        return new Found(queue, rows, free, busy);
    }

    /** For a message that another node has claimed in an earlier epoch. */
    public void inherit(StoredMessage message) {
        queue.update(() -> pager.take(message, Place.CLAIMED));
    }

    /** Writes a Change that removes claimed messages. The messages go back if the write fails, as on a locked row. */
    public CompletableFuture<Void> replace(List<StoredMessage> claimed, Change change) {
        return Futures.onFailure(context.writer().writeUnlessLocked(change), () -> claimed.forEach(this::putBack));
    }

    /** Deletes messages that have been claimed. See {@link #replace}. */
    public CompletableFuture<Void> delete(List<StoredMessage> claimed) {
        List<MessageRef> refs = claimed.stream().map(StoredMessage::ref).toList();
        return refs.isEmpty() ? Futures.done() : replace(claimed, Change.of(List.of(), refs));
    }

    /** Lets a message that was claimed, or granted and never seen, wait again in its old place and with its old count. */
    public void putBack(StoredMessage message) {
        queue.update(() -> pager.putBack(message));
    }
}
