package io.holdfast.internal.dispatch;

import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;

/** A consumer's request for one message, as the queue sees it. The queue calls these methods under its lock. */
public interface PendingReceive {
    QueueConsumer consumer();

    /** Says whether the request ends when the queue is empty, as {@code receiveNoWait} does. */
    boolean isNoWait();

    boolean hasEnded();

    /** Says whether the consumer is on another node. A grant then records the delivery, and that node reads a stored body. */
    default boolean isRemote() {
        return false;
    }

    /** Says whether the application has yet to ask for this message. */
    default boolean isPrefetch() {
        return false;
    }

    /** Returns false if the request has ended meanwhile. The count is 1 for a first delivery. */
    boolean endWith(StoredMessage message, int count, Bytes body);

    void endEmpty();

    /** Tells the consumer to ask again. */
    void endForRetry();

    void fail(StoreException failure);
}
