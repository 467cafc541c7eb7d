package io.holdfast.internal.admin;

import io.holdfast.internal.model.DestinationName;

/**
 * A queue or a durable subscription, and its stored messages.
 *
 * @param key as {@link DestinationName#key()}
 * @param topic empty for a queue, like {@code clientId} and {@code selector}
 * @param depth all stored messages, delayed and in doubt too
 * @param oldestAgeMillis since the oldest message that is not delayed was sent, or 0
 * @param nonPersistent the messages that only the master has, beside the depth; 0 unless a master has answered
 */
public record DestinationInfo(
        String store,
        String key,
        String name,
        String topic,
        String clientId,
        String selector,
        boolean shared,
        boolean paused,
        long depth,
        long delayed,
        long inDoubt,
        long oldestAgeMillis,
        long nonPersistent) {
    public DestinationName destination() {
        return DestinationName.ofKey(key);
    }

    public boolean isQueue() {
        return destination().kind() == DestinationName.Kind.QUEUE;
    }
}
