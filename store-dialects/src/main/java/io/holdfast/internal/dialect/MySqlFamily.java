package io.holdfast.internal.dialect;

import io.holdfast.dialect.ColumnType;
import io.holdfast.dialect.Dialect;
import io.holdfast.dialect.Durability;
import io.holdfast.dialect.Fault;
import io.holdfast.dialect.Product;
import io.holdfast.dialect.SessionSetting;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What MySQL and MariaDB have in common, through either's driver. */
abstract class MySqlFamily implements Dialect, Tuning, SessionSetup {
    // A chunk of 512 KiB, or a run of rows of about that size, with each byte escaped.
    private static final long LEAST_PACKET_BYTES = 2 << 20;

    /** MariaDB may call itself MySQL, but its version always tells. */
    static boolean isMariaDb(Product product) {
        return product.name().equals("MariaDB")
                || (product.name().equals("MySQL") && product.version().contains("MariaDB"));
    }

    @Override
    public String type(ColumnType type) {
        return switch (type) {
            case BINARY -> "MEDIUMBLOB";
            case LONG_TEXT -> "LONGTEXT";
            case IDENTITY -> "BIGINT AUTO_INCREMENT";
            default -> type.standard();
        };
    }

    /** The server's defaults may be an engine with no transactions, and a character set with no room for a name. */
    @Override
    public String createTable(String standard, boolean hot) {
        return standard + " ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin";
    }

    @Override
    public String clockQuery() {
        return "SELECT TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', UTC_TIMESTAMP(3)) DIV 1000";
    }

    @Override
    public String firstRows(String query, int rows) {
        return Queries.limit(query, rows);
    }

    @Override
    public Optional<SessionSetting> lockWait(Duration limit) {
        return seconds("innodb_lock_wait_timeout", limit);
    }

    static Optional<SessionSetting> seconds(String variable, Duration limit) {
        return Optional.of(SessionSetting.variable(
                "SELECT @@SESSION." + variable, "SET SESSION " + variable + " = ", Queries.seconds(limit)));
    }

    @Override
    public void setUp(Session session) throws SQLException {
        MySqlSession.setUp(session);
    }

    @Override
    public List<String> setupStatements() {
        return MySqlSession.statements();
    }

    @Override
    public boolean nestsQueries() {
        return true;
    }

    @Override
    public boolean mayMindCaseOfTables() {
        return true;
    }

    @Override
    public Optional<ViewFunctions> viewFunctions() {
        return Optional.of(ViewFunctions.MYSQL);
    }

    @Override
    public Optional<String> snapshot() {
        return Optional.of("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
    }

    @Override
    public Optional<String> sessionQuery() {
        return Optional.of("SELECT CONNECTION_ID()");
    }

    @Override
    public Optional<String> liveSessionQuery() {
        return Optional.of("SELECT id FROM information_schema.processlist WHERE id = ?");
    }

    /**
     * Uses SHOW, which also works with no Galera, and on a member with no quorum. In Percona XtraDB Cluster the
     * variable has no global value.
     */
    @Override
    public boolean isClustered(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SHOW VARIABLES LIKE 'wsrep_on'")) {
            return row.next() && row.getString(2).equals("ON");
        }
    }

    /** Only a transaction's first statement waits, so 7 covers each kind: 1 reads, 2 updates and deletes, 4 inserts. */
    @Override
    public Optional<SessionSetting> causalReads() {
        return Optional.of(
                SessionSetting.variable("SELECT @@SESSION.wsrep_sync_wait", "SET SESSION wsrep_sync_wait = ", 7));
    }

    /** Galera borrows the code for an unknown command. */
    private static boolean lacksQuorum(SQLException error) {
        return error.getErrorCode() == 1047
                && String.valueOf(error.getMessage()).contains("WSREP");
    }

