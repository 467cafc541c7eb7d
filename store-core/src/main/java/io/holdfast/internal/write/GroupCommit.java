package io.holdfast.internal.write;

import io.holdfast.internal.model.Batchable;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.work.Runner;
import io.holdfast.internal.work.Scheduler;
import io.holdfast.internal.work.Worker;
import io.holdfast.internal.write.WriteQueue.Pending;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The one writer of an epoch, or of a node's inbox entries. Changes that arrive while the writer is busy, or waits for
 * the last Batch's callers, form the next Batch. Changes are applied in the order submitted,
 * but a Change that needs a row which another session has locked is passed by the others.
 */
public final class GroupCommit<C extends Batchable> {
    static final int MAX_BATCH_CHANGES = 1000;
    static final long MAX_BATCH_BYTES = 2 * 1024 * 1024;

    static final int MAX_WAITING = 100_000;

    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final String CUT_SHORT = "an error, such as a full heap, has cut a write short";
    private static final long FIRST_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
    private static final long LONGEST_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(320);

    /** Is called on the writer's thread, and must not block. */
    public interface Listener<C> {
        /** Comes in Batch order, before the results of the Batch's Changes complete. */
        void committed(long batchNumber, long previousRow, C change);

        /** The Store is not as this epoch believes, so the writer has stopped. */
        void fenced(String reason);

        /** Says when Changes begin to wait for a Store that has failed, and when they no longer do. */
        default void waitingForStore(boolean waiting) {}
    }

    private record Attempt<C extends Batchable>(long number, C change, List<Pending<C>> members) {}

    private final BatchSink<C> sink;
    private final Duration timeout;

    private final Scheduler scheduler;
    private final Listener<C> listener;
    private final Runner runner;

    private final WriteQueue<C> queue;
    private volatile boolean stuck;

    // These belong to the writer's thread.
    private long lastBatch;
    private long lastSequence;
    private @Nullable Attempt<C> unsettled;

    /** The members that have left the queue, and are neither back in it nor answered, and whether they are durable. */
    private List<Pending<C>> taken = List.of();

    private boolean takenAreWritten;
    private @Nullable Throwable unforeseen;
    private boolean cutShort;
    private boolean waitingForStore;
    private @Nullable StoreException outage;
    private long retryNanos = FIRST_RETRY_NANOS;
    private long retryAtNanos;
    private long troubledSinceNanos;

    /** A Change that cannot be tried within {@code timeout} fails, unwritten. */
    public GroupCommit(
            BatchSink<C> sink,
            long lastBatch,
            long lastSequence,
            Duration timeout,
            BatchWindow window,
            Scheduler scheduler,
            Listener<C> listener) {
        this.queue = new WriteQueue<>(window, timeout);
        this.sink = sink;
        this.timeout = timeout;
        this.scheduler = scheduler;
        this.listener = listener;
        this.runner = scheduler.runner("writer");
        this.lastBatch = lastBatch;
        this.lastSequence = lastSequence;
    }

    public void start() {
        runner.start(this::step);
    }

    /**
     * The result completes once the Change is durable. A failure means that it was not written, but for
     * {@code OUTCOME_UNKNOWN}, which comes only after this writer has stopped.
     */
    public CompletableFuture<Void> submit(C change) {
        return submit(new Pending<>(change, scheduler.caller(), scheduler.nanoTime(), true));
    }

    /** The timeout counts from {@code calledNanos}, so that a Change from another writer does not outlive its caller's wait. */
    CompletableFuture<Void> submit(C change, long calledNanos) {
        Pending<C> pending = new Pending<>(change, scheduler.caller(), calledNanos, true);
        return queue.isOverdue(pending, scheduler.nanoTime())
                ? CompletableFuture.failedFuture(timedOut(null))
                : submit(pending);
    }

    /** For a caller with other work to do: if a row is locked, the result fails at once, and says so. */
    public CompletableFuture<Void> submitUnlessLocked(C change) {
        return submit(new Pending<>(change, scheduler.caller(), scheduler.nanoTime(), false));
    }

    private CompletableFuture<Void> submit(Pending<C> pending) {
        try {
            if (queue.add(pending)) {
                runner.wake();
            }
            return pending.result;
        } catch (StoreException refusal) {
            return CompletableFuture.failedFuture(refusal);
        }
    }

    /** Says whether the writer has stopped, or has failed to write for longer than its timeout. */
    public boolean isStuck() {
        return stuck || hasStopped();
    }

