package io.holdfast.internal.jdbc;

import static io.holdfast.internal.jdbc.JdbcStoreContract.with;
import static io.holdfast.internal.jdbc.Workload.assertMisconfigured;
import static io.holdfast.testkit.Samples.ORDERS;
import static io.holdfast.testkit.Samples.message;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.store.Store;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.Master;
import io.holdfast.testkit.PgBouncer;
import io.holdfast.testkit.PostgresServer;
import io.holdfast.testkit.Samples;
import io.holdfast.testkit.StoreFixture;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.postgresql.PGConnection;

/** Behind a transaction pooler, with the driver's defaults, where other clients use the same server sessions. */
@Timeout(120)
@FullSuite
class PgBouncerTest {
    private static final int SESSIONS = 2;

    /** PgBouncer itself gives a session each client's values of the first four. The last ends with its transaction. */
    private static final String LEFT_BEHIND = """
            SELECT statement FROM pg_prepared_statements
            UNION ALL SELECT name FROM pg_settings
                       WHERE source = 'session' AND name NOT IN
                             ('application_name', 'client_encoding', 'DateStyle', 'TimeZone', 'transaction_isolation')
            UNION ALL SELECT setting FROM pg_settings WHERE name = 'application_name' AND setting = 'holdfast'
            UNION ALL SELECT locktype FROM pg_locks WHERE locktype = 'advisory'""";

    @AutoClose
    private static PostgresServer server;

    @AutoClose
    private static PgBouncer pooler;

    private final Map<String, String> direct = server.newStore();
    private final String url = pooler.before(direct.get("storeUrl"));
    private final Map<String, String> pooled = with(direct, "storeUrl", url);

    @BeforeAll
    static void startServers() {
        server = PostgresServer.startOrSkip();
        pooler = PgBouncer.startSharingOrSkip(server, SESSIONS);
    }

    private static Connection connect(String url) throws SQLException {
        return DriverManager.getConnection(url, server.user(), server.password());
    }

    private static List<String> column(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(rows.getString(1));
            }
            return values;
        }
    }

    /** Two open transactions have all of the pooler's sessions between them. */
    private List<String> leftBehind() throws SQLException {
        try (Connection first = connect(url + "?prepareThreshold=0");
                Connection second = connect(url + "?prepareThreshold=0")) {
            List<String> found = new ArrayList<>();
            for (Connection other : List.of(first, second)) {
                other.setAutoCommit(false);
                found.addAll(column(other, LEFT_BEHIND));
            }
            first.rollback();
            second.rollback();
            return found;
        }
    }

    private static HikariDataSource pool(String url, int size) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setUsername(server.user());
        pool.setPassword(server.password());
        pool.setMaximumPoolSize(size);
        return pool;
    }

    @Test
    void aUrlNeedsNoOption() throws SQLException {
        assertThat(leftBehind()).isEmpty();

        Workload.run(pooled);

        assertThat(leftBehind()).isEmpty();
    }

    @Test
    void aDataSourceNeedsNoOptionAndGetsItsConnectionsBackAsTheyWere() throws SQLException {
        assertThat(leftBehind()).isEmpty();
        try (HikariDataSource pool = pool(url, 8)) {
            try (Store store = Workload.open(pooled, pool)) {
                Workload.run(store);
            }

            assertThat(leftBehind()).isEmpty();
            try (Connection returned = pool.getConnection()) {
                assertThat(returned.unwrap(PGConnection.class).getPrepareThreshold())
                        .isEqualTo(5);
            }
        }
    }

    @Test
    void aSendInTheApplicationsTransactionLeavesNoStatement() throws SQLException {
        try (Store store = Workload.open(direct);
                Connection application = connect(url)) {
            application.setAutoCommit(false);
            for (int number = 1; number <= 10; number++) {
                store.inbox()
                        .postWithin(
                                application,
                                "w",
                                number,
                                InboxChange.of(new InboxEntry.Send(Samples.adds(ORDERS, message("m")))));
            }

            assertThat(column(application, LEFT_BEHIND)).isEmpty();
            assertThat(application.unwrap(PGConnection.class).getPrepareThreshold())
                    .isEqualTo(5);
        }
    }

    @Test
    void eachTransactionIsReadCommittedAndTheSessionsKeepTheirOwnLevel() throws SQLException {
        Workload.open(direct).close();
        server.execute(
                direct.get("storeUrl"),
                "ALTER DATABASE %s SET default_transaction_isolation = serializable"
                        .formatted(url.replaceFirst(".*/", "")),
                "ALTER TABLE HF_MESSAGE ADD CHECK (current_setting('transaction_isolation') = 'read committed')",
                "ALTER TABLE HF_INBOX ADD CHECK (current_setting('transaction_isolation') = 'read committed')");
        assertThat(leftBehind()).isEmpty();

        try (Store store = Workload.open(with(pooled, "storeUrl", url + "?prepareThreshold=0"));
                Store export = Workload.open(pooled)) {
            Workload.run(store);
            assertThat(leftBehind()).isEmpty();

            assertThat(export.holdSnapshot()).isTrue();
            assertThat(StoreFixture.contents(export, ORDERS)).isEmpty();
            Master.takeOver(store, "a").add(ORDERS, message("later"));
            assertThat(StoreFixture.contents(export, ORDERS)).isEmpty();
        }
    }

    @Test
    void withoutAPoolerStatementsStayPrepared() throws SQLException {
        try (HikariDataSource pool = pool(direct.get("storeUrl"), 8)) {
            try (Store store = Workload.open(direct, pool)) {
                Workload.run(store);
            }

            List<Connection> all = new ArrayList<>();
            List<String> prepared = new ArrayList<>();
            while (all.size() < pool.getMaximumPoolSize()) {
                all.add(pool.getConnection());
                prepared.addAll(column(all.get(all.size() - 1), "SELECT statement FROM pg_prepared_statements"));
            }
            assertThat(prepared).anyMatch(statement -> statement.contains("INSERT INTO HF_MESSAGE"));
        }
    }

    @Test
    void statementModeIsNamedAtTheFirstStartAndAtALaterOne() {
        try (PgBouncer strict = PgBouncer.startInStatementModeOrSkip(server)) {
            Map<String, String> settings = with(direct, "storeUrl", strict.before(direct.get("storeUrl")));

            assertMisconfigured(settings, "pool_mode");
            Workload.run(direct);
            assertMisconfigured(settings, "pool_mode");
        }
    }

    @Test
    void thePoolersOwnRefusalsAreNamed() {
        assertMisconfigured(with(pooled, "storePassword", "wrong"), "refused the login");
        assertMisconfigured(with(pooled, "storeUrl", url + "?currentSchema=queues"), "ignore_startup_parameters");
    }
}
