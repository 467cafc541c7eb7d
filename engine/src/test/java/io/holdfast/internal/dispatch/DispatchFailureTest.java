package io.holdfast.internal.dispatch;

import static io.holdfast.internal.dispatch.Draft.text;
import static io.holdfast.internal.dispatch.QueueFixture.OUTAGE;
import static io.holdfast.internal.dispatch.QueueFixture.consumer;
import static io.holdfast.internal.dispatch.Request.RETRY;
import static io.holdfast.internal.dispatch.Request.WAITING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.internal.dispatch.QueueFixture.Call;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.StoreException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What consumers see when the store fails, the lease lapses or the epoch ends. */
class DispatchFailureTest {
    private final QueueFixture orders = new QueueFixture();

    @SuppressWarnings("StaticAssignmentOfThrowable") // A scripted failure, whose stack trace nobody reads.
    private static final StoreException DAMAGE = new StoreException(StoreException.Kind.DAMAGED, "A bad checksum");

    @Test
    void pastItsLeaseAQueueAnswersNobodyUntilTheLeaseIsConfirmed() {
        orders.send("a", "b");
        assertThat(orders.epoch.confirmLease(orders.nanoTime() + 1_000_000))
                .as("had lapsed")
                .isFalse();
        assertThat(orders.receive().outcome()).isEqualTo("a");
        orders.pass(1);
        Request request = orders.receiveNoWait();
        assertThat(request.outcome()).isEqualTo(WAITING);

        assertThat(orders.epoch.confirmLease(orders.nanoTime() + 1))
                .as("had lapsed")
                .isTrue();
        orders.queue.dispatch();
        orders.settle();

        assertThat(request.outcome()).isEqualTo("b");
    }

    @Test
    void aBrokenEpochAnswersNobodyUntilItEnds() {
        orders.send("a");
        orders.epoch.markBroken();

        Request request = orders.receiveNoWait();

        assertThat(request.outcome()).isEqualTo(WAITING);
    }

    @Test
    void anEndedEpochSendsEveryConsumerOnAndGivesItsMemoryBack() {
        orders.send("a", "b");
        orders.stall(Call.READ_BODY);
        Request beingServed = orders.receive();
        Request waiting = orders.receive(consumer("text = 'x'"));

        orders.endEpoch();

        assertThat(List.of(beingServed, waiting, orders.receive()))
                .extracting(Request::outcome)
                .containsOnly(RETRY);
        assertThat(orders.epoch.isWithinLease()).isFalse();
        assertThat(orders.windowBytes()).isZero();
    }

    @Test
    void anEndedEpochReadsNothingForAMessageThatBacksOff() {
        QueueFixture slow = new QueueFixture("immediateRedeliveries", "0");
        slow.send("a");
        slow.rollBack(slow.receive());

        slow.endEpoch();
        slow.pass(250);

        assertThat(slow.count(Call.READ_ROWS)).isZero();
    }

    @Test
    void aDroppedQueueSendsItsConsumersOn() {
        Request waiting = orders.receive();
        assertThat(orders.queue.isIdle()).isFalse();

        orders.queue.drop();

        assertThat(waiting.outcome()).isEqualTo(RETRY);
        assertThat(orders.queue.isIdle()).isFalse();
    }

    @Test
    void anEpochThatIsHandingOverDeliversNoMore() {
        orders.send("a");
        orders.epoch.stopDelivering();

        assertThat(orders.drain()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"READ_PAGE", "READ_HORIZON", "WRITE"})
    void aCallThatFailsIsTriedAgainAfterAPauseAndNothingIsLost(Call call) {
        orders.send("a", "b");
        orders.fail(call, OUTAGE);
        Request request = orders.receiveNoWait();
        orders.mend(call);
        orders.pass(199);
        assertThat(orders.count(call)).isOne();
        assertThat(request.outcome()).isEqualTo(WAITING);

        orders.pass(1);

        assertThat(request.outcome()).isEqualTo("a");
        assertThat(orders.drain()).containsExactly("b");
    }

