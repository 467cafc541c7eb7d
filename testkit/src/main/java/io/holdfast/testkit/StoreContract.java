package io.holdfast.testkit;

import static io.holdfast.internal.store.StoreException.Kind.CONFLICT;
import static io.holdfast.internal.store.StoreException.Kind.DAMAGED;
import static io.holdfast.internal.store.StoreException.Kind.NOT_MASTER;
import static io.holdfast.internal.store.StoreException.Kind.REJECTED;
import static io.holdfast.testkit.Samples.ORDERS;
import static io.holdfast.testkit.Samples.PRIORITY;
import static io.holdfast.testkit.Samples.adding;
import static io.holdfast.testkit.Samples.adds;
import static io.holdfast.testkit.Samples.branch;
import static io.holdfast.testkit.Samples.message;
import static io.holdfast.testkit.Samples.randomBytes;
import static io.holdfast.testkit.Samples.xid;
import static io.holdfast.testkit.StoreFixture.assertFails;
import static io.holdfast.testkit.StoreFixture.contents;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.lease.Election;
import io.holdfast.internal.store.Batch;
import io.holdfast.internal.store.Body;
import io.holdfast.internal.store.Branch;
import io.holdfast.internal.store.BranchId;
import io.holdfast.internal.store.BranchSummary;
import io.holdfast.internal.store.Bytes;
import io.holdfast.internal.store.Change;
import io.holdfast.internal.store.Depth;
import io.holdfast.internal.store.DestinationName;
import io.holdfast.internal.store.Envelope;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.store.InboxRow;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.store.LeaseRow;
import io.holdfast.internal.store.LeaseState;
import io.holdfast.internal.store.Post;
import io.holdfast.internal.store.Roster;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoredMessage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** What every Store promises. A subclass says only where to find an empty one. */
@SuppressWarnings("NullAway.Init") // JUnit sets the fields before each test.
public abstract class StoreContract {
    private Map<String, String> settings;
    private StoreFixture fixture;
    private Store store;
    private Master master;

    /** Returns the settings of a Store that holds nothing yet. */
    protected abstract Map<String, String> emptyStore();

    /** Is called with each test's settings once its Stores are closed. */
    protected void discard(Map<String, String> used) {}

    @BeforeEach
    final void openStore() {
        settings = emptyStore();
        fixture = new StoreFixture(settings);
        store = fixture.open();
        master = Master.takeOver(store, "a");
    }

    @AfterEach
    final void closeStores() {
        if (fixture != null) {
            fixture.close();
            discard(settings);
        }
    }

    private void restart() {
        store = fixture.reopen();
        master = Master.takeOver(store, "b");
    }

    private List<String> ids() {
        return contents(store, ORDERS).stream()
                .map(stored -> stored.envelope().messageId())
                .toList();
    }

    @Nested
    class Messages {
        @Test
        void keepEveryFieldAcrossARestart() {
            Envelope full = new Envelope(
                    "ID:full",
                    9,
                    11,
                    22,
                    Long.MAX_VALUE,
                    "group-1",
                    randomBytes(Envelope.MAX_HEADER_BYTES),
                    new Body.Inline(randomBytes(Body.MAX_INLINE_BYTES)));
            Envelope bare = new Envelope("ID:bare", 9, 0, 0, 0, null, Bytes.EMPTY, new Body.Inline(Bytes.EMPTY));
            List<StoredMessage> added = master.add(ORDERS, full, bare);
            UUID id = store.open().id();

            restart();

            assertThat(store.page(ORDERS, 9, 0, Long.MAX_VALUE, 10)).isEqualTo(added);
            assertThat(store.open().id()).isEqualTo(id);
        }

