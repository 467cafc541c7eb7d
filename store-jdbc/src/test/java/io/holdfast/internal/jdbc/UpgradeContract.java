package io.holdfast.internal.jdbc;

import static io.holdfast.testkit.Samples.ORDERS;
import static io.holdfast.testkit.Samples.message;
import static io.holdfast.testkit.StoreFixture.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.store.LeaseState;
import io.holdfast.internal.store.Store;
import io.holdfast.testkit.Master;
import io.holdfast.testkit.StoreFixture;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The upgrade from format 1, on every database. */
abstract class UpgradeContract {
    private static final long LATE = 99_000_000_000_000L;

    private final JdbcStoreContract subject;
    private final Map<String, String> settings;
    private final List<Store> stores = new ArrayList<>();
    private FormatOne old;

    UpgradeContract(JdbcStoreContract subject) {
        this.subject = subject;
        this.settings = subject.emptyStore();
    }

    @BeforeEach
    void makeTables() throws SQLException {
        old = new FormatOne(settings);
    }

    @AfterEach
    void dropTables() throws SQLException {
        stores.forEach(Store::close);
        if (hasTable("NODE")) {
            old.run("DROP TABLE {prefix}NODE");
        }
        old.close();
        subject.discard(settings);
    }

    private Store newStore(UnaryOperator<Connection> wrapper, String... more) {
        Store store = old.newStore(Settings.of(JdbcStoreContract.with(settings, more)), wrapper);
        stores.add(store);
        return store;
    }

    private Store newStore() {
        return newStore(UnaryOperator.identity());
    }

    private boolean hasTable(String name) {
        try {
            old.run("SELECT * FROM {prefix}" + name);
            return true;
        } catch (SQLException missing) {
            return false;
        }
    }

    private void assertHasFormatOne() throws SQLException {
        assertThat(old.value("SELECT format_version FROM {prefix}STORE")).isEqualTo("1");
        assertThat(old.value("SELECT COUNT(*) FROM {prefix}LEASE")).isEqualTo("1");
        assertThat(hasTable("NODE")).isTrue();
    }

    /** The holder is of this process, so that it counts on an embedded database too. */
    private void renewOldLease() throws SQLException {
        old.run("UPDATE {prefix}LEASE SET holder_process = '%s', expires_at = %s"
                .formatted(Holder.inThisProcess("", "").process(), LATE));
    }

    private void assertUpgrades(Store store) throws SQLException {
        assertThat(store.openAndUpgrade().formatVersion()).isEqualTo(2);

        LeaseState state = store.leaseRow().read();
        assertThat(state.holder()).isNull();
        assertThat(state.epoch()).isEqualTo(old.lease().epoch() + 1);
        assertThat(state.mark()).isEqualTo(FormatOne.MARK);
        assertThat(store.wasWritten(old.lease(), 2)).isTrue();
        assertThat(store.wasWritten(old.lease(), 3)).isFalse();
        assertThat(StoreFixture.contents(store, ORDERS)).isEqualTo(old.messages());
        assertThat(old.value(
                        "SELECT holder FROM {prefix}LEASE WHERE id = 1 AND epoch = 2 AND expires_at > %s AND journal_token <> 'token'"
                                .formatted(LATE)))
                .contains("upgrade Holdfast");
    }

    @Test
    void carriesTheLeasesNumbersOver() throws SQLException {
        Store store = newStore();
        assertUpgrades(store);

        Master master = Master.takeOver(store, "new");
        assertThat(master.lease().lastBatch()).isEqualTo(2);
        assertThat(master.add(ORDERS, message("4")).get(0).sequence()).isEqualTo(4);
        master.remove(old.messages().toArray(StoredMessage[]::new));
        assertThat(StoreFixture.contents(store, ORDERS)).hasSize(1);
        assertThat(hasTable("NODE")).isFalse();
    }

    @Test
    void isLeftToANode() throws SQLException {
        assertFails(Kind.MISCONFIGURED, newStore()::open);
        assertThatThrownBy(newStore()::open)
                .hasMessageContainingAll("format 1", "command line of 1.0.0", "start a node");

        assertHasFormatOne();
        assertThat(hasTable("GRANT")).isFalse();
    }

    @Test
    void resumesAfterAKillAtEachStatement() throws SQLException {
        Set<String> killedBefore = new HashSet<>();
        for (int allowed = 0; !killedBefore.contains(old.expand("DROP TABLE {prefix}NODE")); allowed++) {
            AtomicInteger left = new AtomicInteger(allowed);
            StatementWatcher killer = sql -> {
                if (left.getAndDecrement() == 0) {
                    killedBefore.add(sql);
                }
                if (left.get() < 0) {
                    throw new SQLException("The process is dead", "08006");
                }
            };
            try (Store killed = newStore(killer)) {
                assertThatThrownBy(killed::openAndUpgrade).isInstanceOf(StoreException.class);
            }
            try (Store resumed = newStore()) {
                assertUpgrades(resumed);
            }
            assertThat(hasTable("NODE")).isFalse();
            old.undoUpgrade();
        }
        assertThat(killedBefore)
                .contains("COMMIT", old.expand(Sql.SET_FORMAT.standard()))
                .anyMatch(sql -> sql.matches("(?s)CREATE .*TABLE .*GRANT .*"));
    }