    @Test
    void aBodyThatCannotBeReadNowFailsOnlyANoWaitRequestAndKeepsItsPlace() {
        orders.send("a", "b");
        orders.fail(Call.READ_BODY, OUTAGE);
        Request patient = orders.receive();
        Request hasty = orders.receiveNoWait();
        assertThat(patient.outcome()).isEqualTo(WAITING);

        orders.pass(200);
        orders.mend(Call.READ_BODY);

        assertThat(patient.outcome()).isEqualTo(RETRY);
        assertThat(hasty.failure).isSameAs(OUTAGE);
        assertThat(orders.drain()).containsExactly("a", "b");
    }

    @Test
    void aDamagedBodyBecomesADeadLetterAndTheConsumerGoesOn() {
        orders.send("a", "b");
        orders.fail(Call.READ_BODY, DAMAGE);
        assertThat(orders.receiveNoWait().outcome()).isEqualTo(RETRY);
        orders.mend(Call.READ_BODY);

        assertThat(orders.movedOut).extracting(Change.Add::destination).containsExactly(DeadLetters.QUEUE);
        assertThat(orders.drain()).containsExactly("b");
    }

    @Test
    void aDamagedDeadLetterIsReportedAndStaysWithoutBlockingItsQueue() {
        QueueFixture dead = new QueueFixture(DeadLetters.QUEUE);
        dead.send("a", "b");
        dead.fail(Call.READ_BODY, DAMAGE);
        assertThat(dead.receive().failure).isSameAs(DAMAGE);
        dead.mend(Call.READ_BODY);
        assertThat(dead.drain()).containsExactly("b");

        dead.pass(16_000);

        assertThat(dead.drain()).containsExactly("a");
    }

    @Test
    void aBodyTooLargeForTheHeapCountsAsADelivery() {
        orders.send("a");
        orders.fail(Call.READ_BODY, new OutOfMemoryError("Too large"));
        assertThat(orders.receive().failure).hasMessageContaining("A body could not be loaded");
        orders.mend(Call.READ_BODY);

        assertThat(orders.drain()).containsExactly("a#2");
    }

    @Test
    void othersPassARedeliveryWhoseRowIsLockedForFourTimesAsLongAsTheTryTook() {
        orders.send("a", "b");
        orders.receive();
        orders.crash();
        orders.fail(Call.WRITE_UNLESS_LOCKED, StoreException.ofLockedRow("Locked", null));
        orders.stall(Call.WRITE_UNLESS_LOCKED);
        Request request = orders.receive();
        orders.pass(100);
        orders.resume(Call.WRITE_UNLESS_LOCKED);
        orders.mend(Call.WRITE_UNLESS_LOCKED);
        assertThat(request.outcome()).isEqualTo(RETRY);

        orders.pass(399);
        assertThat(orders.drain()).containsExactly("b#2");
        orders.pass(1);
        assertThat(orders.drain()).containsExactly("a#2");
    }

    @Test
    void aFirstDeliveryWhoseCountMeetsALockKeepsItsPlace() {
        orders.sendNumbers(1000);
        orders.receive();
        orders.send(text("urgent").withPriority(9));
        orders.fail(Call.WRITE, StoreException.ofLockedRow("Locked", null));
        assertThat(orders.receive().outcome()).isEqualTo(WAITING);
        orders.mend(Call.WRITE);

        assertThat(orders.receive().outcome()).isEqualTo("urgent");
    }

    @Test
    void anErrorInTheMiddleOfAChangeBreaksTheEpoch() {
        assertThat(orders.epoch.isBroken()).isFalse();

        assertThatThrownBy(() -> orders.queue.update(() -> {
                    throw new OutOfMemoryError("Full");
                }))
                .isInstanceOf(OutOfMemoryError.class);

        assertThat(orders.epoch.isBroken()).isTrue();
    }

    @Test
    void anErrorInASequelBreaksTheEpoch() {
        orders.epoch.whenDone(CompletableFuture.completedFuture("read"), (result, failure) -> {
            throw new OutOfMemoryError("Full");
        });

        assertThat(orders.epoch.isBroken()).isTrue();
    }

    @Test
    void aReadThatFailsAsTheEpochEndsCondemnsNoMessage() {
        orders.send("a");
        orders.stall(Call.READ_BODY);
        orders.fail(Call.READ_BODY, DAMAGE);
        Request request = orders.receiveNoWait();

        orders.epoch.end();
        orders.resume(Call.READ_BODY);

        assertThat(request.outcome()).isEqualTo(RETRY);
        assertThat(orders.movedOut).isEmpty();
    }
}