        @Test
        void arePagedByPriorityAndSequenceWithinBothBounds() {
            List<StoredMessage> added = master.add(ORDERS, message("1"), message("2"), message("3"), message("4"));
            long first = added.get(0).sequence();

            assertThat(store.page(ORDERS, PRIORITY, 0, Long.MAX_VALUE, 2)).isEqualTo(added.subList(0, 2));
            assertThat(store.page(ORDERS, PRIORITY, first, first + 2, 10)).isEqualTo(added.subList(1, 3));
            assertThat(store.page(ORDERS, PRIORITY + 1, 0, Long.MAX_VALUE, 10)).isEmpty();
            assertThat(contents(store, DestinationName.queue("never used"))).isEmpty();
        }

        @Test
        void neverReuseASequenceEvenAfterTheStoreRanEmpty() {
            StoredMessage first = master.add(ORDERS, message("1")).get(0);
            master.remove(first);

            restart();

            assertThat(ids()).isEmpty();
            assertThat(master.add(ORDERS, message("2")).get(0).sequence()).isGreaterThan(first.sequence());
        }

        @Test
        void stayApartUnderNamesThatLookAlike() {
            List<DestinationName> names = new ArrayList<>();
            for (String name : List.of(
                    "a",
                    "A",
                    "a ",
                    "\u00e4",
                    "a\u0308",
                    "a\0",
                    "\ud83d\udce6",
                    "'; DROP TABLE x; --",
                    "{prefix}",
                    "\u4e00".repeat(1000))) {
                names.add(DestinationName.queue(name));
            }
            names.add(new DestinationName(DestinationName.Kind.SUBSCRIPTION, "a"));
            Map<DestinationName, List<StoredMessage>> added = new HashMap<>();
            names.forEach(name -> added.put(name, master.add(name, message(name.digest()))));

            restart();

            names.forEach(name -> assertThat(contents(store, name)).isEqualTo(added.get(name)));
            assertThat(store.depths()).extracting(Depth::destination).containsExactlyInAnyOrderElementsOf(names);
        }

        @Test
        void changeWholeOrNotAtAll() {
            List<StoredMessage> added = master.add(ORDERS, message("gone"), message("kept"));
            master.remove(added.get(0));
            DestinationName fresh = DestinationName.queue("fresh");

            assertFails(
                    CONFLICT,
                    () -> master.write(Change.of(
                            adds(fresh, message("new")),
                            List.of(added.get(1).ref(), added.get(0).ref()))));

            assertThat(ids()).containsExactly("ID:kept");
            assertThat(contents(store, fresh)).isEmpty();
            assertThat(master.add(fresh, message("retried"))).isEqualTo(contents(store, fresh));
        }

        @Test
        void keepTheirDeliveryCount() {
            List<StoredMessage> added = master.add(ORDERS, message("counted"), message("gone"));
            master.remove(added.get(1));

            master.write(Change.counting(added.stream()
                    .map(stored -> new Change.Count(stored.ref(), 3))
                    .toList()));

            assertThat(contents(store, ORDERS))
                    .extracting(StoredMessage::deliveryCount)
                    .containsExactly(3);
        }

        @Test
        void comeAndGoInThousandsInOneBatch() {
            List<StoredMessage> added = master.add(
                    ORDERS,
                    IntStream.range(0, 2500).mapToObj(i -> message("m" + i)).toArray(Envelope[]::new));
            assertThat(contents(store, ORDERS)).isEqualTo(added);

            master.remove(added.toArray(StoredMessage[]::new));

            assertThat(store.depths()).containsExactly(new Depth(ORDERS, 0, 0));
        }

        @Test
        void haveAHorizonThatATakeoverLowersToTheLastSequence() {
            assertThat(store.horizon(ORDERS)).isZero();
            StoredMessage last = master.add(ORDERS, message("1"), message("2")).get(1);
            master.write(Change.moving(List.of(new Change.Horizon(ORDERS, Long.MAX_VALUE))));
            assertThat(store.horizon(ORDERS)).isEqualTo(Long.MAX_VALUE);

            restart();

            assertThat(store.horizon(ORDERS)).isEqualTo(last.sequence());
        }
    }

