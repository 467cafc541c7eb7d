package io.holdfast.internal.master;

import io.holdfast.internal.dispatch.ChangeWriter;
import io.holdfast.internal.dispatch.DispatchQueue;
import io.holdfast.internal.dispatch.EpochState;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.work.Clock;
import io.holdfast.internal.work.Futures;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Winds an epoch down, so that the next master finds nothing half done and flags nothing as redelivered. */
record Handover(EpochState epoch, Queues queues, PreparedBranches prepared, ChangeWriter writer, Clock clock) {
    private static final Duration POLL = Duration.ofMillis(5);

    /** Waits that long at most for deliveries and Branches to end. The result fails if the last write does. */
    CompletableFuture<Void> windDown(Duration timeout) {
        epoch.stopDelivering();
        return quiet(clock.nanoTime() + timeout.toNanos())
                .exceptionally(stopped -> null)
                .thenCompose(quiet -> withdrawHorizons());
    }

    private CompletableFuture<Void> quiet(long deadlineNanos) {
        boolean quiet = prepared.isEmpty() && queues.all().stream().allMatch(DispatchQueue::isQuiet);
        return quiet || !epoch.isLive() || clock.nanoTime() - deadlineNanos >= 0
                ? Futures.done()
                : clock.after(POLL, () -> {}).thenCompose(waited -> quiet(deadlineNanos));
    }

    private CompletableFuture<Void> withdrawHorizons() {
        List<Change.Horizon> horizons = queues.all().stream()
                .flatMap(queue -> queue.finalHorizon().stream())
                .toList();
        return horizons.isEmpty() ? Futures.done() : writer.write(Change.NONE.withHorizons(horizons));
    }
}
