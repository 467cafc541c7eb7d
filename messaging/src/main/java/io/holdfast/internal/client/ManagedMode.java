package io.holdfast.internal.client;

import io.holdfast.internal.node.Node;
import jakarta.jms.JMSException;
import jakarta.jms.TransactionInProgressException;

/** Work in a transaction that a transaction manager ends. */
abstract class ManagedMode extends TransactionalMode {
    ManagedMode(Node node) {
        super(node);
    }

    @Override
    public void commit() throws JMSException {
        throw new TransactionInProgressException("Only the transaction manager may commit this session's work");
    }

    @Override
    public void rollback() throws JMSException {
        throw new TransactionInProgressException("Only the transaction manager may roll back this session's work");
    }

    /** The transaction outlives the session, which applications close before the commit. */
    @Override
    public void close() {}
}
