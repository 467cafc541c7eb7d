package io.holdfast.internal.model;

/** What group commit needs to know of a change, whether the change goes to the queues or to the inbox. */
public interface Batchable {
    /** Returns how many messages the change sends or receives, and at least 1. */
    int messageCount();

    /** Returns roughly how many bytes the change writes. */
    long weight();

    /** Returns how many numbers the change's new rows take. */
    int newRows();

    /** Says whether a delivery or a stop waits for the change, so that the batch window must not hold it back. */
    default boolean isUrgent() {
        return false;
    }

    /** Says whether an application waits for the change, and so may be back at once with its next. */
    default boolean hasCaller() {
        return true;
    }

    /** Says whether the change alters rows that exist already, which another session could have locked. */
    default boolean touchesStoredMessages() {
        return false;
    }

    /** Says whether a conflict in the store would prove the writer's memory wrong. */
    default boolean restsOnMemory() {
        return true;
    }
}
