package io.holdfast.internal.dispatch;

import static io.holdfast.internal.dispatch.Draft.text;
import static io.holdfast.internal.dispatch.QueueFixture.consumer;
import static io.holdfast.internal.dispatch.Request.EMPTY;
import static io.holdfast.internal.dispatch.Request.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.dispatch.QueueFixture.Call;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.testkit.Samples;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What a queue gives to consumers on other nodes, and when. */
class RemoteDispatchTest {
    private final QueueFixture orders = new QueueFixture();
    private final QueueConsumer remote = consumer("");

    @Test
    void aConsumerThatWaitsIsServedBeforeAnEarlierPrefetch() {
        Request ahead = orders.prefetch(remote);
        Request waiting = orders.receiveRemotely(consumer(""));

        orders.send("1");
        assertThat(List.of(waiting.outcome(), ahead.outcome())).containsExactly("1", WAITING);

        orders.send("2");
        assertThat(ahead.outcome()).isEqualTo("2");
    }

    @Test
    void aRedeliveryIsNotPrefetchedAndNoLaterMessageTakesItsPlace() {
        orders.send("1", "2");
        orders.rollBack(orders.receive());

        assertOnlyForAWaitingConsumer(orders, "1#2");
    }

    @Test
    void aMessageThatAnEarlierMasterMayHaveDeliveredIsNotPrefetched() {
        orders.send("1");
        orders.receive();
        orders.crash();

        assertOnlyForAWaitingConsumer(orders, "1#2");
    }

    @Test
    void aMessageThatHasOnlyOneAttemptIsNotPrefetched() {
        QueueFixture once = new QueueFixture("maxDeliveries", "1");
        once.send("1");

        assertOnlyForAWaitingConsumer(once, "1");
    }

    @Test
    void aLargeBodyIsNotPrefetched() {
        orders.send(
                text("fits").withBody(Samples.randomBytes(Body.MAX_INLINE_BYTES)),
                text("large").withBody(Samples.randomBytes(Body.MAX_INLINE_BYTES + 1)));

        assertThat(orders.prefetch(remote).outcome()).isEqualTo("fits");
        assertOnlyForAWaitingConsumer(orders, "large");
    }

    @Test
    void aMessageWhoseHeadersAndBodyAreLargeTogetherIsNotPrefetched() {
        String property = "x".repeat(Body.MAX_INLINE_BYTES);
        orders.send(
                text(property + "1").withBody(Samples.randomBytes(Body.MAX_INLINE_BYTES - 1024)),
                text(property + "2").withBody(Samples.randomBytes(Body.MAX_INLINE_BYTES)));

        assertThat(orders.prefetch(remote).outcome()).isEqualTo(property + "1");
        assertOnlyForAWaitingConsumer(orders, property + "2");
    }

    @Test
    void aMessageThatIsAboutToExpireIsNotPrefetched() {
        long now = orders.currentTimeMillis();
        orders.send(text("late").expiringAt(now + 10_001), text("soon").expiringAt(now + 10_000));

        assertThat(orders.prefetch(remote).outcome()).isEqualTo("late");
        assertOnlyForAWaitingConsumer(orders, "soon");
    }

    private void assertOnlyForAWaitingConsumer(QueueFixture queue, String outcome) {
        Request ahead = queue.prefetch(remote);
        assertThat(ahead.outcome()).isEqualTo(WAITING);
        ahead.cancel();
        queue.queue.reviewRequests();

        assertThat(queue.receiveRemotely(remote).outcome()).isEqualTo(outcome);
    }

    @Test
    void theNextMessageOfAGroupIsPrefetchedOnlyOnceTheLastIsSettled() {
        orders.send(text("a1").inGroup("a"), text("a2").inGroup("a"));
        Request first = orders.prefetch(remote);
        Request next = orders.prefetch(remote);
        assertThat(List.of(first.outcome(), next.outcome())).containsExactly("a1", WAITING);

        orders.acknowledge(first);

        assertThat(next.outcome()).isEqualTo("a2");
    }

    @Test
    void aMessageThatWasOnlyPrefetchedComesBackInItsPlaceAndUnflagged() {
        orders.send("1", "2");
        orders.prefetch(remote);

        orders.queue.claims().putBack(orders.rows.get(1L));

        assertThat(orders.drain()).containsExactly("1", "2");
    }

    @Test
    void theMasterReadsOnlyTheBodiesThatNoStoreHas() {
        orders.send(text("stored"), text("fleeting").nonPersistent());

        assertThat(orders.receiveRemotely(remote).body).isEqualTo(Bytes.EMPTY);
        assertThat(orders.receiveRemotely(remote).body).isEqualTo(Bytes.utf8("fleeting"));
        assertThat(orders.count(Call.READ_BODY)).isOne();
    }

    @Test
    void aSuspendedQueueAnswersNobodyUntilEverySuspensionHasEnded() {
        orders.send("1");
        CompletableFuture<Void> succeeding = new CompletableFuture<>();
        CompletableFuture<Void> failing = new CompletableFuture<>();
        orders.queue.suspendUntil(succeeding);
        orders.queue.suspendUntil(failing);
        Request first = orders.receiveNoWait();
        Request second = orders.receiveNoWait();

        succeeding.complete(null);
        orders.settle();
        assertThat(List.of(first.outcome(), second.outcome())).containsOnly(WAITING);

        failing.completeExceptionally(QueueFixture.OUTAGE);
        orders.settle();
        assertThat(List.of(first.outcome(), second.outcome())).containsExactly("1", EMPTY);
    }

    @Test
    void anInheritedMessageStaysOutAndKeepsItsGroupWithItsConsumer() {
        orders.send(text("a1").inGroup("a"), text("a2").inGroup("a"), text("plain"));
        orders.crash();

        orders.inherit(1, remote);

        assertThat(orders.drain()).containsExactly("plain");
        assertThat(orders.receiveRemotely(remote).outcome()).isEqualTo("a2");
    }

    @Test
    void anInheritedMessageThatComesBackGoesFirst() {
        orders.send("1", "2", "3");
        orders.crash();
        orders.inherit(1, remote);
        orders.acknowledge(orders.receive());

        orders.queue.rolledBack(
                List.of(new DispatchQueue.RolledBack(orders.rows.get(1L).withDeliveryCount(1), null)));

        assertThat(orders.drain()).containsExactly("1#2", "3");
    }

    @Test
    void anUnsettledMessageHoldsUpItsGroupAndNothingElse() {
        orders.send(text("a1").inGroup("a"), text("a2").inGroup("a"), text("plain"));
        Request unsettled = orders.receiveRemotely(remote);

        orders.queue.move(unsettled.message, InFlight.Place.UNSETTLED);
        assertThat(orders.drain(remote)).containsExactly("plain");

        orders.acknowledge(unsettled);
        assertThat(orders.drain(remote)).containsExactly("a2");
    }
}