    @Nested
    class LargeBodies {
        private final Bytes bytes = randomBytes(1_300_000);

        @Test
        void areStoredOnceAndGoWithTheLastMessage() {
            Body.Staged body = store.stage(bytes, Duration.ofHours(1));
            List<StoredMessage> added = master.add(ORDERS, message("1", body), message("2", body));
            restart();
            assertThat(contents(store, ORDERS)).isEqualTo(added);

            master.remove(added.get(0));
            assertThat(store.sweep(10)).isZero();
            assertThat(store.read(body)).isEqualTo(bytes);

            master.remove(added.get(1));
            assertThat(store.sweep(10)).isOne();
            assertFails(DAMAGED, () -> store.read(body));
        }

        @Test
        void areSweptWhenNeverUsedButOnlyAfterTheirGrace() {
            Body.Staged awaited = store.stage(bytes, Duration.ofHours(1));
            Body.Staged abandoned = store.stage(bytes, Duration.ZERO);

            assertThat(store.sweep(10)).isOne();

            assertThat(store.read(awaited)).isEqualTo(bytes);
            assertFails(REJECTED, () -> master.add(ORDERS, message("late", abandoned)));
            store.abandon(awaited);
            assertThat(store.sweep(10)).isOne();
            assertThat(ids()).isEmpty();
        }

        @Test
        void areKeptByAPreparedBranch() {
            Branch committing = branch(xid("c"), List.of(), message("c", store.stage(bytes, Duration.ZERO)));
            Branch rollingBack = branch(xid("r"), List.of(), message("r", store.stage(bytes, Duration.ZERO)));
            master.write(Change.merge(List.of(Change.prepare(committing), Change.prepare(rollingBack))));
            assertThat(store.sweep(10)).isZero();

            List<StoredMessage> added =
                    master.write(Change.merge(List.of(Change.commit(committing), Change.rollback(rollingBack))));
            assertThat(store.sweep(10)).isOne();
            assertThat(store.read((Body.Staged) added.get(0).envelope().body())).isEqualTo(bytes);

            Branch consuming = branch(xid("consumer"), added);
            master.write(Change.prepare(consuming));
            master.write(Change.commit(consuming));
            assertThat(store.sweep(10)).isOne();
        }
    }

    @Nested
    class Branches {
        private Branch prepareOneInOneOut() {
            Branch branch = branch(xid("tx"), master.add(ORDERS, message("in")), message("out"));
            master.write(Change.prepare(branch));
            return branch;
        }

        @Test
        void surviveARestartAndHoldWhatTheyConsumed() {
            Branch branch = prepareOneInOneOut();

            restart();

            assertThat(store.branches()).extracting(BranchSummary::id).containsExactly(branch.id());
            assertThat(store.branch(branch.id())).contains(branch);
            assertThat(store.branch(xid("other"))).isEmpty();
            assertThat(contents(store, ORDERS)).extracting(StoredMessage::held).containsExactly(true);
            assertThat(store.depths()).containsExactly(new Depth(ORDERS, 1, 1));
        }

        @Test
        void keepAHeldMessageFromEveryoneElse() {
            prepareOneInOneOut();
            List<StoredMessage> held = contents(store, ORDERS);

            assertFails(CONFLICT, () -> master.remove(held.get(0)));
            assertFails(CONFLICT, () -> master.write(Change.prepare(branch(xid("rival"), held))));

            assertThat(store.branches()).extracting(BranchSummary::id).containsExactly(xid("tx"));
            assertThat(contents(store, ORDERS)).isEqualTo(held);
        }

        @Test
        void takeTheirSequenceAtCommitUnderALaterEpoch() {
            Branch branch = prepareOneInOneOut();
            restart();
            master.add(ORDERS, message("meanwhile"));

            master.write(Change.commit(store.branch(branch.id()).orElseThrow()));

            assertThat(ids()).containsExactly("ID:meanwhile", "ID:out");
            assertThat(store.branches()).isEmpty();
        }

