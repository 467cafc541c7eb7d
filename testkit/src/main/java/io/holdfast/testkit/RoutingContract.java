package io.holdfast.testkit;

import static io.holdfast.internal.model.StoreException.Kind.DAMAGED;
import static io.holdfast.testkit.Samples.ORDERS;
import static io.holdfast.testkit.Samples.branch;
import static io.holdfast.testkit.Samples.message;
import static io.holdfast.testkit.Samples.randomBytes;
import static io.holdfast.testkit.StoreFixture.assertFails;
import static io.holdfast.testkit.StoreFixture.contents;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchSummary;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.MultiStoreTransaction;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.model.Timer;
import io.holdfast.internal.store.Register;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the master routes and finds messages by: timers, ids, subscriptions and duplicate keys. */
abstract class RoutingContract extends StoreCase {
    private static final Subscription NEWS = new Subscription(
            "id1",
            new Subscription.Key("client", "Näme"),
            DestinationName.topic("news"),
            "a = 'ü'",
            "client c",
            true,
            Subscription.State.ACTIVE);

    RoutingContract(StoreContract subject) {
        super(subject);
    }

    private static Envelope timed(String id, long dueAt, long expiresAt) {
        return new Envelope(id, Samples.PRIORITY, 1, dueAt, expiresAt, null, Bytes.EMPTY, new Body.Inline(Bytes.EMPTY));
    }

    @Test
    void aFactGivesWayOnlyToAHigherVersion() {
        Register.Fact first = new Register.Fact("place/QÜ '; \u0000", 2, "a");
        Register.Fact otherCase = new Register.Fact("place/Qü '; \u0000", 1, "");
        assertThat(store.register().offer(List.of(first, otherCase))).containsExactly(first, otherCase);
        assertThat(store.register()
                        .offer(List.of(new Register.Fact(first.key(), 2, "b"), new Register.Fact(first.key(), 1, "c"))))
                .containsExactly(first, first);
        Register.Fact later = new Register.Fact(first.key(), 3, "d");
        store.register().offer(List.of(later));
        restart();

        assertThat(store.register().all()).containsExactlyInAnyOrder(later, otherCase);
        assertThat(store.register().find(first.key())).contains(later);
        assertThat(store.register().find("other")).isEmpty();
    }

    @Test
    void theXidsBranchReplacesItsIntentAndLeavesACommitRecord() {
        MultiStoreTransaction multiStore =
                new MultiStoreTransaction("0123", "a", List.of("b", "c/q-x"), Samples.xid("x"));
        Branch intent = multiStore.branch(MultiStoreTransaction.Step.INTENT, "node-a", 1);
        Branch head = new Branch(
                Samples.xid("x"),
                "node-a",
                1,
                Samples.adds(ORDERS, message("m")),
                List.of(),
                Branch.State.PREPARED,
                multiStore);
        Change taking = Change.merge(List.of(Change.rollback(intent), Change.prepare(head)));
        master.write(Change.prepare(intent));
        master.write(taking);
        restart();

        assertThat(store.branch(head.id())).contains(head);
        master.write(Change.commit(head));
        assertThat(store.branches())
                .extracting(BranchSummary::id)
                .containsExactly(multiStore.idOf(MultiStoreTransaction.Step.COMMIT_RECORD));
        assertThat(store.destinations()).containsExactly(ORDERS);
        assertThatThrownBy(() -> master.write(taking)).hasMessageContaining("not prepared");
        assertThat(store.branch(head.id())).isEmpty();
    }

    @Test
    void timersArePagedByTimeAndGoWithTheirMessages() {
        List<StoredMessage> added =
                master.add(ORDERS, timed("ID:a", 0, 30), timed("ID:b", 10, 40), timed("ID:c", 50, 10), message("none"));
        List<Timer> timers = List.of(
                new Timer(10, added.get(1).position()),
                new Timer(10, added.get(2).position()),
                new Timer(30, added.get(0).position()));

        assertThat(store.timers(Timer.BEFORE_ALL, 10)).isEqualTo(timers);
        assertThat(store.timers(timers.get(0), 1)).containsExactly(timers.get(1));
        assertThat(ids()).containsExactly("ID:a", "ID:none");

        Branch branch = Samples.branch(Samples.xid("x"), added.subList(0, 2));
        master.write(Change.prepare(branch));
        master.remove(added.get(2));
        restart();
        master.write(Change.commit(store.branch(branch.id()).orElseThrow()));
        assertThat(store.timers(Timer.BEFORE_ALL, 10)).isEmpty();
    }

