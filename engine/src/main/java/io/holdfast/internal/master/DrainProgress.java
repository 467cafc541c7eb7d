package io.holdfast.internal.master;

import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.work.Scheduler;
import io.holdfast.internal.write.RecentEntries;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** How far one epoch's drain has got, and who waits for it to get further. */
public final class DrainProgress {
    /**
     * A round that has ended.
     *
     * @param posted this node's {@link RecentEntries#count} when the round began
     * @param heldUp the destinations for which rows of this node's were left in the inbox
     * @param whole whether no node's rows were left
     */
    record Round(long number, long posted, Set<DestinationName> heldUp, boolean whole) {}

    private record Waiter(BooleanSupplier reached, long deadlineNanos, CompletableFuture<Void> result) {}

    private final RecentEntries entries;
    private final Scheduler scheduler;
    private final Duration timeout;
    private final Runnable wakeDrain;
    private final List<Waiter> waiters = new ArrayList<>();
    private final AtomicLong roundsBegun = new AtomicLong();

    /** Counts the Batches that have not ended their round, and the failures. */
    private final AtomicLong steps = new AtomicLong();

    private volatile Round last = new Round(0, 0, Set.of(), false);
    private @Nullable String stopReason;

    DrainProgress(StoreContext context, Runnable wakeDrain) {
        this.entries = context.inboxWriter().recent();
        this.scheduler = context.scheduler();
        this.timeout = context.settings().millis(Setting.CALL_TIMEOUT_MILLIS);
        this.wakeDrain = wakeDrain;
    }

    private boolean hasBegun() {
        return last.number() > 0 || steps.get() > 0;
    }

    /** Says whether all that this node has posted is in the queues, but for what waits for a locked row. */
    public boolean isCaughtUp() {
        return hasBegun() && last.posted() >= entries.count();
    }

    /** Says whether those messages may all go straight into their queues. */
    boolean isClearFor(List<Change.Add> adds) {
        Round round = last;
        for (Change.Add add : adds) {
            if (entries.mayHaveUnannounced(add.destination())) {
                return false;
            }
        }
        return hasBegun() && round.posted() >= entries.count() && round.heldUp().isEmpty();
    }

    /** Says whether a message that went straight there might overtake a message that this node has in the inbox. */
    boolean isBehind(DestinationName destination) {
        Round round = last;
        return entries.mayHaveUnannounced(destination)
                || entries.lastFor(destination) > round.posted()
                || round.heldUp().contains(destination);
    }

    /** Completes when this node's rows for those destinations have been drained, or sooner if that takes several Batches. */
    CompletableFuture<Void> briefly(Set<DestinationName> destinations) {
        long posted = destinations.stream()
                .filter(destination -> !entries.mayHaveUnannounced(destination))
                .mapToLong(entries::lastFor)
                .max()
                .orElse(0);
        long step = steps.get();
        return until(() -> (hasBegun() && last.posted() >= posted) || steps.get() > step);
    }

    /** Completes when {@link #isCaughtUp} holds for what has been posted so far. */
    public CompletableFuture<Void> caughtUp() {
        long posted = entries.count();
        return until(() -> hasBegun() && last.posted() >= posted);
    }

    /** Completes once a round that begins after this call has ended. If {@code whole}, it must have left no row. */
    public CompletableFuture<Void> drainedAnew(boolean whole) {
        long begun = roundsBegun.get();
        return until(() -> {
            Round round = last;
            return round.number() > begun && (round.whole() || !whole);
        });
    }

    private CompletableFuture<Void> until(BooleanSupplier reached) {
        Waiter waiter = new Waiter(reached, scheduler.nanoTime() + timeout.toNanos(), new CompletableFuture<>());
        synchronized (this) {
            if (stopReason != null) {
                return CompletableFuture.failedFuture(new StoreException(Kind.NOT_MASTER, stopReason));
            }
            if (reached.getAsBoolean()) {
                return CompletableFuture.completedFuture(null);
            }
            waiters.add(waiter);
        }
        wakeDrain.run();
        return waiter.result();
    }

    /** Returns the round's number. */
    long beginRound() {
        return roundsBegun.incrementAndGet();
    }

    void stepped() {
        steps.incrementAndGet();
        release();
    }

    void ended(Round round) {
        last = round;
        release();
    }

    private void release() {
        take(waiter -> waiter.reached().getAsBoolean())
                .forEach(waiter -> waiter.result().complete(null));
    }

    void failOverdue() {
        long now = scheduler.nanoTime();
        fail(
                waiter -> now - waiter.deadlineNanos() >= 0,
                Kind.UNAVAILABLE,
                "Nothing was done within callTimeoutMillis. Earlier messages are still waiting in the inbox.");
    }

    void stop(String reason) {
        synchronized (this) {
            stopReason = reason;
        }
        fail(waiter -> true, Kind.NOT_MASTER, reason);
    }

    synchronized boolean hasStopped() {
        return stopReason != null;
    }

    private void fail(Predicate<Waiter> which, Kind kind, String reason) {
        take(which).forEach(waiter -> waiter.result().completeExceptionally(new StoreException(kind, reason)));
    }

    private synchronized List<Waiter> take(Predicate<Waiter> which) {
        List<Waiter> taken = new ArrayList<>();
        waiters.removeIf(waiter -> which.test(waiter) && taken.add(waiter));
        return taken;
    }
}
