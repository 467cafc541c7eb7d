package io.holdfast.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.StoreInfo;
import io.holdfast.testkit.StoreFixture;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;

/** The contract on a database that the user names. Its name keeps it out of a plain build; CONTRIBUTING.md has the command. */
class OwnDatabaseSuite extends JdbcStoreContract {
    private static Map<String, String> database;
    private static StoreInfo info;

    @BeforeAll
    static void findOutWhatItIs() {
        database = Map.of(
                "configFile",
                requireNonNull(
                        System.getProperty("holdfast.test.config"),
                        "Set -Dholdfast.test.config to a file with storeUrl and the login"));
        Map<String, String> scratch = with(database, "tablePrefix", "HF_TEST_");
        try (StoreFixture fixture = new StoreFixture(scratch)) {
            info = fixture.open().open();
        } finally {
            JdbcTools.drop(Settings.of(scratch));
        }
    }

    OwnDatabaseSuite() {
        super(info.dialect(), database);
    }

    @Override
    List<String> expectedWarnings() {
        return info.warnings();
    }
}
