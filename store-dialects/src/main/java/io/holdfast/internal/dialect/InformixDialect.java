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
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/** Informix, from 12.10, through its own driver. */
public final class InformixDialect implements Dialect, SessionSetup {
    private static final String URL = "jdbc:informix-sqli:";
    private static final String LAST_COMMITTED = "SET ISOLATION TO COMMITTED READ LAST COMMITTED";
    private static final String UNBUFFERED = "SET LOG";

    @Override
    public String name() {
        return "informix";
    }

    @Override
    public boolean recognises(Product product) {
        return product.name().matches("(IBM )?Informix Dynamic Server.*");
    }

    /** A VARCHAR ends at 255 bytes. A BLOB would need an sbspace, which by default is not logged. */
    @Override
    public String type(ColumnType type) {
        return switch (type) {
            // TEXT takes no literal, and a row has room for 32 KB.
            case LONG_TEXT -> "LVARCHAR(14000)";
            case IDENTITY -> "BIGSERIAL";
            case TEXT -> "LVARCHAR(400)";
            case BINARY -> "BYTE";
            default -> type.standard();
        };
    }

    @Override
    public String createTable(String standard, boolean hot) {
        return standard + " LOCK MODE ROW";
    }

    @Override
    public String clockQuery() {
        return "SELECT CAST(DBINFO('utc_current') AS BIGINT) * 1000 FROM 'informix'.systables WHERE tabid = 1";
    }

    /** The clock counts whole seconds. */
    @Override
    public Duration clockSlack() {
        return Duration.ofSeconds(1);
    }

    @Override
    public String firstRows(String query, int rows) {
        return Queries.limit(query, rows);
    }

    @Override
    public Optional<SessionSetting> lockWait(Duration limit) {
        return Optional.of(
                SessionSetting.resetBy("SET LOCK MODE TO WAIT " + Queries.seconds(limit), "SET LOCK MODE TO NOT WAIT"));
    }

    @Override
    public Fault classify(SQLException error) {
        if (hasCode(error, InformixDialect::isTransient)) {
            return Fault.TRANSIENT;
        }
        return switch (error.getErrorCode()) {
            // No such table or column; no right to read, change or create one.
            case -206, -217, -272, -273, -274, -275, -388 -> Fault.SCHEMA;
            default -> Fault.bySqlState(error);
        };
    }

    /** Often the code says only which step failed. The reason is an ISAM error, in the cause or the next exception. */
    private static boolean hasCode(SQLException error, IntPredicate wanted) {
        return Stream.of(error, error.getCause(), error.getNextException())
                .anyMatch(each -> each instanceof SQLException sql && wanted.test(sql.getErrorCode()));
    }

    private static boolean isTransient(int code) {
        return switch (code) {
            // A locked row, table or key; a deadlock; a lock time-out; no locks left.
            case -107, -113, -144, -143, -154, -134 -> true;
            // A row that could not be read, nearly always because of a lock.
            case -243, -244, -245, -246 -> true;
            // A full disk or log; a read-only secondary; a statement that was interrupted, or whose table was altered.
            case -131, -458, -140, -26097, -213, -710 -> true;
            // A lost connection.
            case -25580, -25582, -79716, -79730 -> true;
            default -> false;
        };
    }

    /** Db2 has other meanings for some of these codes, but not with these states. */
    @Override
    public Optional<Fault> classifyConnect(SQLException error) {
        if (!String.valueOf(error.getSQLState()).matches("IX...|08004")) {
            return Optional.empty();
        }
        return switch (error.getErrorCode()) {
            case -951, -952, -387 -> Optional.of(Fault.LOGIN_REFUSED);
            case -329 -> Optional.of(Fault.NO_SUCH_DATABASE);
            // On a database with no log the driver refuses to set a session up, and says why.
            case -79744, -79746 -> Optional.of(Fault.SCHEMA);
            default -> Optional.empty();
        };
    }

    @Override
    public Durability ensureDurability(Connection connection, String tablePrefix) throws SQLException {
        return flag(connection, "is_logging").contains("0")
                ? Durability.refused("It has no log, and so no transactions. Create it WITH LOG.")
                : Durability.ASSURED;
    }

    /** Unless the server has USELASTCOMMITTED, a read waits for each locked row. A buffered log can lose commits. */
    @Override
    public void setUp(Session session) throws SQLException {
        session.set(LAST_COMMITTED, "SET ISOLATION TO COMMITTED READ");
        if (flag(session.connection(), "is_buff_log").contains("1")) {
            session.set(UNBUFFERED, "SET BUFFERED LOG");
        }
    }

    @Override
    public List<String> setupStatements() {
        return List.of(LAST_COMMITTED, UNBUFFERED);
    }

    private List<String> flag(Connection connection, String column) throws SQLException {
        String query = "SELECT " + column + " FROM sysmaster:'informix'.sysdatabases WHERE name = DBINFO('dbname')";
        return Queries.ifReadable(this, connection, query);
    }

    @Override
    public Optional<String> driverClass(String url) {
        return url.startsWith(URL) ? Optional.of("com.informix.jdbc.IfxDriver") : Optional.empty();
    }

    @Override
    public Map<String, String> driverDefaults(String url, Duration timeout) {
        String seconds = Long.toString(Queries.seconds(timeout));
        String millis = Long.toString(timeout.toMillis());
        return url.startsWith(URL) ? Map.of("INFORMIXCONTIME", seconds, "IFX_SOC_TIMEOUT", millis) : Map.of();
    }

    @Override
    public boolean isLockTimeout(SQLException error) {
        return hasCode(error, Set.of(-107, -144, -154)::contains);
    }
}
