package io.holdfast.benchmarks.failover;

import io.holdfast.jms.HoldfastQueue;
import jakarta.jms.Queue;

/** A queue that producers fill, and the queue to which a relay moves each of its messages in one transaction. */
enum Route {
    /** One relay with local transactions, so the output shows the order of delivery. */
    ORDERED,
    /** Relays with two-phase transactions, whose branches may stay in doubt while others pass them. */
    TWO_PHASE;

    /** Set on a relayed message that may have backed off after rollbacks, which exempts it from order. */
    static final String BACKED_OFF = "backedOff";

    Queue input() {
        return new HoldfastQueue(name() + ".in");
    }

    Queue output() {
        return new HoldfastQueue(name() + ".out");
    }
}