    /** Refuses the Changes that wait and all later Changes. A Batch under way is still seen to its end. */
    public void stop(String reason) {
        List<Pending<C>> refused = queue.stop(reason);
        runner.wake();
        fail(refused, new StoreException(Kind.NOT_MASTER, reason));
    }

    public CompletableFuture<Void> ended() {
        return runner.ended();
    }

    private long step() {
        boolean lastThrew = cutShort;
        cutShort = true;
        if (lastThrew) {
            giveUp();
        }
        long pause = advance();
        taken = List.of();
        if (waitingForStore != (outage != null && (unsettled != null || !queue.isEmpty()))) {
            waitingForStore = !waitingForStore;
            listener.waitingForStore(waitingForStore);
        }
        cutShort = false;
        return pause;
    }

    /** After a step that threw, the listener may have heard only half of a Batch. Whoever waits still gets the truth. */
    private void giveUp() {
        stop(CUT_SHORT);
        listener.fenced(CUT_SHORT);
        if (takenAreWritten) {
            taken.forEach(member -> member.result.complete(null));
        } else if (unsettled == null) {
            fail(taken, new StoreException(Kind.NOT_MASTER, CUT_SHORT));
        }
    }

    private long advance() {
        taken = List.of();
        takenAreWritten = false;
        failOverdue();
        long now = scheduler.nanoTime();
        if (outage != null && retryAtNanos - now > 0) {
            return retryAtNanos - now;
        }
        if (unsettled != null) {
            taken = unsettled.members();
            settle(unsettled);
            return Worker.AGAIN;
        }
        long pause = queue.timeToNext(now);
        if (pause > 0) {
            return hasStopped() ? Worker.DONE : pause;
        }
        taken = queue.next(now);
        if (!taken.isEmpty()) {
            write(now);
        }
        return Worker.AGAIN;
    }

    private boolean hasStopped() {
        return queue.stopReason().isPresent();
    }

    /** Puts back those of the members that routing would leave no room for. */
    private C routeTaken() {
        C merged = merge(taken);
        while (taken.size() > 1 && !sink.fits(merged)) {
            List<Pending<C>> later = taken.subList(taken.size() / 2, taken.size());
            List<Pending<C>> now = taken.subList(0, taken.size() / 2);
            putBack(later);
            taken = now;
            merged = merge(now);
        }
        return sink.route(merged);
    }

    private C merge(List<Pending<C>> members) {
        return sink.merge(members.stream().map(member -> member.change).toList());
    }

    private void write(long takenAtNanos) {
        C routed;
        try {
            routed = routeTaken();
        } catch (RuntimeException e) {
            StoreException failure = e instanceof StoreException known
                    ? known
                    : new StoreException(Kind.REJECTED, "Unexpected failure: " + e, e);
            refused(taken, failure, takenAtNanos);
            return;
        } catch (Error e) {
            retryAlone(taken, e);
            return;
        }
        Attempt<C> attempt = new Attempt<>(lastBatch + 1, routed, taken);
        // Set first, so that a failure nobody foresaw is settled by number too.
        unsettled = attempt;
        long startNanos = scheduler.nanoTime();
        boolean stored;
        try {
            stored = sink.write(attempt.number(), lastSequence, routed);
        } catch (StoreException e) {
            if (e.kind() == Kind.OUTCOME_UNKNOWN) {
                backOff(e);
            } else {
                unsettled = null;
                refused(taken, e, startNanos);
            }
            return;
        } catch (RuntimeException | Error e) {
            unforeseen = e;
            backOff(StoreException.of(e));
            return;
        }
        if (stored) {
            queue.written(taken, startNanos, scheduler.nanoTime());
            confirm(attempt);
        } else {
            unsettled = null;
            announce(new Attempt<>(lastBatch, routed, taken));
        }
    }

