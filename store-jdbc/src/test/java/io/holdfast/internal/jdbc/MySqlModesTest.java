package io.holdfast.internal.jdbc;

import static io.holdfast.internal.jdbc.JdbcStoreContract.with;
import static io.holdfast.internal.jdbc.Workload.assertMisconfigured;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.SendRow;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.store.LeaseRow;
import io.holdfast.internal.store.Store;
import io.holdfast.testkit.FaultProxy;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.Master;
import io.holdfast.testkit.MySqlServer;
import io.holdfast.testkit.Samples;
import io.holdfast.testkit.StoreFixture;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Under the modes that hardened servers set, Holdfast works, or names the mode. */
@Timeout(300)
@FullSuite
class MySqlModesTest {

    abstract static class OnEither {
        final MySqlServer running;
        final Map<String, String> admin;
        final String url;

        /** It is opened before any mode is set, and so can always set it back. */
        private final Connection dba;

        private final List<String> changed = new ArrayList<>();

        OnEither(MySqlServer running) throws SQLException {
            this.running = running;
            this.admin = running.newStore();
            this.url = admin.get("storeUrl");
            this.dba = DriverManager.getConnection(url, running.user(), running.password());
        }

        void sql(String... statements) throws SQLException {
            try (Statement statement = dba.createStatement()) {
                for (String sql : statements) {
                    statement.execute(sql);
                }
            }
        }

        void setGlobal(String assignment) throws SQLException {
            changed.add(assignment.split("=", -1)[0]);
            sql("SET GLOBAL " + assignment);
        }

        @AfterEach
        void restoreDefaults() throws SQLException {
            try (dba) {
                for (String variable : changed) {
                    sql("SET GLOBAL " + variable + " = DEFAULT");
                }
            }
        }

        Map<String, String> newUser(String rights) throws SQLException {
            String database = url.replaceFirst(".*/", "");
            sql(
                    "CREATE USER %s@'127.0.0.1' IDENTIFIED BY '%s'".formatted(database, running.password()),
                    "GRANT %s ON %s.* TO %s@'127.0.0.1'".formatted(rights, database, database));
            return with(admin, "storeUser", database);
        }

        @ParameterizedTest
        @ValueSource(
                strings = {
                    "sql_safe_updates=1",
                    "sql_select_limit=1",
                    "completion_type=CHAIN",
                    "completion_type='RELEASE'",
                    "binlog_format=MIXED",
                    "sql_mode='TRADITIONAL,ANSI,ONLY_FULL_GROUP_BY,NO_BACKSLASH_ESCAPES,NO_UNSIGNED_SUBTRACTION'"
                })
        void aModeIsHarmless(String assignment) throws SQLException {
            assertHarmless(assignment);
        }

        void assertHarmless(String assignment) throws SQLException {
            Map<String, String> user = newUser("CREATE, SELECT, INSERT, UPDATE, DELETE");
            setGlobal(assignment);
            Workload.run(user);
        }

        @Test
        void aBacklogIsCountedWhateverTheLimitOnRowsExamined() throws SQLException {
            try (Store store = Workload.open(admin)) {
                Master.takeOver(store, "a")
                        .add(
                                Samples.ORDERS,
                                Collections.nCopies(3000, Samples.message("m")).toArray(Envelope[]::new));
            }
            sql("ANALYZE TABLE HF_MESSAGE");
            setGlobal("max_join_size=1500");

            try (Store store = Workload.open(admin)) {
                assertThat(store.depths())
                        .singleElement()
                        .satisfies(depth -> assertThat(depth.messages()).isEqualTo(3000));
            }
            setGlobal("max_join_size=1");
            assertMisconfigured(admin, "max_join_size");
        }

        @Test
        void aPoolsSessionsGetTheirModesBack() throws SQLException {
            setGlobal("sql_safe_updates=1");
            setGlobal("sql_select_limit=2");
            try (HikariDataSource pool = new HikariDataSource()) {
                pool.setJdbcUrl(url);
                pool.setUsername(running.user());
                pool.setPassword(running.password());
                pool.setMaximumPoolSize(8);
                try (Store store = Workload.open(admin, pool)) {
                    Workload.run(store);
                }

                List<Connection> all = new ArrayList<>();
                while (all.size() < pool.getMaximumPoolSize()) {
                    all.add(pool.getConnection());
                    try (Statement statement = all.get(all.size() - 1).createStatement();
                            ResultSet row = statement.executeQuery("SELECT @@sql_safe_updates, @@sql_select_limit")) {
                        assertThat(row.next()).isTrue();
                        assertThat(List.of(row.getString(1), row.getString(2))).containsExactly("1", "2");
                    }
                }
            }
        }

        @Test
        void aBinaryLogOfStatementsIsNamedAtTheFirstStartAndAtALaterOne() throws SQLException {
            Workload.run(admin);
            setGlobal("binlog_format=STATEMENT");

            assertMisconfigured(admin, "binlog_format is STATEMENT", "ROW or MIXED");
            assertMisconfigured(with(admin, "tablePrefix", "NEW_"), "binlog_format is STATEMENT");
        }