    @Test
    void waitsForLiveNodesAndNamesThem() throws SQLException {
        renewOldLease();
        old.run(
                "INSERT INTO {prefix}NODE VALUES ('1', 'standby', 0, 0, %s)".formatted(LATE),
                "INSERT INTO {prefix}NODE VALUES ('2', 'dead', 0, 0, 1)");
        Store store = newStore();

        assertFails(Kind.UNAVAILABLE, store::openAndUpgrade);
        assertThatThrownBy(store::openAndUpgrade).hasMessageContainingAll("1.0.0", ": 'old', 'standby'.");
        assertHasFormatOne();

        old.run("UPDATE {prefix}LEASE SET expires_at = 1", "DELETE FROM {prefix}NODE WHERE node_name = 'standby'");
        assertUpgrades(store);
    }

    @Test
    void waitsForAnotherProcessOnlyWhereOneCanHaveTheDatabaseOpen() throws SQLException {
        Store store = newStore();
        boolean embedded = store.openAndUpgrade().singleProcess();
        store.close();
        for (String alive : List.of(
                "UPDATE {prefix}LEASE SET expires_at = %s", "INSERT INTO {prefix}NODE VALUES ('1', 'old', 0, 0, %s)")) {
            old.undoUpgrade();
            old.run(alive.formatted(LATE));
            if (!embedded) {
                assertThatThrownBy(store::openAndUpgrade).hasMessageContaining(": 'old'.");
                old.run("UPDATE {prefix}LEASE SET expires_at = 1", "DELETE FROM {prefix}NODE");
            }
            assertUpgrades(store);
            store.close();
        }
    }

    private interface Rival {
        void act() throws SQLException;
    }

    /** The rival acts once, after the Store has found the old lease free and before the Store locks its row. */
    private Store racedBy(Rival rival) {
        AtomicBoolean raced = new AtomicBoolean();
        StatementWatcher watcher = sql -> {
            if (sql.contains(old.expand(Sql.END_OLD_EPOCH.standard())) && !raced.getAndSet(true)) {
                rival.act();
            }
        };
        return newStore(watcher);
    }

    @Test
    void losesToAnOldNodeThatRenewsAtThatMoment() throws SQLException {
        Store store = racedBy(this::renewOldLease);

        assertThatThrownBy(store::openAndUpgrade).hasMessageContaining(": 'old'.");
        assertHasFormatOne();
        assertThat(old.value("SELECT epoch FROM {prefix}LEASE")).isEqualTo("1");
    }

    @Test
    void startsAgainAfterAnOldNodeHasClaimedAndWrittenAtThatMoment() {
        Store store = racedBy(
                () -> old.run("UPDATE {prefix}LEASE SET epoch = 2, token = 'next', last_batch = 7, last_seq = 9"));
        store.openAndUpgrade();

        assertThat(store.wasWritten(new Lease(2, "next", 2, 3), 7)).isTrue();
        assertThat(Master.takeOver(store, "new").lease())
                .extracting(Lease::epoch, Lease::lastBatch, Lease::lastSequence)
                .containsExactly(4L, 7L, 9L);
    }

    @Test
    void losesToAnotherNodeThatUpgradesAtThatMoment() {
        Store winner = newStore();
        Store store = racedBy(() -> {
            winner.openAndUpgrade();
            Master.takeOver(winner, "winner").add(ORDERS, message("4"));
        });
        store.openAndUpgrade();

        assertThat(store.leaseRow().read().liveHolder()).contains(Master.holder("winner"));
        assertThat(Master.takeOver(store, "next").lease().lastSequence()).isEqualTo(4);
    }

    @Test
    void isFinishedByANodeOnceADbaHasRunThePrintedScript() throws SQLException {
        Store store = newStore(UnaryOperator.identity(), "createTablesOnStartup", "false");
        assertFails(Kind.MISCONFIGURED, store::openAndUpgrade);
        assertThatThrownBy(store::openAndUpgrade)
                .hasMessageContainingAll(
                        "'holdfast schema --upgrade'", old.expand("{prefix}MEMBER"), old.expand("{prefix}GRANT"));

        old.run(JdbcStoreContract.statementsOf(JdbcTools.upgrade(Settings.of(settings)))
                .toArray(String[]::new));
        assertHasFormatOne();

        assertUpgrades(store);
        assertThat(hasTable("NODE")).as("no DDL was run").isTrue();
    }

    @Test
    void doesNotHideTheLossOfATable() throws SQLException {
        old.run("DROP TABLE {prefix}BRANCH");

        assertThatThrownBy(newStore()::openAndUpgrade).hasMessageContainingAll(old.expand("{prefix}BRANCH"), "Restore");
        assertHasFormatOne();
    }

    @Test
    void takesTablesThatThisReleaseBeganAndTheOldOneFinished() throws SQLException {
        old.run(Sql.INSERT_LEASE.standard());

        assertUpgrades(newStore());
    }

    @Test
    void keepsTheLastOldEpochOnRecordThroughAnyNumberOfTakeovers() throws SQLException {
        Store store = newStore();
        store.openAndUpgrade();
        Master.takeOver(store, "new");
        old.run("UPDATE {prefix}LEASE SET epoch = %s WHERE id = 2".formatted(2 * LeaseTable.EPOCHS_KEPT));
        Master.takeOver(store, "newer");

        assertThat(old.value("SELECT last_batch FROM {prefix}EPOCH WHERE epoch = 1"))
                .isEqualTo("2");
        assertThat(old.value("SELECT COUNT(*) FROM {prefix}EPOCH WHERE epoch = 2"))
                .isEqualTo("0");
    }
}
