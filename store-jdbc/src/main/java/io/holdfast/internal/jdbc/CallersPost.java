package io.holdfast.internal.jdbc;

import io.holdfast.dialect.Fault;
import io.holdfast.internal.dialect.Tuning;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.StoreException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes an inbox row and marks its grants in the application's transaction, which has none of Holdfast's settings and cannot be run again. */
record CallersPost(Database database, UUID storeId, StoreConnection connection) {
    private static final String SERIALIZATION_FAILURE = "40001";

    /** @param row the values for {@link Sql#INSERT_POST} */
    void write(Object[] row, String node, List<Long> grants) throws SQLException {
        if (grants.isEmpty()) {
            send(row);
            return;
        }
        // Only this store has these grants, so marking them shows that the connection reaches it.
        try {
            GrantTable.expectAll(grants.size() - consume(row, node, grants));
        } catch (SQLException e) {
            if (!SERIALIZATION_FAILURE.equals(e.getSQLState())) {
                throw e;
            }
            throw new StoreException(
                    StoreException.Kind.CONFLICT,
                    "The database has refused to consume a message in this transaction. Above READ COMMITTED, receive before the transaction's first statement",
                    e);
        }
    }

    private long consume(Object[] row, String node, List<Long> grants) throws SQLException {
        Tuning.Posting posting = database.catalog().posting().orElse(null);
        if (posting != null) {
            String numbers = grants.stream().map(String::valueOf).collect(Collectors.joining(","));
            return connection
                    .rows(posting.consume(), found -> found.getLong(1), followedBy(row, node, numbers))
                    .get(0);
        }
        long marked = 0;
        for (long number : grants) {
            marked += connection.update(Sql.MARK_GRANT, Grant.State.CONSUMED.name(), node, number);
        }
        connection.update(Sql.INSERT_POST, row);
        return marked;
    }

    private void send(Object[] row) {
        try {
            if (!sendIfOwnStore(row)) {
                throw StoreException.rejected(
                        "The connection leads to the tables of another Holdfast store, where this node would never look");
            }
        } catch (SQLException e) {
            StoreException failure = database.failures().ofStatement(database.dialect(), e, () -> true);
            throw database.dialect().classify(e) == Fault.SCHEMA
                    ? new StoreException(
                            StoreException.Kind.REJECTED,
                            "The connection does not reach Holdfast's tables: it must lead to the same database and schema, with the right to use them",
                            failure)
                    : failure;
        }
    }

    private boolean sendIfOwnStore(Object[] row) throws SQLException {
        Tuning.Posting posting = database.catalog().posting().orElse(null);
        if (posting != null) {
            return connection.write(posting.send(), followedBy(row, storeId.toString())) > 0;
        }
        boolean own = connection
                .queryOne(Sql.READ_STORE, found -> found.getString(2).strip())
                .equals(Optional.of(storeId.toString()));
        if (own) {
            connection.update(Sql.INSERT_POST, row);
        }
        return own;
    }

    private static Object[] followedBy(Object[] row, Object... more) {
        return Stream.concat(Stream.of(row), Stream.of(more)).toArray();
    }
}
