package io.holdfast.internal.jdbc;

import io.holdfast.internal.model.StoreException;
import java.sql.Connection;
import java.sql.SQLException;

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
}
