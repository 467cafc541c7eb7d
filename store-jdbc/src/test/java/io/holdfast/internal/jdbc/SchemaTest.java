package io.holdfast.internal.jdbc;

import static io.holdfast.testkit.Samples.ORDERS;
import static io.holdfast.testkit.Samples.message;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreInfo;
import io.holdfast.testkit.Master;
import io.holdfast.testkit.StoreFixture;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SchemaTest {
    private final String url = "jdbc:derby:memory:" + UUID.randomUUID() + ";create=true";
    private final StoreFixture creating = new StoreFixture(Map.of("storeUrl", url));
    private final StoreFixture checking = new StoreFixture(Map.of("storeUrl", url, "createTablesOnStartup", "false"));

    @AfterEach
    void closeStores() {
        creating.close();
        checking.close();
    }

    private void sql(String... statements) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    private static void assertMisconfigured(Runnable opening, String... words) {
        StoreFixture.assertFails(StoreException.Kind.MISCONFIGURED, opening);
        assertThatThrownBy(opening::run).hasMessageContainingAll(words);
    }

    @Test
    void recordsItsVersionAndTheDetectedDialect() {
        StoreInfo info = creating.open().open();

        assertThat(info.formatVersion()).isEqualTo(2);
        assertThat(info.dialect()).isEqualTo("derby");
        assertThat(checking.open().open()).isEqualTo(info);
    }

    @Test
    void refusesANewerReleasesTablesWhateverTheyLookLike() throws SQLException {
        creating.open();
        sql("UPDATE HF_STORE SET format_version = 3", "DROP TABLE HF_EPOCH");

        assertMisconfigured(creating::reopen, "format 3", "newer release", "Upgrade Holdfast", "tablePrefix");
    }

    @Test
    void refusesTheLeaseOnceANewerReleaseHasUpgradedTheTables() throws SQLException {
        Store store = creating.open();
        long epoch = Master.takeOver(store, "a").lease().epoch();
        sql("UPDATE HF_STORE SET format_version = 3");

        assertMisconfigured(() -> Master.takeOver(store, "b"), "format 3", "Upgrade Holdfast");
        assertThat(store.leaseRow().read().epoch()).isEqualTo(epoch);
    }

    @Test
    void finishesACreationThatWasInterrupted() throws SQLException {
        creating.open();
        sql("DELETE FROM HF_STORE", "DELETE FROM HF_LEASE", "DROP TABLE HF_BRANCH", "DROP TABLE HF_MESSAGE");

        Store store = creating.reopen();

        assertThat(Master.takeOver(store, "a").add(ORDERS, message("1")))
                .isEqualTo(StoreFixture.contents(store, ORDERS));
        assertThat(store.branches()).isEmpty();
    }

    @Test
    void doesNotHideTheLossOfATableByMakingItAnew() throws SQLException {
        creating.open();
        sql("DROP TABLE HF_BRANCH");

        assertMisconfigured(creating::reopen, "HF_BRANCH", "Restore");
    }

    @Test
    void namesAMissingColumn() throws SQLException {
        creating.open();
        sql("ALTER TABLE HF_MESSAGE DROP COLUMN due_at");

        assertMisconfigured(checking::open, "HF_MESSAGE.due_at");
    }

    @Test
    void keepsStoresWithOtherPrefixesApart() {
        Master.takeOver(creating.open(), "a").add(ORDERS, message("1"));

        try (StoreFixture other = new StoreFixture(Map.of("storeUrl", url, "tablePrefix", "other.q_"))) {
            assertThat(other.open().depths()).isEmpty();
        }
    }

    @Test
    void leavesAnEmbeddedDatabaseRunningForTheApplicationsOwnConnection() throws SQLException {
        creating.open();
        try (Connection application = DriverManager.getConnection(url)) {
            creating.close();

            assertThat(application.isValid(5)).isTrue();
        }
    }
}
