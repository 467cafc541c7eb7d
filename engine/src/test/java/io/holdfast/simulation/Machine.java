package io.holdfast.simulation;

import static io.holdfast.simulation.Timeline.MILLI;
import static io.holdfast.simulation.Timeline.SECOND;

import io.holdfast.internal.work.Runner;
import io.holdfast.internal.work.Scheduler;
import io.holdfast.internal.work.Worker;
import java.util.HexFormat;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/** One run of a node's JVM: its threads, and clocks that are skewed and drift. */
final class Machine implements Scheduler {
    static final long HOUR_MILLIS = 3_600_000;
    private static final long START_MILLIS = 1_700_000_000_000L;
    /** As in the ThreadScheduler. */
    private static final long PAUSE_AFTER_ERROR = SECOND;

    /** Longer than any run, and short enough not to overflow the Timeline. */
    private static final long LONGEST_PAUSE = HOUR_MILLIS * MILLI;

    final Heap heap;
    private final Timeline time;
    private final Violations verdict;
    private final long nanoOrigin;
    private final double rate;
    private final long largestSkewMillis;
    private long skewMillis;
    private long lowestSkewMillis = Long.MAX_VALUE;
    private long highestSkewMillis = Long.MIN_VALUE;

    private long frozenUntil;
    private boolean dead;

    Machine(Timeline time, Violations verdict, long largestSkewMillis) {
        this.heap = new Heap(time);
        this.largestSkewMillis = largestSkewMillis;
        this.time = time;
        this.verdict = verdict;
        // Some clocks overflow during the run, as System.nanoTime may.
        this.nanoOrigin = time.chance(0.2) ? Long.MAX_VALUE - time.below(10 * SECOND) : time.below(Long.MAX_VALUE) * 2;
        this.rate = 0.8 + time.below(400) / 1000.0;
        setWallClock();
    }

    void setWallClock() {
        skewMillis = time.below(2 * largestSkewMillis) - largestSkewMillis;
        lowestSkewMillis = Math.min(lowestSkewMillis, skewMillis);
        highestSkewMillis = Math.max(highestSkewMillis, skewMillis);
    }

    /** Its wall clock has never shown more than this. */
    long latestMillis() {
        return START_MILLIS + highestSkewMillis + time.now() / MILLI;
    }

    /** Its wall clock has not shown less than this since that true time. */
    long earliestMillisAt(long nanos) {
        return START_MILLIS + lowestSkewMillis + nanos / MILLI;
    }

    /** Returns what a wall clock with that skew shows at that true time. */
    static long millisAt(long nanos, long skewMillis) {
        return START_MILLIS + skewMillis + nanos / MILLI;
    }

    void freeze(long nanos) {
        frozenUntil = Math.max(frozenUntil, time.now() + nanos);
    }

    long frozenUntil() {
        return frozenUntil;
    }

    void kill() {
        dead = true;
    }

    boolean isDead() {
        return dead;
    }

    /** The action waits out a freeze, and is lost in a crash. */
    void after(long nanos, Runnable action) {
        time.after(nanos, () -> {
            if (dead) {
                return;
            }
            if (time.now() < frozenUntil) {
                after(frozenUntil - time.now(), action);
                return;
            }

            try {
                action.run();
            } catch (RuntimeException e) {
                verdict.crashed(e);
            }
        });
    }

    /** Goes on in a step of its own, as a thread that waited for the future would. */
    <T> void when(CompletableFuture<T> future, BiConsumer<T, Throwable> sequel) {
        var unused = future.whenComplete((value, failure) -> after(0, () -> sequel.accept(value, failure)));
    }

    @Override
    public long nanoTime() {
        time.allocate();
        return nanoOrigin + (long) (time.now() * rate);
    }

    @Override
    public long currentTimeMillis() {
        time.allocate();
        return START_MILLIS + skewMillis + time.now() / MILLI;
    }

    @Override
    public String uniqueId() {
        return HexFormat.of().toHexDigits(time.below(Long.MAX_VALUE))
                + HexFormat.of().toHexDigits(time.below(Long.MAX_VALUE));
    }

    @Override
    public Runner runner(String name) {
        return new SimulatedRunner();
    }

    private final class SimulatedRunner implements Runner {
        private final CompletableFuture<Void> ended = new CompletableFuture<>();
        private Worker worker;
        private long turn;
        private boolean stepping;
        private boolean woken;

        @Override
        public void start(Worker started) {
            worker = started;
            stepAfter(0);
        }

        @Override
        public void wake() {
            if (!woken && !stepping && worker != null) {
                stepAfter(0);
            }
            woken = true;
        }

        @Override
        public CompletableFuture<Void> ended() {
            return ended;
        }

        private void stepAfter(long nanos) {
            long mine = ++turn;
            after((long) (Math.min(nanos, LONGEST_PAUSE) / rate), () -> {
                if (mine == turn && !ended.isDone()) {
                    step();
                }
            });
        }

        private long guardedStep() {
            time.heapInUse = heap;
            try {
                return worker.step();
            } catch (Heap.Full e) {
                return PAUSE_AFTER_ERROR;
            } finally {
                time.heapInUse = null;
            }
        }

        private void step() {
            woken = false;
            stepping = true;
            long pause = guardedStep();
            stepping = false;
            if (pause == Worker.DONE) {
                ended.complete(null);
            } else if (woken || pause != Worker.IDLE) {
                stepAfter(woken ? 0 : pause);
            }
        }
    }
}
