package io.holdfast.internal.client;

import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.Delivery;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.xa.JoinedTransaction;
import io.holdfast.internal.xa.Transaction;
import jakarta.jms.JMSException;

/** Work that commits through the JDBC connection of the calling thread's transaction. */
final class JoinedMode extends ManagedMode {
    private final Container.Joining server;

    JoinedMode(Node node, Container.Joining server) {
        super(node);
        this.server = server;
    }

    private JoinedTransaction joined() throws JMSException {
        try {
            return server.join().orElseThrow(TransactionalMode::ended);
        } catch (StoreException e) {
            throw JmsErrors.of(e);
        }
    }

    @Override
    Transaction transaction() throws JMSException {
        return joined().pending();
    }

    @Override
    public boolean isConsuming() throws JMSException {
        return joined().hasReceived();
    }

    @Override
    public void send(Change.Add add) throws JMSException {
        if (!joined().send(add)) {
            throw ended();
        }
    }

    @Override
    public <T> T within(Work<T> work) throws JMSException {
        JoinedTransaction joined = joined();
        T result = work.in(joined.pending());
        joined.changed();
        return result;
    }

    @Override
    public void receive(Delivery delivery) throws JMSException {
        checkTransactionSize();
        try {
            if (!joined().receive(delivery)) {
                throw ended();
            }
        } catch (StoreException e) {
            throw JmsErrors.of(e);
        }
    }
}
