package io.holdfast.internal.dispatch;

import static io.holdfast.internal.dispatch.Draft.numbers;
import static io.holdfast.internal.dispatch.Draft.text;
import static io.holdfast.internal.dispatch.QueueFixture.OUTAGE;
import static io.holdfast.internal.dispatch.QueueFixture.consumer;
import static io.holdfast.internal.dispatch.Request.WAITING;
import static io.holdfast.testkit.Samples.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.dispatch.QueueFixture.Call;
import io.holdfast.internal.model.Change;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** After a crash, whatever may have been delivered is flagged, and little else is. */
class HorizonTest {
    private final QueueFixture orders = new QueueFixture();

    private List<String> flaggedAfterACrash() {
        orders.crash();
        return orders.drain().stream().filter(outcome -> outcome.contains("#")).toList();
    }

    private void openTheHorizon() {
        orders.send("first");
        orders.drain();
        assertThat(orders.storedHorizon).isEqualTo(Horizon.OPEN);
    }

    @Test
    void aQueueThatHadNoConsumerFlagsNothing() {
        orders.send("a", "b");

        assertThat(flaggedAfterACrash()).isEmpty();
    }

    @Test
    void nothingStoredIsDeliveredBeforeTheHorizonIsOnRecord() {
        orders.send("a");
        orders.stall(Call.WRITE);
        Request request = orders.receiveNoWait();
        orders.queue.dispatch();
        assertThat(request.outcome()).isEqualTo(WAITING);
        assertThat(orders.count(Call.WRITE)).isOne();

        orders.resume(Call.WRITE);

        assertThat(request.outcome()).isEqualTo("a");
        assertThat(flaggedAfterACrash()).containsExactly("a#2");
    }

