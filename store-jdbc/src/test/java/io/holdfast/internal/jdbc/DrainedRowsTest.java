package io.holdfast.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.SendRow;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.store.Store;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.Master;
import io.holdfast.testkit.Poster;
import io.holdfast.testkit.PostgresServer;
import io.holdfast.testkit.StoreFixture;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** How PostgreSQL's inbox is read once many rows have been drained from it. */
@FullSuite
class DrainedRowsTest {
    private static final int RUN = DrainedRows.SHORTEST_SKIPPED;
    private static final InboxEntry ENTRY = new InboxEntry.Send(List.of());

    @AutoClose
    private static PostgresServer server;

    private final Map<String, String> settings = server.newStore();

    @AutoClose
    private final StoreFixture fixture = new StoreFixture(settings);

    private final Store store = fixture.open();
    private final Master master = Master.takeOver(store, "a");

    @BeforeAll
    static void startServer() {
        server = PostgresServer.startOrSkip();
    }

    private Connection connect() throws SQLException {
        return DriverManager.getConnection(settings.get("storeUrl"), server.user(), server.password());
    }

    private void post(String writer, long first, long last) {
        server.execute(
                settings.get("storeUrl"),
                "INSERT INTO hf_inbox SELECT '%s', n, 0, NULL FROM generate_series(%s, %s) n"
                        .formatted(writer, first, last));
    }

    private void insertSends(long first, long last) {
        server.execute(
                settings.get("storeUrl"),
                "INSERT INTO hf_send (id, destination) OVERRIDING SYSTEM VALUE SELECT n, 'q' FROM generate_series(%s, %s) n"
                        .formatted(first, last));
    }

    private void pass(String writer, long first, long last) {
        if (writer.equals(SendRow.WRITER)) {
            insertSends(first, last);
        } else {
            post(writer, first, last);
        }
        master.write(Change.merge(LongStream.rangeClosed(first, last)
                .mapToObj(number -> Change.draining(InboxRow.of(writer, number, ENTRY)))
                .toList()));
    }

    private static List<String> keys(Inbox.Page page) {
        return page.rows().stream().map(row -> row.writer() + row.number()).toList();
    }

    private List<Long> sendIds() {
        return store.inbox().sendRows(Long.MIN_VALUE).stream().map(SendRow::id).toList();
    }

    @Test
    void rowsThatComeLateAreFoundAndInOrder() {
        pass("b", 2, RUN + 1);
        pass("b", 2000, 2000 + RUN);
        pass("d", 2, RUN + 1);
        pass(SendRow.WRITER, 2, RUN + 1);
        pass(SendRow.WRITER, RUN + 3, 2 * RUN + 3);
        List<String> late = List.of("a500", "b1", "b1002", "b1999", "b3001", "c500", "d1", "d1002", "e500");
        for (String key : late) {
            post(key.substring(0, 1), Long.parseLong(key.substring(1)), Long.parseLong(key.substring(1)));
        }
        LongStream.of(1, RUN + 2, 2 * RUN + 4).forEach(id -> insertSends(id, id));

        assertThat(keys(store.inbox().read())).isEqualTo(late);
        assertThat(store.inbox().read().sqlRows()).isTrue();
        assertThat(store.inbox().ends()).hasSize(5).contains(new Inbox.End("b", 3001), new Inbox.End("d", 1002));
        assertThat(keys(store.inbox().read(new Inbox.End("b", 1999), 1))).containsExactly("b1002", "b1999");
        assertThat(sendIds()).containsExactly(1L, RUN + 2L, 2L * RUN + 4);
    }

    @Test
    void aFullPageHasTheFirstRowsOfAllRanges() {
        pass("b", 401, 400 + RUN);
        post("b", 401 + RUN, 800 + RUN);
        post("b", 1, 400);

        Inbox.Page page = store.inbox().read();

        assertThat(page.more()).isTrue();
        assertThat(keys(page)).hasSize(500).startsWith("b1").endsWith("b" + (500 + RUN));
    }

    @Test
    void aRowThatWasPutBackUnderItsKeyIsFound() {
        pass("b", 1, RUN);
        post("b", RUN + 1, RUN + 1);
        InboxRow row = InboxRow.of("b", RUN + 1, ENTRY);

        master.write(Change.draining(row).deferring(List.of(), row));

        assertThat(keys(store.inbox().read())).containsExactly("b" + (RUN + 1));
    }

    @Test
    void rowsThatTheDatabaseHasBroughtBackAreFoundInTheNextEpoch() {
        pass("b", 1, RUN);
        post("b", 7, 7);

        Master.takeOver(store, "a");

        assertThat(keys(store.inbox().read())).containsExactly("b7");
    }

    @Test
    void anIdThatIsUsedAgainIsFound() {
        pass(SendRow.WRITER, 1, RUN);
        insertSends(7, 7);

        store.upkeep();

        assertThat(store.inbox().read().sqlRows()).isTrue();
        assertThat(sendIds()).containsExactly(7L);
    }

    @Test
    void idsThatAreUsedAgainKeepTheirTurn() {
        pass(SendRow.WRITER, 1, RUN);

        insertSends(RUN - 1, RUN + 1);

        assertThat(store.inbox().read().sqlRows()).isTrue();
        assertThat(sendIds()).containsExactly(RUN - 1L, (long) RUN, RUN + 1L);
    }

    @Test
    void besideAnOldSnapshotNoPollWalksTheDeletedRows() throws SQLException {
        try (Connection bystander = connect();
                Statement sql = bystander.createStatement()) {
            sql.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
            pass("b", 1, RUN);
            pass(SendRow.WRITER, 1, RUN);
            for (int look = 0; look < 10; look++) {
                assertThat(store.inbox().read()).isEqualTo(new Inbox.Page(List.of(), false, false));
                assertThat(store.inbox().ends()).isEmpty();
                assertThat(keys(store.inbox().read(new Inbox.End("b", RUN + 1))))
                        .isEmpty();
                assertThat(store.leaseRow().read().liveHolder()).isPresent();
            }
            closeStore();
        }

        for (String table : List.of("hf_inbox", "hf_send")) {
            assertThat(number("SELECT idx_tup_read FROM pg_stat_user_indexes WHERE relname = '" + table + "'"))
                    .as("entries read in the index of " + table + ", of which the deletes take a run's worth or two")
                    .isBetween((long) RUN, 2L * RUN);
        }
    }

    @Test
    void besideAnOldSnapshotAPostDoesNotWalkTheVersionsOfItsCounter() throws SQLException {
        int posts = 3000;
        try (Connection bystander = connect();
                Statement sql = bystander.createStatement()) {
            sql.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
            Poster poster = new Poster("b");
            for (int post = 0; post < posts; post++) {
                poster.post(store, InboxChange.of(ENTRY));
            }
            closeStore();
        }

        assertThat(number("SELECT idx_tup_read FROM pg_stat_user_indexes WHERE relname = 'hf_writer'"))
                .isBetween((long) posts, 2L * posts);
    }

    /** A session reports its statistics when it ends. */
    private void closeStore() {
        store.close();
        await().until(() -> number(
                        "SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend'")
                == 2);
    }

    private long number(String query) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            assertThat(row.next()).isTrue();
            return row.getLong(1);
        }
    }
}
