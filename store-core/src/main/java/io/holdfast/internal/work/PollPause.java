package io.holdfast.internal.work;

import java.util.concurrent.TimeUnit;

/** How long a poll waits for the next: briefly while there is traffic, and longer as the silence grows. */
public final class PollPause {
    /** After this much silence, a store is asked only a few times a second. */
    public static final long IDLE_AFTER_NANOS = TimeUnit.MINUTES.toNanos(1);

    public static final long IDLE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    public static final long LIVELY_NANOS = TimeUnit.MILLISECONDS.toNanos(25);
    public static final long SHORTEST_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private PollPause() {}

    public static long after(long silenceNanos) {
        return silenceNanos >= IDLE_AFTER_NANOS
                ? IDLE_NANOS
                : Math.max(SHORTEST_NANOS, Math.min(LIVELY_NANOS, silenceNanos / 16));
    }
}