        @Test
        void leaveOnlyTheDeliveryCountWhenRolledBack() {
            master.write(Change.rollback(prepareOneInOneOut()));

            assertThat(contents(store, ORDERS)).containsExactly(new StoredMessage(ORDERS, 1, message("in"), 1, false));
            assertThat(store.branches()).isEmpty();
        }

        @Test
        void arePreparedOnceAndSettledOnce() {
            Branch branch = branch(xid("tx"), List.of(), message("out"));
            master.write(Change.prepare(branch));
            assertFails(REJECTED, () -> master.write(Change.prepare(branch)));
            assertFails(
                    REJECTED, () -> master.write(Change.merge(List.of(Change.commit(branch), Change.commit(branch)))));

            master.write(Change.commit(branch));

            assertFails(REJECTED, () -> master.write(Change.commit(branch)));
            assertFails(REJECTED, () -> master.write(Change.rollback(branch)));
            assertThat(ids()).containsExactly("ID:out");
        }

        @Test
        void stayApartUnderXidsThatLookAlike() {
            List<BranchId> ids = List.of(
                    new BranchId(1, Bytes.utf8("ab"), Bytes.EMPTY),
                    new BranchId(1, Bytes.utf8("a"), Bytes.utf8("b")),
                    new BranchId(1, Bytes.utf8("ab\0"), Bytes.EMPTY),
                    new BranchId(1, Bytes.utf8("AB"), Bytes.EMPTY),
                    new BranchId(2, Bytes.utf8("ab"), Bytes.EMPTY),
                    new BranchId(Integer.MIN_VALUE, randomBytes(64), randomBytes(64)));

            ids.forEach(id -> master.write(Change.prepare(branch(id, List.of(), message("m")))));

            assertThat(store.branches()).extracting(BranchSummary::id).containsExactlyInAnyOrderElementsOf(ids);
        }

        @Test
        void mayBeLargerThanARowAndLeaveNothingBehind() {
            Body body = new Body.Inline(randomBytes(Body.MAX_INLINE_BYTES));
            Branch large = branch(
                    xid("large"),
                    List.of(),
                    IntStream.range(0, 100)
                            .mapToObj(i -> message("m" + i, body))
                            .toArray(Envelope[]::new));
            master.write(Change.prepare(large));
            master.write(Change.rollback(large));

            // Leftovers of the first would collide with the second.
            master.write(Change.prepare(large));

            assertThat(store.branch(large.id())).contains(large);
        }
    }

    @Nested
    class Posts {
        private final Poster poster = new Poster("w1");

        private void post(Change change) {
            poster.post(store, change);
        }

        private void drain() {
            for (boolean more = true; more; ) {
                Inbox.Page page = store.inbox().read();
                master.write(
                        Change.merge(page.rows().stream().map(Change::draining).toList()));
                more = page.more();
            }
        }

        private Change sending(Envelope... envelopes) {
            return Change.posting(new Post.Send(adds(ORDERS, envelopes)));
        }

        @Test
        void reachTheQueuesOnlyWhenDrainedAndThenOnceAndInOrder() {
            List<Envelope> sent =
                    IntStream.range(0, 600).mapToObj(i -> message("m" + i)).toList();
            post(Change.merge(sent.subList(0, 599).stream().map(this::sending).toList()));
            post(sending(sent.get(599)));
            restart();
            assertThat(ids()).isEmpty();
            InboxRow first = store.inbox().read().rows().get(0);

            drain();

            assertFails(CONFLICT, () -> master.write(Change.draining(first)));
            assertThat(contents(store, ORDERS))
                    .extracting(StoredMessage::envelope)
                    .isEqualTo(sent);
            assertThat(store.inbox().read().rows()).isEmpty();
        }

