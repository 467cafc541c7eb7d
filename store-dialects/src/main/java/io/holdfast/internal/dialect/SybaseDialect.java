package io.holdfast.internal.dialect;

import io.holdfast.dialect.ColumnType;
import io.holdfast.dialect.Durability;
import io.holdfast.dialect.Fault;
import io.holdfast.dialect.Product;
import io.holdfast.dialect.SessionSetting;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** SAP Adaptive Server Enterprise, from 15.7, through jConnect or jTDS. */
public final class SybaseDialect extends TransactSqlFamily implements UtcClock {
    private static final Pattern NAME =
            Pattern.compile("Adaptive Server Enterprise|ASE|Sybase SQL Server|SQL Server|sql server");
    // jConnect's states for a network failure, a closed connection and a time-out.
    private static final Pattern LOST = Pattern.compile("JZ0(06|C0|C1|EM|T3|TO)");
    private static final String JCONNECT = "jdbc:sybase:Tds:";

    private static final String WHOLE_VALUES = "SET TEXTSIZE 2147483647";
    private static final String PROMPT_COMMITS = "SET DELAYED_COMMIT OFF";
    private static final byte END = 1;
    // A chunk of 512 KiB and its end mark.
    private static final int LEAST_TEXT_SIZE = (512 << 10) + 1;

    @Override
    public String name() {
        return "sybase";
    }

    @Override
    public boolean recognises(Product product) {
        return NAME.matcher(product.name()).matches() && !product.version().contains("Microsoft");
    }

    @Override
    public String type(ColumnType type) {
        return switch (type) {
            case LONG_TEXT -> "UNITEXT";
            case IDENTITY -> "BIGINT IDENTITY";
            case TEXT -> "UNIVARCHAR(400)";
            case BINARY -> "IMAGE";
            default -> type.standard();
        };
    }

    @Override
    public String createTable(String standard, boolean hot) {
        return standard + " LOCK DATAROWS";
    }

    @Override
    public String clockQuery() {
        return "SELECT GETUTCDATE()";
    }

    /** The clock steps by 1/300 s. */
    @Override
    public Duration clockSlack() {
        return Duration.ofMillis(4);
    }

    /**
     * A driver may send a short value as a VARBINARY, which loses its trailing zeros and cannot be empty. So each value
     * is stored with one more byte, which is not zero.
     */
    @Override
    public void bindBytes(PreparedStatement statement, int parameter, byte[] bytes) throws SQLException {
        byte[] marked = Arrays.copyOf(bytes, bytes.length + 1);
        marked[bytes.length] = END;
        statement.setBytes(parameter, marked);
    }

    @Override
    public byte @Nullable [] readBytes(ResultSet row, int column) throws SQLException {
        byte[] marked = row.getBytes(column);
        if (marked == null) {
            return null;
        }
        if (marked.length == 0 || marked[marked.length - 1] != END) {
            throw new SQLException("A binary value lacks its last byte: it was cut short, or altered", "22026");
        }
        return Arrays.copyOf(marked, marked.length - 1);
    }

    @Override
    public Optional<SessionSetting> lockWait(Duration limit) {
        return Optional.of(SessionSetting.resetBy("SET LOCK WAIT " + Queries.seconds(limit), "SET LOCK WAIT"));
    }

    /** jConnect gives many errors the state ZZZZZ. */
    @Override
    public Fault classify(SQLException error) {
        String state = String.valueOf(error.getSQLState());
        return switch (error.getErrorCode()) {
            // No such column or table; no right to one, to create one, or to its database.
            case 207, 208, 229, 230, 262, 10330, 10331, 10332, 916, 10351 -> Fault.SCHEMA;
            // A deadlock; a lock time-out; no locks or memory left.
            case 1205, 12205, 1204, 701 -> Fault.TRANSIENT;
            // A read-only database; a full segment or log; a database in recovery; a shutdown.
            case 3906, 1105, 3475, 921, 6002 -> Fault.TRANSIENT;
            default -> jtdsGaveUp(error) || LOST.matcher(state).matches() ? Fault.TRANSIENT : Fault.bySqlState(error);
        };
    }

    @Override
    public Optional<Fault> classifyConnect(SQLException error) {
        return switch (error.getSQLState() + "/" + error.getErrorCode()) {
            case "JZ00L/0" -> Optional.of(Fault.LOGIN_REFUSED);
            case "08004/911" -> Optional.of(Fault.NO_SUCH_DATABASE);
            default -> Optional.empty();
        };
    }

    @Override
    public Durability ensureDurability(Connection connection, String tablePrefix) throws SQLException {
        long textSize = Long.parseLong(Queries.value(connection, "SELECT @@textsize"));
        if (textSize < LEAST_TEXT_SIZE) {
            return Durability.refused(
                    "textsize is %s, so longer messages would be cut short. Run %s on each new connection; jConnect's SQLINITSTRING does that."
                            .formatted(textSize, WHOLE_VALUES));
        }
        // 1 is FULL.
        String durability = "SELECT durability FROM master.dbo.sysdatabases WHERE dbid = DB_ID() AND durability > 1";
        return Queries.ifReadable(this, connection, durability).isEmpty()
                ? Durability.ASSURED
                : Durability.doubted(
                        "The database is not recovered after a crash, so every message is lost in one. Alter it to SET DURABILITY = FULL.");
    }

    /** The session's setting overrides the database's option 'delayed commit'. */
    @Override
    public void setUp(Session session) throws SQLException {
        session.set(PROMPT_COMMITS, "SET DELAYED_COMMIT DEFAULT");
    }

    @Override
    public List<String> setupStatements() {
        return List.of(PROMPT_COMMITS);
    }

    @Override
    public Optional<String> driverClass(String url) {
        return url.startsWith(JCONNECT) ? Optional.of("com.sybase.jdbc4.jdbc.SybDriver") : super.driverClass(url);
    }

    @Override
    public Map<String, String> driverDefaults(String url, Duration timeout) {
        return url.startsWith(JCONNECT) ? Map.of("SQLINITSTRING", WHOLE_VALUES) : super.driverDefaults(url, timeout);
    }

    @Override
    public boolean isLockTimeout(SQLException error) {
        return error.getErrorCode() == 12205;
    }
}
