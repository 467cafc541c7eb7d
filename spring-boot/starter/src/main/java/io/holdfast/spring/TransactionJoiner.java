package io.holdfast.spring;

import io.holdfast.internal.client.Container;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.xa.JoinedTransaction;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Joins Spring's transactions on one DataSource, whether JDBC or JPA manages them. */
record TransactionJoiner(Node node, DataSource dataSource, TransactionTracker tracker) implements Container.Joining {

    @Override
    public boolean threadHasTransaction() {
        return connection()
                .map(holder -> tracker.on(holder)
                        .map(SpringTransaction::isOngoing)
                        .orElseGet(() -> isOfUnknownTransaction(holder)))
                .orElse(false);
    }

    @Override
    public Optional<JoinedTransaction> join() {
        return connection()
                .map(
                        holder -> tracker.on(holder)
                                .orElseThrow(
                                        () -> StoreException.rejected(
                                                "Holdfast cannot join this transaction, since no transaction manager bean has begun it on the DataSource. Make its manager a bean, or set holdfast.one-commit=false.")))
                .filter(SpringTransaction::isOngoing)
                .map(transaction -> transaction.join(node));
    }

    /** Says whether the other DataSource is this one, but for wrappers such as the one that connects lazily. */
    boolean isOn(@Nullable Object other) {
        return other instanceof DataSource given && unwrapped(given).equals(unwrapped(dataSource));
    }

    private static DataSource unwrapped(DataSource given) {
        DataSource target = given instanceof DelegatingDataSource wrapper ? wrapper.getTargetDataSource() : null;
        return target == null ? given : unwrapped(target);
    }

    /** With wrappers, the thread may have several connections to the database. That of the latest transaction counts. */
    private Optional<ConnectionHolder> connection() {
        return TransactionSynchronizationManager.getResourceMap().entrySet().stream()
                .flatMap(bound -> isOn(bound.getKey()) && bound.getValue() instanceof ConnectionHolder holder
                        ? Stream.of(holder)
                        : Stream.empty())
                .max(Comparator.comparingLong(holder ->
                        tracker.on(holder).map(SpringTransaction::number).orElse(0L)));
    }

    /** A send must not commit by itself while the application's rows on that connection can still roll back. */
    private static boolean isOfUnknownTransaction(ConnectionHolder holder) {
        try {
            return TransactionSynchronizationManager.isActualTransactionActive()
                    && holder.getConnectionHandle() != null
                    && !holder.getConnection().getAutoCommit();
        } catch (SQLException broken) {
            return true;
        }
    }
}
