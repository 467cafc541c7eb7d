package io.holdfast.simulation;

/** Keeps the first broken promise. It does not throw on the spot, since the code under test would catch that. */
final class Violations {
    enum Promise {
        DURABLE,
        EXACTLY_ONCE,
        ONE_MASTER,
        IN_DOUBT_IS_HELD,
        ORDERED,
        BOUNDED,
        IT_COMES_BACK,
        /** A locked row holds up no other queue. */
        ONE_ROW_STUCK,
        /** A confirmed publish reaches each durable subscription that was there before it, and that selects it. */
        SUBSCRIBED,
        /** A consumer or a subscription gets only what its selector matches. */
        SELECTED,
        /** A group stays with one consumer until that one closes, and is delivered in order. */
        GROUPED,
        /** One consumer at a time has an exclusive queue's messages. */
        EXCLUSIVE,
        /** A message is flagged as redelivered if it may have been seen, and not for having been prefetched. */
        FLAGGED,
        NOT_BEFORE_DUE,
        NOT_AFTER_EXPIRY,
        /** A message ends once: it is consumed, or it expires after its time, or it becomes a dead letter. */
        ONE_END,
        /** A message becomes a dead letter after maxDeliveries, and no sooner or later. */
        MAX_DELIVERIES
    }

    private AssertionError first;

    void require(boolean kept, Promise promise, String problem, Object subject) {
        if (!kept && first == null) {
            first = new AssertionError(promise + ": " + problem + ": " + subject);
        }
    }

    void crashed(RuntimeException failure) {
        if (first == null) {
            first = new AssertionError("A step threw " + failure, failure);
        }
    }

    void throwIfBroken() {
        if (first != null) {
            throw first;
        }
    }
}
