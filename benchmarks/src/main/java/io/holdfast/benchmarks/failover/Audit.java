package io.holdfast.benchmarks.failover;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.jms.HoldfastQueue;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.XAJMSContext;
import java.util.Map;
import java.util.Properties;
import java.util.function.BiConsumer;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** Reads all that a store holds into an Account, once the nodes have stopped. */
final class Audit {
    private static final String END = "end";
    private static final int READ_AT_ONCE = 5000;

    private Audit() {}

    static void of(Map<String, String> store, Account account) throws JMSException, XAException {
        Properties settings = new Properties();
        settings.putAll(store);
        try (HoldfastConnectionFactory factory = new HoldfastConnectionFactory(settings);
                JMSContext context = factory.createContext(JMSContext.SESSION_TRANSACTED);
                XAJMSContext xa = factory.createXAContext()) {
            for (Xid xid : xa.getXAResource().recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN)) {
                account.note(true, new String(xid.getGlobalTransactionId(), UTF_8), "is still in doubt");
            }
            for (Route route : Route.values()) {
                drain(
                        context,
                        route.output(),
                        context.createConsumer(route.output()),
                        (id, backedOff) -> account.find(id, true, route.keepsOrder(backedOff)));
                drain(
                        context,
                        route.input(),
                        route.readInput(context),
                        (id, backedOff) -> account.find(id, false, route.keepsOrder(false)));
            }
            Queue dead = new HoldfastQueue("DLQ");
            drain(
                    context,
                    dead,
                    context.createConsumer(dead),
                    (id, backedOff) -> account.note(true, id, "is a dead letter"));
        }
    }

    /** Reads up to a marker, which comes after all that is in the queue or the inbox. */
    private static void drain(
            JMSContext context, Destination destination, JMSConsumer consumer, BiConsumer<String, Boolean> each)
            throws JMSException {
        context.createProducer().send(destination, END);
        context.commit();
        try (consumer) {
            for (int read = 1; ; read++) {
                Message message = requireNonNull(consumer.receive(Pair.PATIENCE.toMillis()), "The marker is lost");
                String id = message.getBody(String.class);
                if (id.equals(END)) {
                    break;
                }
                each.accept(id, message.getBooleanProperty(Route.BACKED_OFF));
                if (read % READ_AT_ONCE == 0) {
                    context.commit();
                }
            }
        }
        context.commit();
    }
}
