package io.holdfast.internal.broker;

import io.holdfast.internal.order.Task;
import io.holdfast.internal.selector.Selector;
import io.holdfast.internal.store.Envelope;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import io.holdfast.internal.store.StoredMessage;
import jakarta.jms.InvalidSelectorException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Walks through a queue for an operator, a page at a time, and passes over the messages that are out or in doubt. */
final class Sift {
    /** Deals with messages that have been claimed, puts back those that it cannot, and completes with how many it took. */
    interface Action {
        CompletableFuture<Integer> apply(DispatchQueue queue, List<StoredMessage> claimed);
    }

    interface Progress {
        void add(int done, int left);
    }

    private final Tenure tenure;
    private final Task task;
    private final Selector selector;
    private final long through;
    private final @Nullable Action action;
    private final Progress progress;
    private final CompletableFuture<Void> result = new CompletableFuture<>();

    private Sift(Tenure tenure, Task task, long through, @Nullable Action action, Progress progress) {
        this.tenure = tenure;
        this.task = task;
        this.through = through;
        this.action = action;
        this.progress = progress;
        try {
            this.selector = Selector.parse(task.selector());
        } catch (InvalidSelectorException e) {
            throw new StoreException(Kind.REJECTED, String.valueOf(e.getMessage()), e);
        }
    }

    /** With no Action it only counts. */
    static CompletableFuture<Void> start(
            Tenure tenure, Task task, long through, @Nullable Action action, Progress progress) {
        Sift sift = new Sift(tenure, task, through, action, progress);
        if (task.messageId().isEmpty()) {
            // Delayed ones first: one that falls due meanwhile is then past the last sequence, and not met twice.
            sift.page(Envelope.LOWEST_LANE, 0);
        } else {
            sift.byId();
        }
        return sift.result;
    }

    /** Only stored messages have an index of ids. */
    private void byId() {
        then(
                tenure.read(shelf -> shelf.store().locate(task.messageId()).stream()
                        .filter(at -> at.destination().equals(task.queue()) && at.sequence() <= through)
                        .toList()),
                positions -> {
                    if (positions.isEmpty()) {
                        page(Envelope.LOWEST_LANE, 0);
                    } else {
                        then(take(shelf -> shelf.rows(positions)), taken -> result.complete(null));
                    }
                });
    }

    private void page(int lane, long after) {
        if (lane > Envelope.MAX_PRIORITY) {
            result.complete(null);
            return;
        }
        AtomicLong last = new AtomicLong();
        then(
                take(shelf -> {
                    List<StoredMessage> rows = Move.leading(shelf.page(task.queue(), lane, after, through, Lane.PAGE));
                    rows.forEach(row -> last.set(row.sequence()));
                    return rows;
                }),
                taken -> page(last.get() == 0 ? lane + 1 : lane, last.get()));
    }

    private CompletableFuture<Void> take(Function<Shelf, List<StoredMessage>> rows) {
        if (!tenure.isLive()) {
            throw new StoreException(Kind.NOT_MASTER, "The master has lost the lease");
        }
        DispatchQueue queue = tenure.queue(task.queue());
        return queue.find(
                        shelf -> rows.apply(shelf).stream()
                                .filter(this::isChosen)
                                .toList(),
                        action != null)
                .thenCompose(found -> (action == null || found.waiting().isEmpty()
                                ? CompletableFuture.completedFuture(
                                        found.waiting().size())
                                : action.apply(queue, found.waiting()))
                        .thenAccept(done -> progress.add(
                                done, found.busy().size() + found.waiting().size() - done)));
    }

    private boolean isChosen(StoredMessage row) {
        return (task.messageId().isEmpty() || row.envelope().messageId().equals(task.messageId()))
                && new Candidate(row).isKnownToMatch(selector);
    }

    private <T> void then(CompletableFuture<T> step, Consumer<T> next) {
        var unused = step.thenAccept(next).exceptionally(failure -> {
            result.completeExceptionally(StoreException.of(failure));
            return null;
        });
    }
}