        @Test
        void canBeReadByWriterUpToWhereEachStoodAtOneMoment() {
            Poster other = new Poster("w2");
            other.post(store, sending(message("c")));
            post(Change.merge(List.of(sending(message("a")), sending(message("b")))));

            List<Inbox.End> ends = store.inbox().ends();
            post(sending(message("later")));

            assertThat(ends).containsExactly(new Inbox.End("w1", 2), new Inbox.End("w2", 1));
            assertThat(store.inbox().read(ends.get(0)).rows())
                    .extracting(InboxRow::number)
                    .containsExactly(1L, 2L);
            assertThat(store.inbox().read(ends.get(1)).rows())
                    .extracting(InboxRow::writer)
                    .containsExactly("w2");
        }

        @Test
        void areCountedSoThatARetryAddsNothing() {
            Batch first = new Batch(1, 0, sending(message("1")));
            assertThat(store.inbox().wasPosted("w1", 1)).isFalse();
            store.inbox().post("w1", first);
            drain();

            assertFails(NOT_MASTER, () -> store.inbox().post("w1", first));
            assertThat(store.inbox().wasPosted("w1", 1)).isTrue();
            assertThat(store.inbox().wasPosted("w1", 2)).isFalse();
            assertThat(store.inbox().read().rows()).isEmpty();
        }

        @Test
        void cannotTouchTheQueues() {
            List<StoredMessage> added = master.add(ORDERS, message("1"));

            assertFails(REJECTED, () -> post(adding(ORDERS, message("2"))));
            assertFails(REJECTED, () -> post(Change.prepare(branch(xid("tx"), added))));
        }

        @Test
        void mayBeLargeAndKeepTheirBodies() {
            Body.Staged staged = store.stage(randomBytes(20_000), Duration.ZERO);
            Envelope inline = message("inline", new Body.Inline(randomBytes(Body.MAX_INLINE_BYTES)));
            post(sending(Collections.nCopies(140, inline).toArray(Envelope[]::new)));
            post(sending(message("staged", staged)));
            assertThat(store.sweep(10)).isZero();
            assertThat(store.inbox().read().rows()).as("a page of bounded size").hasSize(1);

            drain();

            List<StoredMessage> stored = contents(store, ORDERS);
            assertThat(stored.subList(0, 140))
                    .extracting(StoredMessage::envelope)
                    .containsOnly(inline);
            assertThat(store.sweep(10)).isZero();
            master.remove(stored.get(140));
            assertThat(store.sweep(10)).isOne();
        }

        @Test
        void prepareAndDecideABranchOnce() {
            Branch sendsOnly =
                    branch(xid("standby"), List.of(), message("out", store.stage(randomBytes(20_000), Duration.ZERO)));
            Branch consuming = branch(xid("master"), master.add(ORDERS, message("in")), message("never"));
            post(Change.prepare(sendsOnly));
            master.write(Change.prepare(consuming));
            assertThat(store.branch(sendsOnly.id())).contains(sendsOnly);

            post(Change.posting(new Post.Decision(sendsOnly, true, false)));
            post(Change.posting(new Post.Decision(consuming, false, false)));

            assertThat(store.branches()).isEmpty();
            assertThat(store.sweep(10)).isZero();
            assertFails(REJECTED, () -> master.write(Change.commit(consuming)));
            assertFails(REJECTED, () -> post(Change.posting(new Post.Decision(sendsOnly, false, true))));
            assertThat(store.depths()).containsExactly(new Depth(ORDERS, 1, 1));
            drain();
            assertThat(ids()).containsExactly("ID:in", "ID:out");
            assertThat(store.depths()).containsExactly(new Depth(ORDERS, 2, 0));
        }

