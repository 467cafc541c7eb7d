package io.holdfast.internal.jdbc;

import static io.holdfast.testkit.Samples.ORDERS;
import static io.holdfast.testkit.Samples.message;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.SendRow;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreInfo;
import io.holdfast.testkit.Master;
import io.holdfast.testkit.Samples;
import io.holdfast.testkit.SharedStoreContract;
import io.holdfast.testkit.StoreFixture;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The Store contract, and what every database must also do with its schema. Each test has tables of its own. */
@Timeout(300)
abstract class JdbcStoreContract extends SharedStoreContract {
    private static final AtomicInteger STORES = new AtomicInteger();

    private final String dialect;
    private final Map<String, String> database;

    JdbcStoreContract(String dialect, Map<String, String> database) {
        this.dialect = dialect;
        this.database = database;
    }

    static Map<String, String> with(Map<String, String> settings, String... pairs) {
        Map<String, String> more = new HashMap<>(settings);
        for (int i = 0; i < pairs.length; i += 2) {
            more.put(pairs[i], pairs[i + 1]);
        }
        return more;
    }

    /** The prefix is as long as one may be. */
    @Override
    protected Map<String, String> emptyStore() {
        return with(database, "tablePrefix", "HF_TEST_%07d_".formatted(STORES.incrementAndGet()));
    }

    @Override
    protected void discard(Map<String, String> used) {
        JdbcTools.drop(Settings.of(used));
    }

    /** Returns words of each warning that this database gives on its defaults. */
    List<String> expectedWarnings() {
        return List.of();
    }

