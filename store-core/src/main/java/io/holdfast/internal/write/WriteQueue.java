package io.holdfast.internal.write;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.model.Batchable;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.work.LockPause;
import io.holdfast.internal.work.Worker;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The Changes that wait for one writer, and the rules by which they form its next Batch. */
final class WriteQueue<C extends Batchable> {
    private static final long SLOW_TRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    static final class Pending<C extends Batchable> {
        final C change;
        final long weight;
        final long submittedNanos;
        final boolean waitsForLocks;
        final Object submitter;
        final CompletableFuture<Void> result = new CompletableFuture<>();

        /** The Change is tried alone from now on. */
        boolean suspected;

        /** The Change was in a Batch that was refused. Until the Change at fault is found, it shares a Batch only with this half. */
        @Nullable
        Object half;

        boolean rejoined;

        @Nullable
        StoreException lock;

        Pending(C change, Object submitter, long submittedNanos, boolean waitsForLocks) {
            this.submitter = submitter;
            this.change = change;
            this.weight = change.weight();
            this.submittedNanos = submittedNanos;
            this.waitsForLocks = waitsForLocks;
        }
    }

    private final BatchWindow window;
    private final Duration timeout;
    private final Deque<Pending<C>> waiting = new ArrayDeque<>();

    /** The Changes that need a row which another session has locked. Other Changes pass them. */
    private final Deque<Pending<C>> blocked = new ArrayDeque<>();

    private final BatchDelay batchDelay = new BatchDelay();
    /** Counts the waiting Changes that have callers. Only the BatchDelay depends on this, so the count need not follow refusals. */
    private int callers;

    private long unblockAtNanos;

    /** A caller tends to repeat what was refused, so its Changes go alone until one passes. */
    private @Nullable Object refusedLast;

    private @Nullable String stopReason;

    WriteQueue(BatchWindow window, Duration timeout) {
        this.window = window;
        this.timeout = timeout;
    }

    /** Returns whether the writer must be woken for the Change, or throws if the Change is refused. */
    synchronized boolean add(Pending<C> pending) {
        if (stopReason != null) {
            throw new StoreException(Kind.NOT_MASTER, stopReason);
        }
        if (waiting.size() + blocked.size() >= GroupCommit.MAX_WAITING) {
            throw StoreException.unavailable(GroupCommit.MAX_WAITING + " writes are waiting for the store already");
        }
        pending.half = pending.submitter.equals(refusedLast) ? pending : null;
        waiting.add(pending);
        callers += pending.change.hasCaller() ? 1 : 0;
        // The first waiting Change has set the writer's alarm.
        return waiting.size() == 1 || batchDelay.timeLeft(callers, pending.submittedNanos) == 0;
    }

    /** Takes nothing from now on, and returns what was waiting. */
    synchronized List<Pending<C>> stop(String reason) {
        stopReason = requireNonNullElse(stopReason, reason);
        List<Pending<C>> refused =
                Stream.concat(blocked.stream(), waiting.stream()).toList();
        blocked.clear();
        waiting.clear();
        return refused;
    }

    /** Leaves out the Changes that wait for a locked row. */
    synchronized boolean isEmpty() {
        return waiting.isEmpty();
    }

    synchronized Optional<String> stopReason() {
        return Optional.ofNullable(stopReason);
    }

    /** Returns how long the writer is to wait before it calls {@link #next}. */
    synchronized long timeToNext(long nowNanos) {
        if (waiting.isEmpty()) {
            // No longer than this, so that an overdue Change is answered in time.
            return blocked.isEmpty()
                    ? Worker.IDLE
                    : Math.min(LockPause.SHORTEST.toNanos(), Math.max(0, unblockAtNanos - nowNanos));
        }
        if (waiting.element().suspected || waiting.element().half != null) {
            return 0;
        }
        // Not the longer of the two: during the BatchDelay, a Change that ends the window does not wake the writer.
        long forBatchDelay = batchDelay.timeLeft(callers, nowNanos);
        return forBatchDelay > 0 ? forBatchDelay : Math.max(0, timeToGather(nowNanos));
    }

    /** A full Batch never waits for others. */
    private long timeToGather(long nowNanos) {
        if (window.time().isZero() || waiting.size() >= GroupCommit.MAX_BATCH_CHANGES) {
            return 0;
        }
        long messages = 0;
        long bytes = 0;
        for (Pending<C> pending : waiting) {
            if (pending.change.isUrgent()) {
                return 0;
            }
            messages += pending.change.messageCount();
            bytes += pending.weight;
        }
        return messages >= window.messages() || bytes >= GroupCommit.MAX_BATCH_BYTES
                ? 0
                : waiting.element().submittedNanos + window.time().toNanos() - nowNanos;
    }

