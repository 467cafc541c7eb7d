package io.holdfast.wildfly.probe;

import jakarta.annotation.Resource;
import jakarta.ejb.SessionContext;
import jakarta.ejb.Stateless;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import jakarta.inject.Inject;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Queue;
import jakarta.transaction.TransactionManager;
import java.util.List;
import java.util.Objects;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** Work in container-managed transactions, through an injected JMSContext. */
@Stateless
public class Sender {
    @Inject
    private JMSContext jms;

    @Inject
    private Ledger ledger;

    @Resource(lookup = "java:/TransactionManager")
    private TransactionManager transactions;

    @Resource
    private ConnectionFactory factory;

    @Resource
    private SessionContext session;

    /** A queue is given by its name, or by the JNDI name of an administered object. */
    public void send(String queue, String tag) {
        Queue destination = queue.startsWith("java:") ? administered(queue) : jms.createQueue(queue);
        jms.createProducer().send(destination, tag);
    }

    public void writeAndSend(String queue, String tag, Ending ending) {
        ledger.write(tag, "sent");
        send(queue, tag);
        switch (ending) {
            case COMMIT -> {}
            case ROLLBACK -> session.setRollbackOnly();
            default -> throw new IllegalArgumentException("Only a relay can end in " + ending);
        }
    }

    /** Uses, in this method's transaction, a context that was made before it began. */
    public List<String> useForeignContext(JMSContext foreign, String queue) {
        Queue destination = foreign.createQueue(queue);
        List<String> outcomes = List.of(
                attempt(() -> foreign.createProducer().send(destination, "inside")),
                attempt(() -> foreign.createConsumer(destination).receiveNoWait()));
        session.setRollbackOnly();
        return outcomes;
    }

    /** Rolls back, after a call that used this transaction's context and committed a transaction of its own. */
    public void lendToNewTransaction(String queue) {
        try (JMSContext outer = factory.createContext()) {
            session.getBusinessObject(Sender.class).writeAndSendInNewTransaction(outer, queue);
        }
        session.setRollbackOnly();
    }

    @TransactionAttribute(TransactionAttributeType.REQUIRES_NEW)
    public void writeAndSendInNewTransaction(JMSContext outer, String queue) {
        ledger.write(queue, "sent");
        outer.createProducer().send(outer.createQueue(queue), "by the outer context");
        send(queue, "by the injected context");
    }

    private static String attempt(Runnable work) {
        try {
            work.run();
            return "done";
        } catch (JMSRuntimeException e) {
            return e.toString();
        }
    }

    /** Writes a row, and moves a message from TAG-in to TAG-out, so that a rollback shows too: the message returns. */
    public void relay(String tag, Ending ending) {
        Hang.arrange(transactions, ending, tag, () -> ledger.write(tag, "sent"), () -> {
            String body = jms.createConsumer(jms.createQueue(tag + "-in")).receiveBody(String.class, 30_000);
            send(tag + "-out", Objects.requireNonNull(body, tag + "-in is empty"));
        });
    }

    @SuppressWarnings("BanJNDI") // The name is the test's own, and bound in this server.
    private static Queue administered(String name) {
        try {
            return InitialContext.doLookup(name);
        } catch (NamingException e) {
            throw new IllegalArgumentException(name + " is not bound", e);
        }
    }
}
