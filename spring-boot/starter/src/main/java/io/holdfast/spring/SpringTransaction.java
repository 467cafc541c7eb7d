package io.holdfast.spring;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.xa.HostTransaction;
import io.holdfast.internal.xa.JoinedTransaction;
import jakarta.jms.TransactionRolledBackException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.IdentityHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jms.support.JmsUtils;
import org.springframework.transaction.support.TransactionSynchronization;

/** One of Spring's transactions on a JDBC connection, from its begin to its end. It belongs to one thread. */
final class SpringTransaction implements HostTransaction, TransactionSynchronization {
    private static final AtomicLong BEGUN = new AtomicLong();

    private final long number = BEGUN.incrementAndGet();
    private final boolean readOnly;
    private final IdentityHashMap<Object, Integer> savepoints = new IdentityHashMap<>(2);

    /** Is null once the transaction has ended. */
    private volatile @Nullable ConnectionHolder holder;

    private @Nullable JoinedTransaction work;
    private boolean committing;

    SpringTransaction(ConnectionHolder holder, boolean readOnly) {
        this.holder = holder;
        this.readOnly = readOnly;
    }

    /** Is higher for a transaction that began later. */
    long number() {
        return number;
    }

    boolean isOngoing() {
        return holder != null;
    }

    JoinedTransaction join(Node node) {
        if (readOnly) {
            throw StoreException.rejected(
                    "The transaction is read-only, and a send or a receive is a write. Remove readOnly, or do that outside the transaction.");
        }
        if (work == null) {
            work = new JoinedTransaction(node, this);
            if (committing) {
                work.beforeCommit();
            }
        }
        return work;
    }

    @Override
    public void withConnection(Consumer<Object> action) {
        action.accept(requireNonNull(holder).getConnection());
    }

    /** JPA flushes after the last callback, and no mark stops its commit then. A closed connection does. */
    @Override
    public void setRollbackOnly() {
        if (committing) {
            try (Connection connection = requireNonNull(holder).getConnection()) {
                connection.rollback();
            } catch (SQLException e) {
                Background.report("Stopping a commit", e);
            }
        }
    }

    /** Follows all of the application's callbacks. Spring rolls back if this throws. */
    void commitBegins() {
        try {
            if (work != null) {
                work.beforeCommit();
            }
        } catch (StoreException e) {
            TransactionRolledBackException refusal = new TransactionRolledBackException(e.getMessage());
            refusal.initCause(e);
            throw JmsUtils.convertJmsAccessException(refusal);
        }
        committing = true;
    }

    /** First, so that what other callbacks send after the end is outside the transaction. */
    @Override
    public int getOrder() {
        return Ordered.HIGHEST_PRECEDENCE;
    }

    void nestedBegins() {
        if (work != null) {
            work.writeSends();
        }
    }

    @Override
    public void savepoint(Object savepoint) {
        if (work != null) {
            savepoints.put(savepoint, work.savepoint());
        }
    }

    @Override
    public void savepointRollback(Object savepoint) {
        if (work != null) {
            work.rollBackTo(savepoints.getOrDefault(savepoint, 0));
        }
    }

    @Override
    public void afterCommit() {
        afterCompletion(STATUS_COMMITTED);
    }

    @Override
    public void afterCompletion(int status) {
        JoinedTransaction ending = work;
        if (ending != null) {
            ending.ended(status == STATUS_COMMITTED);
        }
        work = null;
        holder = null;
        savepoints.clear();
    }
}