    private void refused(List<Pending<C>> members, StoreException failure, long startNanos) {
        Pending<C> first = members.get(0);
        Kind kind = failure.kind();
        if (kind == Kind.NOT_MASTER) {
            fence(members, failure);
        } else if (kind == Kind.MISCONFIGURED || (kind == Kind.UNAVAILABLE && !failure.isRowLocked())) {
            backOff(failure);
            putBack(members);
        } else if (members.size() > 1 && !failure.isRowLocked() && kind != Kind.FULL) {
            queue.halve(members);
            putBack(members);
        } else if (members.size() > 1) {
            // Each try that meets a lock may have to wait, and a full store refuses most Changes.
            members.forEach(member -> member.suspected = true);
            putBack(members);
        } else if (failure.isRowLocked() && first.waitsForLocks) {
            if (!queue.block(first, failure, startNanos, scheduler.nanoTime())) {
                refuseAfterStop(members);
            }
        } else if (kind == Kind.CONFLICT && first.change.restsOnMemory()) {
            fence(members, failure);
        } else {
            queue.refused(first);
            fail(members, failure);
        }
    }

    private void settle(Attempt<C> attempt) {
        boolean written;
        try {
            written = sink.wasWritten(attempt.number());
        } catch (StoreException e) {
            backOff(e);
            if (e.kind() == Kind.NOT_MASTER && !hasStopped()) {
                fence(List.of(), e);
            }
            // While the epoch lasts, what is in memory depends on the answer, so the question stays open.
            if (hasStopped()
                    && attempt.members().stream().allMatch(member -> queue.isOverdue(member, scheduler.nanoTime()))) {
                String message = "The store was lost during a commit, which may or may not have taken effect. ";
                fail(attempt.members(), new StoreException(Kind.OUTCOME_UNKNOWN, message + e.getMessage(), e));
                unsettled = null;
            }
            return;
        }
        Throwable cause = unforeseen;
        unforeseen = null;
        if (written) {
            confirm(attempt);
            return;
        }
        unsettled = null;
        if (cause == null) {
            putBack(attempt.members());
        } else {
            retryAlone(attempt.members(), cause);
        }
    }

    /** A full heap may pass, or one Change may be too much for it. Such a Change fails, so that the others get their turn. */
    private void retryAlone(List<Pending<C>> members, Throwable cause) {
        LOG.log(Level.WARNING, "A batch failed unexpectedly, and was not written", cause);
        if (members.get(0).suspected) {
            fail(members, new StoreException(Kind.UNAVAILABLE, "Unexpected failure: " + cause, cause));
        } else {
            members.forEach(member -> member.suspected = true);
            putBack(members);
        }
    }

    private void confirm(Attempt<C> attempt) {
        unsettled = null;
        outage = null;
        stuck = false;
        retryNanos = FIRST_RETRY_NANOS;
        lastBatch = attempt.number();
        announce(attempt);
    }

    private void announce(Attempt<C> attempt) {
        takenAreWritten = true;
        long previous = lastSequence;
        lastSequence += attempt.change().newRows();
        try {
            listener.committed(attempt.number(), previous, attempt.change());
        } catch (RuntimeException | Error e) {
            fence(List.of(), StoreException.of(e));
        }
        attempt.members().forEach(member -> member.result.complete(null));
    }

    private void fence(List<Pending<C>> members, StoreException failure) {
        stop(failure.getMessage());
        listener.fenced(failure.getMessage());
        fail(members, failure);
    }

    private void backOff(StoreException failure) {
        if (outage == null) {
            troubledSinceNanos = scheduler.nanoTime();
        }
        stuck = scheduler.nanoTime() - troubledSinceNanos >= timeout.toNanos();
        retryAtNanos = scheduler.nanoTime() + retryNanos;
        // After the time, which an Error in between would leave unset: the wait could then last for years.
        outage = failure;
        retryNanos = Math.min(retryNanos * 2, LONGEST_RETRY_NANOS);
    }

    private void putBack(List<Pending<C>> members) {
        if (!queue.putBack(members)) {
            refuseAfterStop(members);
        }
    }

    private void refuseAfterStop(List<Pending<C>> members) {
        fail(members, new StoreException(Kind.NOT_MASTER, queue.stopReason().orElseThrow()));
    }

    private void failOverdue() {
        for (Pending<C> overdue : queue.takeOverdue(scheduler.nanoTime())) {
            overdue.result.completeExceptionally(timedOut(overdue.lock == null ? outage : overdue.lock));
        }
    }

    private StoreException timedOut(@Nullable StoreException cause) {
        String message = "Nothing was written within callTimeoutMillis (" + timeout.toMillis() + " ms). "
                + (cause == null ? "The store is too slow." : cause.getMessage());
        return new StoreException(Kind.UNAVAILABLE, message, cause);
    }

    private void fail(List<Pending<C>> members, StoreException failure) {
        members.forEach(member -> member.result.completeExceptionally(failure));
    }
}
