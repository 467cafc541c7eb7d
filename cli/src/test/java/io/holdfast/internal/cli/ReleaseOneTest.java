package io.holdfast.internal.cli;

import static io.holdfast.internal.cli.Traffic.ORDERS;
import static io.holdfast.internal.cli.Traffic.drain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.jms.HoldfastQueue;
import io.holdfast.testkit.DatabaseServer;
import io.holdfast.testkit.FaultProxy;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.MySqlServer;
import io.holdfast.testkit.PostgresServer;
import jakarta.jms.Queue;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The upgrade of the tables, beside nodes of the real release 1.0.0. */
@FullSuite
@Timeout(180)
class ReleaseOneTest {
    private static final Queue WORK = new HoldfastQueue("work");
    private static final String UPGRADE_NOTICE = "upgrade Holdfast on this node";

    @AutoClose
    private static PostgresServer postgres;

    @TempDir
    Path folder;

    private final List<ReleaseOne> oldNodes = new ArrayList<>();

    @BeforeAll
    static void build() throws Exception {
        ReleaseOne.buildOrSkip();
        postgres = PostgresServer.startOrSkip();
    }

    @AfterEach
    void killOldNodes() {
        oldNodes.forEach(ReleaseOne::close);
    }

    private static Cli storeOn(DatabaseServer server) {
        return new Cli(server.newStore()).with("leaseMillis", "3000").with("callTimeoutMillis", "60000");
    }

    private ReleaseOne launchOld(Cli store, String name) throws IOException {
        ReleaseOne node =
                new ReleaseOne(store.with("nodeName", name).settings(), folder.resolve(oldNodes.size() + ".log"));
        oldNodes.add(node);
        return node;
    }

    private ReleaseOne startOld(Cli store, String name) throws Exception {
        ReleaseOne node = launchOld(store, name);
        assertThat(node.answer()).as(node::log).isEqualTo("started");
        return node;
    }

    private static String query(Cli store, String sql) throws SQLException {
        Map<String, String> settings = store.settings();
        try (Connection connection = DriverManager.getConnection(
                        settings.get("storeUrl"), settings.get("storeUser"), settings.get("storePassword"));
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(sql)) {
            assertThat(row.next()).as(sql).isTrue();
            return row.getString(1);
        }
    }

    private static void eventually(Callable<Boolean> condition) {
        await().atMost(Duration.ofMinutes(1)).until(condition);
    }

    private static void awaitMoreSends(ReleaseOne node, int count) {
        int wanted = node.sent().size() + count;
        eventually(() -> node.sent().size() >= wanted);
    }

    /** Starts a node, and has it take all that was sent to {@code orders}. */
    private static List<String> allOrders(Cli store) {
        return store.output("receive", "orders").lines().toList();
    }

    @Test
    void liveNodesMakeTheNewOneWaitAndSayForWhom() throws Exception {
        Cli store = storeOn(postgres);
        ReleaseOne master = startOld(store.with("leaseMillis", "60000"), "old master");
        ReleaseOne standby = startOld(store.with("leaseMillis", "60000"), "old standby");
        eventually(() -> query(store, "SELECT COUNT(*) FROM HF_NODE").equals("2"));
        List<String> logged = new CopyOnWriteArrayList<>();
        Logger logger = Logger.getLogger("io.holdfast.lease");
        logger.setFilter(entry -> logged.add(entry.getMessage()));
        Properties settings = new Properties();
        settings.putAll(store.with("callTimeoutMillis", "2000").settings());

        try (HoldfastConnectionFactory node = new HoldfastConnectionFactory(settings)) {
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThatThrownBy(node::createConnection)
                            .hasMessageContainingAll("1.0.0", "'old master', 'old standby'"));
            assertThat(master.ask("send orders first")).isEqualTo("done");
            master.stop();
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(
                            () -> assertThatThrownBy(node::createConnection).hasMessageContaining(": 'old standby'."));
            assertThat(standby.ask("send orders second")).isEqualTo("done");
            assertThat(query(store, "SELECT format_version FROM HF_STORE")).isEqualTo("1");

            standby.stop();
            eventually(() -> logged.stream().anyMatch(line -> line.contains("is master")));
            assertThat(drain(node, ORDERS)).containsExactly("first", "second");
        } finally {
            logger.setFilter(null);
        }
        assertThat(logged)
                .filteredOn(line -> line.contains("1.0.0"))
                .singleElement()
                .asString()
                .contains("'old master', 'old standby'");

