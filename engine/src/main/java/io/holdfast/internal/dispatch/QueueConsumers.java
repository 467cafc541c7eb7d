package io.holdfast.internal.dispatch;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The open consumers that have asked a queue for a message, and which of them has the queue to itself. The first
 * exclusive consumer to ask does, until it closes. The queue's lock guards this class.
 */
final class QueueConsumers {
    private final Set<QueueConsumer> open = new HashSet<>();
    private final InFlight inFlight;
    private @Nullable QueueConsumer owner;

    /** The consumer that has all the messages that consumers have, if one does. */
    private @Nullable QueueConsumer soleHolder;

    QueueConsumers(InFlight inFlight) {
        this.inFlight = inFlight;
    }

    void add(QueueConsumer consumer) {
        if (!consumer.isClosed()) {
            open.add(consumer);
        }
    }

    void remove(QueueConsumer consumer) {
        open.remove(consumer);
        if (consumer.equals(owner)) {
            owner = null;
        }
    }

    boolean hasOwner() {
        return owner != null;
    }

    /** For just before the consumer gets a message. */
    void delivering(QueueConsumer consumer) {
        soleHolder = isAlone(consumer) ? consumer : null;
    }

    /** An owner begins only when the other consumers have settled what they have. */
    boolean admits(QueueConsumer consumer, boolean allAreExclusive) {
        // After a takeover, the consumer that is in the middle of its work goes on.
        boolean hasClaim = owner == null || (inFlight.withConsumers() > 0 && consumer.equals(soleHolder));
        if (hasClaim && (allAreExclusive || consumer.isExclusive()) && !consumer.isClosed()) {
            owner = consumer;
        }
        return owner == null || (consumer.equals(owner) && isAlone(consumer));
    }

    private boolean isAlone(QueueConsumer consumer) {
        return inFlight.withConsumers() == 0 || consumer.equals(soleHolder);
    }

    Map<String, Integer> countByNode() {
        Map<String, Integer> counts = new TreeMap<>();
        open.forEach(consumer -> counts.merge(consumer.nodeName(), 1, Integer::sum));
        return counts;
    }
}