        @Test
        void keepAnOperatorsDecisionUntilItIsForgotten() {
            Branch branch = branch(xid("tx"), master.add(ORDERS, message("in")), message("out"));
            master.write(Change.prepare(branch));
            assertThat(store.forget(branch.id())).isFalse();

            post(Change.posting(new Post.Decision(branch, true, true)));
            drain();

            assertThat(ids()).containsExactly("ID:out");
            assertThat(store.branch(branch.id())).contains(branch.in(Branch.State.HEURISTIC_COMMIT));
            assertThat(store.branches())
                    .extracting(BranchSummary::state)
                    .containsExactly(Branch.State.HEURISTIC_COMMIT);
            assertFails(REJECTED, () -> master.write(Change.commit(branch)));
            assertThat(store.forget(branch.id())).isTrue();
            assertThat(store.branches()).isEmpty();
        }
    }

    @Nested
    class Fence {
        @Test
        void refusesADeposedMastersWritesAndRenewals() {
            StoredMessage message = master.add(ORDERS, message("before")).get(0);

            Master successor = Master.takeOver(fixture.open(), "b");

            assertThat(successor.lease().epoch()).isEqualTo(master.lease().epoch() + 1);
            assertFails(NOT_MASTER, () -> master.add(ORDERS, message("stale")));
            assertFails(NOT_MASTER, () -> master.remove(message));
            assertThat(store.leaseRow().extend(master.lease(), Master.TERM)).isFalse();
            store.leaseRow().release(master.lease());
            assertThat(store.leaseRow().read().liveHolder()).contains(Master.holder("b"));
            successor.add(ORDERS, message("after"));
            assertThat(ids()).containsExactly("ID:before", "ID:after");
        }

        @Test
        void losesNoConfirmedWriteAndAdmitsNoStaleOneWhenATakeoverRacesTheWriter() throws Exception {
            Store rival = fixture.open();
            for (int round = 0; round < 10; round++) {
                Master stale = Master.takeOver(store, "a");
                AtomicLong confirmed = new AtomicLong(stale.lease().lastBatch());
                CountDownLatch writing = new CountDownLatch(1);
                CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> assertFails(NOT_MASTER, () -> {
                    for (int i = 0; i < 100_000; i++) {
                        stale.add(ORDERS, message("m"));
                        confirmed.incrementAndGet();
                        writing.countDown();
                    }
                }));
                assertThat(writing.await(30, TimeUnit.SECONDS)).isTrue();

                Lease next = Master.takeOver(rival, "b").lease();

                writer.get(30, TimeUnit.SECONDS);
                assertThat(next.lastBatch()).isEqualTo(confirmed.get());
                assertThat(store.depths()).containsExactly(new Depth(ORDERS, confirmed.get(), 0));
            }
        }

        @Test
        void refusesAWrongTokenAndABatchOutOfTurn() {
            Lease lease = master.lease();
            Batch first = master.next(adding(ORDERS, message("1")));

            assertFails(NOT_MASTER, () -> store.write(new Lease(lease.epoch(), Master.token(), 0, 0), first));
            store.write(lease, first);
            assertFails(NOT_MASTER, () -> store.write(lease, first));
            assertThatThrownBy(() -> store.write(lease, new Batch(5, 4, first.change())))
                    .hasMessageContaining("lost commits");

            assertThat(ids()).containsExactly("ID:1");
        }

        @Test
        void refusesWritesAfterARelease() {
            store.leaseRow().release(master.lease());

            assertThat(store.leaseRow().read().liveHolder()).isEmpty();
            assertFails(NOT_MASTER, () -> master.add(ORDERS, message("late")));
            assertThat(store.leaseRow().extend(master.lease(), Master.TERM)).isFalse();
        }