    /** Takes the members of the next Batch. */
    synchronized List<Pending<C>> next(long nowNanos) {
        if (!blocked.isEmpty() && nowNanos - unblockAtNanos >= 0) {
            return List.of(blocked.remove());
        }
        List<Pending<C>> members = new ArrayList<>();
        long bytes = 0;
        while (!waiting.isEmpty() && members.size() < GroupCommit.MAX_BATCH_CHANGES) {
            Pending<C> next = waiting.element();
            bytes += next.weight;
            if (!members.isEmpty()
                    && (bytes > GroupCommit.MAX_BATCH_BYTES
                            || next.suspected
                            || members.get(0).suspected
                            || !Objects.equals(next.half, members.get(0).half))) {
                break;
            }
            members.add(waiting.remove());
        }
        callers = callersAmong(waiting);
        return members;
    }

    private int callersAmong(Collection<Pending<C>> changes) {
        int count = 0;
        for (Pending<C> pending : changes) {
            count += pending.change.hasCaller() ? 1 : 0;
        }
        return count;
    }

    synchronized void written(List<Pending<C>> members, long startNanos, long nowNanos) {
        if (members.get(0).submitter.equals(refusedLast)) {
            refusedLast = null;
        }
        batchDelay.written(callersAmong(members), callers, nowNanos - startNanos, nowNanos);
    }

    /** Has the members of a refused Batch tried as two. */
    void halve(List<Pending<C>> members) {
        List<Object> halves = List.of(new Object(), new Object());
        for (int i = 0; i < members.size(); i++) {
            members.get(i).half = halves.get(2 * i / members.size());
        }
    }

    /** The Change at fault has been found, so the other halves are likely to pass together. They get one such try. */
    synchronized void refused(Pending<C> atFault) {
        refusedLast = atFault.submitter;
        waiting.stream()
                .takeWhile(pending -> pending.half != null)
                .filter(pending -> !pending.rejoined)
                .forEach(pending -> {
                    pending.half = null;
                    pending.rejoined = true;
                });
    }

    /** Puts the members back at the front. Returns false after a stop, like {@link #block}. */
    synchronized boolean putBack(List<Pending<C>> members) {
        if (stopReason == null) {
            for (int i = members.size() - 1; i >= 0; i--) {
                waiting.addFirst(members.get(i));
            }
        }
        return stopReason == null;
    }

    /** Sets a Change aside after a try that began then, and met a lock. */
    synchronized boolean block(Pending<C> pending, StoreException lock, long startNanos, long nowNanos) {
        if (stopReason == null) {
            boolean manyLocked = !blocked.isEmpty() && nowNanos - startNanos >= SLOW_TRY_NANOS;
            pending.lock = lock;
            pending.suspected = true;
            blocked.add(pending);
            if (manyLocked) {
                blockOtherSuspects(lock);
            }
            unblockAtNanos = nowNanos + LockPause.after(nowNanos - startNanos).toNanos();
        }
        return stopReason == null;
    }

    /** Trying each of a refused Batch's Changes in a row would hold up the sends for the sum of their waits. */
    private void blockOtherSuspects(StoreException lock) {
        for (Iterator<Pending<C>> each = waiting.iterator(); each.hasNext(); ) {
            Pending<C> other = each.next();
            if (!other.suspected) {
                return;
            }
            if (other.waitsForLocks && other.change.touchesStoredMessages()) {
                each.remove();
                other.lock = lock;
                blocked.add(other);
            }
        }
    }

    synchronized List<Pending<C>> takeOverdue(long nowNanos) {
        List<Pending<C>> overdue = new ArrayList<>();
        // Not only the first: a Change from another writer is older than those before it.
        for (Deque<Pending<C>> changes : List.of(waiting, blocked)) {
            for (Iterator<Pending<C>> each = changes.iterator(); each.hasNext(); ) {
                Pending<C> pending = each.next();
                if (isOverdue(pending, nowNanos)) {
                    overdue.add(pending);
                    each.remove();
                }
            }
        }
        return overdue;
    }

    boolean isOverdue(Pending<C> pending, long nowNanos) {
        return nowNanos - pending.submittedNanos >= timeout.toNanos();
    }
}
