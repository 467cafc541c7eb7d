package io.holdfast.internal.dialect;

import io.holdfast.dialect.ColumnType;
import io.holdfast.dialect.Dialect;
import io.holdfast.dialect.Durability;
import io.holdfast.dialect.Fault;
import io.holdfast.dialect.Product;
import io.holdfast.dialect.SessionSetting;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** SQLite, from 3.42. Several processes may open its file, so it does not count as embedded. */
public final class SqliteDialect implements Dialect, SessionSetup {
    private static final String SYNCHRONOUS = "PRAGMA synchronous";
    private static final String EXTRA = "3";

    @Override
    public String name() {
        return "sqlite";
    }

    @Override
    public boolean recognises(Product product) {
        return product.name().equals("SQLite");
    }

    /** A primary key of exactly this type is the row id, which SQLite fills in. */
    @Override
    public String type(ColumnType type) {
        return type == ColumnType.IDENTITY ? "INTEGER" : type.standard();
    }

    @Override
    public String clockQuery() {
        return "SELECT CAST(unixepoch('subsec') * 1000 AS INTEGER)";
    }

    @Override
    public String firstRows(String query, int rows) {
        return Queries.limit(query, rows);
    }

    @Override
    public boolean lacksRowLocks() {
        return true;
    }

    @Override
    public Optional<SessionSetting> lockWait(Duration limit) {
        return Optional.of(SessionSetting.variable("PRAGMA busy_timeout", "PRAGMA busy_timeout = ", limit.toMillis()));
    }

    /** There is no SQLSTATE, and a missing table shares its code with any other wrong statement. */
    @Override
    public Fault classify(SQLException error) {
        return switch (error.getErrorCode() & 0xFF) {
            case 1 ->
                String.valueOf(error.getMessage()).matches("(?s).*(no such|unknown database|has no column).*")
                        ? Fault.SCHEMA
                        : Fault.REJECTED;
            // A value that is too large, breaks a constraint, or has the wrong type.
            case 18, 19, 20 -> Fault.REJECTED;
            default -> Fault.TRANSIENT;
        };
    }

    @Override
    public Optional<Fault> classifyConnect(SQLException error) {
        return String.valueOf(error.getMessage())
                        .matches("(?s)\\[SQLITE_(CANTOPEN|NOTADB).*|path to '.*' does not exist")
                ? Optional.of(Fault.NO_SUCH_DATABASE)
                : Optional.empty();
    }

    @Override
    public Durability ensureDurability(Connection connection, String tablePrefix) throws SQLException {
        if (Queries.value(connection, "SELECT file FROM pragma_database_list WHERE name = 'main'")
                .isEmpty()) {
            return Durability.refused(
                    "An SQLite database in memory is not shared between connections. Name a file in its URL.");
        }
        String journal = Queries.value(connection, "PRAGMA journal_mode");
        if (journal.equals("off") || journal.equals("memory")) {
            return Durability.doubted(
                    "journal_mode is %s, so a crash can damage the database. Set it to WAL.".formatted(journal));
        }
        return Durability.ASSURED;
    }

    /** With journal_mode=DELETE a commit deletes a file, which only EXTRA syncs. In other modes EXTRA equals FULL. */
    @Override
    public void setUp(Session session) throws SQLException {
        String found = Queries.value(session.connection(), SYNCHRONOUS);
        session.set(SYNCHRONOUS + " = " + EXTRA, SYNCHRONOUS + " = " + found);
    }

    @Override
    public List<String> setupStatements() {
        return List.of(SYNCHRONOUS + " = " + EXTRA);
    }

    @Override
    public Map<String, String> driverDefaults(String url, Duration timeout) {
        return url.startsWith("jdbc:sqlite:")
                ? Map.of("journal_mode", "WAL", "busy_timeout", Long.toString(timeout.toMillis()))
                : Map.of();
    }
}
