package io.holdfast.internal.dialect;

import io.holdfast.dialect.ColumnType;
import io.holdfast.dialect.Dialect;
import io.holdfast.dialect.Fault;
import io.holdfast.dialect.Product;
import java.net.URL;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** SAP MaxDB, from 7.7, in its default SQL mode. Its lock time-out, RequestTimeout, is the whole server's. */
public final class MaxDbDialect implements Dialect, UtcClock {
    private static final String URL = "jdbc:sapdb:";
    private static final int WRONG_LOGIN = -4008;

    @Override
    public String name() {
        return "maxdb";
    }

    /** HANA has also called itself SAP DB, but never with a version 7. */
    @Override
    public boolean recognises(Product product) {
        return product.name().startsWith("MaxDB")
                || (product.name().startsWith("SAP DB") && product.version().matches("(?s)\\D*7\\..*"));
    }

    @Override
    public String type(ColumnType type) {
        return switch (type) {
            case LONG_TEXT -> "LONG UNICODE";
            case IDENTITY -> "FIXED(19) DEFAULT SERIAL";
            case LONG -> "FIXED(19)";
            case TEXT -> "VARCHAR(400) UNICODE";
            case BINARY -> "LONG BYTE";
            default -> type.standard();
        };
    }

    @Override
    public String clockQuery() {
        return "SELECT UTCDATE FROM DUAL";
    }

    /** UTCDATE may have no fraction of a second. */
    @Override
    public Duration clockSlack() {
        return Duration.ofSeconds(1);
    }

    /** Not ROWNO, which picks its rows before they are sorted. */
    @Override
    public String firstRows(String query, int rows) {
        return Queries.limit(query, rows);
    }

    @Override
    public Fault classify(SQLException error) {
        return switch (error.getErrorCode()) {
            // No such table, column or schema; no right to one.
            case -4004, -4005, -4030, -5001 -> Fault.SCHEMA;
            // A lock collision or time-out; a deadlock; a session that timed out; no room for locks or results.
            case 400, 500, 600, 700, -1000, -904 -> Fault.TRANSIENT;
            // A shutdown; a lost connection.
            case -71, -708, -709, -807, -813 -> Fault.TRANSIENT;
            default -> Fault.bySqlState(error);
        };
    }

    @Override
    public Optional<Fault> classifyConnect(SQLException error) {
        return error.getErrorCode() == WRONG_LOGIN
                        && String.valueOf(error.getMessage()).contains("SAP DBTech")
                ? Optional.of(Fault.LOGIN_REFUSED)
                : Optional.empty();
    }

    @Override
    public Optional<String> driverClass(String url) {
        return url.startsWith(URL) ? Optional.of("com.sap.dbtech.jdbc.DriverSapDB") : Optional.empty();
    }

    /** By default the driver puts a new session in the place of one that has timed out, and its locks are gone. */
    @Override
    public Map<String, String> driverDefaults(String url, Duration timeout) {
        return url.startsWith(URL) ? Map.of("reconnect", "off") : Map.of();
    }

    @Override
    public boolean isLockTimeout(SQLException error) {
        return error.getErrorCode() == 400 || error.getErrorCode() == 500;
    }
}
