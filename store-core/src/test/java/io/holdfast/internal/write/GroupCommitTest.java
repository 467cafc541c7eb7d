package io.holdfast.internal.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.internal.model.Batch;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.store.ScriptedStore;
import io.holdfast.internal.work.ManualScheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class GroupCommitTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    private final ManualScheduler scheduler = new ManualScheduler();
    private final ScriptedStore store = new ScriptedStore();
    private final List<Long> announced = new ArrayList<>();
    private final List<String> fenced = new ArrayList<>();
    private GroupCommit<Change> writer;
    private UnaryOperator<Change> routing = UnaryOperator.identity();
    private Runnable afterAnnouncing = () -> {};
    private Runnable beforeFencing = () -> {};

    @BeforeEach
    void start() {
        start(BatchWindow.NONE);
    }

    private void start(BatchWindow window) {
        Lease lease = new Lease(1, "token", 0, 100);
        BatchSink<Change> routed = new BatchSink<>() {
            @Override
            public Change merge(List<Change> changes) {
                return Change.merge(changes);
            }

            @Override
            public Change route(Change change) {
                return routing.apply(change);
            }

            @Override
            public boolean fits(Change change) {
                return routing.apply(change).weight() <= 4 * GroupCommit.MAX_BATCH_BYTES;
            }

            @Override
            public boolean write(long batchNumber, long previousRow, Change change) {
                Batch stored = new Batch(batchNumber, previousRow, change).persistentPart();
                if (stored.change().equals(Change.NONE)) {
                    return false;
                }
                store.write(lease, stored);
                return true;
            }

            @Override
            public boolean wasWritten(long batchNumber) {
                return store.wasWritten(lease, batchNumber);
            }
        };
        writer = new GroupCommit<>(routed, 0, 100, TIMEOUT, window, scheduler, new GroupCommit.Listener<>() {
            @Override
            public void committed(long batchNumber, long previousRow, Change change) {
                new Batch(batchNumber, previousRow, change)
                        .added()
                        .forEach(message -> announced.add(message.sequence()));
                afterAnnouncing.run();
            }

            @Override
            public void fenced(String reason) {
                beforeFencing.run();
                fenced.add(reason);
            }
        });
        writer.start();
    }

    private static void assertWritten(List<CompletableFuture<Void>> results) {
        assertThat(results).allSatisfy(result -> assertThat(result).isCompleted());
    }

    private CompletableFuture<Void> send(String id) {
        return send(id, 0);
    }

    private CompletableFuture<Void> send(String id, int bytes) {
        Envelope envelope =
                new Envelope(id, 4, 0, 0, 0, null, Bytes.wrap(new byte[bytes]), new Body.Inline(Bytes.EMPTY));
        return writer.submit(Change.of(List.of(new Change.Add(DestinationName.queue("q"), envelope)), List.of()));
    }

    private static List<String> ids(Batch batch) {
        return batch.change().adds().stream()
                .map(add -> add.envelope().messageId())
                .toList();
    }

    private List<List<String>> batches() {
        return store.written.stream().map(GroupCommitTest::ids).toList();
    }

    private static Kind failureOf(CompletableFuture<Void> result) {
        assertThat(result).isCompletedExceptionally();
        return StoreException.of(catchThrowable(result::join)).kind();
    }

    private Consumer<Batch> once(Runnable action) {
        AtomicBoolean done = new AtomicBoolean();
        return batch -> {
            if (!done.getAndSet(true)) {
                action.run();
            }
        };
    }

    private static void fail(Kind kind) {
        throw new StoreException(kind, "scripted " + kind);
    }

    @Test
    void writesAtOnceWhenIdleAndGathersWhatArrivesMeanwhile() {
        List<CompletableFuture<Void>> later = new ArrayList<>();
        store.beforeWrite = once(() -> later.addAll(List.of(send("b"), send("c"))));
        CompletableFuture<Void> first = send("a");
        assertThat(first).isNotDone();

        scheduler.run();

        assertThat(batches()).containsExactly(List.of("a"), List.of("b", "c"));
        assertThat(announced).containsExactly(101L, 102L, 103L);
        assertThat(first).isCompleted();
        assertThat(later).allSatisfy(result -> assertThat(result).isCompleted());
    }

    /** Returns the Batches that the store is given, and has the store refuse those with a message "bad". */
    private List<List<String>> refuseBad() {
        List<List<String>> tried = new ArrayList<>();
        store.beforeWrite = batch -> {
            tried.add(ids(batch));
            if (ids(batch).contains("bad")) {
                fail(Kind.REJECTED);
            }
        };
        return tried;
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 13, 31})
    void aRefusedBatchIsHalvedUntilTheChangeAtFaultIsAlone(int atFault) {
        List<List<String>> tried = refuseBad();
        List<String> sent = IntStream.range(0, 32)
                .mapToObj(i -> i == atFault ? "bad" : "m" + i)
                .toList();
        List<CompletableFuture<Void>> results =
                new ArrayList<>(sent.stream().map(this::send).toList());

        scheduler.advance(Duration.ofMillis(10));

        assertThat(failureOf(results.remove(atFault))).isEqualTo(Kind.REJECTED);
        assertWritten(results);
        assertThat(batches().stream().flatMap(List::stream))
                .containsExactlyElementsOf(
                        sent.stream().filter(id -> !id.equals("bad")).toList());
        assertThat(tried).hasSizeLessThanOrEqualTo(11);
    }

    @Test
    void aBatchOfRefusedChangesTakesAboutTwoTriesForEach() {
        List<List<String>> tried = refuseBad();
        List<CompletableFuture<Void>> results =
                Stream.generate(() -> send("bad")).limit(128).toList();

        scheduler.advance(Duration.ofMillis(10));

        assertThat(results).extracting(GroupCommitTest::failureOf).containsOnly(Kind.REJECTED);
        assertThat(tried).hasSizeLessThan(2 * 128 + 10);
    }

    @Test
    void aCallerWhoRepeatsARefusedChangeSpoilsNoOtherBatch() {
        List<List<String>> tried = refuseBad();
        CompletableFuture<Void> first = send("bad");
        scheduler.run();

        List<CompletableFuture<Void>> others = CompletableFuture.supplyAsync(
                        () -> List.of(send("a"), send("b")), task -> new Thread(task).start())
                .join();
        CompletableFuture<Void> again = send("bad");
        scheduler.advance(Duration.ofMillis(10));

        assertThat(List.of(failureOf(first), failureOf(again))).containsOnly(Kind.REJECTED);
        assertWritten(others);
        assertThat(tried).containsExactly(List.of("bad"), List.of("a", "b"), List.of("bad"));
    }

    @Test
    void callersWhoComeStraightBackShareABatchWithThoseWhoWaited() {
        List<CompletableFuture<Void>> results = new ArrayList<>(List.of(send("a"), send("b")));
        store.beforeWrite = once(() -> {
            scheduler.spend(Duration.ofMillis(2));
            results.add(send("c"));
        });
        scheduler.advance(Duration.ofMillis(1));
        results.add(send("a again"));
        scheduler.run();
        assertThat(batches()).hasSize(1);

        results.add(send("b again"));
        scheduler.run();

        assertThat(batches()).containsExactly(List.of("a", "b"), List.of("c", "a again", "b again"));
        assertWritten(results);
    }

    @Test
    void callersWhoDoNotComeBackAreWaitedForNoLongerThanTheirWriteTook() {
        store.beforeWrite = once(() -> scheduler.spend(Duration.ofMillis(2)));
        List<CompletableFuture<Void>> first = List.of(send("a"), send("b"), send("c"));
        scheduler.run();
        assertWritten(first);

        List<CompletableFuture<Void>> back = List.of(send("d"), send("e"));
        scheduler.advance(Duration.ofMillis(2).minusNanos(1));
        assertThat(batches()).as("while the third caller is awaited").hasSize(1);
        scheduler.advance(Duration.ofNanos(1));

        assertWritten(back);
        assertThat(batches()).containsExactly(List.of("a", "b", "c"), List.of("d", "e"));
    }

    @Test
    void aWindowThatFillsWhileBatchDelayAreAwaitedEndsWithThatWait() {
        start(new BatchWindow(3, Duration.ofSeconds(2)));
        store.beforeWrite = once(() -> scheduler.spend(Duration.ofMillis(2)));
        List<CompletableFuture<Void>> results = new ArrayList<>();
        IntStream.range(0, 8).forEach(i -> results.add(send("early")));
        scheduler.run();

        for (String id : List.of("a", "b", "c")) {
            results.add(send(id));
            scheduler.run();
        }
        assertThat(batches()).as("while the early callers are awaited").hasSize(1);
        scheduler.advance(Duration.ofMillis(2));

        assertWritten(results);
        assertThat(batches()).last().isEqualTo(List.of("a", "b", "c"));
    }

    @Test
    void aWindowEndsAtItsCountOrItsTimeWhicheverIsFirstAndNobodyReturnsSooner() {
        start(new BatchWindow(3, Duration.ofMillis(100)));
        CompletableFuture<Void> first = send("a");
        scheduler.advance(Duration.ofMillis(60));
        CompletableFuture<Void> second = send("b");
        scheduler.advance(Duration.ofMillis(39));
        assertThat(first).isNotDone();
        scheduler.advance(Duration.ofMillis(1));
        assertWritten(List.of(first, second));

        List<CompletableFuture<Void>> three = List.of(send("c"), send("d"), send("e"));
        scheduler.run();

        assertWritten(three);
        assertThat(batches()).containsExactly(List.of("a", "b"), List.of("c", "d", "e"));
    }

    @Test
    void capsBatchesInCountAndBytesButWritesAnOversizeChangeAlone() {
        List<CompletableFuture<Void>> results = new ArrayList<>();
        IntStream.rangeClosed(0, GroupCommit.MAX_BATCH_CHANGES).forEach(i -> results.add(send("small")));
        results.add(send("huge", (int) GroupCommit.MAX_BATCH_BYTES + 1));
        results.add(send("last"));

        scheduler.run();

        assertThat(batches()).extracting(List::size).containsExactly(GroupCommit.MAX_BATCH_CHANGES, 1, 1, 1);
        assertThat(results).allSatisfy(result -> assertThat(result).isCompleted());
    }

    @Test
    void failsAFaultyChangeAloneAndKeepsTheOrderOfTheRest() {
        store.beforeWrite = batch -> {
            if (ids(batch).contains("bad")) {
                fail(Kind.REJECTED);
            }
        };
        List<CompletableFuture<Void>> results = List.of(send("a"), send("bad"), send("c"));

        scheduler.run();

        assertThat(batches()).containsExactly(List.of("a"), List.of("c"));
        assertThat(announced).containsExactly(101L, 102L);
        assertThat(failureOf(results.get(1))).isEqualTo(Kind.REJECTED);
        assertThat(results.get(2)).isCompleted();
        assertThat(fenced).isEmpty();
    }

    @ParameterizedTest(name = "the commit arrived: {0}")
    @ValueSource(booleans = {true, false})
    void writesOneCopyWhenACommitsReplyIsLost(boolean arrived) {
        Consumer<Batch> loseReply = once(() -> fail(Kind.OUTCOME_UNKNOWN));
        if (arrived) {
            store.afterWrite = loseReply;
        } else {
            store.beforeWrite = loseReply;
        }
        CompletableFuture<Void> result = send("a");

        scheduler.advance(Duration.ofSeconds(1));

        assertThat(result).isCompleted();
        assertThat(batches()).containsExactly(List.of("a"));
        assertThat(announced).containsExactly(101L);
    }

    @Test
    void ridesOutAShortOutageAndFailsUnwrittenAfterALongOne() {
        store.failure = new StoreException(Kind.UNAVAILABLE, "down");
        CompletableFuture<Void> early = send("early");
        scheduler.advance(TIMEOUT.minusSeconds(1));
        CompletableFuture<Void> late = send("late");
        assertThat(early).isNotDone();

        scheduler.advance(Duration.ofSeconds(2));
        assertThat(failureOf(early)).isEqualTo(Kind.UNAVAILABLE);
        assertThat(store.calls).as("tries, which back off").isLessThan(40);
        store.failure = null;
        scheduler.advance(Duration.ofSeconds(1));

        assertThat(late).isCompleted();
        assertThat(batches()).containsExactly(List.of("late"));
    }

    @Test
    void keepsAnUnknownOutcomeOpenUntilItsEpochEnds() {
        store.afterWrite = batch -> {
            store.failure = new StoreException(Kind.UNAVAILABLE, "down");
            fail(Kind.OUTCOME_UNKNOWN);
        };
        CompletableFuture<Void> result = send("a");
        scheduler.advance(TIMEOUT.multipliedBy(3));
        assertThat(result).isNotDone();

        writer.stop("deposed");
        CompletableFuture<Void> ended = writer.ended();
        scheduler.advance(Duration.ofSeconds(1));

        assertThat(failureOf(result)).isEqualTo(Kind.OUTCOME_UNKNOWN);
        assertThat(ended).isCompleted();
    }

    @ParameterizedTest
    @EnumSource(names = {"NOT_MASTER", "CONFLICT"})
    void stopsForGoodWhenTheStoreIsNotAsItBelieves(Kind kind) {
        List<CompletableFuture<Void>> behind = new ArrayList<>();
        store.beforeWrite = once(() -> {
            behind.add(send("behind"));
            fail(kind);
        });
        CompletableFuture<Void> result = send("a");

        scheduler.run();

        assertThat(failureOf(result)).isEqualTo(kind);
        assertThat(failureOf(behind.get(0))).isEqualTo(Kind.NOT_MASTER);
        assertThat(failureOf(send("later"))).isEqualTo(Kind.NOT_MASTER);
        assertThat(fenced).hasSize(1);
        assertThat(store.written).isEmpty();
    }

    @Test
    void refusesAtOnceWhenTooManyWait() {
        List<CompletableFuture<Void>> accepted = IntStream.range(0, GroupCommit.MAX_WAITING)
                .mapToObj(i -> send("m"))
                .toList();

        assertThat(failureOf(send("one more"))).isEqualTo(Kind.UNAVAILABLE);
        assertThat(accepted).noneMatch(CompletableFuture::isDone);
    }

    @Test
    void halvesABatchThatRoutingMakesTooLargeAndLosesNoChange() {
        routing = change -> change.withAdds(change.adds().stream()
                .flatMap(add -> Collections.nCopies(30, add).stream())
                .toList());
        List<CompletableFuture<Void>> results =
                Stream.of("a", "b", "c", "d").map(id -> send(id, 100_000)).toList();
        CompletableFuture<Void> oversize = send("e", 1_900_000);

        scheduler.advance(TIMEOUT);

        assertThat(store.written)
                .extracting(batch -> ids(batch).stream().distinct().toList())
                .containsExactly(List.of("a", "b"), List.of("c", "d"), List.of("e"));
        assertThat(results).allSatisfy(result -> assertThat(result).isCompleted());
        assertThat(oversize).isCompleted();
    }

    @Test
    void aFailureOfRoutingIsTreatedAsOneOfTheWrite() {
        routing = change -> {
            throw new IllegalStateException("a bug");
        };
        CompletableFuture<Void> refused = send("a");
        scheduler.run();
        assertThat(failureOf(refused)).isEqualTo(Kind.REJECTED);

        routing = change -> {
            throw new StoreException(Kind.UNAVAILABLE, "down");
        };
        CompletableFuture<Void> delayed = send("b");
        scheduler.run();
        routing = UnaryOperator.identity();
        scheduler.advance(Duration.ofSeconds(1));
        assertThat(delayed).isCompleted();
    }

    @Test
    void aBatchWithNothingToStoreIsAnnouncedAndLeavesItsNumberFree() {
        routing = change -> change.withAdds(change.adds().stream()
                .map(add ->
                        new Change.Add(add.destination(), add.envelope().nonPersistent(new Body.Inline(Bytes.EMPTY))))
                .toList());
        CompletableFuture<Void> nonPersistent = send("a");
        scheduler.run();
        assertThat(nonPersistent).isCompleted();
        assertThat(store.written).isEmpty();

        routing = UnaryOperator.identity();
        CompletableFuture<Void> stored = send("b");
        scheduler.run();

        assertThat(stored).isCompleted();
        assertThat(store.written).extracting(Batch::number).containsExactly(1L);
        assertThat(announced).containsExactly(101L, 102L);
    }

    @Test
    void confirmsABatchThatMemoryCouldNotFollowAndThenStops() {
        afterAnnouncing = () -> fail(Kind.CONFLICT);
        CompletableFuture<Void> written = send("a");

        scheduler.run();

        assertThat(written).isCompleted();
        assertThat(fenced).hasSize(1);
        assertThat(writer.isStuck()).isTrue();
        assertThat(failureOf(send("b"))).isEqualTo(Kind.NOT_MASTER);
    }

    @Test
    void asksAfterABatchOnlyIfItsReplyWasLostAndThenAfterAPause() {
        CompletableFuture<Void> plain = send("a");
        scheduler.run();
        assertThat(plain).isCompleted();
        assertThat(store.calls).isOne();

        store.afterWrite = batch -> fail(Kind.OUTCOME_UNKNOWN);
        CompletableFuture<Void> unknown = send("b");
        scheduler.run();
        assertThat(unknown).isNotDone();
        scheduler.advance(Duration.ofMillis(5));
        assertThat(unknown).isCompleted();
    }

    @Test
    void answersAChangeThatComesBackUnwrittenAfterAStop() {
        store.beforeWrite = batch -> {
            writer.stop("deposed");
            fail(Kind.UNAVAILABLE);
        };
        CompletableFuture<Void> result = send("a");

        scheduler.run();

        assertThat(failureOf(result)).isEqualTo(Kind.NOT_MASTER);
    }

    @Test
    void aChangeFromAnotherWriterKeepsItsDeadlineBehindYoungerOnes() {
        long called = scheduler.nanoTime();
        scheduler.advance(TIMEOUT.minusSeconds(1));
        CompletableFuture<Void> young = send("young");
        CompletableFuture<Void> old = writer.submit(Change.FENCE_ONLY, called);
        scheduler.spend(Duration.ofSeconds(1));

        scheduler.run();

        assertThat(young).isCompleted();
        assertThat(failureOf(old)).isEqualTo(Kind.UNAVAILABLE);
    }

    @Test
    void aChangeThatIsOverdueOnArrivalIsRefusedThoughTheWriterHasJustLookedForSuch() {
        long called = scheduler.nanoTime();
        CompletableFuture<Void> late =
                send("first").exceptionallyCompose(overdue -> writer.submit(Change.FENCE_ONLY, called));
        scheduler.spend(TIMEOUT);

        scheduler.run();

        assertThat(failureOf(late)).isEqualTo(Kind.UNAVAILABLE);
        assertThat(store.written).isEmpty();
    }

    @Test
    void anIdleWriterEndsWhenItIsStopped() {
        scheduler.run();
        writer.stop("stopping");
        CompletableFuture<Void> ended = writer.ended();

        scheduler.run();

        assertThat(ended).isCompleted();
    }

    private void lock(String id, Duration wait) {
        store.beforeWrite = batch -> {
            if (ids(batch).contains(id)) {
                scheduler.spend(wait);
                throw StoreException.ofLockedRow("locked", null);
            }
        };
    }

    @Test
    void othersPassAChangeThatNeedsALockedRowAndItFollowsWhenTheRowIsFree() {
        lock("b", Duration.ofMillis(100));
        List<CompletableFuture<Void>> results = List.of(send("a"), send("b"), send("c"));
        scheduler.run();
        assertThat(batches()).containsExactly(List.of("a"), List.of("c"));
        assertThat(results.get(1)).isNotDone();

        store.beforeWrite = batch -> {};
        scheduler.advance(Duration.ofSeconds(1));

        assertThat(results.get(1)).isCompleted();
        assertThat(batches()).containsExactly(List.of("a"), List.of("c"), List.of("b"));
    }

    @Test
    void triesAtALockedRowTakeAFifthOfTheTimeAndEndWithTheCause() {
        lock("a", Duration.ofMillis(200));
        List<CompletableFuture<Void>> results = List.of(send("a"), send("a"));

        scheduler.advance(TIMEOUT);

        assertThat(store.calls)
                .as("one together, one each, and then one a second")
                .isBetween(5, 8);
        assertThat(results)
                .allSatisfy(result -> assertThatThrownBy(() -> result.getNow(null))
                        .hasMessageContainingAll("callTimeoutMillis", "locked"));
        assertThat(writer.isStuck()).isFalse();
    }

    @Test
    void manyLockedRowsDoNotHoldASendUpForTheSumOfTheirWaits() {
        store.beforeWrite = batch -> {
            if (!batch.change().deliveries().removes().isEmpty()) {
                scheduler.spend(Duration.ofMillis(200));
                throw StoreException.ofLockedRow("locked", null);
            }
        };
        for (int i = 1; i <= 20; i++) {
            var unused = writer.submit(Change.of(
                    List.of(),
                    List.of(new StoredMessage(
                                    DestinationName.queue("q"),
                                    i,
                                    new Envelope("r" + i, 4, 0, 0, 0, null, Bytes.EMPTY, new Body.Inline(Bytes.EMPTY)),
                                    0,
                                    false)
                            .ref())));
        }
        CompletableFuture<Void> result = send("a");
        long began = scheduler.nanoTime();
        CompletableFuture<Long> took = result.thenApply(written -> scheduler.nanoTime() - began);

        scheduler.advance(Duration.ofSeconds(1));

        assertThat(took).isCompletedWithValue(Duration.ofMillis(3 * 200).toNanos());
    }

    @Test
    void aStopAnswersAChangeThatWaitsForALockedRow() {
        lock("a", Duration.ZERO);
        CompletableFuture<Void> result = send("a");
        scheduler.run();

        writer.stop("deposed");
        CompletableFuture<Void> ended = writer.ended();
        scheduler.run();

        assertThat(failureOf(result)).isEqualTo(Kind.NOT_MASTER);
        assertThat(ended).isCompleted();
    }

    @ParameterizedTest(name = "the commit arrived: {0}")
    @ValueSource(booleans = {true, false})
    void writesOneCopyWhenTheHeapIsFullDuringAWrite(boolean arrived) {
        Consumer<Batch> fullHeap = once(GroupCommitTest::fullHeap);
        if (arrived) {
            store.afterWrite = fullHeap;
        } else {
            store.beforeWrite = fullHeap;
        }
        CompletableFuture<Void> result = send("a");

        scheduler.advance(Duration.ofSeconds(1));

        assertThat(result).isCompleted();
        assertThat(batches()).containsExactly(List.of("a"));
        assertThat(fenced).isEmpty();
    }

    private static void fullHeap() {
        throw new OutOfMemoryError("scripted");
    }

    @Test
    void aChangeThatIsAlwaysTooMuchForTheHeapFailsAloneAndIsNotCalledFaulty() {
        routing = change -> {
            if (ids(new Batch(0, 0, change)).contains("huge")) {
                fullHeap();
            }
            return change;
        };
        List<CompletableFuture<Void>> results = List.of(send("huge"), send("b"));

        scheduler.run();

        assertThat(failureOf(results.get(0))).isEqualTo(Kind.UNAVAILABLE);
        assertThat(batches()).containsExactly(List.of("b"));
    }

    @Test
    void whenEvenItsStopFailsItStopsInItsNextStepAndStillConfirmsWhatIsWritten() {
        afterAnnouncing = GroupCommitTest::fullHeap;
        beforeFencing = GroupCommitTest::fullHeap;
        CompletableFuture<Void> result = send("a");
        assertThatThrownBy(scheduler::run).isInstanceOf(OutOfMemoryError.class);

        beforeFencing = () -> {};
        scheduler.wakeAll();
        scheduler.run();

        assertThat(fenced).hasSize(1);
        assertThat(result).isCompleted();
    }

    @Test
    void aChangeWhoseWriteIsCutShortBeforeItBeganIsRefusedAndSoAreLaterOnes() {
        routing = change -> {
            throw new StoreException(Kind.NOT_MASTER, "deposed");
        };
        beforeFencing = GroupCommitTest::fullHeap;
        CompletableFuture<Void> result = send("a");
        assertThatThrownBy(scheduler::run).isInstanceOf(OutOfMemoryError.class);
        beforeFencing = () -> {};

        scheduler.wakeAll();
        scheduler.run();

        assertThat(failureOf(result)).isEqualTo(Kind.NOT_MASTER);
        assertThat(failureOf(send("later"))).isEqualTo(Kind.NOT_MASTER);
        assertThat(store.written).isEmpty();
    }

    @Test
    void aChangeThatMeetsALockedRowDuringAStopIsRefused() {
        store.beforeWrite = batch -> {
            writer.stop("deposed");
            throw StoreException.ofLockedRow("locked", null);
        };

        CompletableFuture<Void> result = send("a");
        scheduler.run();

        assertThat(failureOf(result)).isEqualTo(Kind.NOT_MASTER);
    }

    @Test
    void aStoppedWriterStillAsksAboutALostReplyUntilTheTimeout() {
        store.afterWrite = batch -> {
            store.failure = new StoreException(Kind.UNAVAILABLE, "down");
            fail(Kind.OUTCOME_UNKNOWN);
        };
        CompletableFuture<Void> result = send("a");
        scheduler.run();
        writer.stop("deposed");

        scheduler.advance(Duration.ofSeconds(1));
        store.failure = null;
        scheduler.advance(Duration.ofSeconds(1));

        assertThat(result).isCompleted();
    }

    @Test
    void aChangeThatAlwaysFailsUnexpectedlyInTheStoreFailsAloneAndUnwritten() {
        store.beforeWrite = batch -> {
            if (ids(batch).contains("bad")) {
                throw new IllegalStateException("a bug");
            }
        };

        List<CompletableFuture<Void>> results = List.of(send("bad"), send("b"));
        scheduler.advance(Duration.ofSeconds(1));

        assertThat(failureOf(results.get(0))).isEqualTo(Kind.UNAVAILABLE);
        assertThat(batches()).containsExactly(List.of("b"));
    }
}
