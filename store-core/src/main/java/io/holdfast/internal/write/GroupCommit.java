package io.holdfast.internal.write;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.store.Batch;
import io.holdfast.internal.store.Change;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import io.holdfast.internal.work.Runner;
import io.holdfast.internal.work.Scheduler;
import io.holdfast.internal.work.Worker;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The one writer of an epoch, or of a node's posts. Changes that arrive while it is busy, or waits for
 * the last Batch's callers, form the next Batch. Changes are applied in the order submitted.
 */
public final class GroupCommit {
    static final int MAX_BATCH_CHANGES = 1000;
    static final long MAX_BATCH_BYTES = 2 * 1024 * 1024;
    /** A topic's subscriptions multiply a Change. */
    static final long MAX_ROUTED_BYTES = 4 * MAX_BATCH_BYTES;

    static final int MAX_WAITING = 100_000;

    private static final long FIRST_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
    private static final long LONGEST_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(320);

    /** Is called on the writer's thread, and must not block. */
    public interface Listener {
        /** Comes in Batch order, before the results of the Batch's Changes complete. */
        void committed(Batch batch);

        /** The Store is not as this epoch believes, so the writer has stopped. */
        void fenced(String reason);
    }

    private static final class Pending {
        final Change change;
        final long weight;
        final long deadlineNanos;
        final CompletableFuture<Void> result = new CompletableFuture<>();
        boolean suspected;

        Pending(Change change, long deadlineNanos) {
            this.change = change;
            this.weight = change.weight();
            this.deadlineNanos = deadlineNanos;
        }
    }

    private record Attempt(Batch batch, List<Pending> members) {}

    private final BatchSink sink;
    private final Duration patience;
    private final BatchWindow window;
    private final Scheduler scheduler;
    private final Listener listener;
    private final Runner runner;

    private final Deque<Pending> waiting = new ArrayDeque<>();
    private final Stragglers stragglers = new Stragglers();
    private @Nullable String stopReason;
    private volatile boolean stuck;

    // These belong to the writer's thread.
    private long lastBatch;
    private long lastSequence;
    private @Nullable Attempt unsettled;
    private @Nullable StoreException outage;
    private long retryNanos = FIRST_RETRY_NANOS;
    private long retryAtNanos;
    private long troubledSinceNanos;

