package io.holdfast.internal.client;

import io.holdfast.internal.broker.Receiver;
import io.holdfast.internal.broker.Tenure;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.store.Change;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.Subscription;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** The calls on durable subscriptions that wait for the Store. */
final class DurableCalls {
    private static final Duration POLL = Duration.ofMillis(20);

    private DurableCalls() {}

    /** Returns once messages published from now on will reach the subscription. */
    static void establish(Node node, Receiver receiver, Subscription wanted) {
        Optional<Subscription> existing = find(node, wanted.key());
        existing.ifPresent(found -> found.checkMayBecome(wanted));
        if (existing.filter(wanted::isLike).isPresent()) {
            return;
        }
        if (existing.isPresent()) {
            node.awaitMaster("Only the master changes a durable subscription's topic or selector.");
        }
        node.awaitWrite(receiver.establish());
        // A standby has only posted it. Whoever becomes master later drains the inbox before it publishes.
        long deadline = System.nanoTime() + node.timeout().toNanos();
        while (!node.broker().status().master().isEmpty()
                && find(node, wanted.key()).isEmpty()) {
            if (System.nanoTime() - deadline >= 0) {
                throw new StoreException(
                        StoreException.Kind.OUTCOME_UNKNOWN,
                        "The master has not recorded the durable %s within callTimeoutMillis. It may still do so."
                                .formatted(wanted.key()));
            }
            LockSupport.parkNanos(POLL.toNanos());
        }
    }

    static void unsubscribe(Node node, Subscription.Key key) throws JMSException {
        Runnable release = node.broker().directory().reserve(key);
        try {
            Tenure tenure = node.awaitMaster("Only the master unsubscribes, since only it knows the consumers.");
            node.awaitDrained();
            Subscription existing =
                    find(node, key).orElseThrow(() -> new InvalidDestinationException("There is no durable " + key));
            node.awaitWrite(tenure.write(Change.recording(existing.in(Subscription.State.ENDED))));
        } catch (StoreException e) {
            throw JmsErrors.of(e);
        } finally {
            release.run();
        }
    }

    private static Optional<Subscription> find(Node node, Subscription.Key key) {
        return node.read(() -> node.broker().subscription(key));
    }
}
