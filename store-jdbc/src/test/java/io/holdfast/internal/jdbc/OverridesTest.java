package io.holdfast.internal.jdbc;

import static io.holdfast.testkit.Samples.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.internal.settings.SettingException;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Depth;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreProvider;
import io.holdfast.testkit.StoreFixture;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OverridesTest {
    private final String url = "jdbc:derby:memory:" + UUID.randomUUID() + ";create=true";

    @Test
    void aColumnTypeReachesTheTables() throws SQLException {
        try (StoreFixture fixture =
                        new StoreFixture(Map.of("storeUrl", url, "statements.stringIdDataType", "VARCHAR(128)"));
                Connection connection = DriverManager.getConnection(url)) {
            JdbcStoreContract.assertWorks(fixture.open());

            try (ResultSet column = connection.getMetaData().getColumns(null, null, "HF_MESSAGE", "MESSAGE_ID")) {
                assertThat(column.next()).isTrue();
                assertThat(column.getInt("COLUMN_SIZE")).isEqualTo(128);
            }
        }
    }

    @Test
    void aStatementIsRunInPlaceOfTheDialects() {
        try (StoreFixture fixture = new StoreFixture(Map.of(
                "storeUrl", url,
                "statements.READCLOCK", "VALUES 42",
                "statements.countMessages",
                        "SELECT destination_id, priority, 1001, 0, sent_at FROM {prefix}MESSAGE WHERE '?' <> ''"))) {
            Store store = fixture.open();
            JdbcStoreContract.assertWorks(store);

            assertThat(store.depths()).containsExactly(new Depth(ORDERS, 1001, 0));
            assertThat(store.leaseRow().read().readAt()).isEqualTo(42);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            statements.stringIdType     | VARCHAR(128)                 | stringIdDataType
            statements.stringIdDataType | INT); DROP TABLE orders; --  | a column type
            statements.deleteChunks     | DELETE FROM {prefix}CHUNK    | 1 parameters
            statements.setExpiry        | UPDATE {prefix}LEASE SET expires_at = ? WHERE id=1 | row 2
            statements.deleteNode       | DELETE FROM HF_NODE WHERE instance_id = ?          | table MEMBER
            """)
    void aWrongOneFailsTheStart(String key, String value, String fix) {
        assertThatThrownBy(() -> StoreProvider.storeFor(Settings.of(Map.of("storeUrl", url, key, value))))
                .isInstanceOf(SettingException.class)
                .hasMessageContainingAll(key, fix);
    }
}