    @Override
    public Fault classify(SQLException error) {
        if (lacksQuorum(error)) {
            return Fault.NO_QUORUM;
        }
        return switch (error.getErrorCode()) {
            // A lock time-out; a read-only server; a full disk or another failure of the engine.
            case 1205, 3572, 1290, 1836, 1021, 1030, 1114 -> Fault.TRANSIENT;
            // A session or statement that was ended; too many of them; a cluster that has lost its quorum.
            case 1317, 1927, 1969, 3024, 4031, 1040, 1203, 1226, 1180, 3100 -> Fault.TRANSIENT;
            // A packet that is too large, whose state is that of a lost connection.
            case 1153 -> Fault.REJECTED;
            default -> Fault.bySqlState(error);
        };
    }

    @Override
    public Optional<Fault> classifyConnect(SQLException error) {
        // The message is what MariaDB's driver says of a member that galeraAllowedState rules out.
        if (lacksQuorum(error) || String.valueOf(error.getMessage()).contains("fail to validate Galera state")) {
            return Optional.of(Fault.NO_QUORUM);
        }
        return switch (error.getSQLState() + "/" + error.getErrorCode()) {
            // A user with no rights to a database is not told whether it exists.
            case "42000/1049", "42000/1044" -> Optional.of(Fault.NO_SUCH_DATABASE);
            // Setting a session up takes no lock, so this lock time-out is a causal read that found no cluster.
            case "HY000/1205" -> Optional.of(Fault.NO_QUORUM);
            default -> Optional.empty();
        };
    }

    @Override
    public Durability ensureDurability(Connection connection, String tablePrefix) throws SQLException {
        if (String.valueOf(connection.getMetaData().getURL()).contains("transactionReplay=true")) {
            return Durability.refused(
                    "With transactionReplay the driver repeats a transaction unchecked, even for a master that has been deposed. Remove it from the URL.");
        }
        long packet = Long.parseLong(Queries.value(connection, "SELECT @@max_allowed_packet"));
        if (packet < LEAST_PACKET_BYTES) {
            return Durability.refused(
                    "max_allowed_packet is %s. Raise it to at least %s.".formatted(packet, LEAST_PACKET_BYTES));
        }
        for (String table : Queries.tablesOfMessages(tablePrefix)) {
            if (!isInnoDb(connection, table)) {
                return Durability.refused(
                        "Table %s has no transactions. Give each table ENGINE=InnoDB.".formatted(table));
            }
        }
        List<String> warnings = new ArrayList<>();
        String flush = Queries.value(connection, "SELECT @@innodb_flush_log_at_trx_commit");
        if (flush.equals("0") || flush.equals("2")) {
            warnings.add("innodb_flush_log_at_trx_commit is %s, so a crash can lose the last commits. Set it to 1."
                    .formatted(flush));
        }
        if (Queries.value(connection, "SELECT @@log_bin AND @@sync_binlog <> 1").equals("1")) {
            warnings.add(
                    "The binary log is not synced at each commit, so a crash can lose the last ones. Set sync_binlog to 1.");
        }
        return Durability.doubted(warnings);
    }

    /** Not by SHOW CREATE TABLE, which some values of sql_mode keep from naming the engine. */
    private boolean isInnoDb(Connection connection, String table) throws SQLException {
        int dot = table.indexOf('.');
        String query = "SELECT engine FROM information_schema.tables WHERE table_schema = %s AND table_name = '%s'"
                .formatted(dot < 0 ? "DATABASE()" : "'" + table.substring(0, dot) + "'", table.substring(dot + 1));
        return Queries.ifReadable(this, connection, query).stream()
                .noneMatch(engine -> engine.matches("MyISAM|Aria|MEMORY"));
    }

    @Override
    public Map<String, String> driverDefaults(String url, Duration timeout) {
        String millis = Long.toString(timeout.toMillis());
        Map<String, String> defaults = new HashMap<>(driverOptions());
        defaults.put("connectTimeout", millis);
        defaults.put("socketTimeout", millis);
        return url.startsWith("jdbc:" + name() + ":") ? defaults : Map.of();
    }

    /** Returns the properties that this database's driver needs beside the time-outs. */
    Map<String, String> driverOptions() {
        return Map.of();
    }

    @Override
    public Optional<String> lockWithoutWaiting() {
        return Optional.of("FOR UPDATE NOWAIT");
    }

    @Override
    public boolean isLockTimeout(SQLException error) {
        return error.getErrorCode() == 1205 || error.getErrorCode() == 3572;
    }
}