    @Test
    void aNonPersistentMessageNeedsNoHorizon() {
        orders.send(text("a").nonPersistent());

        assertThat(orders.drain()).containsExactly("a");
        assertThat(orders.count(Call.READ_HORIZON) + orders.count(Call.WRITE)).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 256, 257, 700})
    void ofABacklogAllThatWereDeliveredAreFlaggedAndAtMostAWindowMore(int delivered) {
        orders.sendNumbers(1400);
        List<String> out = numbers(delivered).stream()
                .map(number -> orders.receive().outcome() + "#2")
                .toList();
        assertThat(orders.count(Call.WRITE))
                .as("one write a page")
                .isEqualTo(orders.horizonWrites)
                .isLessThanOrEqualTo(delivered / PageReader.PAGE + 2);

        assertThat(flaggedAfterACrash()).containsAll(out).hasSizeLessThanOrEqualTo(delivered + 512);
    }

    @Test
    void theHorizonMovesAheadOfTheConsumers() {
        orders.sendNumbers(1000);
        IntStream.range(0, 200).forEach(i -> orders.receive());

        assertThat(orders.storedHorizon).isEqualTo(2 * PageReader.PAGE);
    }

    @Test
    void consumersThatKeepUpCostNoWrite() {
        openTheHorizon();
        for (String number : numbers(600)) {
            orders.send(number);
            assertThat(orders.drain()).containsExactly(number);
        }

        assertThat(orders.horizonWrites).isOne();
        assertThat(orders.count(Call.WRITE)).isOne();
    }

    @ParameterizedTest
    @CsvSource({"500, 12, 512", "500, 13, 500", "0, 512, 512", "0, 513, 0"})
    void anOpenHorizonClosesInTheBatchThatWouldOverfillItsWindow(int waiting, int burst, int flagged) {
        openTheHorizon();
        orders.sendNumbers(waiting);
        orders.sendNumbers(burst);

        assertThat(flaggedAfterACrash()).hasSize(flagged);
    }

    @Test
    void claimedMessagesCountTowardsTheWindow() {
        openTheHorizon();
        orders.sendNumbers(512);
        assertThat(orders.find(true, 2).join().waiting()).hasSize(1);
        orders.send("one too many");

        assertThat(flaggedAfterACrash()).hasSize(512);
    }

    @Test
    void aHorizonThatIsAboutToOpenStaysClosedIfABurstComesFirst() {
        orders.send("a");
        orders.stall(Call.WRITE);
        Request request = orders.receive();
        orders.sendNumbers(600);
        orders.resume(Call.WRITE);

        assertThat(request.outcome()).isEqualTo("a");
        assertThat(orders.horizonWrites).isOne();
        assertThat(flaggedAfterACrash()).contains("a#2").hasSizeLessThanOrEqualTo(512);
    }

    @Test
    void theWindowIsOneForAllPriorities() {
        orders.receiveNoWait();
        orders.send(numbers(900).stream().map(number -> text(number).withPriority(Integer.parseInt(number) % 3)));
        assertThat(orders.receive().outcome()).isEqualTo("2");

        assertThat(flaggedAfterACrash()).contains("2#2").hasSize(512);
    }

    @Test
    void aMessageFarPastTheHorizonIsCountedByItself() {
        orders.sendNumbers(1000);
        orders.send(text("urgent").withPriority(9));

        assertThat(orders.receive().outcome()).isEqualTo("urgent");
        assertThat(orders.receive(consumer("text = '900'")).outcome()).isEqualTo("900");

        assertThat(flaggedAfterACrash()).contains("urgent#2", "900#2").doesNotContain("899#2", "1000#2");
    }

    @Test
    void aSelectorThatLeavesLittleBehindCostsTwoWritesAPage() {
        orders.send("unseen");
        orders.sendNumbers(1500);
        QueueConsumer chooser = consumer("text <> 'unseen'");

        for (String number : numbers(1500)) {
            assertThat(orders.receive(chooser).outcome()).isEqualTo(number);
        }

        assertThat(orders.count(Call.WRITE)).isLessThanOrEqualTo(2 * (1500 / PageReader.PAGE + 1));
        assertThat(flaggedAfterACrash()).hasSize(1501);
    }

    @Test
    void aSelectorsMessagesAreCountedOneByOneWhileTheReadForTheHorizonLags() {
        orders.send("unseen");
        orders.sendNumbers(300);
        QueueConsumer chooser = consumer("text <> 'unseen'");
        List<String> numbers = numbers(300);
        numbers.subList(0, 200).forEach(number -> orders.receive(chooser));
        orders.stall(Call.READ_PAGE);
        int horizonWrites = orders.horizonWrites;

        for (String number : numbers.subList(200, 300)) {
            assertThat(orders.receive(chooser).outcome()).isEqualTo(number);
        }

        assertThat(orders.horizonWrites).isEqualTo(horizonWrites);
        assertThat(orders.storedHorizon).isLessThan(300);
        assertThat(flaggedAfterACrash()).hasSize(301);
    }

    @Test
    void aMessageThatWasCountedButNeverSeenIsNotFlagged() {
        orders.sendNumbers(1000);
        orders.send(text("urgent").withPriority(9));
        orders.queue.undeliver(orders.receive().message.withDeliveryCount(0));
        orders.settle();

        assertThat(flaggedAfterACrash()).doesNotContain("urgent#2");
    }

    @Test
    void aMessageThatKillsItsNodeEachTimeEndsAsADeadLetter() {
        QueueFixture strict = new QueueFixture("maxDeliveries", "3");
        strict.send("a");
        for (String expected : List.of("a", "a#2", "a#3")) {
            assertThat(strict.receive().outcome()).isEqualTo(expected);
            strict.crash();
        }

        assertThat(strict.drain()).isEmpty();
        assertThat(strict.movedOut).hasSize(1);
    }

    @Test
    void anOpenHorizonOfAnEarlierEpochDoesNotFlagNewMessages() {
        openTheHorizon();
        orders.send("old");
        orders.crash();
        orders.send("new");

        assertThat(orders.drain()).containsExactly("old#2", "new");
    }

    @Test
    void anIdleQueueWithdrawsItsHorizonAndOnlyThenMayBeDropped() {
        openTheHorizon();
        orders.send("a");
        orders.queue.markUsed();
        long used = orders.nanoTime();
        assertThat(orders.queue.dropIfIdleSince(used)).isFalse();

        CompletableFuture<Void> withdrawn = orders.queue.withdrawHorizonIfIdle();
        assertThat(orders.queue.isIdle()).isFalse();
        orders.settle();

        assertThat(withdrawn).isCompleted();
        assertThat(orders.queue.usedAtNanos()).isEqualTo(used);
        assertThat(orders.queue.dropIfIdleSince(used - 1)).isFalse();
        assertThat(orders.queue.isDropped()).isFalse();
        assertThat(orders.queue.dropIfIdleSince(used)).isTrue();
        assertThat(orders.queue.isDropped()).isTrue();
        assertThat(flaggedAfterACrash()).isEmpty();
    }

    @Test
    void aConsumerThatComesDuringAWithdrawalWaitsForANewHorizon() {
        openTheHorizon();
        orders.send("a");
        orders.stall(Call.WRITE);
        CompletableFuture<Void> withdrawn = orders.queue.withdrawHorizonIfIdle();
        Request request = orders.receive();
        assertThat(request.outcome()).isEqualTo(WAITING);

        orders.resume(Call.WRITE);

        assertThat(withdrawn).isCompleted();
        assertThat(request.outcome()).isEqualTo("a");
        assertThat(flaggedAfterACrash()).containsExactly("a#2");
    }

    @Test
    void aWithdrawalThatFailedIsStillOwed() {
        openTheHorizon();
        orders.fail(Call.WRITE, OUTAGE);
        CompletableFuture<Void> withdrawn = orders.queue.withdrawHorizonIfIdle();
        orders.settle();
        orders.pass(200);

        assertThat(withdrawn).isCompleted();
        assertThat(orders.queue.finalHorizon()).contains(new Change.Horizon(ORDERS, 0));
    }

    @Test
    void theHorizonStaysWhileADeliveryIsOpen() {
        orders.send("a");
        Request request = orders.receive();
        assertThat(orders.queue.finalHorizon()).isEmpty();
        assertThat(orders.queue.withdrawHorizonIfIdle()).isCompleted();

        orders.acknowledge(request);

        assertThat(orders.queue.finalHorizon()).contains(new Change.Horizon(ORDERS, 0));
    }

    @Test
    void aHorizonThatMayHaveBeenDeletedIsWrittenAgain() {
        openTheHorizon();
        orders.queue.beforeDeletion();
        orders.storedHorizon = 0;
        orders.send("a");
        orders.receive();

        assertThat(flaggedAfterACrash()).containsExactly("a#2");
    }

    @Test
    void aWithdrawalKeepsWhatAnEarlierCrashMadeSuspect() {
        orders.send("a");
        orders.receive();
        orders.crash();
        orders.queue.undeliver(orders.receive().message.withDeliveryCount(0));
        orders.send("b");
        assertThat(orders.drain(consumer("text = 'b'"))).containsExactly("b");
        assertThat(orders.queue.finalHorizon()).contains(new Change.Horizon(ORDERS, 1));

        CompletableFuture<Void> withdrawn = orders.queue.withdrawHorizonIfIdle();
        orders.settle();

        assertThat(withdrawn).isCompleted();
        assertThat(orders.storedHorizon).isOne();
        assertThat(flaggedAfterACrash()).containsExactly("a#2");
    }
}
