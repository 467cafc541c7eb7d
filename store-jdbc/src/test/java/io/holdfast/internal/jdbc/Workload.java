package io.holdfast.internal.jdbc;

import static io.holdfast.testkit.Samples.ORDERS;
import static io.holdfast.testkit.Samples.message;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.LeaseRow;
import io.holdfast.internal.store.Store;
import io.holdfast.testkit.Master;
import io.holdfast.testkit.Poster;
import io.holdfast.testkit.Samples;
import io.holdfast.testkit.StoreFixture;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** Takes a store through each of its ways to write, for tests of how a server is set up. It leaves the store empty. */
final class Workload {
    /** Past the driver's threshold for preparing a statement on the server. */
    private static final int ROUNDS = 7;

    private Workload() {}

    static Store open(Map<String, String> given) {
        Settings settings = Settings.of(given);
        return open(settings, ConnectionSource.of(settings, new DialectChoice(settings)));
    }

    static Store open(Map<String, String> given, DataSource pool) {
        return open(Settings.of(given), new ConnectionSource() {
            @Override
            public Connection connect() throws SQLException {
                return pool.getConnection();
            }

            @Override
            public boolean isPool() {
                return true;
            }
        });
    }

    /** The writer counts as busy, so where it can it sends a batch in one round trip. */
    static Store open(Settings settings, ConnectionSource source) {
        Store store =
                new JdbcStore(source, new DialectChoice(settings), settings, new BusyDetector(0, Duration.ofDays(1)));
        store.open();
        return store;
    }

    static void run(Map<String, String> settings) {
        try (Store store = open(settings)) {
            run(store);
        }
    }

    static void assertMisconfigured(Map<String, String> settings, String... words) {
        assertThatThrownBy(() -> run(settings))
                .isInstanceOfSatisfying(
                        StoreException.class,
                        e -> assertThat(e.kind()).as(e.getMessage()).isEqualTo(StoreException.Kind.MISCONFIGURED))
                .hasMessageContainingAll(words);
    }

    static void run(Store store) {
        store.nodeList().announce(Master.holder("a"), Master.TERM);
        Master.takeOver(store, "b");
        Master master = Master.takeOver(store, "a");
        LeaseRow lease = store.leaseRow();
        for (int round = 0; round < ROUNDS; round++) {
            master.remove(master.add(ORDERS, message("1"), message("2")).toArray(StoredMessage[]::new));
            assertThat(lease.extend(master.lease(), Master.TERM)).isTrue();
            assertThat(lease.read().epoch()).isEqualTo(master.lease().epoch());
        }
        settleBranches(store, master);
        drainInbox(store, master);
        consumeByGrant(store, master);

        store.abandon(store.stage(Bytes.utf8("unused"), Master.TERM));
        assertThat(store.sweep(10)).isEqualTo(2);
        master.write(Change.NONE.withDedupKeys(List.of(new Change.DedupKey("old", Duration.ofHours(-1)))));
        assertThat(store.sweepDedupKeys(10)).isOne();
        store.register().update("key", value -> "value");
        assertThat(store.register().valueOf("key")).isEqualTo("value");
        assertThat(store.bytesHeld()).isZero();
        assertThat(store.wasWritten(master.lease(), master.next(Change.NONE).number() - 1))
                .isTrue();
        assertThat(lease.shorten(lease.read(), Master.TERM.dividedBy(2))).isTrue();
        lease.release(master.lease());
        store.nodeList().leave(Master.holder("a"));
    }

    private static void settleBranches(Store store, Master master) {
        Bytes awkward = Bytes.utf8("\0\\'\"");
        Body.Staged body = store.stage(awkward, Duration.ZERO);
        List<StoredMessage> added =
                master.add(ORDERS, message("1", body), message("2", new Body.Inline(awkward)), message(""));
        assertThat(StoreFixture.contents(store, ORDERS)).isEqualTo(added);
        assertThat(store.read(body)).isEqualTo(awkward);
        assertThat(store.lanes()).hasSize(1);
        List<Branch> branches = added.stream()
                .map(one -> Samples.branch(Samples.xid(one.envelope().messageId()), List.of(one)))
                .toList();
        master.write(Change.merge(branches.stream().map(Change::prepare).toList()));
        assertThat(store.branches()).hasSize(3);
        master.write(Change.merge(branches.stream().map(Change::commit).toList()));
        assertThat(StoreFixture.contents(store, ORDERS)).isEmpty();
    }

    private static void drainInbox(Store store, Master master) {
        Poster poster = new Poster("a/1");
        Stream.of("1", "2", "3")
                .forEach(text ->
                        poster.post(store, InboxChange.of(new InboxEntry.Send(Samples.adds(ORDERS, message(text))))));
        assertThat(store.inbox().wasPosted("a/1", 3)).isTrue();
        List<InboxRow> rows = store.inbox().read().rows();
        assertThat(rows).hasSize(3);
        master.write(Change.merge(rows.stream().map(Change::draining).toList()));
        master.remove(StoreFixture.contents(store, ORDERS).toArray(StoredMessage[]::new));
    }

    private static void consumeByGrant(Store store, Master master) {
        List<StoredMessage> added = master.add(ORDERS, message("1"), message("2"));
        List<Grant> grants = added.stream()
                .map(one -> new Grant(new Grant.Id("a", one.sequence()), one.position(), Bytes.EMPTY))
                .toList();
        master.write(Change.NONE.withGrants(grants, List.of()));
        assertThat(store.grants().all()).extracting(Grant.Row::message).isEqualTo(added);
        new Poster("a00000002")
                .post(
                        store,
                        InboxChange.of(new InboxEntry.Send(
                                List.of(), List.of(added.get(0).sequence()))));
        assertThat(store.grants()
                        .revoke(grants.stream().map(Grant::id).toList())
                        .values())
                .containsExactlyInAnyOrder(Grant.State.CONSUMED, Grant.State.REVOKED);
        master.write(Change.merge(List.of(
                Change.draining(store.inbox().read().rows().get(0)),
                Samples.removing(added.toArray(StoredMessage[]::new)).withGrants(List.of(), grants))));
    }
}
