package io.holdfast.internal.client;

import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.node.Broker;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.node.Receiver;
import io.holdfast.internal.node.SingleStore;
import io.holdfast.internal.node.StoreAccess;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** The calls on durable subscriptions that wait for the Store. */
final class DurableCalls {
    private static final String CHANGE_NEEDS_MASTER =
            "On a journal, or with standbyConsumes=false, only the master changes a durable subscription's topic or selector.";
    private static final String END_NEEDS_MASTER =
            "On a journal, or with standbyConsumes=false, only the master unsubscribes.";
    private static final Duration POLL = Duration.ofMillis(20);

    private DurableCalls() {}

    /** Returns once messages published from now on will reach the subscription. */
    static void establish(Node node, Receiver receiver, Subscription wanted) {
        StoreAccess home = node.homeOf(wanted.topic());
        Optional<Subscription> existing = find(home, wanted.key());
        existing.ifPresent(found -> found.checkMayBecome(wanted));
        boolean exists = existing.filter(wanted::isLike).isPresent();
        if (exists && !home.broker().remote().isEnabled()) {
            return;
        }
        if (!exists) {
            existing.ifPresent(other -> home.checkReachesQueues(CHANGE_NEEDS_MASTER));
            endElsewhere(node, home, wanted);
        }
        home.awaitAnswer(receiver.establish());
        // A standby that does not consume has only written to the inbox, and the master ignores the subscription until
        // that row is drained.
        long deadline = System.nanoTime() + node.timeout().toNanos();
        while (home.broker()
                        .master()
                        .flatMap(master -> master.knownSubscription(wanted.key()))
                        .isEmpty()
                && find(home, wanted.key()).isEmpty()) {
            if (System.nanoTime() - deadline >= 0) {
                throw new StoreException(
                        StoreException.Kind.OUTCOME_UNKNOWN,
                        "The master has not recorded the durable %s within callTimeoutMillis. It may still do so."
                                .formatted(wanted.key()));
            }
            LockSupport.parkNanos(POLL.toNanos());
        }
    }

    /**
     * The subscription's old topic may be in another store. If that store is down, its master ends the subscription
     * later.
     */
    private static void endElsewhere(Node node, StoreAccess home, Subscription wanted) {
        for (Broker broker : node.brokers().all()) {
            if (!broker.equals(home.broker())
                    && broker.isInTouch()
                    && broker.refusalOfStandby().isEmpty()) {
                StoreAccess other = node.at(broker);
                find(other, wanted.key()).ifPresent(old -> {
                    old.checkMayBecome(wanted);
                    other.unsubscribe(old, CHANGE_NEEDS_MASTER);
                });
            }
        }
    }

    static void unsubscribe(Node node, Subscription.Key key) throws JMSException {
        Runnable release = node.consumers().reserve(key);
        try {
            if (node.brokers() instanceof SingleStore single) {
                node.at(single.broker()).checkReachesQueues(END_NEEDS_MASTER);
            }
            if (node.search(store -> end(store, key)).isEmpty()) {
                throw new InvalidDestinationException("There is no durable " + key);
            }
        } catch (StoreException e) {
            throw JmsErrors.ofSubscription(e);
        } finally {
            release.run();
        }
    }

    private static Optional<Subscription> end(StoreAccess store, Subscription.Key key) {
        store.awaitDrained();
        Optional<Subscription> existing = find(store, key);
        existing.ifPresent(found -> store.unsubscribe(found, END_NEEDS_MASTER));
        return existing;
    }

    private static Optional<Subscription> find(StoreAccess store, Subscription.Key key) {
        return store.read(broker -> broker.subscription(key));
    }
}
