package io.holdfast.internal.ra;

import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.xa.HostTransaction;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Consumer;
import javax.sql.DataSource;

/** The calling thread's JTA transaction, through its connection from the application's DataSource. */
final class JoinedDataSource implements HostTransaction {
    private final String name;
    private final TransactionSynchronizationRegistry registry;
    private final EnlistedResources enlisted;

    JoinedDataSource(String name, TransactionSynchronizationRegistry registry) {
        this.name = name;
        this.registry = registry;
        this.enlisted = new EnlistedResources(registry.getClass().getClassLoader());
    }

    String name() {
        return name;
    }

    /** Looks the DataSource up each time, since the server may restart it. */
    @Override
    public void withConnection(Consumer<Object> work) {
        DataSource source = Names.find(name, DataSource.class)
                .orElseThrow(() -> StoreException.unavailable(
                        "joinDataSource %s is not bound to a DataSource. Define that DataSource, or correct the name."
                                .formatted(name)));
        try (Connection connection = source.getConnection()) {
            if (connection.getAutoCommit()) {
                throw StoreException.misconfigured(
                        "joinDataSource %s takes no part in transactions. Set jta=true on that DataSource."
                                .formatted(name));
            }
            work.accept(connection);
        } catch (SQLException e) {
            throw enlisted.includeLocal()
                    ? new StoreException(
                            StoreException.Kind.UNAVAILABLE,
                            "joinDataSource %s gave no connection for this transaction. A transaction that uses another non-XA resource cannot send or receive."
                                    .formatted(name),
                            e)
                    : new StoreException(
                            StoreException.Kind.UNAVAILABLE,
                            "joinDataSource %s gave no connection for this transaction.".formatted(name),
                            e);
        }
    }

    /** The server would commit a non-XA resource beside the others, and a crash could then undo only some of them. */
    void checkAtomic() {
        if (enlisted.count() > 1 && enlisted.includeLocal()) {
            throw StoreException.misconfigured(
                    "This transaction cannot commit atomically: it has several resources, and one of them is not XA. Make all of them XA, joinDataSource %s too, or use only that DataSource."
                            .formatted(name));
        }
    }

    @Override
    public void setRollbackOnly() {
        if (registry.getTransactionStatus() == Status.STATUS_ACTIVE) {
            registry.setRollbackOnly();
        }
    }
}
