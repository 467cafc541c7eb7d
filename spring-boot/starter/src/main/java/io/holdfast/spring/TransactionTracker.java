package io.holdfast.spring;

import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.JdbcTransactionObjectSupport;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Listens to every transaction manager bean, and knows each transaction by its connection. A look at the thread during a send
 * would not do: Spring leaves the connection there after the commit, and during another manager's transaction.
 */
final class TransactionTracker implements BeanPostProcessor, PriorityOrdered {
    private final Map<ConnectionHolder, SpringTransaction> transactions =
            Collections.synchronizedMap(new WeakHashMap<>());

    /** Finds a transaction that has ended too, for as long as Spring keeps its connection. */
    Optional<SpringTransaction> on(ConnectionHolder connection) {
        return Optional.ofNullable(transactions.get(connection));
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof ConfigurableTransactionManager manager) {
            listenTo(manager);
        }
        return bean;
    }

    void listenTo(ConfigurableTransactionManager manager) {
        manager.addListener(new Listener());
    }

    private static Optional<ConnectionHolder> connectionOf(TransactionExecution execution) {
        return execution instanceof DefaultTransactionStatus status
                        && status.getTransaction() instanceof JdbcTransactionObjectSupport jdbc
                        && jdbc.hasConnectionHolder()
                ? Optional.of(jdbc.getConnectionHolder())
                : Optional.empty();
    }

    /** An execution that is not a new transaction is a nested one, which has a savepoint. */
    private final class Listener implements TransactionExecutionListener {
        @Override
        public void beforeBegin(TransactionExecution execution) {
            if (!execution.isNewTransaction()) {
                of(execution).ifPresent(SpringTransaction::nestedBegins);
            }
        }

        @Override
        public void afterBegin(TransactionExecution execution, @Nullable Throwable failure) {
            if (failure == null) {
                connectionOf(execution).ifPresent(connection -> begun(execution, connection));
            }
        }

        private void begun(TransactionExecution execution, ConnectionHolder connection) {
            if (!execution.isNewTransaction()) {
                on(connection).ifPresent(outer -> outer.savepoint(execution));
                return;
            }
            SpringTransaction transaction = new SpringTransaction(connection, execution.isReadOnly());
            transactions.put(connection, transaction);
            if (((DefaultTransactionStatus) execution).isNewSynchronization()) {
                TransactionSynchronizationManager.registerSynchronization(transaction);
            }
        }

        private Optional<SpringTransaction> of(TransactionExecution execution) {
            return connectionOf(execution).flatMap(TransactionTracker.this::on);
        }

        @Override
        public void beforeCommit(TransactionExecution execution) {
            if (execution.isNewTransaction()) {
                of(execution).ifPresent(SpringTransaction::commitBegins);
            }
        }

        @Override
        public void afterCommit(TransactionExecution execution, @Nullable Throwable failure) {
            if (execution.isNewTransaction()) {
                int status = failure == null
                        ? TransactionSynchronization.STATUS_COMMITTED
                        : TransactionSynchronization.STATUS_UNKNOWN;
                of(execution).ifPresent(transaction -> transaction.afterCompletion(status));
            }
        }

        @Override
        public void afterRollback(TransactionExecution execution, @Nullable Throwable failure) {
            of(execution).ifPresent(transaction -> {
                if (execution.isNewTransaction()) {
                    transaction.afterCompletion(TransactionSynchronization.STATUS_ROLLED_BACK);
                } else {
                    transaction.savepointRollback(execution);
                }
            });
        }
    }
}
