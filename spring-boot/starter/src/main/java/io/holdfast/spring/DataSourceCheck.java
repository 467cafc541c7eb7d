package io.holdfast.spring;

import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.Broker;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.node.StoreAccess;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Stops the application's start where its DataSource could never work with Holdfast. */
final class DataSourceCheck {
    private static final System.Logger LOG = System.getLogger("io.holdfast");

    private DataSourceCheck() {}

    /** Tries a send and a receive in a transaction that rolls back. A database that is down proves nothing, and each send checks again. */
    static void checkJoinable(Node node, DataSource dataSource) {
        try {
            for (StoreAccess store : node.reached(node.brokers().everyStore())) {
                store.awaitOpen();
                tryOn(store.broker(), dataSource);
            }
        } catch (StoreException e) {
            e.rethrowUnless(StoreException.Kind.UNAVAILABLE);
            LOG.log(System.Logger.Level.WARNING, "Holdfast starts without its store. " + e.getMessage());
        } catch (SQLException e) {
            LOG.log(System.Logger.Level.WARNING, "Holdfast starts without a connection from the DataSource", e);
        }
    }

    private static void tryOn(Broker broker, DataSource dataSource) throws SQLException {
        try (Connection connection = dataSource.getConnection()) {
            boolean autoCommit = connection.getAutoCommit();
            connection.setAutoCommit(false);
            try {
                broker.tryPostingWithin(connection);
            } catch (StoreException e) {
                throw e.kind() == StoreException.Kind.UNAVAILABLE
                        ? e
                        : new StoreException(
                                StoreException.Kind.MISCONFIGURED,
                                "The application's transactions cannot commit messages to %s. %s. Keep the store in the application's database, or set holdfast.one-commit=false."
                                        .formatted(broker.settings().describePlace(), e.getMessage()),
                                e);
            } finally {
                connection.rollback();
                connection.setAutoCommit(autoCommit);
            }
        }
    }
}
