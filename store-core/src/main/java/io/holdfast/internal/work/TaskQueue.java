package io.holdfast.internal.work;

import io.holdfast.internal.model.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Runs tasks one at a time in order of their due time, off the caller's thread. */
public final class TaskQueue implements Clock {
    private static final int MAX_CALLS = 100_000;

    private static final class Task {
        final Runnable action;
        final CompletableFuture<?> result;
        final boolean awaited;
        final long periodNanos;
        long dueNanos;
        long order;

        Task(Runnable action, CompletableFuture<?> result, boolean awaited, long periodNanos) {
            this.action = action;
            this.result = result;
            this.awaited = awaited;
            this.periodNanos = periodNanos;
        }
    }

    private final Scheduler scheduler;
    private final Runner runner;
    private final PriorityQueue<Task> tasks = new PriorityQueue<>(
            (a, b) -> Long.signum(a.dueNanos == b.dueNanos ? a.order - b.order : a.dueNanos - b.dueNanos));
    private final AtomicInteger unfinishedCalls = new AtomicInteger();
    private final AtomicLong lost = new AtomicLong();
    private long submitted;
    private boolean stopped;
    private boolean awaitsFirstTask;

    /** Tasks wait until the queue is started. */
    public TaskQueue(Scheduler scheduler, String name) {
        this.scheduler = scheduler;
        this.runner = scheduler.runner(name);
    }

    /** Returns a queue that starts by itself with its first task, and until then takes no thread. */
    public static TaskQueue onDemand(Scheduler scheduler, String name) {
        TaskQueue queue = new TaskQueue(scheduler, name);
        queue.awaitsFirstTask = true;
        return queue;
    }

    public void start() {
        runner.start(this::step);
    }

    @Override
    public long nanoTime() {
        return scheduler.nanoTime();
    }

    @Override
    public long currentTimeMillis() {
        return scheduler.currentTimeMillis();
    }

    /** A task whose result is cancelled before its turn is not run. */
    public <T> CompletableFuture<T> submit(Supplier<T> task) {
        if (unfinishedCalls.incrementAndGet() > MAX_CALLS) {
            unfinishedCalls.decrementAndGet();
            return CompletableFuture.failedFuture(
                    StoreException.unavailable(MAX_CALLS + " calls are waiting for the store already"));
        }
        CompletableFuture<T> result = new CompletableFuture<>();
        Background.whenDone(result, (value, failure) -> unfinishedCalls.decrementAndGet());
        add(Duration.ZERO, new Task(() -> result.complete(task.get()), result, true, 0));
        return result;
    }

    /** A task is refused only after a stop, since retries depend on this method. The caller bounds their number. */
    @Override
    public CompletableFuture<Void> after(Duration delay, Runnable task) {
        CompletableFuture<Void> result = new CompletableFuture<>();
        Runnable action = () -> {
            task.run();
            result.complete(null);
        };
        add(delay, new Task(action, result, false, 0));
        return result;
    }

    /** Runs the task now, and again that long after each run, however it ended. */
    public void repeat(Duration period, Runnable task) {
        add(Duration.ZERO, new Task(task, new CompletableFuture<>(), false, period.toNanos()));
    }

    /** Counts the tasks that an Error, such as a full heap, has cut short with nobody to hear of it. */
    public long lostTasks() {
        return lost.get();
    }

    private void add(Duration delay, Task task) {
        if (!enqueue(delay.toNanos(), task)) {
            refuse(task.result);
        }
    }

    private synchronized boolean enqueue(long delayNanos, Task task) {
        if (stopped) {
            return false;
        }
        if (awaitsFirstTask) {
            start();
            awaitsFirstTask = false;
        }
        task.dueNanos = scheduler.nanoTime() + delayNanos;
        task.order = submitted++;
        tasks.add(task);
        runner.wake();
        return true;
    }

    private static void refuse(CompletableFuture<?> result) {
        result.completeExceptionally(StoreException.unavailable("The node has stopped"));
    }

    /** Fails the tasks that have not begun. The result completes when the running task has ended. */
    public CompletableFuture<Void> stop() {
        List<Task> dropped;
        synchronized (this) {
            stopped = true;
            if (awaitsFirstTask) {
                return CompletableFuture.completedFuture(null);
            }
            dropped = List.copyOf(tasks);
            tasks.clear();
        }
        runner.wake();
        dropped.forEach(task -> refuse(task.result));
        return runner.ended();
    }

    private long step() {
        Task task;
        synchronized (this) {
            task = tasks.peek();
            if (task == null) {
                return stopped ? Worker.DONE : Worker.IDLE;
            }
            long now = scheduler.nanoTime();
            long wait = task.dueNanos - now;
            if (wait > 0) {
                return wait;
            }
            tasks.remove();
            if (task.periodNanos > 0) {
                // Back at once, in the room that it has just left, so that no Error can end the repetition.
                task.dueNanos = now + task.periodNanos;
                tasks.add(task);
            }
        }
        if (task.periodNanos > 0) {
            try {
                task.action.run();
            } finally {
                countPeriodFromNow(task);
            }
        } else if (!task.result.isDone()) {
            runOnce(task);
        }
        return Worker.AGAIN;
    }

    private synchronized void countPeriodFromNow(Task task) {
        long dueNanos = scheduler.nanoTime() + task.periodNanos;
        if (tasks.remove(task)) {
            task.dueNanos = dueNanos;
            task.order = submitted++;
            tasks.add(task);
            runner.wake();
        }
    }

    private void runOnce(Task task) {
        try {
            task.action.run();
        } catch (RuntimeException | Error e) {
            boolean heard = false;
            try {
                heard = task.result.completeExceptionally(e) && task.awaited;
            } finally {
                if (!heard && e instanceof Error) {
                    lost.incrementAndGet();
                }
            }
        }
    }
}
