package io.holdfast.internal.work;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class TaskQueueTest {
    private final ManualScheduler scheduler = new ManualScheduler();
    private final TaskQueue tasks = new TaskQueue(scheduler, "test");

    private static Object fullHeap() {
        throw new OutOfMemoryError("scripted");
    }

    @Test
    void aTaskThatRepeatsComesAgainAfterAnError() {
        AtomicInteger runs = new AtomicInteger();
        tasks.start();
        tasks.repeat(Duration.ofSeconds(1), () -> {
            if (runs.incrementAndGet() == 1) {
                fullHeap();
            }
        });
        assertThatThrownBy(scheduler::run).isInstanceOf(OutOfMemoryError.class);

        scheduler.advance(Duration.ofSeconds(2));

        assertThat(runs).hasValue(3);
    }

    @Test
    void aRepeatedTaskOutlivesAnErrorBetweenItsRuns() {
        AtomicInteger runs = new AtomicInteger();
        tasks.start();
        tasks.repeat(Duration.ofSeconds(1), () -> {
            if (runs.incrementAndGet() == 1) {
                scheduler.nanoClockFailure = new OutOfMemoryError("scripted");
            }
        });
        assertThatThrownBy(scheduler::run).isInstanceOf(OutOfMemoryError.class);

        scheduler.wakeAll();
        scheduler.advance(Duration.ofSeconds(2));

        assertThat(runs).hasValue(3);
    }

    @Test
    void anErrorCountsAsALostTaskOnlyIfNoCallerHearsOfIt() {
        tasks.start();
        CompletableFuture<Object> call = tasks.submit(TaskQueueTest::fullHeap);
        scheduler.run();
        assertThat(call).isCompletedExceptionally();
        assertThat(tasks.lostTasks()).isZero();

        var unused = tasks.after(Duration.ZERO, TaskQueueTest::fullHeap);
        scheduler.run();

        assertThat(tasks.lostTasks()).isOne();
    }
}
