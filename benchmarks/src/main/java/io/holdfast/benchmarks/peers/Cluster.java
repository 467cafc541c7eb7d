package io.holdfast.benchmarks.peers;

import static org.awaitility.Awaitility.await;

import io.holdfast.jms.HoldfastConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.XASession;
import jakarta.transaction.TransactionManager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** Nodes in this JVM on one store, and the threads that use them. Node 0 is the master. */
final class Cluster {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    private final List<HoldfastConnectionFactory> nodes = new ArrayList<>();
    private final List<Connection> connections = new ArrayList<>();
    private final Tally tally = new Tally();
    private final Meter meter = new Meter();
    private final long receiveMillis;
    private volatile boolean closing;

    /** What a consumer does with a message, inside its transaction. */
    interface Work {
        void on(Message message, Session session) throws Exception;
    }

    /** Its consumers give each receive that long, or no limit if that is 0. */
    Cluster(long receiveMillis) {
        this.receiveMillis = receiveMillis;
    }

    void add(Site site, boolean canBeMaster) {
        Properties settings = site.holdfastSettings("n" + nodes.size());
        settings.put("canBeMaster", String.valueOf(canBeMaster));
        HoldfastConnectionFactory node = new HoldfastConnectionFactory(settings);
        nodes.add(node);
        node.createContext().close();
    }

    Tally tally() {
        return tally;
    }

    /** Times each consumed message from its making to its commit. */
    Meter meter() {
        return meter;
    }

    Session session(int node, int mode) throws JMSException {
        return started(nodes.get(node).createConnection()).createSession(mode);
    }

    private <C extends Connection> C started(C connection) throws JMSException {
        connections.add(connection);
        connection.start();
        return connection;
    }

    void consume(int node, Queue queue, Work work) throws JMSException {
        Session session = session(node, Session.SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(queue);
        meter.repeatWhile(() -> !closing, () -> {
            Message message = receive(consumer);
            if (message != null) {
                work.on(message, session);
                session.commit();
                consumed(message);
            }
        });
    }

    void consumeInTwoPhases(int node, Queue queue, TransactionManager manager, Work work) throws JMSException {
        XASession session = started(nodes.get(node).createXAConnection()).createXASession();
        MessageConsumer consumer = session.createConsumer(queue);
        XAResource resource = session.getXAResource();
        meter.repeatWhile(() -> !closing, () -> {
            manager.begin();
            manager.getTransaction().enlistResource(resource);
            Message message = receive(consumer);
            if (message == null) {
                manager.rollback();
                return;
            }
            work.on(message, session);
            manager.commit();
            consumed(message);
        });
    }

    private @Nullable Message receive(MessageConsumer consumer) throws JMSException {
        try {
            return consumer.receive(receiveMillis);
        } catch (JMSException e) {
            if (closing) {
                return null;
            }
            throw e;
        }
    }

    private void consumed(Message message) throws JMSException {
        meter.done(Tally.madeAt(message));
        tally.consumed(message);
    }

    void awaitAll() {
        await("every message consumed")
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(5))
                .atMost(TIMEOUT)
                .until(() -> tally.outstanding() == 0 || meter.hasFailed());
    }

    /** Stops the nodes, and throws unless each message was consumed once. */
    void finish() throws Exception {
        try {
            awaitAll();
        } finally {
            closing = true;
            for (Connection connection : connections) {
                connection.close();
            }
            for (int node = nodes.size() - 1; node >= 0; node--) {
                nodes.get(node).close();
            }
        }
        meter.finish();
    }
}
