package io.holdfast.internal.ra;

import io.holdfast.internal.broker.Transaction;
import io.holdfast.internal.node.Enlistment;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.store.StoreException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.LocalTransactionException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The transaction that a server uses in place of XA when a factory is configured at {@code LocalTransaction} level. */
final class PooledLocalTransaction implements LocalTransaction {
    private final Node node;
    private final Enlistment enlistment;
    private final AtomicReference<@Nullable Transaction> open = new AtomicReference<>();

    PooledLocalTransaction(Node node, Enlistment enlistment) {
        this.node = node;
        this.enlistment = enlistment;
    }

    @Override
    public void begin() throws ResourceException {
        if (enlistment.current().isPresent()) {
            throw new LocalTransactionException("The connection is in a transaction already");
        }
        Transaction transaction = node.newTransaction();
        open.set(transaction);
        enlistment.useLocal(transaction);
    }

    @Override
    public void commit() throws ResourceException {
        Transaction transaction = open.getAndSet(null);
        if (transaction == null) {
            throw new LocalTransactionException("No local transaction has begun");
        }
        enlistment.useLocal(null);
        try {
            node.commit(transaction);
        } catch (StoreException e) {
            throw new LocalTransactionException(e.getMessage(), e);
        }
    }

    @Override
    public void rollback() {
        Transaction transaction = open.getAndSet(null);
        if (transaction != null) {
            enlistment.failLocal();
            transaction.rollback();
        }
    }
}
