package io.holdfast.internal.jdbc;

import static io.holdfast.testkit.Samples.ORDERS;
import static io.holdfast.testkit.Samples.message;
import static io.holdfast.testkit.StoreFixture.assertFails;
import static io.holdfast.testkit.StoreFixture.contents;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.model.Batch;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.testkit.FaultProxy;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.Master;
import io.holdfast.testkit.Poster;
import io.holdfast.testkit.PostgresServer;
import io.holdfast.testkit.Samples;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A busy writer on PostgreSQL, which sends each Batch with its commit. */
@FullSuite
class SingleRoundTripTest {
    private static final AtomicInteger STORES = new AtomicInteger();
    private static final DestinationName OTHER = DestinationName.queue("other");

    @AutoClose
    private static PostgresServer server;

    private static Map<String, String> database;

    @AutoClose
    private final FaultProxy proxy = FaultProxy.to(server.port());

    private final List<Store> opened = new ArrayList<>();
    private final String prefix = newPrefix();

    @BeforeAll
    static void startServer() {
        server = PostgresServer.startOrSkip();
        database = server.newStore();
    }

    @AfterEach
    void closeStores() {
        proxy.restore();
        opened.forEach(Store::close);
    }

    private static String newPrefix() {
        return "t" + STORES.incrementAndGet() + "_";
    }

    private Store open(BusyDetector busyDetector, String... pairs) {
        Settings settings =
                Settings.of(JdbcStoreContract.with(JdbcStoreContract.with(database, "tablePrefix", prefix), pairs));
        DialectChoice choice = new DialectChoice(settings);
        Store store = new JdbcStore(ConnectionSource.of(settings, choice), choice, settings, busyDetector);
        opened.add(store);
        store.open();
        return store;
    }

    private Store busy(String urlOptions, String... pairs) {
        String url = database.get("storeUrl").replace(":" + server.port(), ":" + proxy.port()) + "?sslmode=disable&"
                + urlOptions;
        return open(
                new BusyDetector(0, Duration.ofDays(1)),
                Stream.concat(Stream.of("storeUrl", url), Stream.of(pairs)).toArray(String[]::new));
    }

    private Store quiet(String... pairs) {
        return open(new BusyDetector(1, Duration.ZERO), pairs);
    }

    /** Has met the queues, and has sent a Batch in one trip. */
    private static Master warmedUp(Store store) {
        Master master = Master.takeOver(store, "a");
        master.remove(
                master.add(ORDERS, message("warm")).get(0),
                master.add(OTHER, message("warm")).get(0));
        return master;
    }

    /**
     * A request of several packets counts twice if the answer to its BEGIN, which the driver does not wait for, comes
     * between them. Step by step takes at least three.
     */
    private long tripsOf(Runnable write) {
        long before = proxy.roundTrips();
        write.run();
        return proxy.roundTrips() - before;
    }

    private static Connection connect() throws SQLException {
        return DriverManager.getConnection(database.get("storeUrl"), server.user(), server.password());
    }

