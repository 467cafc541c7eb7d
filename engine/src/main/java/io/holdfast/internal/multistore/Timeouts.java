package io.holdfast.internal.multistore;

import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Scheduler;
import io.holdfast.internal.work.TaskQueue;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Timers and bounded waits for the work that is no single store's. The tasks never touch a Store.
 *
 * @param timeout the setting {@code callTimeoutMillis}
 */
record Timeouts(TaskQueue tasks, Duration timeout) {

    private static final Duration POLL = Duration.ofMillis(10);

    Timeouts(Scheduler scheduler, Duration timeout) {
        this(new TaskQueue(scheduler, "stores"), timeout);
    }

    long nanoTime() {
        return tasks.nanoTime();
    }

    /** Fails with what the condition throws, or as {@code UNAVAILABLE} when the timeout is over. */
    CompletableFuture<Void> until(BooleanSupplier condition, Supplier<String> whyNot) {
        CompletableFuture<Void> met = new CompletableFuture<>();
        poll(condition, whyNot, tasks.nanoTime() + timeout.toNanos(), met);
        return met;
    }

    private void poll(BooleanSupplier condition, Supplier<String> whyNot, long deadline, CompletableFuture<Void> met) {
        try {
            if (condition.getAsBoolean()) {
                met.complete(null);
            } else if (tasks.nanoTime() - deadline >= 0) {
                throw timedOut(whyNot.get());
            } else {
                CompletableFuture<Void> next = tasks.after(POLL, () -> poll(condition, whyNot, deadline, met));
                Background.whenDone(next, (polled, stopped) -> {
                    if (stopped != null) {
                        met.completeExceptionally(stopped);
                    }
                });
            }
        } catch (RuntimeException e) {
            met.completeExceptionally(e);
        }
    }

    /** Fails as {@code UNAVAILABLE} if the work has not ended when the timeout is over. The work goes on. */
    CompletableFuture<Void> bounded(CompletableFuture<Void> work, long sinceNanos, String whyNot) {
        CompletableFuture<Void> result = work.copy();
        CompletableFuture<Void> alarm = tasks.after(
                timeout.minusNanos(tasks.nanoTime() - sinceNanos),
                () -> result.completeExceptionally(timedOut(whyNot)));
        return result.whenComplete((done, failure) -> alarm.cancel(false));
    }

    private StoreException timedOut(String why) {
        return StoreException.unavailable(
                "Gave up after callTimeoutMillis (%s ms). %s".formatted(timeout.toMillis(), why));
    }
}
