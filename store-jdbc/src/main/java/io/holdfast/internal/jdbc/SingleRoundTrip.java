package io.holdfast.internal.jdbc;

import io.holdfast.internal.dialect.Scripting;
import io.holdfast.internal.model.Batch;
import io.holdfast.internal.store.Lease;
import java.lang.System.Logger.Level;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Sends a Batch with its fence and its commit in one round trip. The caller holds this JVM's lock for the lease row.
 *
 * <p>The Batch locks nothing until it arrives, so a delayed Batch could arrive after {@code wasWritten} has
 * answered no. The fence therefore also requires that there has been no such inquiry since the Batch was sent.
 */
final class SingleRoundTrip {
    private static final int MAX_TEXTS = 256;

    private final Database database;
    private final Scripting scripting;
    private final String start;
    private final Map<Script.Shape, String> texts = new HashMap<>();
    private OptionalLong inquiries = OptionalLong.empty();
    private @Nullable String leaseAddress;
    private boolean understood = true;

    private SingleRoundTrip(Database database, Scripting scripting) {
        this.database = database;
        this.scripting = scripting;
        SqlCatalog catalog = database.catalog();
        this.start = scripting.opening(catalog.preamble(catalog.briefLockWait()).orElseThrow()) + ";\n"
                + scripting.ofLeaseRow(
                        Sql.FENCE
                                .rowChange()
                                .orElseThrow()
                                .map(sql -> catalog.expand(sql.replace(SqlCatalog.LEASE_ROW, "id >= 2"))),
                        "inquiries = ?");
    }

    /** A statement that the user has replaced could not be rewritten. */
    static Optional<SingleRoundTrip> on(Database database) {
        return Scripting.of(database.dialect())
                .filter(scripting -> database.catalog().isStandard())
                .map(scripting -> new SingleRoundTrip(database, scripting));
    }

    /** Returns false if the Batch was refused and left no trace. Writing it step by step then shows why. */
    boolean write(StoreConnection connection, Lease lease, Batch batch, Script script) throws SQLException {
        if (!understood) {
            return false;
        }
        long known = inquiries.isPresent() ? inquiries.getAsLong() : readInquiries(connection);
        inquiries = OptionalLong.empty();
        PreparedStatement statement;
        try {
            List<@Nullable Object> values = new ArrayList<>(Arrays.asList(LeaseTable.fenceValues(lease, batch)));
            values.add(known);
            values.add(leaseAddress);
            values.addAll(script.values(connection.jdbc(), scripting));
            statement = connection.boundAsItIs(textOf(script), values.toArray());
        } catch (SQLException e) {
            if (!connection.isAlive()) {
                throw e;
            }
            understood = false;
            return refused(e);
        }
        try {
            statement.execute();
        } catch (SQLException e) {
            Scripting.Failure failure = scripting.judge(e);
            if (failure == Scripting.Failure.OUTCOME_UNKNOWN) {
                throw database.failures().ofCommit(e);
            }
            try {
                connection.rollback();
            } catch (SQLException ended) {
                // An error that ends the session can come just after the commit.
                throw database.failures().ofCommit(e);
            }

            understood = failure == Scripting.Failure.ROLLED_BACK;
            return refused(e);
        }
        try {
            leaseAddress = addressIn(statement);
        } catch (SQLException e) {
            throw database.failures().ofCommit(e);
        }
        inquiries = OptionalLong.of(known);
        return true;
    }

    private long readInquiries(StoreConnection connection) throws SQLException {
        return connection.rows(database.catalog().text(Sql.READ_INQUIRIES), row -> row.getLong(1)).stream()
                .findFirst()
                .orElse(0L);
    }

    private String textOf(Script script) {
        if (texts.size() >= MAX_TEXTS) {
            texts.clear();
        }
        return texts.computeIfAbsent(script.shape(), shape -> {
            StringJoiner text = new StringJoiner(";\n").add(start);
            script.statements(database.catalog(), scripting).forEach(text::add);
            return text.add("COMMIT").toString();
        });
    }

    private static String addressIn(PreparedStatement statement) throws SQLException {
        statement.getMoreResults();
        try (ResultSet fence = statement.getResultSet()) {
            fence.next();
            return fence.getString(1);
        } finally {
            statement.clearParameters();
        }
    }

    private boolean refused(SQLException cause) {
        // The state alone, since the text may quote a message.
        Database.LOG.log(
                understood ? Level.DEBUG : Level.INFO,
                "A batch in one round trip was refused with state %s, so %s step by step"
                        .formatted(cause.getSQLState(), understood ? "it is sent" : "all will be sent"));
        return false;
    }
}
