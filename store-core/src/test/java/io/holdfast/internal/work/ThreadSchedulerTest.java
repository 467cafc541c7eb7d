package io.holdfast.internal.work;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ThreadSchedulerTest {
    private final Scheduler scheduler = ThreadScheduler.onDaemonThreads();

    @ParameterizedTest(name = "on shared threads: {0}")
    @ValueSource(booleans = {false, true})
    void aWorkerOutlivesAFailureThatCannotEvenBeLogged(boolean shared) throws Exception {
        java.util.logging.Logger log = java.util.logging.Logger.getLogger("io.holdfast");
        log.setFilter(entry -> {
            throw new OutOfMemoryError("in the log");
        });
        try {
            AtomicInteger steps = new AtomicInteger();
            Runner runner = (shared ? new SharedThreads(scheduler) : scheduler).runner("test");
            runner.start(() -> {
                if (steps.incrementAndGet() == 1) {
                    throw new OutOfMemoryError("in the step");
                }
                return Worker.DONE;
            });

            runner.ended().get(30, TimeUnit.SECONDS);

            assertThat(steps).hasValue(2);
        } finally {
            log.setFilter(null);
        }
    }

    @ParameterizedTest(name = "on shared threads: {0}")
    @ValueSource(booleans = {false, true})
    void aWorkerWhoseWakeWasLostToAnErrorDoesNotSleepForEver(boolean shared) throws Exception {
        AtomicInteger steps = new AtomicInteger();
        Runner runner = (shared ? new SharedThreads(scheduler) : scheduler).runner("test");
        runner.start(() -> switch (steps.incrementAndGet()) {
            case 1 -> throw new OutOfMemoryError("after the work began, and before its wake was set");
            case 2 -> Worker.IDLE;
            default -> Worker.DONE;
        });

        runner.ended().get(30, TimeUnit.SECONDS);

        assertThat(steps).hasValue(3);
    }

    @Test
    void aWorkerOutlivesAnInterrupt() throws Exception {
        List<Boolean> interruptedAtStart = new ArrayList<>();
        Runner runner = scheduler.runner("test");
        runner.start(() -> {
            interruptedAtStart.add(Thread.currentThread().isInterrupted());
            Thread.currentThread().interrupt();
            return interruptedAtStart.size() == 2 ? Worker.DONE : Worker.AGAIN;
        });

        runner.ended().get(30, TimeUnit.SECONDS);

        assertThat(interruptedAtStart).containsExactly(false, false);
    }
}
