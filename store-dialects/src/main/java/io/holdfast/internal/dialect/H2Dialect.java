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
import java.util.Optional;

/** H2, from version 2. */
public final class H2Dialect implements Dialect {
    private static final String SYNC = "CHECKPOINT SYNC";
    private static final int ADMIN_RIGHTS_NEEDED = 90040;

    @Override
    public String name() {
        return "h2";
    }

    @Override
    public boolean recognises(Product product) {
        return product.name().equals("H2");
    }

    /** A BLOB would be kept apart from its row, and freed only minutes after the row. */
    @Override
    public String type(ColumnType type) {
        return switch (type) {
            case BINARY -> "VARBINARY(1048576)";
            case LONG_TEXT -> "VARCHAR(16000000)";
            default -> type.standard();
        };
    }

    /** CURRENT_TIMESTAMP is fixed at its first use in a transaction. Holdfast reads the clock only once in each. */
    @Override
    public String clockQuery() {
        return "SELECT CAST(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP(3)) * 1000 AS BIGINT)";
    }

    @Override
    public Optional<SessionSetting> lockWait(Duration limit) {
        return Optional.of(SessionSetting.variable("SELECT LOCK_TIMEOUT()", "SET LOCK_TIMEOUT ", limit.toMillis()));
    }

    @Override
    public Fault classify(SQLException error) {
        return switch (error.getErrorCode()) {
            // A lock time-out or a concurrent update; a file error, such as a full disk; a read-only database.
            case 50200, 90131, 50000, 90028, 90031, 90097 -> Fault.TRANSIENT;
            // A connection or database that has closed.
            case 90007, 90067, 90098, 90121 -> Fault.TRANSIENT;
            // No such schema; no right to the table.
            case 90079, 90096 -> Fault.SCHEMA;
            default -> Fault.bySqlState(error);
        };
    }

    @Override
    public Optional<Fault> classifyConnect(SQLException error) {
        return switch (error.getSQLState() + "/" + error.getErrorCode()) {
            case "90020/90020" -> Optional.of(Fault.IN_USE);
            case "90146/90146", "90149/90149" -> Optional.of(Fault.NO_SUCH_DATABASE);
            default -> Optional.empty();
        };
    }

    /** No setting makes H2 sync a commit: even WRITE_DELAY=0 only hands it to the operating system. */
    @Override
    public Durability ensureDurability(Connection connection, String tablePrefix) throws SQLException {
        if (Queries.value(connection, "SELECT DATABASE_PATH()").isEmpty()) {
            return Queries.IN_MEMORY;
        }
        try {
            Queries.execute(connection, SYNC);
            return Durability.syncedBy(SYNC);
        } catch (SQLException e) {
            if (e.getErrorCode() != ADMIN_RIGHTS_NEEDED) {
                throw e;
            }
            return Durability.doubted(
                    "H2 syncs a commit only at CHECKPOINT SYNC, which this user may not run, so a crash can lose the last ones."
                            + " Give the user admin rights. WRITE_DELAY=0 guards against a crash of the process alone.");
        }
    }

    /** With AUTO_SERVER, a URL that names a file may be served by another process. */
    @Override
    public boolean isEmbedded(Connection connection) throws SQLException {
        String server = "SELECT SERVER FROM INFORMATION_SCHEMA.SESSIONS WHERE SESSION_ID = SESSION_ID()";
        return Queries.value(connection, server).isEmpty();
    }

    @Override
    public boolean isLockTimeout(SQLException error) {
        return error.getErrorCode() == 50200;
    }
}