        ReleaseOne late = launchOld(store, "late");
        assertThat(late.answer()).isEqualTo("ended");
        assertThat(late.log()).contains("format 2", "Upgrade Holdfast");
    }

    @ParameterizedTest
    @ValueSource(strings = {"lease", "row-lock", "io.holdfast.internal.cli.ReleaseOneMain"})
    void aMasterThatIsFrozenThroughTheUpgradeDoesNoHarm(String locker) throws Exception {
        freezeMaster(storeOn(postgres).with("locker", locker));
    }

    @Test
    void aMasterThatIsFrozenThroughTheUpgradeDoesNoHarmOnMySql() throws Exception {
        try (MySqlServer server = MySqlServer.startMySqlOrSkip()) {
            freezeMaster(storeOn(server));
        }
    }

    private void freezeMaster(Cli store) throws Exception {
        ReleaseOne master = startOld(store, "old");
        master.ask("send work held");
        assertThat(master.ask("receive work")).isEqualTo("held");
        master.ask("stream orders");
        awaitMoreSends(master, 20);
        master.signal("STOP");

        try (HoldfastConnectionFactory node = store.startNode("new")) {
            assertThat(drain(node, WORK)).containsExactly("held");
            Traffic.send(node, WORK, "later");
            master.signal("CONT");
            assertThat(master.ask("commit")).isEqualTo(ReleaseOneMain.FAILED);
            awaitMoreSends(master, 20);
        }
        assertOnlySends(master, store);
    }

    @Test
    void aStandbyThatIsFrozenThroughTheUpgradeDoesNoHarm() throws Exception {
        Cli store = storeOn(postgres);
        ReleaseOne master = startOld(store.with("leaseMillis", "60000"), "old master");
        ReleaseOne standby = startOld(store, "old standby");
        standby.ask("stream orders");
        awaitMoreSends(standby, 20);
        standby.signal("STOP");
        master.stop();

        try (HoldfastConnectionFactory node = store.startNode("new")) {
            Traffic.send(node, WORK, "later");
            standby.signal("CONT");
            awaitMoreSends(standby, 20);
        }
        assertOnlySends(standby, store);
    }

    /** For a woken node, while no other node runs. Its sends take long enough for several looks at the lease. */
    private static void assertOnlySends(ReleaseOne woken, Cli store) throws Exception {
        String lease = "SELECT CONCAT(MIN(epoch), ' ', MAX(epoch), ' ', MAX(last_batch)) FROM HF_LEASE";
        String before = query(store, lease);
        eventually(() -> woken.log().contains(UPGRADE_NOTICE));
        awaitMoreSends(woken, 150);
        assertThat(woken.ask("receive work")).isIn(ReleaseOneMain.FAILED, "null");
        woken.stop();

        assertThat(query(store, lease)).isEqualTo(before);
        assertThat(query(store, "SELECT holder FROM HF_LEASE WHERE id = 1")).contains(UPGRADE_NOTICE);
        assertThat(allOrders(store)).doesNotHaveDuplicates().containsSubsequence(woken.sent());
        assertThat(store.output("receive", "work").lines()).containsExactly("later");
    }

    @Test
    void aMasterThatIsCutOffInsideATransactionDoesNotHoldTheUpgradeUp() throws Exception {
        Cli store = storeOn(postgres);
        try (FaultProxy proxy = FaultProxy.to(postgres.port())) {
            String proxied = store.settings().get("storeUrl").replace(":" + postgres.port(), ":" + proxy.port());
            ReleaseOne master = startOld(store.with("storeUrl", proxied), "old");
            AtomicBoolean stalled = new AtomicBoolean();
            proxy.stallBeforeRequest(
                    packet -> new String(packet, StandardCharsets.ISO_8859_1).contains("INSERT INTO HF_MESSAGE")
                            && !stalled.getAndSet(true));
            master.tell("send orders frozen");
            eventually(stalled::get);

            store.startNode("new").close();
            proxy.restore();

            boolean returned = master.answer().equals("done");
            master.stop();
            assertThat(allOrders(store)).isEqualTo(returned ? List.of("frozen") : List.of());
        }
    }

    /** The lease outlasts the test, so a wait for the killed process would show. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aJournalInFrontOfAnEmbeddedDatabaseComesAlongWhole(boolean killed) throws Exception {
        Cli database = new Cli(Map.of(
                "storeUrl",
                "jdbc:derby:" + folder.resolve("db") + ";create=true",
                "leaseMillis",
                "3600000",
                "callTimeoutMillis",
                "60000",
                "segmentBytes",
                "1MiB",
                "checkpointMillis",
                "3600000"));
        Cli store = database.with("journalDirectory", folder.resolve("journal").toString());
        ReleaseOne first = startOld(store, "node");
        first.ask("send orders consumed");
        first.ask("send orders checkpointed");
        first.stop();
        ReleaseOne second = startOld(store, "node");
        assertThat(second.ask("receive orders")).isEqualTo("consumed");
        assertThat(second.ask("commit")).isEqualTo("done");
        assertThat(second.ask("send orders journaled")).isEqualTo("done");

        if (killed) {
            second.close();
            database.startNode("without the journal").close();
            assertThat(query(database, "SELECT journal_node FROM HF_LEASE WHERE id = 2 AND holder IS NULL"))
                    .isEqualTo("node");
        } else {
            second.stop();
        }

        try (HoldfastConnectionFactory node = store.startNode("node")) {
            assertThat(drain(node, ORDERS)).containsExactly("checkpointed", "journaled");
        }
    }

    @Test
    void aMasterWithAJournalThatWakesAfterTheUpgradeLosesNoSend() throws Exception {
        Cli database = storeOn(postgres).with("segmentBytes", "1MiB");
        Cli store = database.with("journalDirectory", folder.resolve("journal").toString());
        ReleaseOne master = startOld(store, "node");
        master.ask("stream orders");
        awaitMoreSends(master, 20);
        master.signal("STOP");

        database.startNode("without the journal").close();
        master.signal("CONT");
        eventually(() -> master.log().contains(UPGRADE_NOTICE));
        awaitMoreSends(master, 20);
        master.stop();

        assertThat(allOrders(store.with("nodeName", "node")))
                .doesNotHaveDuplicates()
                .containsSubsequence(master.sent());
    }
}
