package io.holdfast.internal.dialect;

import io.holdfast.dialect.ColumnType;
import io.holdfast.dialect.Dialect;
import io.holdfast.dialect.Fault;
import io.holdfast.dialect.Product;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Oracle Database, from 12c. It stores an empty BLOB as NULL, and wants a statement's BLOB parameters to come last. */
public final class OracleDialect implements Dialect, UtcClock, SessionSetup {
    // The driver's states for system errors, for a want of resources (locks among them), and for the network.
    private static final Pattern TRANSIENT = Pattern.compile("6[016]000");
    private static final String SET_SORT = "ALTER SESSION SET NLS_SORT = ";
    private static final String BINARY = "BINARY";

    @Override
    public String name() {
        return "oracle";
    }

    @Override
    public boolean recognises(Product product) {
        return product.name().equals("Oracle");
    }

    @Override
    public String type(ColumnType type) {
        return switch (type) {
            case LONG_TEXT -> "CLOB";
            case IDENTITY -> "NUMBER(19) GENERATED ALWAYS AS IDENTITY (ORDER)";
            case INTEGER -> "NUMBER(10)";
            case LONG -> "NUMBER(19)";
            case STRING_ID -> "VARCHAR2(64)";
            case TEXT -> "VARCHAR2(400 CHAR)";
            case BINARY -> "BLOB";
        };
    }

    @Override
    public String clockQuery() {
        return "SELECT SYS_EXTRACT_UTC(SYSTIMESTAMP) FROM DUAL";
    }

    /** Each instance of a RAC answers with the clock of its own host. */
    @Override
    public Duration clockSlack() {
        return Duration.ofSeconds(1);
    }

    /** FETCH FIRST is planned as a window function, which older releases may feed with a whole backlog. */
    @Override
    public String firstRows(String query, int rows) {
        return "SELECT * FROM (" + query + ") WHERE ROWNUM <= " + rows;
    }

    @Override
    public Fault classify(SQLException error) {
        boolean mayPass = error instanceof SQLRecoverableException
                || error instanceof SQLTransientException
                || TRANSIENT.matcher(String.valueOf(error.getSQLState())).matches();
        return switch (error.getErrorCode()) {
            // No such column or table; no right to the table, or to its tablespace.
            case 904, 942, 1031, 1950, 41900 -> Fault.SCHEMA;
            // A busy lock; a deadlock; a conflict; a cancelled call; undo that was overwritten.
            case 54, 30006, 60, 2049, 8177, 1013, 1555, 22924 -> Fault.TRANSIENT;
            // A session that was ended; an instance that is starting or stopping; a lost connection.
            case 28, 1012, 2396, 1033, 1034, 1089, 1092, 3113, 3114, 3135, 17002, 17008, 17410 -> Fault.TRANSIENT;
            // A failover in mid-call; a read-only database or tablespace.
            case 25401, 25402, 25408, 16000, 372 -> Fault.TRANSIENT;
            // No room in the archive, the quota, or the tablespace of a table, index, LOB or undo.
            case 257, 1536, 1652, 1653, 1654, 1658, 1688, 1691, 30036 -> Fault.TRANSIENT;
            default -> mayPass ? Fault.TRANSIENT : Fault.bySqlState(error);
        };
    }

    /** A service that the listener does not know (12514) may only be down, so it does not count as missing. */
    @Override
    public Optional<Fault> classifyConnect(SQLException error) {
        if (!String.valueOf(error.getMessage()).contains("ORA-")) {
            return Optional.empty();
        }
        return switch (error.getErrorCode()) {
            // A wrong or missing password; no right to a session; an account that is locked or has expired.
            case 1005, 1017, 1045, 28000, 28001 -> Optional.of(Fault.LOGIN_REFUSED);
            // A name that is not in tnsnames.ora.
            case 12154 -> Optional.of(Fault.NO_SUCH_DATABASE);
            default -> Optional.empty();
        };
    }

    /**
     * The driver takes NLS_SORT from the JVM's locale. ORDER BY follows it and a comparison does not, so a page that
     * begins after a key would miss rows.
     */
    @Override
    public void setUp(Session session) throws SQLException {
        String sort = Queries.value(session.connection(), "SELECT SYS_CONTEXT('USERENV', 'NLS_SORT') FROM DUAL");
        if (!sort.equals(BINARY)) {
            session.set(SET_SORT + BINARY, SET_SORT + sort);
        }
    }

    @Override
    public List<String> setupStatements() {
        return List.of(SET_SORT + BINARY);
    }

    /** A commit that names its options is not subject to COMMIT_WAIT=NOWAIT. */
    @Override
    public Optional<String> durableCommit() {
        return Optional.of("COMMIT WRITE IMMEDIATE WAIT");
    }

    /** No setting bounds an UPDATE's wait for a row, and after a network time-out the session would go on waiting. */
    @Override
    public boolean needsQueryTimeout() {
        return true;
    }

    @Override
    public Map<String, String> driverDefaults(String url, Duration timeout) {
        String millis = Long.toString(timeout.toMillis());
        return url.startsWith("jdbc:oracle:")
                ? Map.of("oracle.net.CONNECT_TIMEOUT", millis, "oracle.jdbc.ReadTimeout", millis)
                : Map.of();
    }

    /** The driver's query time-out, which bounds the wait, cancels the call. */
    @Override
    public boolean isLockTimeout(SQLException error) {
        return error.getErrorCode() == 1013;
    }
}
