package io.holdfast.internal.limit;

import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.work.Runner;
import io.holdfast.internal.work.Scheduler;
import io.holdfast.internal.work.Worker;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Logs the steps of a store's threads that take longer than {@code slowAccessMillis}, each thread's at a limited rate. The calls to a Store run in such steps. */
public final class SlowAccess implements Scheduler {
    static final String PROPERTY = "holdfast.slowAccessMillis";

    private static final System.Logger LOG = System.getLogger("io.holdfast.slow");
    private static final String DEFAULT_MILLIS = "1000";
    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(10);

    private record Reported(long atNanos, int passedOver) {}

    private final String storeName;
    private final long limitNanos;
    private final Scheduler scheduler;
    private final Map<String, Reported> reported = new HashMap<>();

    private SlowAccess(String storeName, Duration limit, Scheduler scheduler) {
        this.storeName = storeName;
        this.limitNanos = limit.toNanos();
        this.scheduler = scheduler;
    }

    /** The setting wins over the system property. */
    public static Scheduler around(Scheduler scheduler, Settings settings) {
        String inherited =
                System.getProperty(PROPERTY, "").isBlank() ? DEFAULT_MILLIS : System.getProperty(PROPERTY, "");
        Duration limit =
                settings.orElse(Setting.SLOW_ACCESS_MILLIS, () -> inherited).millis(Setting.SLOW_ACCESS_MILLIS);
        return limit.isZero() ? scheduler : new SlowAccess(settings.describeStore(), limit, scheduler);
    }

    @Override
    public long nanoTime() {
        return scheduler.nanoTime();
    }

    @Override
    public long currentTimeMillis() {
        return scheduler.currentTimeMillis();
    }

    @Override
    public String uniqueId() {
        return scheduler.uniqueId();
    }

    @Override
    public Runner runner(String name) {
        Runner runner = scheduler.runner(name);
        return new Runner() {
            @Override
            public void start(Worker worker) {
                runner.start(() -> step(name, worker));
            }

            @Override
            public void wake() {
                runner.wake();
            }

            @Override
            public CompletableFuture<Void> ended() {
                return runner.ended();
            }
        };
    }

    private long step(String thread, Worker worker) {
        long start = nanoTime();
        try {
            return worker.step();
        } finally {
            long took = nanoTime() - start;
            if (took > limitNanos) {
                report(thread, took);
            }
        }
    }

    private synchronized void report(String thread, long nanos) {
        long now = nanoTime();
        Reported last = reported.get(thread);
        if (last != null && now - last.atNanos() < QUIET_NANOS) {
            reported.put(thread, new Reported(last.atNanos(), last.passedOver() + 1));
            return;
        }
        reported.put(thread, new Reported(now, 0));
        String others = last == null || last.passedOver() == 0
                ? ""
                : " (%s more were slow since the last such line)".formatted(last.passedOver());
        LOG.log(
                Level.INFO,
                "Slow access to %s: a step of the %s thread took %s ms%s"
                        .formatted(storeName, thread, TimeUnit.NANOSECONDS.toMillis(nanos), others));
    }
}
