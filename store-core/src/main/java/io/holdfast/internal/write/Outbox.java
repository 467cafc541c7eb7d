package io.holdfast.internal.write;

import io.holdfast.internal.store.Batch;
import io.holdfast.internal.store.Change;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.Post;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import io.holdfast.internal.work.Scheduler;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A node's way into the inbox. It has one writer at a time, and starts the first only when there is work. */
public final class Outbox {
    private static final System.Logger LOG = System.getLogger("io.holdfast");

    private final Store store;
    private final Duration patience;
    private final BatchWindow window;
    private final Scheduler scheduler;
    private final String idPrefix;
    private final AtomicLong posted = new AtomicLong();
    private final AtomicLong postedWithin = new AtomicLong();
    private @Nullable GroupCommit writer;
    private int generation;
    private boolean stopped;

    public Outbox(Store store, Holder node, Duration patience, BatchWindow window, Scheduler scheduler) {
        this.window = window;
        this.store = store;
        this.patience = patience;
        this.scheduler = scheduler;
        this.idPrefix = node.instance();
    }

    /** Returns a count that has risen by the time that any Post is confirmed. */
    public long posted() {
        return posted.get();
    }

    /** See {@link Inbox#postWithin}. These rows need no counter, since the application never repeats its commit. */
    public void postWithin(Object transaction, Post post) {
        store.inbox().postWithin(transaction, "%s%08x".formatted(idPrefix, 0), postedWithin.incrementAndGet(), post);
    }

    /** The result is as for {@link GroupCommit#submit}. */
    public CompletableFuture<Void> submit(Change change) {
        return submitOnce(change)
                .exceptionallyCompose(failure -> StoreException.of(failure).kind() == Kind.NOT_MASTER
                        ? submitOnce(change)
                        : CompletableFuture.failedFuture(failure));
    }

    private CompletableFuture<Void> submitOnce(Change change) {
        GroupCommit replaced;
        GroupCommit current;
        synchronized (this) {
            if (stopped) {
                return CompletableFuture.failedFuture(new StoreException(Kind.UNAVAILABLE, "The node has stopped"));
            }
            replaced = writer;
            // A session that was cut off may hold the old writer's counter for as long as the database lets it.
            current = replaced == null || replaced.isStuck() ? begin() : replaced;
            writer = current;
        }
        if (replaced != null && !replaced.equals(current)) {
            var unused = replaced.stop("The inbox could not be written for callTimeoutMillis");
        }
        return current.submit(change);
    }

    /** The ids sort in the order of their use, which is the order in which the master drains them. */
    private GroupCommit begin() {
        String id = "%s%08x".formatted(idPrefix, ++generation);
        GroupCommit commits = new GroupCommit(
                BatchSink.ofInbox(store, id), 0, 0, patience, window, scheduler, new GroupCommit.Listener() {
                    @Override
                    public void committed(Batch batch) {
                        posted.incrementAndGet();
                    }

                    @Override
                    public void fenced(String reason) {
                        LOG.log(Level.ERROR, reason);
                    }
                });
        commits.start();
        return commits;
    }

    /** The result completes when no thread of this one's uses the Store. */
    public CompletableFuture<Void> stop() {
        GroupCommit last;
        synchronized (this) {
            stopped = true;
            last = writer;
            writer = null;
        }
        return last == null ? CompletableFuture.completedFuture(null) : last.stop("The node is stopping");
    }
}
