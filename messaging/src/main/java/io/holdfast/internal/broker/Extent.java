package io.holdfast.internal.broker;

import io.holdfast.internal.store.StoredMessage;

/** Between which sequences a queue's messages of one priority lie, which spares a new View the reads outside. */
final class Extent {
    private final int priority;
    private long floor;
    private long tail;
    private long lastStored;

    /** Earlier epochs may have left messages up to {@code inherited}, until a read shows otherwise. */
    Extent(int priority, long inherited) {
        this.priority = priority;
        this.tail = inherited;
        this.lastStored = inherited;
    }

    int priority() {
        return priority;
    }

    /** No message is at or before this. */
    long floor() {
        return floor;
    }

    /** No message is past this. */
    long tail() {
        return tail;
    }

    boolean hasStoredAfter(long sequence) {
        return sequence < lastStored;
    }

    void added(StoredMessage message) {
        tail = message.sequence();
        if (message.envelope().persistent()) {
            lastStored = tail;
        }
    }

    /** A read has found nothing after {@code after} and up to {@code last}. */
    void learn(long after, long last) {
        if (after <= floor) {
            floor = Math.max(floor, last);
        }
    }
}
