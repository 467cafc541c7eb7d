package io.holdfast.internal.master;

import io.holdfast.internal.store.Reclaimer;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Scheduler;
import io.holdfast.internal.work.TaskQueue;
import java.time.Duration;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Calls the Store's Reclaimer for one epoch, and leaves a Store that nobody writes to alone. */
final class SpaceReclaim {
    private static final Duration PERIOD = Duration.ofSeconds(2);

    /** The database's statistics lag behind its rows by up to ten seconds. */
    private static final int CALLS_AFTER_LAST_BATCH = 6;

    private final TaskQueue tasks;
    private final LongSupplier lastBatch;

    private volatile @Nullable Reclaimer started;
    private long seenBatch = -1;
    private int callsLeft;

    SpaceReclaim(Scheduler scheduler, LongSupplier lastBatch) {
        this.tasks = TaskQueue.onDemand(scheduler, "vacuum");
        this.lastBatch = lastBatch;
    }

    void start(Reclaimer reclaimer) {
        started = reclaimer;
        tasks.later(PERIOD, () -> tasks.repeat(PERIOD, () -> step(reclaimer)));
    }

    private void step(Reclaimer reclaimer) {
        long batch = lastBatch.getAsLong();
        if (batch != seenBatch) {
            seenBatch = batch;
            callsLeft = CALLS_AFTER_LAST_BATCH;
        }
        if (callsLeft > 0 && !reclaimer.reclaim()) {
            callsLeft--;
        }
    }

    void stop() {
        Background.run("Ending the vacuum", tasks.stop());
        Optional.ofNullable(started).ifPresent(Reclaimer::abandon);
    }
}
