package io.holdfast.benchmarks.failover;

import static io.holdfast.testkit.Samples.ORDERS;
import static io.holdfast.testkit.Samples.adding;
import static io.holdfast.testkit.Samples.message;
import static io.holdfast.testkit.StoreFixture.assertFails;
import static io.holdfast.testkit.StoreFixture.contents;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.model.Batch;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchSummary;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.store.LeaseState;
import io.holdfast.internal.store.Store;
import io.holdfast.testkit.FaultProxy;
import io.holdfast.testkit.GaleraCluster;
import io.holdfast.testkit.GaleraMember;
import io.holdfast.testkit.Master;
import io.holdfast.testkit.Poster;
import io.holdfast.testkit.Samples;
import io.holdfast.testkit.StoreFixture;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stores on different members, one of which is made to lag. Each race is forced, not left to chance. */
abstract class GaleraStoreCases {
    private final GaleraCluster cluster;
    private final GaleraMember ahead;
    private final GaleraMember behind;
    private final List<StoreFixture> fixtures = new CopyOnWriteArrayList<>();
    private String database;

    GaleraStoreCases(GaleraCluster cluster) {
        this.cluster = cluster;
        this.ahead = cluster.member(0);
        this.behind = cluster.member(1);
    }

    @BeforeEach
    void createDatabase() throws SQLException {
        cluster.mend();
        database = cluster.createDatabase();
    }

    @AfterEach
    void dropDatabase() throws SQLException {
        fixtures.forEach(StoreFixture::close);
        ahead.run("DROP DATABASE " + database);
    }

    @Test
    void aStaleMasterOnAMemberThatHasYetToSeeTheTakeoverCommitsNothing() throws Exception {
        try (FaultProxy proxy = FaultProxy.to(behind.port())) {
            Store successor = open(ahead.url(database));
            Store stale = open(proxy);
            Master former = Master.takeOver(stale, "a");
            former.add(ORDERS, message("in time"));
            Batch late = former.next(adding(ORDERS, message("stale")));
            CompletableFuture<Boolean> atCommit = new CompletableFuture<>();
            proxy.stallBeforeRequest(packet -> isCommit(packet) && atCommit.complete(true));
            CompletableFuture<Boolean> write = inBackground(() -> {
                stale.write(former.lease(), late);
                return true;
            });
            until(atCommit::isDone);

            AutoCloseable lag = behind.lagBehind(ahead);
            try (lag) {
                Master.takeOver(successor, "b");
                String replicated = behind.status("wsrep_replicated");
                proxy.restore();
                // The commit has gone to the cluster, so no local lock can be what stops it.
                until(() -> !behind.status("wsrep_replicated").equals(replicated));
            }

            assertThatThrownBy(write::join)
                    .cause()
                    .isInstanceOfSatisfying(
                            StoreException.class, e -> assertThat(e.kind()).isEqualTo(Kind.OUTCOME_UNKNOWN));
            assertThat(stale.wasWritten(former.lease(), late.number())).isFalse();
            assertFails(Kind.NOT_MASTER, () -> stale.write(former.lease(), late));
            for (GaleraMember member : cluster.members()) {
                assertThat(ids(open(member.url(database)))).containsExactly("ID:in time");
            }
        }
    }

    @Test
    void aTakeoverOnALaggingMemberStartsFromTheLastBatchAndFencesTheMaster() throws Exception {
        Store first = open(ahead.url(database));
        Store second = open(behind.url(database));
        Master former = Master.takeOver(first, "a");
        LeaseState seen = second.leaseRow().read();

        var claimed = whileBehind(
                () -> former.add(ORDERS, message("unapplied")),
                () -> second.leaseRow().claim(seen, Master.holder("b"), Master.token(), Master.TERM));

        assertThat(claimed.orElseThrow().lastBatch()).isEqualTo(former.lease().lastBatch() + 1);
        assertFails(Kind.NOT_MASTER, () -> former.add(ORDERS, message("stale")));
        assertThat(ids(second)).containsExactly("ID:unapplied");
    }

    @Test
    void aLaggingMemberGivesNoStaleAnswer() throws Exception {
        Store writer = open(ahead.url(database));
        Store reader = open(behind.url(database));
        Master master = Master.takeOver(writer, "a");
        Branch listed = Samples.branch(Samples.xid("listed"), List.of(), message("x"));
        Branch sought = Samples.branch(Samples.xid("sought"), List.of(), message("y"));

        assertThat(whileBehind(() -> master.write(Change.prepare(listed)), reader::branches))
                .extracting(BranchSummary::id)
                .containsExactly(listed.id());
        assertThat(whileBehind(
                        () -> new Poster("w").post(writer, InboxChange.prepare(sought)),
                        () -> reader.inbox().wasPosted("w", 1)))
                .isTrue();
        assertThat(whileBehind(() -> master.add(ORDERS, message("paged")), () -> ids(reader)))
                .containsExactly("ID:paged");
        long number = master.next(adding(ORDERS)).number();
        assertThat(whileBehind(
                        () -> master.add(ORDERS, message("asked after")),
                        () -> reader.wasWritten(master.lease(), number)))
                .isTrue();
    }

