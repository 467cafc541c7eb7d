package io.holdfast.internal.ra;

import io.holdfast.internal.client.Container;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.work.Scheduler;
import io.holdfast.internal.xa.JoinedTransaction;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.Optional;

/** Joins the server's JTA transactions through the DataSource that {@code joinDataSource} names. Nothing of Holdfast's is enlisted. */
final class ServerTransactions implements Container.Joining {
    private final Node node;
    private final TransactionSynchronizationRegistry registry;
    private final JoinedDataSource dataSource;
    private final JoinCheck check;

    ServerTransactions(Node node, String jndiName, TransactionSynchronizationRegistry registry, Scheduler scheduler) {
        this.node = node;
        this.registry = registry;
        this.dataSource = new JoinedDataSource(jndiName, registry);
        this.check = new JoinCheck(node, dataSource, scheduler);
    }

    JoinCheck check() {
        return check;
    }

    /** A callback after the commit still has the transaction on its thread, but works outside that transaction. */
    static boolean isOngoing(int status) {
        return status != Status.STATUS_NO_TRANSACTION && status != Status.STATUS_COMMITTED;
    }

    @Override
    public boolean threadHasTransaction() {
        return isOngoing(registry.getTransactionStatus());
    }

    /** The node is the key, so that all adapters on one node add to the same work, in order. */
    @Override
    public Optional<JoinedTransaction> join() {
        int status = registry.getTransactionStatus();
        if (status != Status.STATUS_ACTIVE && status != Status.STATUS_MARKED_ROLLBACK) {
            return Optional.empty();
        }
        if (registry.getResource(node) instanceof JoinedTransaction joined) {
            return Optional.of(joined);
        }

        check.await();
        JoinedTransaction joined = new JoinedTransaction(node, dataSource);
        try {
            registry.registerInterposedSynchronization(new Completion(joined));
            // WildFly ignores a synchronization once the transaction is marked for rollback, so nothing would end the
            // work.
            if (registry.getTransactionStatus() != Status.STATUS_ACTIVE) {
                return Optional.empty();
            }
            registry.putResource(node, joined);
            return Optional.of(joined);
        } catch (IllegalStateException rollingBack) {
            return Optional.empty();
        }
    }

    private final class Completion implements Synchronization {
        private final JoinedTransaction joined;

        Completion(JoinedTransaction joined) {
            this.joined = joined;
        }

        @Override
        public void beforeCompletion() {
            joined.beforeCommit();
            // A JPA flush that follows may enlist one more resource.
            registry.registerInterposedSynchronization(new LastLook());
        }

        @Override
        public void afterCompletion(int status) {
            joined.ended(status == Status.STATUS_COMMITTED);
        }
    }

    private final class LastLook implements Synchronization {
        @Override
        public void beforeCompletion() {
            dataSource.checkAtomic();
        }

        @Override
        public void afterCompletion(int status) {}
    }
}
