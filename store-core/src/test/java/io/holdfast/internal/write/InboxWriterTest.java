package io.holdfast.internal.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.internal.model.InboxBatch;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.store.ScriptedStore;
import io.holdfast.internal.work.ManualScheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class InboxWriterTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final String FIRST = "node00000001";
    private static final String SECOND = "node00000002";

    private final ManualScheduler scheduler = new ManualScheduler();
    private final ScriptedStore store = new ScriptedStore();
    private final InboxWriter inboxWriter =
            new InboxWriter(store, new Holder("a", "process", "node"), TIMEOUT, BatchWindow.NONE, scheduler);
    private final List<String> rows = new ArrayList<>();
    private final List<String> places = new ArrayList<>();
    private final Map<String, Long> counters = new HashMap<>();
    private Runnable beforeCounter = () -> {};
    private Consumer<String> beforePost = writer -> {};
    private Runnable afterPost = () -> {};
    private Runnable beforeInquiry = () -> {};

    InboxWriterTest() {
        store.inbox = new Inbox() {
            @Override
            public void addCounter(String writer) {
                beforeCounter.run();
                counters.putIfAbsent(writer, 0L);
            }

            @Override
            public void post(String writer, InboxBatch batch) {
                beforePost.accept(writer);
                counters.put(writer, batch.number());
                rows.add(writer + " " + batch.number());
                places.add(writer + " " + (batch.previousRow() + 1));
                afterPost.run();
            }

            @Override
            public void postWithin(Object transaction, String writer, long previousRow, InboxChange change) {
                places.add(writer + " " + (previousRow + 1));
            }

            @Override
            public OptionalLong lastPosted(String writer) {
                beforeInquiry.run();
                return counters.containsKey(writer) ? OptionalLong.of(counters.get(writer)) : OptionalLong.empty();
            }

            @Override
            public Page read() {
                throw new AssertionError("Not scripted");
            }

            @Override
            public Page read(End end, long after) {
                throw new AssertionError("Not scripted");
            }

            @Override
            public List<End> ends() {
                throw new AssertionError("Not scripted");
            }
        };
    }

    private CompletableFuture<Void> post() {
        CompletableFuture<Void> result = inboxWriter.submit(InboxChange.of(InboxEntry.Send.FLUSH));
        scheduler.run();
        return result;
    }

    private static void fail(Kind kind) {
        throw new StoreException(kind, "scripted " + kind);
    }

    @Test
    void allOfANodesRowsSortInTheOrderOfTheirMakingWhoeverWritesThem() {
        inboxWriter.postWithin("transaction", InboxChange.of(InboxEntry.Send.FLUSH));
        assertThat(post()).isCompleted();
        inboxWriter.postWithin("transaction", InboxChange.of(InboxEntry.Send.FLUSH));
        InboxRow deferred = inboxWriter.defer(InboxEntry.Send.FLUSH);
        places.add(deferred.writer() + " " + deferred.number());
        assertThat(post()).isCompleted();

        assertThat(places).containsExactly("node00000000 1", FIRST + " 2", FIRST + " 3", FIRST + " 4", FIRST + " 5");
        assertThat(rows).as("the writer's batches").containsExactly(FIRST + " 1", FIRST + " 2");
        assertThat(InboxWriter.nodeOf(deferred.writer()))
                .isEqualTo(inboxWriter.node())
                .isEqualTo("node");
    }

    @Test
    void postsOnceWhetherTheRequestOrTheReplyIsLost() {
        beforePost = writer -> fail(Kind.OUTCOME_UNKNOWN);
        CompletableFuture<Void> result = post();
        beforePost = writer -> {};
        afterPost = () -> fail(Kind.OUTCOME_UNKNOWN);

        scheduler.advance(Duration.ofSeconds(1));

        assertThat(result).isCompleted();
        assertThat(rows).containsExactly(FIRST + " 1");
    }

    @Test
    void replacesAWriterOnlyOnceItHasBeenStuckForItsTimeout() {
        beforePost = writer -> {
            if (writer.equals(FIRST)) {
                fail(Kind.UNAVAILABLE);
            }
        };
        CompletableFuture<Void> first = post();
        scheduler.advance(TIMEOUT.minusSeconds(1));
        CompletableFuture<Void> second = post();
        scheduler.advance(Duration.ofSeconds(2));
        assertThat(first).isCompletedExceptionally();
        assertThat(second).isNotDone();

        CompletableFuture<Void> third = post();

        assertThat(List.of(second, third))
                .allSatisfy(result -> assertThat(result).isCompleted());
        assertThat(rows).containsExactly(SECOND + " 1");
    }

    @Test
    void aPostThatAnErrorHasStoppedBeforeItWasSentIsNotInDoubt() {
        beforeCounter = () -> {
            beforeCounter = () -> {};
            throw new OutOfMemoryError("scripted");
        };

        CompletableFuture<Void> result = post();
        scheduler.advance(Duration.ofSeconds(1));

        assertThat(result).isCompleted();
        assertThat(rows).containsExactly(FIRST + " 1");
    }

    @Test
    void doesNotRepeatWhatWasRejected() {
        List<String> tries = new ArrayList<>();
        beforePost = writer -> {
            tries.add(writer);
            fail(Kind.REJECTED);
        };

        assertThat(post()).isCompletedExceptionally();
        assertThat(tries).containsExactly(FIRST);
    }

    @Test
    void keepsTheCountersUntilAReplacedWriterHasLearntItsOutcome() {
        afterPost = () -> fail(Kind.OUTCOME_UNKNOWN);
        beforeInquiry = () -> fail(Kind.UNAVAILABLE);
        CompletableFuture<Void> inDoubt = post();
        scheduler.advance(TIMEOUT.plusSeconds(1));
        afterPost = () -> {};
        beforeInquiry = () -> {};
        assertThat(post()).isCompleted();
        assertThat(rows).containsExactly(FIRST + " 1", SECOND + " 1");
        assertThat(inDoubt).isNotDone();

        // A node that leaves the node list drops its writers' counters.
        CompletableFuture<Void> left = inboxWriter.stop().thenRun(counters::clear);
        scheduler.advance(Duration.ofSeconds(1));

        assertThat(inDoubt).isCompleted();
        assertThat(left).isCompleted();
    }

    @Test
    void aPostWhoseCounterIsGoneIsAnsweredThoughNothingElseIsPosted() {
        afterPost = () -> {
            counters.clear();
            fail(Kind.OUTCOME_UNKNOWN);
        };
        CompletableFuture<Void> inDoubt = post();
        afterPost = () -> {};

        scheduler.advance(TIMEOUT.plusSeconds(1));

        assertThat(inDoubt).isCompletedExceptionally();
        assertThat(StoreException.of(catchThrowable(inDoubt::join)).kind()).isEqualTo(Kind.OUTCOME_UNKNOWN);
        assertThat(inboxWriter.takeDoubt()).isTrue();
        assertThat(post()).isCompleted();
        assertThat(rows).containsExactly(FIRST + " 1", SECOND + " 1");
    }

    @Test
    void aPostWhoseCallerHasGivenUpIsNotRepeatedBehindLaterOnes() {
        beforePost = writer -> fail(Kind.OUTCOME_UNKNOWN);
        beforeInquiry = () -> fail(Kind.UNAVAILABLE);
        CompletableFuture<Void> abandoned = post();
        scheduler.advance(TIMEOUT.plusSeconds(1));
        beforePost = writer -> {};
        beforeInquiry = () -> {};

        assertThat(post()).isCompleted();
        scheduler.advance(Duration.ofSeconds(1));

        assertThat(rows).containsExactly(SECOND + " 1");
        assertThat(abandoned).isCompletedExceptionally();
    }

    @Test
    void aSecondStopWaitsAsTheFirstDoes() {
        afterPost = () -> fail(Kind.OUTCOME_UNKNOWN);
        CompletableFuture<Void> inDoubt = post();
        CompletableFuture<Void> first = inboxWriter.stop();

        CompletableFuture<Void> left = inboxWriter.stop().thenRun(counters::clear);
        scheduler.advance(Duration.ofSeconds(1));

        assertThat(List.of(inDoubt, first, left))
                .allSatisfy(result -> assertThat(result).isCompleted());
    }

    @Test
    void takesNothingAfterItsStop() {
        assertThat(post()).isCompleted();
        CompletableFuture<Void> stopped = inboxWriter.stop();
        assertThat(stopped).isNotDone();

        assertThat(post()).isCompletedExceptionally();
        assertThat(stopped).isCompleted();
        assertThat(rows).hasSize(1);
    }
}
