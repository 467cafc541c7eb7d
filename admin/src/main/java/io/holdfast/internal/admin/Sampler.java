package io.holdfast.internal.admin;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps the last reading of something that is slow to read, and reads again when asked and due. One reading runs at a time. */
public final class Sampler<T> {
    private static final long LEAST_NANOS = TimeUnit.MILLISECONDS.toNanos(900);
    private static final long LONGEST_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final int PERIOD_IN_COSTS = 10;

    /**
     * What is known at one moment.
     *
     * @param value the last that could be read, or null
     * @param ageMillis since the reading of that value began
     * @param failure why the latest reading failed, or empty
     * @param waitedMillis for how long a reading has been under way, or 0
     */
    public record Reading<T>(@Nullable T value, long ageMillis, String failure, long waitedMillis) {
        public <U> Reading<U> map(Function<T, U> view) {
            return new Reading<>(value == null ? null : view.apply(value), ageMillis, failure, waitedMillis);
        }

        /** Returns the value if the latest reading has worked, and began within that time. */
        public Optional<T> within(Duration age) {
            return Optional.ofNullable(value).filter(read -> failure.isEmpty() && ageMillis <= age.toMillis());
        }
    }

    private final Supplier<T> source;
    private final Executor executor;
    private final LongSupplier nanoTime;
    private final boolean costly;
    private CompletableFuture<T> latest = CompletableFuture.failedFuture(new IllegalStateException());
    private @Nullable T value;
    private String failure = "";
    private long valueAtNanos;
    private long beganAtNanos;
    private long lastCostNanos;
    private long periodNanos;
    private boolean outdated = true;

    private Sampler(Supplier<T> source, Executor executor, LongSupplier nanoTime, boolean costly) {
        this.source = source;
        this.executor = executor;
        this.nanoTime = nanoTime;
        this.costly = costly;
    }

    /** Is due about once a second, however long the last reading took. */
    public static <T> Sampler<T> cheap(Supplier<T> source, Executor executor, LongSupplier nanoTime) {
        return new Sampler<>(source, executor, nanoTime, false);
    }

    /** Spends about a tenth of the time on reading, but is due at least once a minute. */
    public static <T> Sampler<T> costly(Supplier<T> source, Executor executor, LongSupplier nanoTime) {
        return new Sampler<>(source, executor, nanoTime, true);
    }

    /** Begins a reading if one is due, and returns the latest. */
    public CompletableFuture<T> refresh() {
        CompletableFuture<T> next = new CompletableFuture<>();
        synchronized (this) {
            if (!latest.isDone() || !(outdated || nanoTime.getAsLong() - beganAtNanos >= periodNanos)) {
                return latest;
            }
            outdated = false;
            beganAtNanos = nanoTime.getAsLong();
            latest = next;
        }
        executor.execute(() -> read(next));
        return next;
    }

    private void read(CompletableFuture<T> result) {
        try {
            T read = source.get();
            ended(read, "");
            result.complete(read);
        } catch (RuntimeException | Error e) {
            ended(null, requireNonNullElse(e.getMessage(), e.toString()));
            result.completeExceptionally(e);
        }
    }

    /** One slow reading may have met a stall, so only two in a row count as the cost. */
    private synchronized void ended(@Nullable T read, String why) {
        long cost = nanoTime.getAsLong() - beganAtNanos;
        long paced = costly ? PERIOD_IN_COSTS * Math.min(cost, lastCostNanos) : 0;
        periodNanos = Math.max(LEAST_NANOS, Math.min(paced, LONGEST_NANOS));
        lastCostNanos = cost;
        failure = why;
        if (read != null) {
            value = read;
            valueAtNanos = beganAtNanos;
        }
    }

    /** Never waits. */
    public synchronized Reading<T> reading() {
        long now = nanoTime.getAsLong();
        return new Reading<>(
                value,
                value == null ? 0 : TimeUnit.NANOSECONDS.toMillis(now - valueAtNanos),
                failure,
                latest.isDone() ? 0 : TimeUnit.NANOSECONDS.toMillis(now - beganAtNanos));
    }

    /** Waits for the latest reading, and throws what that has thrown. */
    public T get() {
        try {
            // The first may have begun before a change.
            T read = refresh().join();
            return isOutdated() ? refresh().join() : read;
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    private synchronized boolean isOutdated() {
        return outdated;
    }

    /** Makes a reading due, as after a change or an outage. */
    public synchronized void outdate() {
        outdated = true;
        lastCostNanos = 0;
    }
}
