package io.holdfast.internal.node;

import io.holdfast.internal.master.StoreContext;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.store.LeaseState;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.work.Futures;
import io.holdfast.internal.write.InboxWriter;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Has a master with a journal in front of the database move its Branches there, where other nodes can read them. */
record JournalFlush(Broker broker, StoreContext context, String nodeName) {
    private static final Duration POLL = Duration.ofMillis(20);

    /** Completes once the Store shows this node every Branch that was prepared before the call. */
    CompletableFuture<Void> ensureAllShown() {

        long deadline = context.scheduler().nanoTime()
                + context.settings().millis(Setting.CALL_TIMEOUT_MILLIS).toNanos();
        return broker.read(this::isMarked)
                .thenCompose(marked -> !marked
                        ? Futures.done()
                        : broker.post(InboxChange.of(InboxEntry.Send.FLUSH))
                                .thenCompose(posted ->
                                        broker.read(store -> store.inbox().ends()))
                                .thenCompose(ends -> awaitDrained(ends, deadline)));
    }

    /** A master asks too, since it may have been deposed. A master is not shown the mark of its own journal. */
    private boolean isMarked(Store store) {
        LeaseState lease = store.leaseRow().read();
        lease.checkShowsBranchesOf(nodeName);
        return lease.mark() != null;
    }

    private CompletableFuture<Void> awaitDrained(List<Inbox.End> ends, long deadline) {
        return broker.read(store -> ends.stream().noneMatch(end -> mayHoldRequest(store, end)))
                .thenCompose(drained -> {
                    if (drained) {
                        return Futures.done();
                    }
                    if (context.scheduler().nanoTime() - deadline > 0) {
                        throw StoreException.unavailable(
                                "The master has not moved the prepared branches from its journal to the database within callTimeoutMillis");
                    }
                    return context.reader().after(POLL, () -> {}).thenCompose(waited -> awaitDrained(ends, deadline));
                });
    }

    /** Other rows may stay for long, behind a lock. */
    private boolean mayHoldRequest(Store store, Inbox.End end) {
        if (!InboxWriter.nodeOf(end.writer()).equals(context.inboxWriter().node())) {
            return false;
        }
        Inbox.Page page = store.inbox().read(end);
        return page.more() || page.rows().stream().anyMatch(row -> row.entry().equals(InboxEntry.Send.FLUSH));
    }
}
