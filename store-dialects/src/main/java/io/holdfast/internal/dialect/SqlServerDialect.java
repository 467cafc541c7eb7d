package io.holdfast.internal.dialect;

import io.holdfast.dialect.ColumnType;
import io.holdfast.dialect.Durability;
import io.holdfast.dialect.Fault;
import io.holdfast.dialect.Product;
import io.holdfast.dialect.SessionSetting;
import java.net.URL;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Microsoft SQL Server, from 2016, and Azure SQL, through Microsoft's driver or jTDS. */
public final class SqlServerDialect extends TransactSqlFamily {
    private static final int NOCOUNT = 512;
    private static final String URL = "jdbc:sqlserver:";
    private static final String FLUSH_LOG = "EXECUTE sys.sp_flush_log";

    @Override
    public String name() {
        return "sqlserver";
    }

    /** A plain "SQL Server" is Sybase. The version tells nothing, since Azure SQL always reports 12. */
    @Override
    public boolean recognises(Product product) {
        return product.name().equals("Microsoft SQL Server");
    }

    /** Drivers send strings as NVARCHAR, and comparing a VARCHAR key with an NVARCHAR may force a scan. */
    @Override
    public String type(ColumnType type) {
        return switch (type) {
            case LONG_TEXT -> "NVARCHAR(MAX)";
            case IDENTITY -> "BIGINT IDENTITY";
            case STRING_ID -> "NVARCHAR(64)";
            case TEXT -> "NVARCHAR(400)";
            case BINARY -> "VARBINARY(MAX)";
            default -> type.standard();
        };
    }

    @Override
    public String clockQuery() {
        return "SELECT DATEDIFF_BIG(MILLISECOND, '19700101', SYSUTCDATETIME())";
    }

    @Override
    public Optional<SessionSetting> lockWait(Duration limit) {
        return Optional.of(SessionSetting.variable("SELECT @@LOCK_TIMEOUT", "SET LOCK_TIMEOUT ", limit.toMillis()));
    }

    /** Microsoft's driver gives most errors a state that says nothing, such as S0001. */
    @Override
    public Fault classify(SQLException error) {
        return switch (error.getErrorCode()) {
            // No such column, table or schema; no right to one, or to create one.
            case 207, 208, 2760, 229, 230, 262 -> Fault.SCHEMA;
            // A deadlock, a lock time-out or a conflict; no locks or memory left.
            case 1205, 1222, 3960, 1204, 701, 8645 -> Fault.TRANSIENT;
            // A read-only database; a full file or log; a failure of the disk.
            case 3906, 1101, 1105, 9002, 823, 9001 -> Fault.TRANSIENT;
            // A session that was ended; a shutdown; a database or replica that is not ready.
            case 596, 6005, 922, 942, 976, 983 -> Fault.TRANSIENT;
            // The handle of a prepared statement is gone or no longer valid. A new connection prepares it again.
            case 586, 8179 -> Fault.TRANSIENT;
            // Azure SQL is moving or throttling the database, or it has reached its quota.
            case 10928, 10929, 40197, 40501, 40613, 40544 -> Fault.TRANSIENT;
            default ->
                jtdsGaveUp(error) || "HY008".equals(error.getSQLState()) ? Fault.TRANSIENT : Fault.bySqlState(error);
        };
    }

    @Override
    public Optional<Fault> classifyConnect(SQLException error) {
        return switch (error.getSQLState() + "/" + error.getErrorCode()) {
            // A wrong login; one that is disabled or locked; a password that has expired or must be changed.
            case "S0001/18456", "S0001/18470", "S0001/18486", "S0001/18487", "S0001/18488" ->
                Optional.of(Fault.LOGIN_REFUSED);
            // A database that cannot be opened may be missing, but also in recovery. A failed login follows this error.
            case "S0001/4060", "S1000/4060" -> Optional.of(Fault.TRANSIENT);
            default -> Optional.empty();
        };
    }

    /** Delayed durability that is merely ALLOWED applies only to a commit that asks for it. */
    @Override
    public Durability ensureDurability(Connection connection, String tablePrefix) throws SQLException {
        if ((Integer.parseInt(Queries.value(connection, "SELECT @@OPTIONS")) & NOCOUNT) != 0) {
            return Durability.refused(
                    "NOCOUNT is on, which hides whether a statement has changed a row. Take it out of the server's 'user options', or run SET NOCOUNT OFF on each new connection.");
        }
        List<String> warnings = new ArrayList<>();
        if (option(connection, "is_read_committed_snapshot_on").contains("0")) {
            warnings.add(
                    "READ_COMMITTED_SNAPSHOT is off, so one locked row holds up every read that passes it. Alter the database to SET READ_COMMITTED_SNAPSHOT ON.");
        }
        Optional<String> sync = Optional.empty();
        if (option(connection, "delayed_durability_desc").contains("FORCED")) {
            if (mayFlushLog(connection)) {
                sync = Optional.of(FLUSH_LOG);
            } else {
                warnings.add(
                        "DELAYED_DURABILITY is FORCED and this user may not run sp_flush_log, so a crash can lose the last commits. Set it to DISABLED or ALLOWED.");
            }
        }
        return new Durability(warnings, Optional.empty(), sync);
    }

    private List<String> option(Connection connection, String column) throws SQLException {
        return Queries.ifReadable(this, connection, "SELECT " + column + " FROM sys.databases WHERE name = DB_NAME()");
    }

    private boolean mayFlushLog(Connection connection) throws SQLException {
        try {
            Queries.execute(connection, FLUSH_LOG);
            return true;
        } catch (SQLException e) {
            if (classify(e) == Fault.TRANSIENT) {
                throw e;
            }
            return false;
        }
    }

    /**
     * Unless connectRetryCount is 0, Microsoft's driver replaces a broken session unasked. The new one numbers its
     * statements afresh, so an old handle may run another statement.
     */
    @Override
    public boolean keepsStatements(Connection connection) throws SQLException {
        String url = String.valueOf(connection.getMetaData().getURL());
        return !url.startsWith(URL) || url.matches("(?is).*;connectRetryCount=0(;.*)?");
    }

    @Override
    public Map<String, String> driverDefaults(String url, Duration timeout) {
        if (url.startsWith(URL)) {
            String seconds = Long.toString(Queries.seconds(timeout));
            String millis = Long.toString(timeout.toMillis());
            return Map.of("connectRetryCount", "0", "loginTimeout", seconds, "socketTimeout", millis);
        }
        return super.driverDefaults(url, timeout);
    }

    @Override
    public boolean isLockTimeout(SQLException error) {
        return error.getErrorCode() == 1222;
    }
}
