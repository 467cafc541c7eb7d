package io.holdfast.internal.work;

/** The source of time, chance and threads. */
public interface Scheduler {

    long nanoTime();

    long currentTimeMillis();

    /** Returns 32 hex digits that no other call, anywhere, returns. */
    String uniqueId();

    Runner runner(String name);

    /** Returns what tells the calling thread from others. */
    default Object caller() {
        return Thread.currentThread();
    }
}
