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
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** PostgreSQL. */
public final class PostgresDialect implements Dialect, Tuning, SessionSetup, SchemaLookup, Notifications {
    static final String LOCK_NOT_AVAILABLE = "55P03";

    // Short of resources, an object locked or in use, operator intervention, and system or internal errors.
    private static final Pattern TRANSIENT = Pattern.compile("(53|55|57|58|XX)...");

    private static final Pattern SECOND_KEY =
            Pattern.compile("(?s)(CREATE TABLE (\\S+) .*),\\s*UNIQUE \\((\\w+), \\w+\\)(.*)");

    /** By the driver's own connection, since the application's connections are asked about in each transaction. */
    private static final Map<Object, Boolean> SHARED = Collections.synchronizedMap(new WeakHashMap<>());

    @Override
    public String name() {
        return "postgresql";
    }

    @Override
    public boolean recognises(Product product) {
        return product.name().equals("PostgreSQL");
    }

    @Override
    public String type(ColumnType type) {
        return switch (type) {
            case BINARY -> "BYTEA";
            // Any other collation compares keys several times as slowly, and in an order that an upgrade of the system
            // may change.
            case STRING_ID -> type.standard() + " COLLATE \"C\"";
            case LONG_TEXT -> "TEXT";
            default -> type.standard();
        };
    }

    /** Free room in the page lets each new version of a row be written without touching an index. */
    @Override
    public String createTable(String standard, boolean hot) {
        return withNarrowIndex(hot ? standard + " WITH (fillfactor = 10)" : standard);
    }

    /**
     * For a table that was empty when analysed, the planner takes any index that has a column of the primary key, and
     * reads the whole index for each row. So the second index leaves that column out. Both statements run as one
     * transaction.
     */
    private static String withNarrowIndex(String create) {
        Matcher table = SECOND_KEY.matcher(create);
        if (!table.matches()) {
            return create;
        }
        // The update of a reference count also filters on refs, so only a partial index keeps the planner away.
        String index = table.group(3).equals("refs") ? "(refs, id) WHERE refs <= 0" : "(" + table.group(3) + ")";
        return "%s%s;\nCREATE INDEX ON %s %s".formatted(table.group(1), table.group(4), table.group(2), index);
    }

    @Override
    public String clockQuery() {
        return "SELECT CAST(FLOOR(EXTRACT(EPOCH FROM clock_timestamp()) * 1000) AS BIGINT)";
    }

    @Override
    public Optional<SessionSetting> lockWait(Duration limit) {
        return Optional.of(SessionSetting.forTransaction("SET LOCAL lock_timeout = " + limit.toMillis()));
    }

    /**
     * The idle time-outs do not free a session that froze in the middle of a batch. The preamble's name marks a
     * transaction as Holdfast's, behind a pooler too, and its lock marks it as this store's.
     */
    @Override
    public Optional<String> endFrozenSessions() {
        return Optional.of("""
                SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                 WHERE application_name = 'holdfast' AND datname = current_database()
                   AND wait_event = 'ClientRead' AND state_change < clock_timestamp() - INTERVAL '500 milliseconds'
                   AND pid IN (SELECT pid FROM pg_locks
                                WHERE relation IN (CAST('{prefix}LEASE' AS regclass), CAST('{prefix}MUTEX' AS regclass))
                                  AND mode = 'RowExclusiveLock')""");
    }

    /**
     * A queue's table is mostly empty when it is analysed, so the planner would scan it, and keep that plan as a
     * backlog grew. The few scans that cannot be avoided then look costly enough to compile, hence jit. Of the levels
     * of synchronous_commit, only remote_apply promises more than on.
     */
    @Override
    public Optional<String> preamble(Duration lockWait, Duration silenceLimit) {
        return Optional.of("""
                SELECT set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
                       set_config('jit', 'off', true), set_config('application_name', 'holdfast', true),
                       set_config('lock_timeout', '%s', true),
                       set_config('synchronous_commit', CASE current_setting('synchronous_commit')
                                  WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END, true),
                       set_config('idle_in_transaction_session_timeout', '%s', true)""".formatted(lockWait.toMillis(), silenceLimit.toMillis()));
    }

