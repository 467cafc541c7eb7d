package io.holdfast.internal.jdbc;

import java.time.Duration;

/**
 * Tells a busy writer from a quiet one. A quiet writer's connection may have died unnoticed, and the Batch then fails
 * with a clear "nothing was written" only if the commit is sent separately.
 */
final class BusyDetector {
    static final int BUSY_AFTER_BATCHES = 16;
    private static final Duration LONGEST_GAP = Duration.ofMillis(20);

    private final int busyAfter;
    private final long longestGapNanos;
    private int run;
    private long lastEndNanos = System.nanoTime();

    BusyDetector(int busyAfter, Duration longestGap) {
        this.busyAfter = busyAfter;
        this.longestGapNanos = longestGap.toNanos();
    }

    static BusyDetector usual() {
        return new BusyDetector(BUSY_AFTER_BATCHES, LONGEST_GAP);
    }

    /** Called at the start of each Batch. */
    synchronized boolean isBusy() {
        if (System.nanoTime() - lastEndNanos > longestGapNanos) {
            run = 0;
        }
        return run >= busyAfter;
    }

    /** A Batch that was slow, or failed through no fault of its own, ends the run. */
    synchronized void ended(boolean smoothly) {
        run = smoothly ? Math.min(run + 1, busyAfter) : 0;
        lastEndNanos = System.nanoTime();
    }
}