    static void execute(Map<String, String> given, List<String> statements) throws SQLException {
        Settings settings = Settings.of(given);
        try (Connection connection = ConnectionSource.of(settings, new DialectChoice(settings))
                        .connect();
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    /** Returns the statements of the script that a DBA is given. */
    static List<String> ddl(Map<String, String> settings) {
        return statementsOf(JdbcTools.schema(Settings.of(settings)));
    }

    static List<String> statementsOf(String script) {
        return Stream.of(script.replaceAll("(?m)^--.*", "").split(";\n"))
                .map(String::strip)
                .toList();
    }

    static void assertWorks(Store store) {
        assertThat(Master.takeOver(store, "a").add(ORDERS, message("1")))
                .isEqualTo(StoreFixture.contents(store, ORDERS));
    }

    @Nested
    class Upgrades extends UpgradeContract {
        Upgrades() {
            super(JdbcStoreContract.this);
        }
    }

    @Nested
    class Sends {
        private final Map<String, String> settings = emptyStore();
        private final StoreFixture fixture = new StoreFixture(settings);
        private final Store store = fixture.open();

        @AfterEach
        void dropTables() {
            fixture.close();
            discard(settings);
        }

        /** Zeros, which some drivers double on the wire. */
        @Test
        void mayHaveTheLargestBodyWhateverThePacketLimit() {
            int largest = Math.toIntExact(Settings.of(Map.of()).bytes(Setting.MAX_MESSAGE_BYTES));
            Bytes body = Bytes.wrap(new byte[largest]);
            body.array()[body.length() / 2] = 1;

            assertThat(store.read(store.stage(body, Duration.ofHours(1)))).isEqualTo(body);
        }

        @Test
        void mayShareTheApplicationsTransaction() throws SQLException {
            Settings given = Settings.of(settings);
            InboxEntry kept = new InboxEntry.Send(
                    Samples.adds(ORDERS, message("kept", new Body.Inline(Samples.randomBytes(600_000)))));
            try (Connection connection =
                    ConnectionSource.of(given, new DialectChoice(given)).connect()) {
                connection.setAutoCommit(false);
                store.inbox()
                        .postWithin(
                                connection,
                                "w",
                                0,
                                InboxChange.of(new InboxEntry.Send(Samples.adds(ORDERS, message("undone")))));
                connection.rollback();
                store.inbox().postWithin(connection, "w", 1, InboxChange.of(kept));
                connection.commit();
            }

            assertThat(store.inbox().read().rows()).extracting(InboxRow::entry).containsExactly(kept);
        }

        @Test
        void mayBeInsertedWithSql() throws SQLException {
            Settings given = Settings.of(settings);
            try (Connection connection =
                            ConnectionSource.of(given, new DialectChoice(given)).connect();
                    Statement statement = connection.createStatement()) {
                String insert =
                        "INSERT INTO " + given.text(Setting.TABLE_PREFIX).toLowerCase(Locale.ROOT) + "send";
                statement.execute(insert + " (destination, body) VALUES ('orders', 'first')");
                statement.execute(insert
                        + " (destination, destination_type, jms_type, correlation_id, group_id, dedup_id, priority, delay_millis, properties, body)"
                        + " VALUES ('news', 'topic', 't', 'c', 'g', 'k', 7, 300, '{}', 'second')");
            }

            assertThat(store.inbox().read().sqlRows()).isTrue();
            List<SendRow> rows = store.inbox().sendRows(Long.MIN_VALUE);
            assertThat(rows)
                    .containsExactly(
                            new SendRow(
                                    rows.get(0).id(),
                                    "orders",
                                    null,
                                    null,
                                    null,
                                    null,
                                    null,
                                    null,
                                    null,
                                    null,
                                    "first"),
                            new SendRow(
                                    rows.get(1).id(), "news", "topic", "t", "c", "g", "k", 7L, 300L, "{}", "second"));
            Master.takeOver(store, "a")
                    .write(Change.draining(
                            InboxRow.of(SendRow.WRITER, rows.get(0).id(), new InboxEntry.Send(List.of()))));
            assertThat(store.inbox().sendRows(Long.MIN_VALUE)).containsExactly(rows.get(1));
        }
    }

    @Nested
    class Tables {
        private final Map<String, String> settings = emptyStore();
        private final StoreFixture creating = new StoreFixture(settings);
        private final StoreFixture checking = new StoreFixture(with(settings, "createTablesOnStartup", "false"));

        @AfterEach
        void dropTables() {
            creating.close();
            checking.close();
            discard(settings);
        }

        @Test
        void areMadeInTheDetectedDialectAndAreDurable() {
            StoreInfo info = creating.open().open();

            assertThat(info.dialect()).isEqualTo(dialect);
            assertThat(info.warnings())
                    .zipSatisfy(
                            expectedWarnings(),
                            (warning, words) -> assertThat(warning).contains(words));
        }

        /** Local time would go back when daylight saving ends. Drivers pass this JVM's zone on to their sessions. */
        @Test
        void haveAClockThatNoTimeZoneMoves() {
            TimeZone own = TimeZone.getDefault();
            TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
            try {
                assertThat(creating.open().leaseRow().read().readAt())
                        .isCloseTo(System.currentTimeMillis(), within(60_000L));
            } finally {
                creating.close();
                TimeZone.setDefault(own);
            }
        }

        @Test
        void areMadeOnceByNodesThatStartTogether() throws Exception {
            CyclicBarrier together = new CyclicBarrier(3);
            Callable<UUID> start = () -> {
                try (StoreFixture node = new StoreFixture(settings)) {
                    together.await();
                    return node.open().open().id();
                }
            };
            ExecutorService threads = Executors.newCachedThreadPool();
            try {
                for (Future<UUID> started : threads.invokeAll(Collections.nCopies(3, start))) {
                    assertThat(started.get()).isEqualTo(creating.open().open().id());
                }
            } finally {
                threads.shutdown();
            }
        }

        @Test
        void areNamedWhereMissingAndFinishedAfterAnInterruptedCreation() throws SQLException {
            execute(settings, ddl(settings).subList(0, 4));
            String prefix = settings.get("tablePrefix");

            assertThatThrownBy(checking::open)
                    .hasMessageContainingAll("createTablesOnStartup", prefix + "MESSAGE", prefix + "BRANCH")
                    .hasMessageNotContaining(prefix + "LEASE");

            assertWorks(creating.open());
        }

        @Test
        void mayBeMadeFromThePrintedScript() throws SQLException {
            execute(settings, ddl(settings));

            assertWorks(checking.open());
        }

        @Test
        void areGoneAfterADrop() {
            creating.open();
            creating.close();

            discard(settings);

            assertThatThrownBy(checking::open)
                    .hasMessageContainingAll(
                            "STORE",
                            "LEASE",
                            "EPOCH",
                            "DESTINATION",
                            "MESSAGE",
                            "BODY",
                            "CHUNK",
                            "BRANCH",
                            "INBOX",
                            "WRITER",
                            "MEMBER",
                            "GRANT",
                            "MUTEX");
        }
    }
}