    @Test
    void readsStayCausalWhenTheDriverMovesToAnotherMemberUnasked() throws Exception {
        try (FaultProxy proxy = FaultProxy.to(cluster.member(2).port())) {
            Store writer = open(ahead.url(database));
            Store mover = open(GaleraCluster.url(database, proxy.port(), behind.port()));
            // The link's next call is then setAutoCommit, which the driver repeats on a new session with no error.
            long epoch = Master.takeOver(mover, "a").lease().epoch();
            proxy.cut();

            LeaseState seen = whileBehind(() -> Master.takeOver(writer, "b"), mover.leaseRow()::read);

            assertThat(seen.epoch()).isEqualTo(epoch + 1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"CREATE VIEW", "RENAME TABLE"})
    void storesThatMakeTheSameViewAtOnceLeaveTheClusterWriting(String statement) throws Exception {
        try (FaultProxy proxy = FaultProxy.to(behind.port())) {
            CompletableFuture<Boolean> reached = new CompletableFuture<>();
            proxy.stallBeforeRequest(packet -> holds(packet, statement) && reached.complete(true));
            CompletableFuture<Store> late = inBackground(() -> open(proxy));
            until(reached::isDone);

            AutoCloseable lag = behind.lagBehind(ahead);
            try (lag) {
                open(ahead.url(database));
                String replicated = behind.status("wsrep_replicated");
                proxy.restore();
                // Its statement now waits for its turn, behind the other store's.
                until(() -> !behind.status("wsrep_replicated").equals(replicated));
            }

            until(late::isDone);
            assertEachMemberHasTheViewsAndNoOthers(late.join());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"CREATE VIEW", "RENAME TABLE"})
    void aReplyThatIsLostCostsNoView(String statement) throws Exception {
        try (FaultProxy proxy = FaultProxy.to(ahead.port())) {
            CompletableFuture<Boolean> reached = new CompletableFuture<>();
            proxy.cutAfterRequest(packet -> holds(packet, statement) && reached.complete(true));

            Store store = open(proxy);

            assertThat(reached).isDone();
            assertEachMemberHasTheViewsAndNoOthers(store);
        }
    }

    @Test
    void theDraftOfANodeThatDiedIsDropped() throws Exception {
        ahead.run("CREATE VIEW %s.HF_DEPTHS_0123456789ABCDEF AS SELECT 1".formatted(database));

        assertEachMemberHasTheViewsAndNoOthers(open(ahead.url(database), Map.of("tablePrefix", database + ".HF_")));
    }

    private void assertEachMemberHasTheViewsAndNoOthers(Store store) throws SQLException {
        Master.takeOver(store, "a").add(ORDERS, message("counted"));
        for (GaleraMember member : cluster.members()) {
            member.catchUp();
            assertThat(member.run("SELECT table_name FROM information_schema.views WHERE table_schema = '%s'"
                            .formatted(database)))
                    .containsExactlyInAnyOrder("HF_DEPTHS", "HF_DEAD_LETTERS", "hf_send");
            assertThat(member.run("SELECT depth FROM %s.HF_DEPTHS".formatted(database)))
                    .containsExactly("1");
        }
    }

    @Test
    void whatHoldsOnOneMemberOnlyIsNotUsed() {
        Store store = open(ahead.url(database));
        Master.takeOver(store, "a");

        assertThat(store.leaseRow().read().session()).isNull();
        assertThatThrownBy(() -> open(ahead.url(database), Map.of("locker", "ROW-LOCK")))
                .hasMessageContaining("a lock holds on one member only");
        assertThatThrownBy(() -> open(GaleraCluster.url(database, ahead.port()) + "&transactionReplay=true"))
                .hasMessageContaining("With transactionReplay");
    }

    /** Asks the lagging member after the write, and lets it catch up only when it has answered or is seen to wait. */
    private <T> T whileBehind(Runnable write, Supplier<T> question) throws Exception {
        String waiting =
                "SELECT id FROM information_schema.processlist WHERE db = '%s' AND info IS NOT NULL AND time_ms > 100"
                        .formatted(database);
        CompletableFuture<T> answer;
        AutoCloseable lag = behind.lagBehind(ahead);
        try (lag) {
            write.run();
            answer = inBackground(question);
            until(() -> answer.isDone() || !behind.run(waiting).isEmpty());
        }
        return answer.join();
    }

    private Store open(FaultProxy proxy) {
        return open("jdbc:mariadb://127.0.0.1:%d/%s".formatted(proxy.port(), database));
    }

    private Store open(String url) {
        return open(url, Map.of());
    }

    private Store open(String url, Map<String, String> more) {
        Map<String, String> settings = new HashMap<>(cluster.store(url));
        // So that a slow machine does not end the transaction that a test holds open.
        settings.put("leaseMillis", Long.toString(Master.TERM.toMillis()));
        settings.putAll(more);
        StoreFixture fixture = new StoreFixture(settings);
        fixtures.add(fixture);
        return fixture.open();
    }

    private static List<String> ids(Store store) {
        return contents(store, ORDERS).stream()
                .map(stored -> stored.envelope().messageId())
                .toList();
    }

    private static boolean holds(byte[] packet, String text) {
        return new String(packet, ISO_8859_1).contains(text);
    }

    private static boolean isCommit(byte[] packet) {
        return new String(packet, ISO_8859_1).toUpperCase(Locale.ROOT).endsWith("COMMIT");
    }

    private static <T> CompletableFuture<T> inBackground(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, task -> new Thread(task).start());
    }

    private static void until(Callable<Boolean> condition) {
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(20))
                .atMost(Cluster.TIMEOUT)
                .until(condition);
    }
}
