package io.holdfast.internal.node;

import java.util.concurrent.TimeUnit;

/** How many messages to ask for ahead of one consumer: what it will take in a tenth of a second, if it keeps asking. */
final class Prefetch {
    static final int MOST_MESSAGES = 64;
    private static final long MOST_BYTES = 256 << 10;
    private static final long LOOK_AHEAD_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** A consumer that takes only a few messages gets none ahead. */
    private static final int WARM_UP = 8;

    /** Counts the messages in a row after which the consumer has soon asked again. */
    private int streak;

    private long meanNanos = 1;
    private int lastWeight = 1;
    private long deliveredAtNanos;
    private boolean working;

    void delivered(long nowNanos, int weight) {
        working = true;
        deliveredAtNanos = nowNanos;
        lastWeight = weight;
    }

    void asked(long nowNanos) {
        long took = Math.max(1, nowNanos - deliveredAtNanos);
        if (working && took > LOOK_AHEAD_NANOS) {
            reset();
        } else if (working) {
            meanNanos = streak == 0 ? took : Math.max(1, (3 * meanNanos + took) / 4);
            streak = Math.min(streak + 1, WARM_UP + MOST_MESSAGES);
        }
        working = false;
    }

    void reset() {
        streak = 0;
        working = false;
    }

    int messages() {
        long bySpeedAndSize = Math.min(LOOK_AHEAD_NANOS / meanNanos, MOST_BYTES / lastWeight);
        return (int) Math.max(0, Math.min(streak - WARM_UP, bySpeedAndSize));
    }
}
