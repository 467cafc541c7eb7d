package io.holdfast.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchSummary;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.store.Store;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.Master;
import io.holdfast.testkit.MySqlServer;
import io.holdfast.testkit.Samples;
import io.holdfast.testkit.StoreFixture;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

@FullSuite
class MySqlStoreTest extends JdbcStoreContract {
    @AutoClose
    private static MySqlServer server;

    private static Map<String, String> database;

    @BeforeAll
    static void startServer() {
        server = MySqlServer.startMySqlOrSkip();
        database = server.newStore();
    }

    MySqlStoreTest() {
        super("mysql", database);
    }

    /** One statement settles them all, and in so small a table it would rather scan. */
    @Test
    void settlesBranchesTogetherWhileAnotherNodeHasLockedOneBesideThem() throws SQLException {
        Map<String, String> settings = with(emptyStore(), "callTimeoutMillis", "2000");
        try (StoreFixture fixture = new StoreFixture(settings);
                java.sql.Connection other =
                        DriverManager.getConnection(database.get("storeUrl"), server.user(), server.password());
                Statement sql = other.createStatement()) {
            Store store = fixture.open();
            Master master = Master.takeOver(store, "a");
            List<Branch> branches = IntStream.range(0, 20)
                    .mapToObj(i -> Samples.branch(Samples.xid("tx" + i), List.of()))
                    .toList();
            master.write(Change.merge(branches.stream().map(Change::prepare).toList()));
            other.setAutoCommit(false);
            sql.execute("DELETE FROM %sBRANCH WHERE branch_key = '%s'"
                    .formatted(settings.get("tablePrefix"), branches.get(0).id().digest()));

            master.write(
                    Change.merge(branches.stream().skip(1).map(Change::commit).toList()));

            other.rollback();
            assertThat(store.branches())
                    .extracting(BranchSummary::id)
                    .containsExactly(branches.get(0).id());
        }
    }

    @Test
    void looksGrantedMessagesUpByKeyWhenABacklogGrowsInATableThatWasAnalysedEmpty() throws SQLException {
        Map<String, String> settings = emptyStore();
        try (StoreFixture fixture = new StoreFixture(settings);
                java.sql.Connection admin =
                        DriverManager.getConnection(database.get("storeUrl"), server.user(), server.password());
                Statement sql = admin.createStatement()) {
            Store store = fixture.open();
            for (String table : List.of("MESSAGE", "GRANT")) {
                sql.execute("ALTER TABLE " + settings.get("tablePrefix") + table + " STATS_AUTO_RECALC = 0");
                sql.execute("ANALYZE TABLE " + settings.get("tablePrefix") + table);
            }
            GrantsInBacklog.makeAndRead(store);

            assertThat(GrantsInBacklog.explain(sql, "EXPLAIN FORMAT=TREE", settings, "mysql"))
                    .contains("Single-row index lookup on m using PRIMARY");
        }
    }

    @Test
    void commitsSingleStatementsOnAServerWhoseDefaultIsNoAutoCommit() {
        try (StoreFixture fixture = new StoreFixture(emptyStore())) {
            Store witness = fixture.open();
            server.execute(database.get("storeUrl"), "SET GLOBAL autocommit = 0");
            try {
                fixture.open().nodeList().announce(Master.holder("a"), Master.TERM);

                assertThat(witness.nodeList().live()).hasSize(1);
            } finally {
                server.execute(database.get("storeUrl"), "SET GLOBAL autocommit = 1");
            }
        }
    }
}
