package io.holdfast.internal.client;

import io.holdfast.internal.broker.Transaction;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.store.StoreException;
import jakarta.jms.JMSException;

/** A chain of transactions that the session's own commit and rollback end. */
final class LocalMode extends TransactionalMode {

    private Transaction current;

    LocalMode(Node node) {
        super(node);
        this.current = node.newTransaction();
    }

    @Override
    synchronized Transaction transaction() {
        return current;
    }

    private synchronized Transaction takeCurrent() {
        Transaction ending = current;
        current = node.newTransaction();
        return ending;
    }

    @Override
    public void commit() throws JMSException {
        try {
            node.commit(takeCurrent());
        } catch (StoreException e) {
            throw JmsErrors.ofCommit(e);
        }
    }

    @Override
    public void rollback() {
        takeCurrent().rollback();
    }

    @Override
    public void close() {
        rollback();
    }
}
