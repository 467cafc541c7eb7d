package io.holdfast.internal.work;

import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * How long one poller waits for its next poll: briefly while there is traffic, and longer as the silence grows. After a
 * long silence the poller looks at a doorbell in between, if the store has one.
 */
public final class PollPause {
    /** After this much silence, a store is asked only a few times a second. */
    public static final long IDLE_AFTER_NANOS = TimeUnit.MINUTES.toNanos(1);

    public static final long IDLE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    public static final long LIVELY_NANOS = TimeUnit.MILLISECONDS.toNanos(25);
    public static final long SHORTEST_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final Scheduler scheduler;
    private final Supplier<Optional<Predicate<Boolean>>> doorbell;
    private final AtomicBoolean wanted = new AtomicBoolean();
    private volatile long trafficAtNanos;
    private long polledAtNanos;

    /** @param doorbell is told whether a poll is overdue, and says whether to poll */
    public PollPause(Scheduler scheduler, Supplier<Optional<Predicate<Boolean>>> doorbell) {
        this.scheduler = scheduler;
        this.doorbell = doorbell;
        this.trafficAtNanos = scheduler.nanoTime() - IDLE_AFTER_NANOS;
        this.polledAtNanos = trafficAtNanos;
    }

    /** Records traffic. Returns whether the poller may be in a long pause, and so must be woken. Any thread may call this. */
    public boolean traffic() {
        boolean slow = afterSilence() > SHORTEST_NANOS;
        trafficAtNanos = scheduler.nanoTime();
        return slow;
    }

    /** Makes the next poll due, though there has been no traffic. Any thread may call this. */
    public void want() {
        wanted.set(true);
    }

    /** Says whether to ask the store in this step, which is then taken for done. */
    public boolean isDue() {
        long now = scheduler.nanoTime();
        boolean due = wanted.getAndSet(false)
                || afterSilence() < IDLE_NANOS
                || doorbell.get()
                        .map(bell -> bell.test(now - polledAtNanos >= IDLE_NANOS))
                        .orElse(true);
        polledAtNanos = due ? now : polledAtNanos;
        return due;
    }

    /** Returns the time until the next step. */
    public long next() {
        long pause = afterSilence();
        return doorbell.get().isPresent() ? Math.min(pause, LIVELY_NANOS) : pause;
    }

    private long afterSilence() {
        long silence = scheduler.nanoTime() - trafficAtNanos;
        return silence >= IDLE_AFTER_NANOS
                ? IDLE_NANOS
                : Math.max(SHORTEST_NANOS, Math.min(LIVELY_NANOS, silence / 16));
    }
}
