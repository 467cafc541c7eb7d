package io.holdfast.internal.client;

import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.xa.Transaction;
import io.holdfast.internal.xa.Transactions;
import jakarta.jms.JMSException;

/** A chain of transactions that the session's own commit and rollback end. */
final class LocalMode extends TransactionalMode {

    private Transaction current;

    LocalMode(Node node) {
        super(node);
        this.current = Transactions.begin(node);
    }

    @Override
    synchronized Transaction transaction() {
        return current;
    }

    synchronized Transaction takeCurrent() {
        Transaction ending = current;
        current = Transactions.begin(node);
        return ending;
    }

    @Override
    public void commit() throws JMSException {
        try {
            Transactions.commit(node, takeCurrent());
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