    @Test
    void aMessageIsFoundByItsIdAndReplacedInItsPlace() {
        List<StoredMessage> added = master.add(ORDERS, message("a"), message("b"));
        Envelope other = message("a", new Body.Inline(Bytes.utf8("other")));

        master.write(Change.of(
                List.of(Change.Add.as(added.get(0)).with(other)),
                List.of(added.get(0).ref())));

        assertThat(store.locate("ID:a")).containsExactly(added.get(0).position());
        assertThat(store.locate("ID:c")).isEmpty();
        assertThat(contents(store, ORDERS)).extracting(StoredMessage::envelope).containsExactly(other, message("b"));
    }

    @Test
    void aSubscriptionIsKeptUntilItIsPurgedWithItsDestination() {
        master.write(Change.recording(NEWS));
        master.remove(master.add(NEWS.queue(), message("a")).get(0));
        assertThat(store.subscriptions()).containsExactly(NEWS);
        master.write(Change.recording(NEWS.in(Subscription.State.ENDED)));
        assertThat(store.subscriptions()).containsExactly(NEWS.in(Subscription.State.ENDED));

        master.write(Change.recording(NEWS.in(Subscription.State.PURGED)));

        assertThat(store.subscriptions()).isEmpty();
        assertThat(store.depths()).isEmpty();
        master.add(ORDERS, message("b"));
        master.add(NEWS.queue(), message("c"));
        assertThat(ids()).containsExactly("ID:b");
    }

    @Test
    void aSharedBodyGoesWithTheLastOfItsMessages() {
        Body.Shared shared = new Body.Shared(Body.Shared.ID_PREFIX + "1", randomBytes(1000));
        Body.Staged stored = new Body.Staged(shared.id(), 1000);
        master.add(ORDERS, message("a", shared), message("b", shared));
        List<StoredMessage> rows = contents(store, ORDERS);
        assertThat(rows).extracting(row -> row.envelope().body()).containsExactly(stored, stored);

        master.remove(rows.get(0));
        assertThat(store.read(stored)).isEqualTo(shared.bytes());
        master.remove(rows.get(1));
        assertFails(DAMAGED, () -> store.read(stored));
    }

    @Test
    void duplicateKeysAreRememberedForTheirWindow() {
        Duration over = Duration.ofHours(-1);
        master.write(Change.NONE.withDedupKeys(List.of(
                new Change.DedupKey("live", Duration.ofHours(1)),
                new Change.DedupKey("old", over),
                new Change.DedupKey("again", over))));
        master.write(Change.NONE.withDedupKeys(List.of(new Change.DedupKey("again", Duration.ofHours(1)))));

        assertThat(store.rememberedDedupKeys(Set.of("live", "old", "again", "new")))
                .containsExactlyInAnyOrder("live", "again");
        assertThat(store.dedupKeys("", 2)).extracting(Change.DedupKey::key).containsExactly("again", "live");
        assertThat(store.dedupKeys("again", 10))
                .extracting(key -> key.window().toMinutes() > 50)
                .containsExactly(true, false);
        assertThat(store.sweepDedupKeys(10)).isOne();
        assertThat(store.sweepDedupKeys(10)).isZero();
    }

    @Test
    void manyDuplicateKeysAreLookedUpTogether() {
        List<String> keys =
                IntStream.range(0, 129).mapToObj(number -> "key" + number).toList();
        List<String> known = keys.subList(30, 100);
        master.write(Change.NONE.withDedupKeys(known.stream()
                .map(key -> new Change.DedupKey(key, Duration.ofHours(1)))
                .toList()));

        assertThat(store.rememberedDedupKeys(Set.copyOf(keys))).containsExactlyInAnyOrderElementsOf(known);
    }

    @Test
    void largeBodiesThatABatchBringsAlongGoWithTheirLastMessage() {
        List<Body.Shared> bodies = IntStream.of(17_000, 1_100_000, 20_000)
                .mapToObj(length -> new Body.Shared(Body.Shared.ID_PREFIX + length, randomBytes(length)))
                .toList();
        // A writer that is busy sends a Batch in another way, where it can.
        for (int round = 0; round < 20; round++) {
            master.write(Change.FENCE_ONLY);
        }
        List<StoredMessage> added = master.add(
                ORDERS,
                bodies.stream().map(body -> message("of " + body.id(), body)).toArray(Envelope[]::new));
        master.remove(added.get(2));

        bodies.subList(0, 2)
                .forEach(body -> assertThat(store.read(new Body.Staged(body.id(), body.length())))
                        .isEqualTo(body.bytes()));
        master.remove(added.get(0), added.get(1));
        bodies.forEach(body ->
                assertFails(StoreException.Kind.DAMAGED, () -> store.read(new Body.Staged(body.id(), body.length()))));
    }
}
