package io.holdfast.simulation;

import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.DestinationName;
import java.util.Map;

/**
 * A message as its producer sent it, and its copies by the queue that each has reached.
 *
 * @param sentAtNanos by true time
 * @param dueAt by its producer's wall clock, like {@code expiresAt}, or 0
 * @param poisoned whether every consumer rolls it back
 */
record SentMessage(
        String id,
        Work sender,
        DestinationName destination,
        int size,
        long sentAtNanos,
        long dueAt,
        long expiresAt,
        boolean poisoned,
        Map<DestinationName, Copy> copies) {

    /** Some bodies are long enough for a topic's subscriptions to share them. */
    Bytes body() {
        return Bytes.utf8(id.repeat(1 + 20 * size));
    }

    boolean isPersistent() {
        return !destination.equals(DispatchWorkload.FLEETING);
    }

    boolean isExpiredAt(long millis) {
        return expiresAt != 0 && expiresAt <= millis;
    }

    /** A Branch whose commit has been decided must commit, whether or not anybody has heard that it did. */
    boolean isOwed() {
        return sender.state == Work.State.COMMITTED || (sender.prepared && sender.mayCommit());
    }

    @Override
    public String toString() {
        return id + " to " + destination;
    }
}