    /** A Change that cannot be tried within {@code patience} fails, unwritten. */
    public GroupCommit(
            BatchSink sink,
            long lastBatch,
            long lastSequence,
            Duration patience,
            BatchWindow window,
            Scheduler scheduler,
            Listener listener) {
        this.window = window;
        this.sink = sink;
        this.patience = patience;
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
    public CompletableFuture<Void> submit(Change change) {
        Pending pending = new Pending(change, scheduler.nanoTime() + patience.toNanos());
        synchronized (this) {
            if (stopReason != null) {
                return CompletableFuture.failedFuture(new StoreException(Kind.NOT_MASTER, stopReason));
            }
            if (waiting.size() >= MAX_WAITING) {
                return CompletableFuture.failedFuture(new StoreException(
                        Kind.UNAVAILABLE, MAX_WAITING + " writes are waiting for the store already"));
            }
            waiting.add(pending);
            // The first of them has set the writer's alarm.
            if (waiting.size() > 1 && stragglers.timeLeft(waiting.size(), scheduler.nanoTime()) > 0) {
                return pending.result;
            }
        }
        runner.wake();
        return pending.result;
    }

    /** Says whether it has stopped, or has failed to write for longer than its patience. */
    public boolean isStuck() {
        return stuck || hasStopped();
    }

    /** Refuses the Changes that wait and all later ones. A Batch under way is still seen to its end. */
    public CompletableFuture<Void> stop(String reason) {
        List<Pending> refused;
        synchronized (this) {
            stopReason = requireNonNullElse(stopReason, reason);
            refused = List.copyOf(waiting);
            waiting.clear();
        }
        runner.wake();
        fail(refused, new StoreException(Kind.NOT_MASTER, reason));
        return runner.ended();
    }

    private long step() {
        failOverdue();
        long pause = retryAtNanos - scheduler.nanoTime();
        if (outage != null && pause > 0) {
            return pause;
        }
        if (unsettled != null) {
            settle(unsettled);
            return Worker.AGAIN;
        }
        // Not the longer of the two: while stragglers are awaited, a Change that ends the window does not wake this
        // thread.
        long gathering = timeForStragglers();
        gathering = gathering > 0 ? gathering : timeToGather();
        if (gathering > 0) {
            return gathering;
        }
        List<Pending> members = nextMembers();
        if (members.isEmpty()) {
            return hasStopped() ? Worker.DONE : Worker.IDLE;
        }
        write(members);
        return Worker.AGAIN;
    }

    /** Returns how much longer the Changes that wait are to wait for others. A full Batch never does. */
    private synchronized long timeToGather() {
        if (waiting.isEmpty()
                || window.time().isZero()
                || waiting.size() >= MAX_BATCH_CHANGES
                || waiting.element().suspected) {
            return 0;
        }
        long messages = 0;
        long bytes = 0;
        for (Pending pending : waiting) {
            if (!pending.change.horizons().isEmpty() || !pending.change.counts().isEmpty()) {
                // A delivery or a stop waits for it, and that is nothing to gather for.
                return 0;
            }
            messages += pending.change.messages();
            bytes += pending.weight;
        }
        long submittedAt = waiting.element().deadlineNanos - patience.toNanos();
        return messages >= window.messages() || bytes >= MAX_BATCH_BYTES
                ? 0
                : submittedAt + window.time().toNanos() - scheduler.nanoTime();
    }

    private synchronized long timeForStragglers() {
        return waiting.isEmpty() || waiting.element().suspected
                ? 0
                : stragglers.timeLeft(waiting.size(), scheduler.nanoTime());
    }

    private synchronized boolean hasStopped() {
        return stopReason != null;
    }

    private synchronized List<Pending> nextMembers() {
        List<Pending> members = new ArrayList<>();
        long bytes = 0;
        while (!waiting.isEmpty() && members.size() < MAX_BATCH_CHANGES) {
            Pending next = waiting.element();
            bytes += next.weight;
            if (!members.isEmpty() && (bytes > MAX_BATCH_BYTES || next.suspected || members.get(0).suspected)) {
                break;
            }
            members.add(waiting.remove());
        }
        return members;
    }

    private void write(List<Pending> members) {
        Change merged;
        try {
            merged = sink.route(
                    Change.merge(members.stream().map(member -> member.change).toList()));
        } catch (RuntimeException | Error e) {
            refused(
                    members,
                    e instanceof StoreException known
                            ? known
                            : new StoreException(Kind.REJECTED, "Unexpected failure: " + e, e));
            return;
        }
        if (members.size() > 1 && merged.weight() > MAX_ROUTED_BYTES) {
            putBack(members.subList(members.size() / 2, members.size()));
            write(members.subList(0, members.size() / 2));
            return;
        }
        Attempt attempt = new Attempt(new Batch(lastBatch + 1, lastSequence, merged), members);
        // Set first, so that a failure nobody foresaw is settled by number too.
        unsettled = attempt;
        long startNanos = scheduler.nanoTime();
        try {
            if (!sink.write(attempt.batch())) {
                unsettled = null;
                announce(new Attempt(new Batch(lastBatch, lastSequence, merged), members));
                return;
            }
        } catch (StoreException e) {
            if (e.kind() == Kind.OUTCOME_UNKNOWN) {
                backOff(e);
            } else {
                unsettled = null;
                refused(members, e);
            }
            return;
        }
        synchronized (this) {
            long now = scheduler.nanoTime();
            stragglers.written(members.size(), waiting.size(), now - startNanos, now);
        }
        confirm(attempt);
    }

    private void refused(List<Pending> members, StoreException failure) {
        switch (failure.kind()) {
            case UNAVAILABLE, MISCONFIGURED -> {
                backOff(failure);
                putBack(members);
            }
            case NOT_MASTER -> fence(members, failure);
            default -> {
                if (members.size() > 1) {
                    members.forEach(member -> member.suspected = true);
                    putBack(members);
                } else if (failure.kind() == Kind.CONFLICT
                        && members.get(0).change.drained().isEmpty()) {
                    // What is in memory is wrong. An inbox row is not from memory, and the next epoch would fail on it
                    // too.
                    fence(members, failure);
                } else {
                    fail(members, failure);
                }
            }
        }
    }

    private void settle(Attempt attempt) {
        boolean written;
        try {
            written = sink.wasWritten(attempt.batch().number());
        } catch (StoreException e) {
            backOff(e);
            // While the epoch lasts, what is in memory depends on the answer, so the question stays open.
            if (hasStopped() && attempt.members().stream().allMatch(this::isOverdue)) {
                unsettled = null;
                String message = "The store was lost during a commit, which may or may not have taken effect. ";
                fail(attempt.members(), new StoreException(Kind.OUTCOME_UNKNOWN, message + e.getMessage(), e));
            }
            return;
        }
        if (written) {
            confirm(attempt);
        } else {
            unsettled = null;
            putBack(attempt.members());
        }
    }

    private void confirm(Attempt attempt) {
        unsettled = null;
        outage = null;
        stuck = false;
        retryNanos = FIRST_RETRY_NANOS;
        lastBatch = attempt.batch().number();
        announce(attempt);
    }

    private void announce(Attempt attempt) {
        lastSequence = attempt.batch().lastSequence();
        try {
            listener.committed(attempt.batch());
        } catch (RuntimeException | Error e) {
            fence(List.of(), StoreException.of(e));
        }
        attempt.members().forEach(member -> member.result.complete(null));
    }

    private void fence(List<Pending> members, StoreException failure) {
        var unused = stop(failure.getMessage());
        listener.fenced(failure.getMessage());
        fail(members, failure);
    }

    private void backOff(StoreException failure) {
        if (outage == null) {
            troubledSinceNanos = scheduler.nanoTime();
        }
        stuck = scheduler.nanoTime() - troubledSinceNanos >= patience.toNanos();
        outage = failure;
        retryAtNanos = scheduler.nanoTime() + retryNanos;
        retryNanos = Math.min(retryNanos * 2, LONGEST_RETRY_NANOS);
    }

    private void putBack(List<Pending> members) {
        String reason;
        synchronized (this) {
            reason = stopReason;
            if (reason == null) {
                for (int i = members.size() - 1; i >= 0; i--) {
                    waiting.addFirst(members.get(i));
                }
                return;
            }
        }
        fail(members, new StoreException(Kind.NOT_MASTER, reason));
    }

    private void failOverdue() {
        List<Pending> overdue = new ArrayList<>();
        synchronized (this) {
            while (!waiting.isEmpty() && isOverdue(waiting.element())) {
                overdue.add(waiting.remove());
            }
        }
        if (!overdue.isEmpty()) {
            String message = "Nothing was written within callTimeoutMillis (%d ms). %s"
                    .formatted(patience.toMillis(), outage == null ? "The store is too slow." : outage.getMessage());
            fail(overdue, new StoreException(Kind.UNAVAILABLE, message, outage));
        }
    }

    private boolean isOverdue(Pending pending) {
        return scheduler.nanoTime() - pending.deadlineNanos >= 0;
    }

    private static void fail(List<Pending> members, StoreException failure) {
        members.forEach(member -> member.result.completeExceptionally(failure));
    }
}
