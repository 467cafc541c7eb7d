package io.holdfast.internal.jdbc;

import io.holdfast.internal.model.StoreException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.UUID;

/** Work on the application's own connection, which is neither set up, committed nor closed. */
final class CallersTransaction {
    private CallersTransaction() {}

    static void run(Database database, Object transaction, ConnectionPool.Work<Boolean> work) {
        if (!(transaction instanceof Connection jdbc)) {
            throw StoreException.rejected("A JDBC connection is needed");
        }
        try {
            if (jdbc.getAutoCommit()) {
                throw StoreException.rejected(
                        "The connection is in auto-commit mode, so there is no transaction to send in");
            }
            StoreConnection connection = StoreConnection.ofCaller(database, jdbc);
            try {
                work.apply(connection);
            } finally {
                connection.leave();
            }
        } catch (SQLException e) {
            throw database.failures().ofStatement(database.dialect(), e, () -> true);
        }
    }

    static void checkReaches(UUID storeId, Database database, StoreConnection connection) {
        if (!idOfStore(database, connection).equals(storeId.toString())) {
            throw StoreException.rejected(
                    "The connection leads to the tables of another Holdfast store, where this node would never look");
        }
    }

    private static String idOfStore(Database database, StoreConnection connection) {
        try {
            return connection
                    .queryOne(Sql.READ_STORE, row -> row.getString(2).strip())
                    .orElse("");
        } catch (SQLException e) {
            StoreException failure = database.failures().ofStatement(database.dialect(), e, () -> true);
            throw failure.kind() == StoreException.Kind.UNAVAILABLE
                    ? failure
                    : new StoreException(
                            StoreException.Kind.REJECTED,
                            "The connection does not reach Holdfast's tables: it must lead to the same database and schema, with the right to use them",
                            failure);
        }
    }
}