    /** A session whose process id cannot be read counts as shared, which is the safe answer. */
    @Override
    public boolean isShared(Connection connection) throws SQLException {
        PostgresDriver driver = PostgresDriver.behind(connection).orElse(null);
        if (driver == null) {
            return true;
        }
        Boolean known = SHARED.get(driver.connection());
        if (known != null) {
            return known;
        }
        Undo naming = driver.stopNamingStatements();
        try {
            boolean shared = !Queries.ifReadable(
                            this, connection, sessionQuery().orElseThrow())
                    .contains(driver.announcedProcess());
            SHARED.put(driver.connection(), shared);
            return shared;
        } finally {
            naming.run();
        }
    }

    /** Each client numbers its statements from S_1, so on a shared session a client could run another's statement. */
    @Override
    public void avoidNamedStatements(Session session) throws SQLException {
        Optional<PostgresDriver> driver = PostgresDriver.behind(session.connection());
        if (driver.isPresent()) {
            session.onReturn(driver.get().stopNamingStatements());
        }
    }

    /** A connection that only reads would stay on a replica unnoticed, and miss what the others commit. */
    @Override
    public void setUp(Session session) throws SQLException {
        if (Queries.namesSeveralHosts(session.connection())
                && Queries.value(session.connection(), "SHOW transaction_read_only")
                        .equals("on")) {
            throw new SetupException(
                    "The URL names several hosts, and the driver has chosen a read-only one. Set targetServerType=primary");
        }
    }

    /** In the simple protocol the driver sends the preamble apart, and auto-commit ends it before the write. */
    @Override
    public boolean autoCommitsDurably(Connection connection) throws SQLException {
        Optional<PostgresDriver> driver = PostgresDriver.behind(connection);
        return driver.isPresent() && !driver.get().usesSimpleProtocol();
    }

    @Override
    public String notifyQuery() {
        return "SELECT pg_notify(?, ?)";
    }

    @Override
    public Optional<Listener> listen(Session session, String channel) throws SQLException {
        Optional<PostgresDriver> driver = PostgresDriver.behind(session.connection());
        if (driver.isPresent()) {
            session.set("LISTEN " + channel, "UNLISTEN " + channel);
        }
        return driver.map(found -> found::notifications);
    }

    @Override
    public String tableQuery() {
        return "SELECT 1 WHERE to_regclass(CAST(? AS text)) IS NOT NULL";
    }

    /** A session sees new tables only once it opens a table, hence the second query. The key spells "holdfast". */
    @Override
    public String creationLock() {
        return "SELECT pg_advisory_xact_lock(%s); SELECT 1 FROM pg_class WHERE FALSE".formatted(0x686f6c6466617374L);
    }

    /** In a plain join, the planner would read the whole of a table that was empty when analysed. */
    @Override
    public String joinByKey(String table, String alias, String key) {
        return "LEFT JOIN LATERAL (SELECT * FROM %1$s %2$s WHERE %3$s OFFSET 0) %2$s ON TRUE"
                .formatted(table, alias, key);
    }

    @Override
    public boolean nestsQueries() {
        return true;
    }

    /**
     * ON CONFLICT always finds its row through the index. A scan would grow with the dead rows, and at SERIALIZABLE would
     * make every consumer conflict with every other.
     */
    @Override
    public Optional<Posting> posting() {
        return Optional.of(new Posting("""
                INSERT INTO {prefix}INBOX (writer_id, post_no, content_length, content)
                SELECT ?, ?, ?, ? FROM {prefix}STORE WHERE id = 1 AND store_uuid = ?""", """
                WITH posted AS (INSERT INTO {prefix}INBOX (writer_id, post_no, content_length, content) VALUES (?, ?, ?, ?)),
                marked AS (
                  INSERT INTO {prefix}GRANT AS g (instance_id, grant_no, state, destination_id, priority, seq, content_length)
                  SELECT ?, CAST(unnest(string_to_array(?, ',')) AS BIGINT), 'MISSING', 0, 0, 0, 0
                  ON CONFLICT (instance_id, grant_no) DO UPDATE SET state = 'CONSUMED' WHERE g.state = 'OPEN'
                  RETURNING state)
                SELECT count(*) FROM marked WHERE state = 'CONSUMED'"""));
    }

    @Override
    public String lengthFunction() {
        return "octet_length";
    }

    @Override
    public Optional<ViewFunctions> viewFunctions() {
        return Optional.of(ViewFunctions.POSTGRESQL);
    }

