package io.holdfast.internal.write;

import io.holdfast.internal.model.InboxBatch;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.work.Futures;
import io.holdfast.internal.work.Scheduler;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A node's way into the inbox. There is one GroupCommit at a time, and the first starts only when there is work. */
public final class InboxWriter {
    private static final System.Logger LOG = System.getLogger("io.holdfast");

    private final Store store;
    private final Duration timeout;
    private final BatchWindow window;
    private final Scheduler scheduler;
    private final String idPrefix;
    private final RecentEntries recent = new RecentEntries();

    /** All of this node's rows take their numbers from here, whichever transaction writes them, and so keep their order. */
    private final AtomicLong lastRow = new AtomicLong();

    private final AtomicBoolean fenced = new AtomicBoolean();
    private @Nullable GroupCommit<InboxChange> writer;
    private volatile int generation;

    /** A writer that has been replaced lives on until it has learnt the outcome of its last Batch. */
    private final List<GroupCommit<InboxChange>> running = new ArrayList<>();

    private boolean stopped;

    public InboxWriter(Store store, Holder node, Duration timeout, BatchWindow window, Scheduler scheduler) {
        this.window = window;
        this.store = store;
        this.timeout = timeout;
        this.scheduler = scheduler;
        this.idPrefix = node.instance();
    }

    public RecentEntries recent() {
        return recent;
    }

    /** Returns what the ids of this node's writers have in common. See {@link #nodeOf}. */
    public String node() {
        return idPrefix;
    }

    /** One node's rows are in order, whichever of its writers added them. */
    public static String nodeOf(String writer) {
        return writer.substring(0, Math.max(0, writer.length() - 2 * Integer.BYTES));
    }

    private String writerId(int ofGeneration) {
        return idPrefix + HexFormat.of().toHexDigits(ofGeneration);
    }

    /** Makes a row for the master's own Batch. The row sorts after all that this node has posted, and before all that it will. */
    public InboxRow defer(InboxEntry entry) {
        return InboxRow.of(writerId(generation), lastRow.incrementAndGet(), entry);
    }

    /** See {@link Inbox#postWithin}. These rows need no counter, since the application never repeats its commit. */
    public void postWithin(Object transaction, InboxChange change) {
        store.inbox().postWithin(transaction, writerId(generation), lastRow.getAndAdd(change.newRows()), change);
    }

    /** The result is as for {@link GroupCommit#submit}. */
    public CompletableFuture<Void> submit(InboxChange change) {
        return submit(change, scheduler.nanoTime());
    }

    /** For a change whose timeout began at {@code calledNanos}. A later try could land behind its caller's next change. */
    public CompletableFuture<Void> submit(InboxChange change, long calledNanos) {
        return submitOnce(change, calledNanos)
                .exceptionallyCompose(failure -> StoreException.of(failure).kind() == Kind.NOT_MASTER
                        ? submitOnce(change, calledNanos)
                        : CompletableFuture.failedFuture(failure));
    }

    private CompletableFuture<Void> submitOnce(InboxChange change, long calledNanos) {
        GroupCommit<InboxChange> replaced;
        GroupCommit<InboxChange> current;
        synchronized (this) {
            if (stopped) {
                return CompletableFuture.failedFuture(StoreException.unavailable("The node has stopped"));
            }
            replaced = writer;
            // A session that was cut off may hold the old writer's counter for as long as the database lets it.
            current = replaced == null || replaced.isStuck() ? begin() : replaced;
            writer = current;
        }
        if (replaced != null && !replaced.equals(current)) {
            replaced.stop("The inbox could not be written for callTimeoutMillis");
        }
        return current.submit(change, calledNanos);
    }

    /** Says whether a writer has been fenced since the last call. The database may then have lost posts that it confirmed. */
    public boolean takeDoubt() {
        return fenced.getAndSet(false);
    }

    /** The ids sort in the order of their use, which is the order in which the master drains their rows. */
    private GroupCommit<InboxChange> begin() {
        int next = generation + 1;
        generation = next;
        Sink sink = new Sink(writerId(next));
        GroupCommit<InboxChange> commits = new GroupCommit<>(sink, 0, 0, timeout, window, scheduler, sink);
        commits.start();
        running.removeIf(earlier -> earlier.ended().isDone());
        running.add(commits);
        return commits;
    }

    /**
     * The result completes when no writer uses the Store. Only then may the node leave the node list, which drops the
     * counters: a writer needs its counter to learn the outcome of its last Batch.
     */
    public CompletableFuture<Void> stop() {
        List<GroupCommit<InboxChange>> all;
        synchronized (this) {
            stopped = true;
            all = List.copyOf(running);
        }
        all.forEach(commits -> commits.stop("The node is stopping"));
        return Futures.all(all.stream().map(GroupCommit::ended));
    }

    private final class Sink implements BatchSink<InboxChange>, GroupCommit.Listener<InboxChange> {
        private final String writerId;
        private boolean hasCounter;

        Sink(String writerId) {
            this.writerId = writerId;
        }

        @Override
        public InboxChange merge(List<InboxChange> changes) {
            return InboxChange.merge(changes);
        }

        @Override
        public boolean write(long batchNumber, long previousRow, InboxChange change) {
            if (!hasCounter) {
                store.inbox().addCounter(writerId);
                hasCounter = true;
            }
            store.inbox().post(writerId, new InboxBatch(batchNumber, lastRow.getAndAdd(change.newRows()), change));
            return true;
        }

        @Override
        public boolean wasWritten(long batchNumber) {
            if (!hasCounter) {
                return false;
            }
            long last = store.inbox()
                    .lastPosted(writerId)
                    .orElseThrow(() -> new StoreException(
                            Kind.NOT_MASTER, "The store has dropped its record of this node's commits."));
            return last >= batchNumber;
        }

        @Override
        public void committed(long batchNumber, long previousRow, InboxChange change) {
            recent.record(change.entries());
        }

        @Override
        public void fenced(String reason) {
            fenced.set(true);
            LOG.log(Level.ERROR, reason);
        }
    }
}
