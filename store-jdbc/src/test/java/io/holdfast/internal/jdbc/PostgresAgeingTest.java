package io.holdfast.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.store.Reclaimer;
import io.holdfast.internal.store.Store;
import io.holdfast.locker.Locker;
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
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What deleted rows and old snapshots do to a store over time. */
@FullSuite
class PostgresAgeingTest {
    @AutoClose
    private static PostgresServer server;

    private final Map<String, String> settings = server.newStore();

    @AutoClose
    private final StoreFixture fixture = new StoreFixture(settings);

    private final Store store = fixture.open();
    private final Reclaimer reclaimer = store.reclaimer().orElseThrow();

    @BeforeAll
    static void startServer() {
        server = PostgresServer.startOrSkip();
        server.execute(server.createDatabase(), "ALTER SYSTEM SET autovacuum = off");
        server.stop();
        server.start();
    }

    private Connection connect() throws SQLException {
        return DriverManager.getConnection(settings.get("storeUrl"), server.user(), server.password());
    }

    private long number(String query) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            assertThat(row.next()).isTrue();
            return row.getLong(1);
        }
    }

    private long ofMessages(String expression) throws SQLException {
        return number("SELECT " + expression + " FROM pg_stat_user_tables WHERE relname = 'hf_message'");
    }

    private Connection holdSnapshot() throws SQLException {
        Connection connection = connect();
        connection.setAutoCommit(false);
        connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        try (Statement statement = connection.createStatement()) {
            statement.execute("SELECT 1");
        }
        return connection;
    }

    /** A session reports its statistics when it ends. */
    private void addAndDelete(int rows) throws SQLException {
        long before = ofMessages("n_tup_del");
        server.execute(settings.get("storeUrl"), """
                INSERT INTO hf_message (destination_id, priority, seq, message_id, sent_at, due_at, expires_at, delivery_count, body_length, body)
                SELECT 1, 4, n, md5(n || '') || md5(n || '-'), 0, 0, 0, 0, 0, CAST(repeat('x', 300) AS bytea) FROM generate_series(1, %s) n""".formatted(rows), "DELETE FROM hf_message");
        await().until(() -> ofMessages("n_tup_del") == before + rows);
    }

    @Test
    void theRoomOfDeletedRowsIsUsedAgainThoughARowLockIsHeld() throws SQLException {
        Locker lock = store.rowLock();
        try {
            assertThat(lock.tryAcquire(false)).isTrue();
            addAndDelete(5000);
            long size = ofMessages("pg_relation_size(relid)");

            for (int round = 0; round < 3; round++) {
                await().until(() -> lock.renew() && !reclaimer.reclaim());
                addAndDelete(5000);
            }

            assertThat(ofMessages("pg_relation_size(relid)")).isLessThan(size * 5 / 4);
        } finally {
            lock.close();
        }
    }

    @Test
    void vacuumWaitsOutAnOldSnapshotAndThenGivesTheTablesAndIndexesRoomBack() throws SQLException {
        try (Connection snapshot = holdSnapshot()) {
            addAndDelete(400_000);
            for (int call = 0; call < 3; call++) {
                assertThat(reclaimer.reclaim()).isTrue();
            }
            assertThat(ofMessages("vacuum_count")).isOne();
            assertThat(ofMessages("pg_total_relation_size(relid)")).isGreaterThan(200_000_000);
            snapshot.rollback();
        }

        await().until(() -> !reclaimer.reclaim());

        assertThat(ofMessages("pg_total_relation_size(relid)")).isLessThan(1_000_000);
    }

    @Test
    void aTableThatAnotherSessionMaintainsHoldsUpNoVacuum() throws SQLException {
        server.execute(
                settings.get("storeUrl"),
                "INSERT INTO hf_send (destination) SELECT 'orders' FROM generate_series(1, 5000)",
                "DELETE FROM hf_send");
        await().until(() -> number("SELECT n_dead_tup FROM pg_stat_user_tables WHERE relname = 'hf_send'") > 0);
        addAndDelete(5000);
        try (Connection administrator = connect();
                Statement sql = administrator.createStatement()) {
            sql.execute("BEGIN; LOCK TABLE hf_message IN SHARE UPDATE EXCLUSIVE MODE");

            assertThat(CompletableFuture.supplyAsync(reclaimer::reclaim))
                    .succeedsWithin(Duration.ofSeconds(30))
                    .isEqualTo(true);
            assertThat(number("SELECT vacuum_count FROM pg_stat_user_tables WHERE relname = 'hf_send'"))
                    .isOne();
        }

        // The next vacuum waits for the horizon to move, as each renewal of the lease makes it do.
        await().until(() -> number("SELECT txid_current()") > 0 && !reclaimer.reclaim());
        assertThat(ofMessages("vacuum_count")).isOne();
    }

    @Test
    void aSlowAutovacuumGivesWay() throws SQLException {
        addAndDelete(50_000);
        server.execute(
                settings.get("storeUrl"),
                "ALTER TABLE hf_message SET (autovacuum_vacuum_cost_delay = 100, autovacuum_vacuum_cost_limit = 1)",
                "ALTER SYSTEM SET autovacuum_naptime = 1");
        switchAutovacuum("on");
        try {
            await().until(() -> number(
                            "SELECT COUNT(*) FROM pg_stat_progress_vacuum WHERE datname = current_database() AND relid = CAST('hf_message' AS regclass)")
                    > 0);
        } finally {
            switchAutovacuum("off");
        }

        assertThat(reclaimer.reclaim()).isTrue();

        assertThat(ofMessages("vacuum_count")).isOne();
        assertThat(ofMessages("autovacuum_count")).isZero();
    }

    private void switchAutovacuum(String state) {
        server.execute(settings.get("storeUrl"), "ALTER SYSTEM SET autovacuum = " + state, "SELECT pg_reload_conf()");
    }

    @Test
    void aUserWhoDoesNotOwnTheTablesLeavesThemToAutovacuum() throws SQLException {
        server.execute(
                settings.get("storeUrl"),
                "CREATE USER guest PASSWORD 'guest'",
                "GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO guest");
        addAndDelete(5000);

        try (StoreFixture guest = new StoreFixture(
                Map.of("storeUrl", settings.get("storeUrl"), "storeUser", "guest", "storePassword", "guest"))) {
            assertThat(guest.open().reclaimer().orElseThrow().reclaim()).isFalse();
        }

        assertThat(ofMessages("vacuum_count")).isZero();
    }

    @Test
    void theLeaseLeavesItsOldVersionsBehindAndStillFences() throws SQLException {
        server.execute(
                settings.get("storeUrl"), "UPDATE hf_lease SET last_batch = " + (LeaseTable.BATCHES_FOR_ONE_KEY - 50));
        Master master = Master.takeOver(store, "a");
        Store other = fixture.open();

        for (int batch = 0; batch < 100; batch++) {
            master.add(Samples.ORDERS, Samples.message("m" + batch));
            if (batch % 20 == 0) {
                assertThat(store.leaseRow().extend(master.lease(), Master.TERM)).isTrue();
            }
        }

        assertThat(number("SELECT SUM(id) FROM hf_lease")).isEqualTo(3);
        assertThat(other.leaseRow().read().liveHolder()).contains(Master.holder("a"));
        long last = master.next(Change.NONE).number() - 1;
        assertThat(store.wasWritten(master.lease(), last)).isTrue();
        assertThat(store.wasWritten(master.lease(), last + 1)).isFalse();
        Master.takeOver(other, "b").add(Samples.ORDERS, Samples.message("next"));
        StoreFixture.assertFails(
                StoreException.Kind.NOT_MASTER, () -> master.add(Samples.ORDERS, Samples.message("late")));
        assertThat(StoreFixture.contents(other, Samples.ORDERS)).hasSize(101);
    }

    @Test
    void anOverrideThatWouldLoseTheLeasesRowIsRefused() {
        Map<String, String> overriding = new HashMap<>(settings);
        overriding.put("statements.setExpiry", "UPDATE {prefix}LEASE SET expires_at = ? WHERE id = 2");

        Workload.assertMisconfigured(overriding, "statements.setExpiry", "the row moves");
    }

    @Test
    void aRenewalThatHasWaitedForTheRowWhileItMovedSucceeds() throws SQLException {
        Master master = Master.takeOver(store, "a");
        try (Connection mover = connect();
                Statement statement = mover.createStatement()) {
            mover.setAutoCommit(false);
            statement.execute("UPDATE hf_lease SET id = 3");
            CompletableFuture<Boolean> renewed =
                    CompletableFuture.supplyAsync(() -> store.leaseRow().extend(master.lease(), Master.TERM));
            await().until(() -> number("SELECT COUNT(*) FROM pg_locks WHERE NOT granted") > 0);

            mover.commit();

            assertThat(renewed.join()).isTrue();
        }
    }
}