    private static String query(String sql) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(sql)) {
            row.next();
            return row.getString(1);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "prepareThreshold=0", "binaryTransfer=false", "preferQueryMode=simple", "autosave=always"})
    void leavesTheRowsThatSingleStatementsWould(String urlOptions) throws SQLException {
        String stepwise = newPrefix();
        Master reference = warmedUp(quiet("tablePrefix", stepwise));
        Master master = warmedUp(busy(urlOptions));
        RandomChanges changes = new RandomChanges(1, List.of(ORDERS, OTHER));
        List<Long> trips = new ArrayList<>();

        for (int batch = 0; batch < 60; batch++) {
            Change change = changes.next();
            changes.written(reference.write(change));
            trips.add(tripsOf(() -> master.write(change)));
        }

        for (String table : List.of("message", "timer", "branch", "destination")) {
            String rows = "SELECT string_agg(CAST(r AS text), '\n' ORDER BY CAST(r AS text)) FROM %s" + table + " r";
            assertThat(query(rows.formatted(prefix))).isNotEmpty().isEqualTo(query(rows.formatted(stepwise)));
        }
        if (urlOptions.isEmpty()) {
            assertThat(trips).contains(1L).isSubsetOf(1L, 2L);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "preferQueryMode=simple", "autosave=always"})
    void changesNothingForAMasterThatHasBeenDeposed(String urlOptions) {
        Master former = warmedUp(busy(urlOptions));
        List<StoredMessage> kept = former.add(ORDERS, message("1"), message("2"));
        Store successor = quiet();
        Master.takeOver(successor, "b");

        assertFails(Kind.NOT_MASTER, () -> former.add(ORDERS, message("3"), message("4")));
        assertFails(Kind.NOT_MASTER, () -> former.remove(kept.get(0)));

        assertThat(contents(successor, ORDERS)).isEqualTo(kept);
    }

    @Test
    void leavesOutNothingThatSingleRoundTripCannotCarry() {
        Store store = busy("");
        Master master = warmedUp(store);
        Subscription subscription = new Subscription(
                "id1",
                new Subscription.Key("client", "Näme"),
                DestinationName.topic("news"),
                "a = 'ü'",
                "client c",
                true,
                Subscription.State.ACTIVE);
        Body.Staged body = store.stage(Samples.randomBytes(20_000), Duration.ZERO);

        master.write(Change.NONE.withDedupKeys(List.of(new Change.DedupKey("key", Duration.ofHours(1)))));
        master.add(ORDERS, message("large", body));
        master.write(Change.dropping(OTHER));
        assertThat(store.destinations()).containsExactly(ORDERS);
        master.write(Change.recording(subscription));

        assertThat(store.rememberedDedupKeys(Set.of("key"))).containsExactly("key");
        assertThat(store.sweep(10)).isZero();
        assertThat(store.subscriptions()).containsExactly(subscription);
    }

    @Test
    void isRefusedWholeAndForTheRightReasonIfARowIsNotAsExpected() {
        Store store = busy("");
        Master master = warmedUp(store);
        List<StoredMessage> rows = master.add(ORDERS, message("gone"), message("held"), message("free"));
        master.remove(rows.get(0));
        master.write(Change.prepare(Samples.branch(Samples.xid("first"), List.of(rows.get(1)))));
        List<StoredMessage> before = contents(store, ORDERS);
        Change addition = Samples.adding(ORDERS, message("new"));

        for (StoredMessage missing : rows) {
            // The last is there, but only once.
            List<StoredMessage> both = List.of(rows.get(2), missing);
            assertFails(
                    Kind.CONFLICT,
                    () -> master.write(
                            Change.merge(List.of(addition, Samples.removing(both.toArray(StoredMessage[]::new))))));
            assertFails(Kind.CONFLICT, () -> master.write(Change.prepare(Samples.branch(Samples.xid("second"), both))));
        }
        assertFails(
                Kind.REJECTED,
                () -> master.write(Change.commit(Samples.branch(Samples.xid("unknown"), List.of(), message("new")))));

        assertThat(contents(store, ORDERS)).isEqualTo(before);
        assertThat(store.branches()).hasSize(1);
        master.write(addition);
        assertThat(tripsOf(() -> master.remove(rows.get(2)))).isOne();
    }

    @Test
    void drainsTheInboxAndKeepsABranchThatNeedsChunks() {
        Store store = busy("");
        Master master = warmedUp(store);
        new Poster("w").post(store, InboxChange.of(new InboxEntry.Send(Samples.adds(ORDERS, message("posted")))));
        Envelope[] many = IntStream.range(0, 40)
                .mapToObj(i -> message("m" + i, new Body.Inline(Samples.randomBytes(16_000))))
                .toArray(Envelope[]::new);
        Branch large = Samples.branch(Samples.xid("large"), List.of(), many);
        InboxRow row = store.inbox().read().rows().get(0);

        assertThat(tripsOf(() -> master.write(Change.merge(List.of(Change.draining(row), Change.prepare(large))))))
                .isIn(1L, 2L);

        assertThat(store.inbox().read().rows()).isEmpty();
        assertThat(store.branch(large.id())).contains(large);
        assertThat(tripsOf(() -> master.write(Change.commit(large)))).isIn(1L, 2L);
        assertThat(contents(store, ORDERS)).hasSize(41);
    }

    @ParameterizedTest(name = "it arrived: {0}")
    @ValueSource(booleans = {true, false})
    void isSettledByNumberWhenItsConnectionIsCut(boolean arrived) {
        Store store = busy("");
        Master master = warmedUp(store);
        Batch batch = master.next(Samples.adding(ORDERS, message("1")));
        if (arrived) {
            proxy.cutAfterRequest(packet -> true);
        } else {
            proxy.cutBeforeRequest(packet -> true);
        }

        assertFails(Kind.OUTCOME_UNKNOWN, () -> store.write(master.lease(), batch));

        assertThat(store.wasWritten(master.lease(), batch.number())).isEqualTo(arrived);
        assertThat(contents(store, ORDERS)).hasSize(arrived ? 1 : 0);
    }

    @Test
    void takesNoEffectIfItArrivesAfterItWasFoundUnwritten() throws SQLException {
        Store store = busy("ApplicationName=late", "callTimeoutMillis", "2000");
        Master master = warmedUp(store);
        String writers = "SELECT COUNT(*) FROM pg_stat_activity WHERE application_name = 'late'";
        long sessions = Long.parseLong(query(writers));
        Batch batch = master.next(Samples.adding(ORDERS, message("late")));
        proxy.stallBeforeRequest(packet -> true);
        assertFails(Kind.OUTCOME_UNKNOWN, () -> store.write(master.lease(), batch));
        Store direct = quiet();
        assertThat(direct.wasWritten(master.lease(), batch.number())).isFalse();

        proxy.restore();

        await().until(() -> Long.parseLong(query(writers)) < sessions);
        assertThat(contents(direct, ORDERS)).isEmpty();
    }

    @Test
    void changesNothingIfATakeoverCommitsWhileItWaitsForTheRow() throws SQLException {
        Store store = busy("");
        Master former = warmedUp(store);
        try (Connection rival = connect();
                Statement sql = rival.createStatement()) {
            rival.setAutoCommit(false);
            sql.execute("UPDATE %sLEASE SET epoch = epoch + 1, token = 'rival'".formatted(prefix));
            CompletableFuture<Void> write = CompletableFuture.runAsync(
                    () -> assertFails(Kind.NOT_MASTER, () -> former.add(ORDERS, message("1"))));
            await().until(() ->
                    query("SELECT COUNT(*) FROM pg_locks WHERE NOT granted").equals("1"));

            rival.commit();

            write.join();
        }
        assertThat(contents(store, ORDERS)).isEmpty();
    }

    /** The state is one that would mean a rollback, had the session lived. */
    @Test
    void hasAnUnknownOutcomeAfterAnyErrorThatEndsItsSession() {
        quiet();
        Master master = warmedUp(busy("options=-c%20exit_on_error%3Don"));
        server.execute(database.get("storeUrl"), "ALTER TABLE %sMESSAGE ADD CHECK (seq < 0)".formatted(prefix));

        assertFails(Kind.OUTCOME_UNKNOWN, () -> master.add(ORDERS, message("1")));
    }

    @Test
    void isNotUsedByAQuietWriterWhichSoKnowsThatNothingWasWritten() {
        Master master = warmedUp(open(
                new BusyDetector(1, Duration.ZERO),
                "storeUrl",
                database.get("storeUrl").replace(":" + server.port(), ":" + proxy.port())));

        proxy.cut();

        assertFails(Kind.UNAVAILABLE, () -> master.add(ORDERS, message("1")));
    }

    /** More waits would keep the renewal out until the lease had run out. */
    @Test
    void waitsForALockedTableNoMoreOftenThanAQuietWriter() throws SQLException {
        Master master = warmedUp(busy("", "leaseMillis", "1000"));
        Set<String> waits = new HashSet<>();
        try (Connection dba = connect();
                Statement sql = dba.createStatement()) {
            sql.execute("BEGIN; LOCK TABLE " + prefix + "message");
            CompletableFuture<Void> write = CompletableFuture.runAsync(
                    () -> assertFails(Kind.UNAVAILABLE, () -> master.add(ORDERS, message("1"))));
            while (!write.isDone()) {
                waits.add(query("SELECT MAX(xact_start) FROM pg_stat_activity WHERE wait_event_type = 'Lock'"));
            }
            write.join();
        }
        assertThat(waits).filteredOn(Objects::nonNull).hasSizeBetween(1, 2);
    }

    @Test
    void holdsUpNoSuccessorIfOnlyItsBeginningArrives() throws SQLException {
        Store store = busy("", "leaseMillis", "1000");
        Master master = warmedUp(store);
        server.execute(database.get("storeUrl"), "UPDATE %sLEASE SET expires_at = 0".formatted(prefix));
        AtomicLong sent = new AtomicLong();
        proxy.stallBeforeRequest(packet -> sent.addAndGet(packet.length) > 200_000);
        Batch batch = master.next(Samples.adding(
                ORDERS,
                IntStream.range(0, 40)
                        .mapToObj(i -> message("m" + i, new Body.Inline(Samples.randomBytes(16_000))))
                        .toArray(Envelope[]::new)));
        CompletableFuture<Void> write = CompletableFuture.runAsync(
                () -> assertFails(Kind.OUTCOME_UNKNOWN, () -> store.write(master.lease(), batch)));
        await().until(() ->
                query("SELECT MAX(backend_xid::text) FROM pg_stat_activity WHERE application_name = 'holdfast'")
                        != null);

        Store successor = quiet("leaseMillis", "1000");
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptionsInstanceOf(StoreException.class)
                .until(() -> Master.takeOver(successor, "b") != null);
        proxy.restore();
        write.join();

        assertThat(store.wasWritten(master.lease(), batch.number())).isFalse();
        assertThat(contents(successor, ORDERS)).isEmpty();
    }

    @Test
    void isNotUsedOnceAStatementHasBeenReplaced() {
        Master master = warmedUp(busy("", "statements.deleteChunks", "DELETE FROM {prefix}CHUNK WHERE ? = owner_id"));

        assertThat(tripsOf(() -> master.add(ORDERS, message("1")))).isEqualTo(3);
    }

    @Test
    void isGivenUpOnADatabaseThatDoesNotUnderstandIt() {
        Store store = busy("");
        server.execute(
                database.get("storeUrl"),
                "ALTER TABLE %1$sLEASE RENAME TO %1$sREAL; CREATE VIEW %1$sLEASE AS SELECT * FROM %1$sREAL"
                        .formatted(prefix));
        Master master = warmedUp(store);

        assertThat(tripsOf(() -> master.add(ORDERS, message("1")))).isEqualTo(3);
        assertThat(contents(store, ORDERS)).hasSize(1);
    }

    /** As a vacuum leaves a queue's table: with pages, and no rows. */
    @Test
    void findsRowsByThePrimaryKeyInTablesThatHaveBeenEmptied() throws SQLException {
        quiet();
        Map<String, String> lookUps = Map.of(
                "message", "destination_id = 1 AND priority = 4 AND seq = 1 AND branch_key IS NULL",
                "body", "id = 'a' AND refs >= 0",
                "dedup", "dedup_key = 'a'");
        try (Connection connection = connect();
                Statement sql = connection.createStatement()) {
            sql.execute("""
                    INSERT INTO %1$smessage SELECT 1, 4, n, n, 0, 0, 0, NULL, 0, NULL, NULL, 0 FROM generate_series(1, 300) n;
                    INSERT INTO %1$sbody SELECT repeat('0', 50) || n, 1, 0 FROM generate_series(1, 300) n;
                    INSERT INTO %1$sdedup SELECT repeat('0', 50) || n, 1 FROM generate_series(1, 300) n;
                    SET enable_seqscan = off; SET enable_bitmapscan = off""".formatted(prefix));
            for (Map.Entry<String, String> lookUp : lookUps.entrySet()) {
                String table = prefix + lookUp.getKey();
                sql.execute("DELETE FROM " + table);
                sql.execute("VACUUM (ANALYZE, TRUNCATE false) " + table);

                try (ResultSet plan =
                        sql.executeQuery("EXPLAIN SELECT ctid FROM %s WHERE %s".formatted(table, lookUp.getValue()))) {
                    plan.next();
                    assertThat(plan.getString(1)).contains(table + "_pkey");
                }
            }
        }
    }

    @Test
    void readsOnlyItsOwnRowsInTablesThatWereAnalysedEmptyAndUnderAnOldSnapshot() throws SQLException {
        Store store = busy("");
        Master master = Master.takeOver(store, "a");
        server.execute(database.get("storeUrl"), "VACUUM ANALYZE");
        try (Connection bystander = connect();
                Statement sql = bystander.createStatement()) {
            sql.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
            // The first rounds have the server settle on its plans.
            for (int round = 0; round < 40; round++) {
                if (round == 20) {
                    master.add(
                            OTHER, Collections.nCopies(2000, message("backlog")).toArray(Envelope[]::new));
                }
                List<StoredMessage> rows = master.add(ORDERS, message("1"), message("2"), message("3"), message("4"));
                master.remove(rows.get(0), rows.get(1));
                Branch branch = Samples.branch(Samples.xid("tx"), rows.subList(2, 4));
                master.write(Change.prepare(branch));
                master.write(Change.commit(branch));
            }
        }
        store.close();

        // A session reports its statistics when it ends.
        String statistic = "SELECT %s FROM pg_stat_user_tables WHERE relname = '" + prefix + "%s'";
        await().until(() -> query(statistic.formatted("n_tup_del", "message")).equals("160"));
        assertThat(Long.valueOf(query(statistic.formatted("seq_tup_read + idx_tup_fetch", "message"))))
                .isLessThan(1000);
        assertThat(Long.valueOf(query(statistic.formatted("idx_scan", "lease"))))
                .as("searches for the lease row in 161 Batches")
                .isLessThan(30);
    }
}
