package io.holdfast.internal.dispatch;

import static io.holdfast.internal.dispatch.QueueFixture.consumer;
import static io.holdfast.internal.dispatch.QueueFixture.exclusiveConsumer;
import static io.holdfast.internal.dispatch.Request.EMPTY;
import static io.holdfast.internal.dispatch.Request.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** One consumer at a time has an exclusive queue. */
class ExclusiveTest {
    private final QueueFixture orders = new QueueFixture();
    private final QueueConsumer first = exclusiveConsumer();
    private final QueueConsumer second = exclusiveConsumer();

    @Test
    void theFirstToAskKeepsTheQueueUntilItCloses() {
        assertThat(orders.receiveNoWait(first).outcome()).isEqualTo(EMPTY);
        Request other = orders.receiveRemotely(second);
        Request plain = orders.receive();
        orders.send("1", "2");

        orders.acknowledge(orders.receive(first));
        assertThat(other.outcome()).isEqualTo(WAITING);

        first.close();
        orders.settle();
        orders.send("3");

        assertThat(other.outcome()).isEqualTo("2");
        assertThat(plain.outcome()).isEqualTo(WAITING);
    }

    @Test
    void theSettingMakesEveryConsumerExclusive() {
        QueueFixture turns = new QueueFixture("exclusive", "true");
        turns.send("1", "2");
        turns.acknowledge(turns.receive());

        assertThat(turns.drain(consumer(""))).isEmpty();
        assertThat(turns.drain()).containsExactly("2");
    }

    @Test
    void aSuccessorBeginsOnlyOnceTheMessagesOfTheLastOwnerAreSettled() {
        orders.send("1", "2");
        Request unsettled = orders.receiveRemotely(first);
        first.close();
        Request next = orders.receive(second);
        assertThat(next.outcome()).isEqualTo(WAITING);

        orders.rollBack(unsettled);

        assertThat(next.outcome()).isEqualTo("1#2");
    }

    @Test
    void anOwnerWaitsForWhatOthersHaveAndTheyGetNoMore() {
        orders.send("1", "2", "3");
        Request plain = orders.receive();
        Request owner = orders.receive(first);
        Request morePlain = orders.receive();
        assertThat(owner.outcome()).isEqualTo(WAITING);

        orders.acknowledge(plain);

        assertThat(owner.outcome()).isEqualTo("2");
        assertThat(morePlain.outcome()).isEqualTo(WAITING);
    }

    @Test
    void afterATakeoverTheConsumerThatHasAMessageGoesOn() {
        orders.send("1", "2");
        orders.crash();
        orders.inherit(1, first);
        Request quicker = orders.receive(second);

        assertThat(orders.receiveRemotely(first).outcome()).isEqualTo("2");
        assertThat(quicker.outcome()).isEqualTo(WAITING);
    }

    @Test
    void aQueueThatHasAnOwnerIsNotIdle() {
        orders.receiveNoWait(first);
        assertThat(orders.queue.isIdle()).isFalse();

        first.close();

        assertThat(orders.queue.isIdle()).isTrue();
    }
}
