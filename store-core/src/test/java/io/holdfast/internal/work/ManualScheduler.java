package io.holdfast.internal.work;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** Steps every Worker on the test's thread, by a clock that only the test moves. */
public final class ManualScheduler implements Scheduler {
    private static final int MAX_STEPS = 1_000_000;

    private final List<ManualRunner> runners = new CopyOnWriteArrayList<>();
    // Starts near the wrap-around, as System.nanoTime may.
    private long now = Long.MAX_VALUE - Duration.ofSeconds(3).toNanos();
    private long ids;

    /** If set, the next reading of {@link #nanoTime} throws it. */
    public Error nanoClockFailure;

    /** Runs all that is due now. */
    public void run() {
        advance(Duration.ZERO);
    }

    /** For after a step that threw. */
    public void wakeAll() {
        runners.forEach(Runner::wake);
    }

    /** For inside a step: has it take that long. */
    public void spend(Duration time) {
        now += time.toNanos();
    }

    public void advance(Duration time) {
        long left = time.toNanos();
        for (int steps = 0; steps < MAX_STEPS; steps++) {
            ManualRunner next = runners.stream()
                    .min(Comparator.comparingLong(runner -> runner.pause))
                    .orElse(null);
            long wait = next == null ? left : Math.min(left, next.pause);
            now += wait;
            left -= wait;
            runners.stream().filter(runner -> runner.pause != Worker.IDLE).forEach(runner -> runner.pause -= wait);
            if (next == null || next.pause > 0) {
                return;
            }
            next.step();
        }
        throw new AssertionError("The workers never came to rest");
    }

    @Override
    public long nanoTime() {
        Error failure = nanoClockFailure;
        nanoClockFailure = null;
        if (failure != null) {
            throw failure;
        }
        return now;
    }

    @Override
    public long currentTimeMillis() {
        return now / 1_000_000;
    }

    @Override
    public String uniqueId() {
        return "%032x".formatted(++ids);
    }

    @Override
    public Runner runner(String name) {
        return new ManualRunner();
    }

    private final class ManualRunner implements Runner {
        private final CompletableFuture<Void> ended = new CompletableFuture<>();
        private Worker worker;
        private long pause;

        @Override
        public void start(Worker started) {
            worker = started;
            runners.add(this);
        }

        @Override
        public void wake() {
            pause = 0;
        }

        @Override
        public CompletableFuture<Void> ended() {
            return ended;
        }

        void step() {
            pause = Worker.IDLE;
            long wanted = worker.step();
            pause = Math.min(pause, wanted);
            if (wanted == Worker.DONE) {
                runners.remove(this);
                ended.complete(null);
            }
        }
    }
}
