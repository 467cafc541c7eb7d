package io.holdfast.internal.jdbc;

import io.holdfast.internal.store.Store;
import io.holdfast.testkit.Master;
import io.holdfast.testkit.StoreFixture;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** An empty store and its master, for what the tables do alike in every dialect. */
abstract class OnH2 {
    Map<String, String> settings;
    StoreFixture fixture;
    Store store;
    Master master;

    @BeforeEach
    final void openStore(@TempDir Path folder) {
        settings = Map.of("storeUrl", "jdbc:h2:" + folder.resolve("db"), "leaseMillis", "3600000");
        fixture = new StoreFixture(settings);
        store = fixture.open();
        master = Master.takeOver(store, "a");
    }

    @AfterEach
    final void closeStores() {
        fixture.close();
    }

    final void execute(String... statements) throws SQLException {
        JdbcStoreContract.execute(settings, List.of(statements));
    }
}
