package io.holdfast.internal.broker;

import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import io.holdfast.internal.work.Runner;
import io.holdfast.internal.work.Worker;
import io.holdfast.internal.write.GroupCommit;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Moves what other nodes have posted into the queues, in order, for one Tenure. */
final class InboxDrain {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final long SHORTEST_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long LIVELY_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(25);
    private static final long IDLE_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long LIVELY_FOR_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final long RECHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private record Waiter(long posted, long round, long deadlineNanos, CompletableFuture<Void> result) {}

    private final Services services;
    private final GroupCommit writer;
    private final Runner runner;
    private final AtomicLong rounds = new AtomicLong();
    private final Deque<Waiter> waiters = new ArrayDeque<>();
    /** The Outbox's count at the start of the last round that has ended. */
    private volatile long drainedThrough = -1;

    private volatile long livelyUntilNanos;

    private @Nullable String stopReason;

    // These belong to the drain's thread.
    private InboxPage page;
    /** What is left of a round: all that was in the inbox at one moment, when that was more than a page. */
    private final Deque<Inbox.End> round = new ArrayDeque<>();

    private long postedBeforeRound;
    private boolean deep;
    private @Nullable CompletableFuture<Void> writing;

    private long pollNanos = SHORTEST_POLL_NANOS;
    private boolean failing;

    InboxDrain(Services services, GroupCommit writer) {
        this.services = services;
        this.writer = writer;
        this.page = new InboxPage(services, List.of());
        this.runner = services.scheduler().runner("inbox");
        this.livelyUntilNanos = services.scheduler().nanoTime();
    }

    void start() {
        runner.start(this::step);
    }

    /** Says whether a message may go straight into its queue without overtaking one that its producer has posted. */
    boolean isCaughtUp() {
        return drainedThrough >= services.outbox().posted();
    }

    /** For a row that this node has written in a transaction that is still open. */
    void expectRow() {
        boolean idle = !isLively();
        stayLively();
        if (idle) {
            runner.wake();
        }
    }

    private boolean isLively() {
        return services.scheduler().nanoTime() - livelyUntilNanos < 0;
    }

    private void stayLively() {
        livelyUntilNanos = services.scheduler().nanoTime() + LIVELY_FOR_NANOS;
    }

    CompletableFuture<Void> caughtUp() {
        return endOfRound(0);
    }

    /** Completes once a round that begins after this call has ended. */
    CompletableFuture<Void> drainedAnew() {
        return endOfRound(rounds.get() + 1);
    }

    private CompletableFuture<Void> endOfRound(long round) {
        Duration patience = services.settings().millis(Setting.CALL_TIMEOUT_MILLIS);
        Waiter waiter = new Waiter(
                services.outbox().posted(),
                round,
                services.scheduler().nanoTime() + patience.toNanos(),
                new CompletableFuture<>());
        synchronized (this) {
            if (stopReason != null) {
                return CompletableFuture.failedFuture(new StoreException(Kind.NOT_MASTER, stopReason));
            }
            waiters.add(waiter);
        }
        runner.wake();
        return waiter.result();
    }

    CompletableFuture<Void> stop(String reason) {
        synchronized (this) {
            stopReason = reason;
        }
        endWaiters(waiter -> true, new StoreException(Kind.NOT_MASTER, reason));
        runner.wake();
        return runner.ended();
    }

    private void endWaiters(Predicate<Waiter> which, @Nullable StoreException failure) {
        List<Waiter> ending;
        synchronized (this) {
            ending = waiters.stream().filter(which).toList();
            waiters.removeIf(new HashSet<>(ending)::contains);
        }
        for (Waiter waiter : ending) {
            if (failure == null) {
                waiter.result().complete(null);
            } else {
                waiter.result().completeExceptionally(failure);
            }
        }
    }

    private long step() {
        boolean awaited;
        synchronized (this) {
            if (stopReason != null) {
                return Worker.DONE;
            }
            awaited = !waiters.isEmpty();
        }
        if (awaited) {
            long now = services.scheduler().nanoTime();
            endWaiters(
                    waiter -> now - waiter.deadlineNanos() >= 0,
                    new StoreException(
                            Kind.UNAVAILABLE,
                            "Nothing was written within callTimeoutMillis. Earlier messages are still waiting in the inbox."));
        }
        try {
            return advance();
        } catch (StoreException e) {
            LOG.log(
                    failing || e.kind() == Kind.UNAVAILABLE || e.kind() == Kind.NOT_MASTER
                            ? Level.DEBUG
                            : Level.WARNING,
                    "The inbox could not be drained, and will be tried again",
                    e);
            failing = true;
            page = new InboxPage(services, List.of());
            round.clear();
            deep = false;
            return RECHECK_NANOS;
        }
    }

    private long advance() {
        if (writing != null) {
            if (!writing.isDone()) {
                return RECHECK_NANOS;
            }
            CompletableFuture<Void> ended = writing;
            writing = null;
            page.conclude(ended);
        } else if (page.isDrained()) {
            read();
        }
        if (!page.isDrained()) {
            writing = writer.submit(page.next());
            var unused = writing.whenComplete((written, failure) -> runner.wake());
            pollNanos = SHORTEST_POLL_NANOS / 2;
            stayLively();
            return RECHECK_NANOS;
        }
        failing = false;
        if (deep || !round.isEmpty()) {
            return Worker.AGAIN;
        }
        drainedThrough = postedBeforeRound;
        endWaiters(waiter -> waiter.posted() <= drainedThrough && waiter.round() <= rounds.get(), null);
        pollNanos = Math.min(pollNanos * 2, isLively() ? LIVELY_POLL_NANOS : IDLE_POLL_NANOS);
        return pollNanos;
    }

    /** A round leaves newer rows to the next one, so that a busy writer starves neither the others nor the master. */
    private void read() {
        Inbox inbox = services.store().inbox();
        // Only after the first page, so that the drain gets on even if this scan keeps failing.
        if (deep) {
            deep = false;
            round.addAll(inbox.ends());
        }
        Inbox.Page found;
        if (round.isEmpty()) {
            rounds.incrementAndGet();
            postedBeforeRound = services.outbox().posted();
            found = inbox.read();
            deep = found.more();
        } else {
            found = inbox.read(round.element());
            if (!found.more()) {
                round.remove();
            }
        }
        page = new InboxPage(services, found.rows());
    }
}
