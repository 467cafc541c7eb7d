package io.holdfast.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.store.LeaseRow;
import io.holdfast.internal.store.Store;
import io.holdfast.testkit.FaultProxy;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.Master;
import io.holdfast.testkit.PostgresServer;
import io.holdfast.testkit.Samples;
import io.holdfast.testkit.StoreFixture;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

@FullSuite
class PostgresStoreTest extends JdbcStoreContract {
    @AutoClose
    private static PostgresServer server;

    private static Map<String, String> database;

    @BeforeAll
    static void startServer() {
        server = PostgresServer.startOrSkip();
        database = server.newStore();
    }

    PostgresStoreTest() {
        super("postgresql", database);
    }

    @Test
    void keepsToItsIndexWhenABacklogGrowsInATableThatWasAnalysedEmpty() throws SQLException {
        Map<String, String> settings = new HashMap<>(emptyStore());
        settings.put("storeUrl", server.createDatabase());
        String table = settings.get("tablePrefix").toLowerCase(Locale.ROOT) + "message";
        try (Connection admin =
                        DriverManager.getConnection(settings.get("storeUrl"), server.user(), server.password());
                Statement sql = admin.createStatement()) {
            try (StoreFixture fixture = new StoreFixture(settings)) {
                Store store = fixture.open();
                Master master = Master.takeOver(store, "a");
                sql.execute("VACUUM ANALYZE");
                Runnable consumeOne =
                        () -> master.remove(store.page(Samples.ORDERS, Samples.PRIORITY, 0, Long.MAX_VALUE, 1)
                                .get(0));
                // Enough for the driver to prepare the statements, and for the server to settle on their plans.
                for (int i = 0; i < 20; i++) {
                    master.add(Samples.ORDERS, Samples.message("warm"));
                    consumeOne.run();
                }
                master.add(
                        Samples.ORDERS,
                        Collections.nCopies(2000, Samples.message("backlog")).toArray(Envelope[]::new));
                IntStream.range(0, 10).forEach(i -> consumeOne.run());
            }

            // A session reports its statistics when it ends.
            await().until(() -> statistic(sql, table, "n_tup_del") == 30);
            assertThat(statistic(sql, table, "seq_tup_read + idx_tup_fetch"))
                    .as("rows read")
                    .isLessThan(200);
        }
    }

    @Test
    void looksGrantedMessagesUpByKeyWhenABacklogGrowsInATableThatWasAnalysedEmpty() throws SQLException {
        Map<String, String> settings = with(emptyStore(), "storeUrl", server.createDatabase());
        String table = settings.get("tablePrefix").toLowerCase(Locale.ROOT) + "message";
        try (Connection admin =
                        DriverManager.getConnection(settings.get("storeUrl"), server.user(), server.password());
                Statement sql = admin.createStatement()) {
            try (StoreFixture fixture = new StoreFixture(settings)) {
                Store store = fixture.open();
                sql.execute("VACUUM ANALYZE");
                GrantsInBacklog.makeAndRead(store);
                assertThat(GrantsInBacklog.explain(sql, "EXPLAIN", settings, "postgresql"))
                        .contains(
                                "Index Cond: ((destination_id = g.destination_id) AND (priority = g.priority) AND (seq = g.seq))");
            }
            await().until(() -> statistic(sql, table, "idx_tup_fetch") >= GrantsInBacklog.READS);
            assertThat(statistic(sql, table, "seq_tup_read + idx_tup_fetch"))
                    .as("rows read")
                    .isLessThan(GrantsInBacklog.BACKLOG);
        }
    }

    @Test
    void anUpgradeEndsTheSessionOfAnOldMasterThatFrozeInsideATransaction() throws SQLException {
        try (FormatOne old = new FormatOne(emptyStore());
                Store store = old.newStore()) {
            old.connection().setAutoCommit(false);
            old.run("SET LOCAL application_name = 'holdfast'", "UPDATE {prefix}LEASE SET last_batch = 3");

            await().atMost(Duration.ofMinutes(1))
                    .ignoreException(StoreException.class)
                    .until(() -> store.openAndUpgrade().formatVersion() == 2);

            assertThatThrownBy(old.connection()::commit).isInstanceOf(SQLException.class);
            assertThat(store.wasWritten(old.lease(), 3)).isFalse();
        }
    }

    private static long statistic(Statement sql, String table, String expression) throws SQLException {
        try (ResultSet row = sql.executeQuery(
                "SELECT " + expression + " FROM pg_stat_user_tables WHERE relname = '" + table + "'")) {
            assertThat(row.next()).isTrue();
            return row.getLong(1);
        }
    }

    @Test
    void aStandbysLookAtTheLeaseAndTheMastersSessionIsOneRequest() {
        try (FaultProxy proxy = FaultProxy.to(server.port())) {
            Map<String, String> settings = emptyStore();
            String proxied = settings.get("storeUrl").replace(":" + server.port(), ":" + proxy.port());
            try (StoreFixture masters = new StoreFixture(settings);
                    StoreFixture standbys = new StoreFixture(with(settings, "storeUrl", proxied))) {
                Store master = masters.open();
                Master.takeOver(master, "a");
                LeaseRow row = standbys.open().leaseRow();
                BooleanSupplier look = () -> row.hasSession(row.read().session());
                assertThat(look.getAsBoolean()).isTrue();

                long before = proxy.roundTrips();
                assertThat(look.getAsBoolean()).isTrue();
                assertThat(proxy.roundTrips() - before).isOne();

                master.close();
                await().until(() -> !look.getAsBoolean());
            }
        }
    }
}
