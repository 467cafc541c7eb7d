package io.holdfast.benchmarks.failover;

import io.holdfast.jms.HoldfastQueue;
import io.holdfast.jms.HoldfastTopic;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import java.time.Duration;

/** Where producers send, and the queue to which a relay moves each of those messages in one transaction. */
enum Route {
    /** An exclusive queue and relays with local transactions, so the output shows the order of delivery. */
    ORDERED,
    /** Relays in two phases or in one commit, whose transactions may stay undecided while others pass them. */
    TWO_PHASE,
    /** A topic with a durable subscription and rival relays of both kinds, where only groups keep the order. */
    GROUPED;

    /** Set on a relayed message that may have backed off after rollbacks, which exempts it from order but in a group. */
    static final String BACKED_OFF = "backedOff";

    Destination input() {
        return this == GROUPED ? new HoldfastTopic(name()) : new HoldfastQueue(name() + ".in");
    }

    JMSConsumer readInput(JMSContext context) {
        return input() instanceof Topic topic
                ? context.createSharedDurableConsumer(topic, "relay")
                : context.createConsumer(input());
    }

    Queue output() {
        return new HoldfastQueue(name() + ".out");
    }

    /** One relay at a time must keep up with all the producers of the exclusive queue. */
    Duration betweenSends() {
        return Duration.ofMillis(this == ORDERED ? 120 : 30);
    }

    boolean keepsOrder(boolean backedOff) {
        return this == GROUPED || (this == ORDERED && !backedOff);
    }
}
