package io.holdfast.internal.work;

import io.holdfast.internal.store.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** Runs tasks one at a time in order of their due time, off the caller's thread. */
public final class TaskQueue {
    private static final int MAX_CALLS = 100_000;

    private record Task(long dueNanos, long order, Runnable action, CompletableFuture<?> result) {}

    private final Scheduler scheduler;
    private final Runner runner;
    private final PriorityQueue<Task> tasks = new PriorityQueue<>(
            (a, b) -> Long.signum(a.dueNanos == b.dueNanos ? a.order - b.order : a.dueNanos - b.dueNanos));
    private final AtomicInteger unfinishedCalls = new AtomicInteger();
    private long submitted;
    private boolean stopped;

    /** Tasks wait until it is started. */
    public TaskQueue(Scheduler scheduler, String name) {
        this.scheduler = scheduler;
        this.runner = scheduler.runner(name);
    }

    public void start() {
        runner.start(this::step);
    }

    /** A task whose result is cancelled before its turn is not run. */
    public <T> CompletableFuture<T> submit(Supplier<T> task) {
        if (unfinishedCalls.incrementAndGet() > MAX_CALLS) {
            unfinishedCalls.decrementAndGet();
            return CompletableFuture.failedFuture(new StoreException(
                    StoreException.Kind.UNAVAILABLE, MAX_CALLS + " calls are waiting for the store already"));
        }
        CompletableFuture<T> result = new CompletableFuture<>();
        var unused = result.whenComplete((value, failure) -> unfinishedCalls.decrementAndGet());
        add(Duration.ZERO, () -> result.complete(task.get()), result);
        return result;
    }

    /** Is refused only after a stop, since retries rest on it. The caller bounds how many it asks for. */
    public CompletableFuture<Void> after(Duration delay, Runnable task) {
        CompletableFuture<Void> result = new CompletableFuture<>();
        Runnable action = () -> {
            task.run();
            result.complete(null);
        };
        add(delay, action, result);
        return result;
    }

    private void add(Duration delay, Runnable action, CompletableFuture<?> result) {
        synchronized (this) {
            if (!stopped) {
                tasks.add(new Task(scheduler.nanoTime() + delay.toNanos(), submitted++, action, result));
                runner.wake();
                return;
            }
        }
        refuse(result);
    }

    private static void refuse(CompletableFuture<?> result) {
        result.completeExceptionally(new StoreException(StoreException.Kind.UNAVAILABLE, "The node has stopped"));
    }

    /** Fails the tasks that have not begun. The result completes when the running one has ended. */
    public CompletableFuture<Void> stop() {
        List<Task> dropped;
        synchronized (this) {
            stopped = true;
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
            long wait = task.dueNanos - scheduler.nanoTime();
            if (wait > 0) {
                return wait;
            }
            tasks.remove();
        }
        try {
            if (!task.result.isDone()) {
                task.action.run();
            }
        } catch (RuntimeException | Error e) {
            task.result.completeExceptionally(e);
        }
        return Worker.AGAIN;
    }
}