        @Test
        void aTableWithNoTransactionsIsFoundThoughTheModeHidesEngines() throws SQLException {
            Workload.run(admin);
            sql("ALTER TABLE HF_INBOX ENGINE=MyISAM");
            setGlobal("sql_mode=ANSI");

            assertMisconfigured(admin, "HF_INBOX", "InnoDB");
        }

        @Test
        void aUserWithNoRightToSeeOthersSessionsStillLooksForTheMasters() throws SQLException {
            try (Store master = Workload.open(admin);
                    Store standby = Workload.open(newUser("SELECT, INSERT, UPDATE, DELETE"))) {
                Master.takeOver(master, "a");
                LeaseRow row = standby.leaseRow();

                // A hint that the election survives: a live master answers it.
                assertThat(row.hasSession(row.read().session())).isFalse();
                assertThat(standby.open().warnings()).noneMatch(warning -> warning.contains("could not be checked"));
                Workload.run(standby);
            }
        }

        @Test
        void aRefusalNamesItsOwnCause() throws SQLException {
            Map<String, String> user = newUser("SELECT, INSERT");
            assertMisconfigured(user, "lacks a right", "CREATE");
            Workload.run(admin);
            assertMisconfigured(user, "lacks a right", "UPDATE");
            assertThatThrownBy(() -> Workload.run(user)).hasMessageNotContaining("tablePrefix");
            assertMisconfigured(with(admin, "statements.lowerHorizons", "UPDAT ? ?"), "statements.*", "syntax");

            String account = user.get("storeUser") + "@'127.0.0.1'";
            sql("ALTER USER " + account + " PASSWORD EXPIRE");
            assertMisconfigured(user, "password has expired");
            sql("ALTER USER " + account + " ACCOUNT LOCK");
            assertMisconfigured(user, "account is locked");
        }
    }

    @Nested
    class OnMySql extends OnEither {
        @AutoClose
        private static MySqlServer server;

        @BeforeAll
        static void startServer() {
            server = MySqlServer.startMySqlOrSkip();
        }

        OnMySql() throws SQLException {
            super(server);
        }

        @ParameterizedTest
        @ValueSource(strings = {"sql_require_primary_key=1", "max_prepared_stmt_count=0"})
        void aModeOfItsOwnIsHarmless(String assignment) throws SQLException {
            assertHarmless(assignment);
        }

        @Test
        void aDemandForTlsIsNamed() throws SQLException {
            setGlobal("require_secure_transport=1");

            assertMisconfigured(with(admin, "storeUrl", url + "?sslMode=DISABLED&allowPublicKeyRetrieval=true"), "TLS");
        }

        @Test
        void afterAFailoverToTheSecondHostTheDriversReadOnlyModeIsNamedAndAReplicaIsNotRead() throws SQLException {
            try (FaultProxy first = FaultProxy.to(server.port())) {
                String both = url.replace(":" + server.port(), ":" + first.port() + ",127.0.0.1:" + server.port());
                try (Store store = Workload.open(with(admin, "storeUrl", both))) {
                    Master.takeOver(store, "a");
                    first.cut();

                    StoreFixture.assertFails(Kind.MISCONFIGURED, () -> Master.takeOver(store, "a"));
                    assertThatThrownBy(() -> Master.takeOver(store, "a"))
                            .hasMessageContaining("failOverReadOnly=false");

                    setGlobal("read_only=1");
                    StoreFixture.assertFails(Kind.UNAVAILABLE, store::branches);
                    sql("SET GLOBAL read_only = 0");
                }
                Workload.run(with(admin, "storeUrl", both + "?failOverReadOnly=false"));
            }
        }
    }

    @Nested
    class OnMariaDb extends OnEither {
        @AutoClose
        private static MySqlServer server;

        @BeforeAll
        static void startServer() {
            server = MySqlServer.startMariaDbOrSkip("--log-bin=binlog");
        }

        OnMariaDb() throws SQLException {
            super(server);
        }

        /** Its driver prepares a batch on the server, and has no other way. */
        @Test
        void aWantOfPreparedStatementsIsNamed() throws SQLException {
            setGlobal("max_prepared_stmt_count=0");

            assertMisconfigured(admin, "Raise max_prepared_stmt_count");
        }

        @ParameterizedTest
        @ValueSource(strings = {"innodb_force_primary_key=1", "sql_mode='ORACLE,EMPTY_STRING_IS_NULL'"})
        void aModeOfItsOwnIsHarmless(String assignment) throws SQLException {
            assertHarmless(assignment);
        }

        @Test
        void aSessionInOracleModeSendsWithTheBodyInBackticks() throws SQLException {
            try (Store store = Workload.open(admin)) {
                sql(
                        "SET SESSION sql_mode = 'ORACLE'",
                        "INSERT INTO hf_send (destination, `body`) VALUES ('orders', 'sent')");

                assertThat(store.inbox().sendRows(Long.MIN_VALUE))
                        .extracting(SendRow::body)
                        .containsExactly("sent");
            }
        }
    }
}
