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
import java.util.regex.Pattern;

/** Db2 for Linux, UNIX and Windows, from 11.1. */
public final class Db2Dialect implements Dialect, UtcClock {
    // A wrong state of the session or of an object; a resource that is full or locked; a system error.
    private static final Pattern TRANSIENT = Pattern.compile("(51|55|57|58)...");

    @Override
    public String name() {
        return "db2";
    }

    /** Db2 for z/OS (DSN) and for i (QSQ) differ in their DDL, their locks and their time-outs. */
    @Override
    public boolean recognises(Product product) {
        return product.name().startsWith("DB2") && product.version().startsWith("SQL");
    }

    /** A LOB that is not inline bypasses the buffer pool. A row with two such LOBs still fits a page of 4 KiB. */
    @Override
    public String type(ColumnType type) {
        return switch (type) {
            case BINARY -> "BLOB(1M) INLINE LENGTH 1500";
            case LONG_TEXT -> "CLOB(16M) INLINE LENGTH 250";
            case IDENTITY -> "BIGINT GENERATED ALWAYS AS IDENTITY (ORDER)";
            default -> type.standard();
        };
    }

    @Override
    public String clockQuery() {
        return "SELECT CURRENT TIMESTAMP - CURRENT TIMEZONE FROM SYSIBM.SYSDUMMY1";
    }

    @Override
    public Optional<SessionSetting> lockWait(Duration limit) {
        String read = "SELECT CURRENT LOCK TIMEOUT FROM SYSIBM.SYSDUMMY1";
        return Optional.of(SessionSetting.variable(read, "SET CURRENT LOCK TIMEOUT = ", Queries.seconds(limit)));
    }

    @Override
    public Fault classify(SQLException error) {
        String state = String.valueOf(error.getSQLState());
        return TRANSIENT.matcher(state).matches() ? Fault.TRANSIENT : Fault.bySqlState(error);
    }

    @Override
    public Optional<Fault> classifyConnect(SQLException error) {
        return switch (error.getSQLState() + "/" + error.getErrorCode()) {
            // No right to connect.
            case "08004/-1060" -> Optional.of(Fault.LOGIN_REFUSED);
            case "08004/-30061", "42705/-1013" -> Optional.of(Fault.NO_SUCH_DATABASE);
            // The driver has this one code for every connection that it gives up.
            case "08004/-4499" ->
                Optional.of(Fault.NO_SUCH_DATABASE)
                        .filter(fault -> String.valueOf(error.getMessage()).contains("not found"));
            default -> Optional.empty();
        };
    }

    /** Db2 syncs every commit. With HADR there is a row for each standby, and all but the first are SUPERASYNC. */
    @Override
    public Durability ensureDurability(Connection connection, String tablePrefix) throws SQLException {
        List<String> modes =
                Queries.ifReadable(this, connection, "SELECT hadr_syncmode FROM TABLE(MON_GET_HADR(NULL)) AS hadr");
        return !modes.isEmpty() && modes.stream().allMatch(mode -> mode.endsWith("ASYNC"))
                ? Durability.doubted(
                        "HADR is asynchronous, so a failover of the database can lose the last commits. Set hadr_syncmode to SYNC or NEARSYNC.")
                : Durability.ASSURED;
    }

    @Override
    public Map<String, String> driverDefaults(String url, Duration timeout) {
        String seconds = Long.toString(Queries.seconds(timeout));
        return url.startsWith("jdbc:db2:")
                ? Map.of("loginTimeout", seconds, "blockingReadConnectionTimeout", seconds)
                : Map.of();
    }

    @Override
    public boolean isLockTimeout(SQLException error) {
        return error.getErrorCode() == -911 || error.getErrorCode() == -913;
    }
}