        @Test
        void saysWhichBatchesWereWrittenEvenAfterATakeover() {
            master.add(ORDERS, message("1"));
            assertThat(store.wasWritten(master.lease(), 1)).isTrue();
            assertThat(store.wasWritten(master.lease(), 2)).isFalse();

            Master.takeOver(fixture.open(), "b").add(ORDERS, message("the successor's batch 2"));

            assertThat(store.wasWritten(master.lease(), 1)).isTrue();
            assertThat(store.wasWritten(master.lease(), 2)).isFalse();
        }
    }

    @Nested
    class Elections {
        private Supplier<Optional<Lease>> candidate(String nodeName) {
            LeaseRow row = fixture.open().leaseRow();
            Election election =
                    new Election(row, leaseIsFree -> leaseIsFree, Master.holder(nodeName), false, Master::token);
            return () -> election.tryAcquire(row.read(), Master.TERM);
        }

        @Test
        void letALeaseBeCutShortOnlyAsItWasSeen() {
            LeaseState stale = store.leaseRow().read();
            store.leaseRow().extend(master.lease(), Master.TERM.multipliedBy(2));
            assertThat(store.leaseRow().shorten(stale, Duration.ZERO)).isFalse();

            assertThat(store.leaseRow().shorten(store.leaseRow().read(), Duration.ZERO))
                    .isTrue();

            await().until(() -> store.leaseRow().read().liveHolder().isEmpty());
            assertThat(store.leaseRow().extend(master.lease(), Master.TERM)).isTrue();
        }

        @Test
        void haveARosterOfLiveNodes() {
            Roster roster = store.roster();
            long first = roster.announce(Master.holder("a"), Master.TERM);
            roster.announce(Master.holder("leaving"), Master.TERM);
            roster.announce(Master.holder("silent"), Duration.ofMillis(1));
            long again = roster.announce(Master.holder("a"), Master.TERM);
            roster.leave(Master.holder("leaving"));

            assertThat(again).isGreaterThanOrEqualTo(first);
            await().untilAsserted(() -> assertThat(roster.live()).containsExactly(new Roster.Entry("a", "a", again)));
        }

        @Test
        void waitsForTheLeaseToRunOut() {
            Supplier<Optional<Lease>> standby = candidate("b");
            assertThat(standby.get()).isEmpty();

            store.leaseRow().extend(master.lease(), Duration.ofMillis(200));

            await().until(() -> standby.get().isPresent());
            assertThat(store.leaseRow().read().timeLeft())
                    .isBetween(Master.TERM.minusMinutes(1), Master.TERM.plusSeconds(1));
        }

        @Test
        void failsIfTheLeaseWasRenewedSinceItWasSeen() {
            LeaseState seen = store.leaseRow().read();
            store.leaseRow().extend(master.lease(), Master.TERM.multipliedBy(2));

            assertThat(store.leaseRow().claim(seen, Master.holder("b"), Master.token(), Master.TERM))
                    .isEmpty();
        }

        @Test
        void remembersAHolderWhoseNameIsLongAndNotAscii() {
            String name = "\u4e00\ud83d\udce6\u00e4".repeat(25);
            Holder holder = new Holder(name, "1@1", Master.token());

            store.leaseRow().claim(store.leaseRow().read(), holder, Master.token(), Master.TERM);

            assertThat(store.leaseRow().read().liveHolder()).contains(holder);
        }

        @Test
        void hasOneWinnerAmongRacingNodes() throws Exception {
            List<Callable<Optional<Lease>>> tries = Stream.of("b", "c", "d", "e")
                    .map(this::candidate)
                    .<Callable<Optional<Lease>>>map(candidate -> candidate::get)
                    .toList();
            ExecutorService threads = Executors.newFixedThreadPool(tries.size());
            try {
                Lease held = master.lease();
                for (int round = 0; round < 10; round++) {
                    store.leaseRow().release(held);
                    List<Lease> won = new ArrayList<>();
                    for (Future<Optional<Lease>> result : threads.invokeAll(tries)) {
                        result.get().ifPresent(won::add);
                    }
                    assertThat(won).hasSize(1);
                    held = won.get(0);
                }
            } finally {
                threads.shutdown();
            }
        }
    }
}