    @Override
    public Optional<String> snapshot() {
        return Optional.of("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
    }

    @Override
    public Optional<String> sessionQuery() {
        return Optional.of("SELECT pg_backend_pid()");
    }

    @Override
    public Optional<String> liveSessionQuery() {
        return Optional.of("SELECT pid FROM pg_stat_activity WHERE pid = ?");
    }

    @Override
    public Fault classify(SQLException error) {
        String state = String.valueOf(error.getSQLState());
        return TRANSIENT.matcher(state).matches() ? Fault.TRANSIENT : Fault.bySqlState(error);
    }

    @Override
    public Optional<Fault> classifyConnect(SQLException error) {
        String message = String.valueOf(error.getMessage());
        return switch (String.valueOf(error.getSQLState())) {
            case "3D000" -> Optional.of(Fault.NO_SUCH_DATABASE);
            // The driver's state for a missing password is also that of other refused connections.
            case "08004" -> message.contains("password") ? Optional.of(Fault.LOGIN_REFUSED) : Optional.empty();
            case "08P01" -> ofPgBouncer(message);
            default -> Optional.empty();
        };
    }

    /** PgBouncer has one state for all of its own errors. */
    private static Optional<Fault> ofPgBouncer(String message) {
        if (message.contains("authentication failed")) {
            return Optional.of(Fault.LOGIN_REFUSED);
        }
        return message.contains("no such database") ? Optional.of(Fault.NO_SUCH_DATABASE) : Optional.empty();
    }

    @Override
    public Durability ensureDurability(Connection connection, String tablePrefix) throws SQLException {
        List<String> warnings = new ArrayList<>();
        if (Queries.ifReadable(this, connection, "SHOW fsync").contains("off")) {
            warnings.add("fsync is off, so a crash can lose the last commits. Turn it on.");
        }
        String unlogged = Queries.tablesOfMessages(tablePrefix).stream()
                .map(table -> "CAST('" + table + "' AS regclass)")
                .collect(Collectors.joining(
                        ", ", "SELECT relname FROM pg_class WHERE relpersistence = 'u' AND oid IN (", ")"));
        for (String table : Queries.ifReadable(this, connection, unlogged)) {
            warnings.add("Table " + table + " is UNLOGGED, so a crash empties it. Alter it to SET LOGGED.");
        }
        String asynchronous =
                "SELECT 1 FROM pg_stat_replication WHERE current_setting('synchronous_standby_names') = ''";
        if (!Queries.ifReadable(this, connection, asynchronous).isEmpty()) {
            warnings.add(
                    "Replication is asynchronous, so a failover of the database can lose the last commits. Set synchronous_standby_names.");
        }
        return Durability.doubted(warnings);
    }

    @Override
    public Map<String, String> driverDefaults(String url, Duration timeout) {
        String seconds = Long.toString(Queries.seconds(timeout));
        Map<String, String> defaults = new HashMap<>(
                Map.of("connectTimeout", seconds, "socketTimeout", seconds, "ApplicationName", "holdfast"));
        if (Queries.namesSeveralHosts(url)) {
            defaults.put("targetServerType", "primary");
        }
        return url.startsWith("jdbc:postgresql:") ? defaults : Map.of();
    }

    /**
     * A transaction that has changed a row keeps vacuum from removing anything newer, in the whole database. The update changes
     * none, and its lock on the table is what {@link #endFrozenSessions} looks for.
     */
    @Override
    public Optional<String> mutexQuery() {
        return Optional.of("""
                WITH unchanged AS (UPDATE {prefix}MUTEX SET tries = tries WHERE FALSE)
                SELECT pg_try_advisory_xact_lock(CAST(CAST('{prefix}MUTEX' AS regclass) AS integer), 1)""");
    }

    @Override
    public Optional<LeaseRowMove> leaseRowMove() {
        return Optional.of(new LeaseRowMove(
                "id = (SELECT MAX(id) FROM {prefix}LEASE WHERE id >= 2)",
                "UPDATE {prefix}LEASE SET id = ? WHERE {lease_row} AND id < ?"));
    }

    /** Beside an old snapshot the index leads to each version of the row. Read backwards, it leads to the newest first. */
    @Override
    public String oftenChangedRow(String table, String key) {
        return "ctid = (SELECT ctid FROM %1$s WHERE %2$s = ANY (ARRAY[?]) ORDER BY %2$s DESC LIMIT 1)"
                .formatted(table, key);
    }

    @Override
    public Optional<Vacuum> vacuum() {
        return Optional.of(new PostgresVacuum());
    }

    @Override
    public Optional<String> lockWithoutWaiting() {
        return Optional.of("FOR UPDATE NOWAIT");
    }

    @Override
    public boolean isLockTimeout(SQLException error) {
        return LOCK_NOT_AVAILABLE.equals(error.getSQLState());
    }
}
