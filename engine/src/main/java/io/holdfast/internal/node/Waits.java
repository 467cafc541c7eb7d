package io.holdfast.internal.node;

import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Waits for a future, for {@code callTimeoutMillis} at most. */
public record Waits(Duration timeout) {
    // At the time-out the writer reports a more exact failure of its own, which this leaves time for.
    private static final Duration WRITER_GRACE = Duration.ofSeconds(1);

    /** An interrupt does not cut this short, since the caller would then not know the outcome. */
    <T> T write(CompletableFuture<T> write) {
        try {
            return waitFor(write, timeout.plus(WRITER_GRACE));
        } catch (TimeoutException e) {
            throw new StoreException(
                    Kind.OUTCOME_UNKNOWN,
                    timedOut() + "The store has not answered, so the write may or may not take effect.",
                    e);
        }
    }

    <T> T harmless(CompletableFuture<T> work) {
        return harmless(work, timeout);
    }

    /** For work that has the same time-out, and says what it was waiting for. */
    <T> T explained(CompletableFuture<T> work) {
        return harmless(work, timeout.plus(WRITER_GRACE));
    }

    private <T> T harmless(CompletableFuture<T> work, Duration limit) {
        try {
            return waitFor(work, limit);
        } catch (TimeoutException e) {
            work.cancel(false);
            throw new StoreException(Kind.UNAVAILABLE, timedOut() + "The store has not answered.", e);
        }
    }

    public static <T> T waitFor(CompletableFuture<T> future, Duration limit) throws TimeoutException {
        long deadline = System.nanoTime() + limit.toNanos();
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return future.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
                } catch (InterruptedException e) {
                    interrupted = true;
                } catch (ExecutionException e) {
                    throw StoreException.of(e);
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    String timedOut() {
        return "Gave up after callTimeoutMillis (%s ms). ".formatted(timeout.toMillis());
    }
}
