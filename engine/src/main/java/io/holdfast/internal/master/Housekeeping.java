package io.holdfast.internal.master;

import io.holdfast.internal.dispatch.DispatchQueue;
import io.holdfast.internal.dispatch.EpochState;
import io.holdfast.internal.dispatch.PausedDestinations;
import io.holdfast.internal.request.PauseList;
import io.holdfast.internal.work.Background;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** An epoch's periodic tasks, on the reader's thread. */
record Housekeeping(
        StoreContext context,
        EpochState epoch,
        Queues queues,
        PausedDestinations pauses,
        OrphanedMessages orphans,
        SubscriptionPurge purge,
        PreparedGrants preparedGrants) {
    private static final Duration PERIOD = Duration.ofSeconds(30);
    private static final Duration RETRY = Duration.ofMillis(200);
    private static final int KEYS_AT_ONCE = 500;

    void start() {
        readPausesUntilKnown();
        later(Duration.ZERO, purge::purgeEnded);
        later(PERIOD, this::round);
        context.bodies().sweepWhile(epoch::isLive);
    }

    private void round() {
        later(PERIOD, this::round);
        queues.all().forEach(DispatchQueue::tidy);
        orphans.check();
        // In case an operator's request to read the pauses never came.
        Background.run("Reading the paused destinations", readPauses());
        sweepKeys();
        purge.purgeEnded();
        preparedGrants.sweep();
    }

    private void readPausesUntilKnown() {
        Background.whenDone(readPauses(), (read, failure) -> {
            if (failure != null) {
                later(RETRY, this::readPausesUntilKnown);
            }
        });
    }

    CompletableFuture<Void> readPauses() {
        return context.reader().after(Duration.ZERO, () -> {
            if (pauses.update(PauseList.in(context.store().register()))) {
                queues.dispatchAll();
            }
        });
    }

    private void sweepKeys() {
        if (context.store().sweepDedupKeys(KEYS_AT_ONCE) == KEYS_AT_ONCE) {
            later(Duration.ZERO, this::sweepKeys);
        }
    }

    private void later(Duration delay, Runnable task) {
        context.reader().later(delay, () -> {
            if (epoch.isLive()) {
                task.run();
            }
        });
    }
}
