package io.holdfast.internal.jdbc;

import static io.holdfast.testkit.Samples.ORDERS;
import static io.holdfast.testkit.Samples.message;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.dialect.ColumnType;
import io.holdfast.dialect.SchemaObject;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.JournalMark;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.store.Store;
import io.holdfast.testkit.Master;
import io.holdfast.testkit.StoreFixture;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Tables as release 1.0.0 leaves them, made by undoing the upgrade. The tests in cli use the release itself. */
final class FormatOne implements AutoCloseable {
    static final JournalMark MARK = new JournalMark("old", "token");

    private final Settings settings;
    private final ConnectionSource source;
    private final Connection connection;
    private final SqlCatalog catalog;
    private final Lease lease;
    private final List<StoredMessage> messages;

    /** The master, 'old', has written two batches and a journal's mark, and its lease has run out. */
    FormatOne(Map<String, String> given) throws SQLException {
        this.settings = Settings.of(given);
        this.source = ConnectionSource.of(settings, new DialectChoice(settings));
        this.connection = source.connect();
        try (Store store = newStore()) {
            this.catalog = new SqlCatalog(BuiltIn.dialect(store.open().dialect()), settings);
            Master master = Master.takeOver(store, "old");
            master.add(ORDERS, message("1"), message("2"));
            master.add(ORDERS, message("3"));
            this.lease = master.lease();
            this.messages = StoreFixture.contents(store, ORDERS);
        }
        undoUpgrade();
    }

    void undoUpgrade() throws SQLException {
        run(Stream.concat(Views.of(catalog).stream(), FormatUpgrade.newTables(catalog).stream())
                .map(SchemaObject::drop)
                .toArray(String[]::new));
        run(
                "DELETE FROM {prefix}LEASE",
                "DELETE FROM {prefix}EPOCH WHERE epoch > 0",
                "UPDATE {prefix}STORE SET format_version = 1",
                """
            INSERT INTO {prefix}LEASE (id, holder, holder_process, holder_instance, epoch, token, expires_at, last_batch,
            last_seq, inquiries, journal_node, journal_token) VALUES (1, 'old', '1@1', 'old', 1, '%s', 1, 2, 3, 0, 'old', 'token')""".formatted(lease.token()),
                """
            CREATE TABLE {prefix}NODE (instance_id VARCHAR(64) NOT NULL, node_name VARCHAR(100) NOT NULL,
            beats %1$s NOT NULL, seen_at %1$s NOT NULL, expires_at %1$s NOT NULL, PRIMARY KEY (instance_id))""".formatted(catalog.dialect().type(ColumnType.LONG)));
    }

    void run(String... statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(expand(sql));
            }
        }
    }

    String value(String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(expand(query))) {
            assertThat(row.next()).as(query).isTrue();
            return row.getString(1);
        }
    }

    String expand(String sql) {
        return catalog.expand(sql);
    }

    /** Returns the one that {@link #run} uses. */
    Connection connection() {
        return connection;
    }

    Lease lease() {
        return lease;
    }

    List<StoredMessage> messages() {
        return messages;
    }

    Store newStore() {
        return newStore(settings, connected -> connected);
    }

    /** The Store is not open yet, and never shuts an embedded database down. */
    Store newStore(Settings own, UnaryOperator<Connection> wrapper) {
        ConnectionSource wrapping = new ConnectionSource() {
            @Override
            public Connection connect() throws SQLException {
                return wrapper.apply(source.connect());
            }

            @Override
            public boolean isPool() {
                return false;
            }
        };
        return new JdbcStore(wrapping, new DialectChoice(own), own, new BusyDetector(0, Duration.ofDays(1)));
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
