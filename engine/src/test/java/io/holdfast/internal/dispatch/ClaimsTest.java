package io.holdfast.internal.dispatch;

import static io.holdfast.internal.dispatch.Draft.text;
import static io.holdfast.internal.dispatch.QueueFixture.OUTAGE;
import static io.holdfast.testkit.Samples.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.dispatch.QueueFixture.Call;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Messages that an operator or a timer has claimed, or that a prepared Branch holds, reach no consumer. */
class ClaimsTest {
    private final QueueFixture orders = new QueueFixture();

    private static Branch.Consumed consumed(StoredMessage message) {
        return new Branch.Consumed(message.ref(), 1);
    }

    @Test
    void aLookTellsWaitingFromBusyAndTakesNothing() {
        orders.send("a", "b");
        orders.receive();

        QueueClaims.Found found = orders.find(false, 1, 2).join();

        assertThat(found.rows()).hasSize(2);
        assertThat(found.busy()).containsExactly(InFlight.Place.DELIVERED);
        assertThat(found.waiting()).containsExactly(orders.rows.get(2L));
        assertThat(orders.queue.usedAtNanos()).isEqualTo(orders.nanoTime());
        assertThat(orders.drain()).containsExactly("b");
    }

    @Test
    void aClaimedMessageGoesToNoConsumerAndNoSecondClaimUntilItIsReturned() {
        orders.receiveNoWait();
        orders.send("a", "b");
        StoredMessage claimed = orders.find(true, 1).join().waiting().get(0);

        assertThat(orders.find(true, 1).join().waiting()).isEmpty();
        assertThat(orders.drain()).containsExactly("b");
        assertThat(orders.queue.isQuiet()).isFalse();

        orders.queue.claims().putBack(claimed);
        assertThat(orders.drain()).containsExactly("a");
    }

    @Test
    void aClaimDoesNotTakeWhatWasConsumedDuringItsRead() {
        orders.send("a");
        orders.stall(Call.READ_ROWS);
        CompletableFuture<QueueClaims.Found> found = orders.find(true, 1);
        assertThat(orders.drain()).containsExactly("a");
        assertThat(orders.queue.isIdle()).isFalse();

        orders.resume(Call.READ_ROWS);

        assertThat(found.join().waiting()).isEmpty();
        assertThat(orders.queue.isIdle()).isTrue();
    }

    @Test
    void claimedMessagesAreDeletedOrElseGoBack() {
        orders.send("a", "b");
        orders.fail(Call.WRITE_UNLESS_LOCKED, StoreException.ofLockedRow("Locked", null));
        CompletableFuture<Void> refused =
                orders.queue.claims().delete(orders.find(true, 1).join().waiting());
        orders.settle();
        orders.mend(Call.WRITE_UNLESS_LOCKED);
        CompletableFuture<Void> deleted =
                orders.queue.claims().delete(orders.find(true, 2).join().waiting());
        orders.settle();

        assertThat(refused).isCompletedExceptionally();
        assertThat(deleted).isCompleted();
        assertThat(orders.queue.claims().delete(List.of())).isCompleted();
        assertThat(orders.drain()).containsExactly("a");
    }

    @Test
    void aReplacementTakesThePlaceOfTheClaimedMessage() {
        orders.receiveNoWait();
        orders.send("a", "b");
        StoredMessage claimed = orders.find(true, 1).join().waiting().get(0);

        orders.queue.removed(
                1, new StoredMessage(ORDERS, claimed.sequence(), text("changed").envelope(), 0, false));

        assertThat(orders.drain()).containsExactly("changed", "b");
    }

    @Test
    void aReadThatBeganBeforeAReplacementDeliversTheReplacement() {
        orders.send("a");
        orders.find(true, 1).join();
        orders.stall(Call.READ_PAGE);
        Request request = orders.receive();

        orders.queue.removed(1, new StoredMessage(ORDERS, 1, text("changed").envelope(), 0, false));
        orders.resume(Call.READ_PAGE);

        assertThat(request.outcome()).isEqualTo("changed");
    }

    @Test
    void aQueueIsQuietOnlyWhenNothingIsDeliveredClaimedOrLeaving() {
        orders.send(text("stale").nonPersistent().expiringAt(1), text("a").nonPersistent(), text("b"));
        orders.stall(Call.WRITE);
        Request delivery = orders.receive();
        assertThat(orders.queue.isQuiet()).isFalse();
        orders.resume(Call.WRITE);
        StoredMessage claimed = orders.find(true, 3).join().waiting().get(0);
        assertThat(orders.queue.isQuiet()).isFalse();

        orders.acknowledge(delivery);
        orders.queue.claims().putBack(claimed);

        assertThat(orders.queue.isQuiet()).isTrue();
    }

    @Test
    void aClaimFailsWithItsReadAndLeavesNoTrace() {
        orders.send("a");
        orders.fail(Call.READ_ROWS, OUTAGE);

        assertThat(orders.find(true, 1)).isCompletedExceptionally();
        assertThat(orders.queue.isIdle()).isTrue();
    }

    @Test
    void aDroppedQueueClaimsNothingOfItsSuccessors() {
        orders.send("a");
        orders.queue.drop();

        assertThat(orders.find(true, 1)).isCompletedExceptionally();
        assertThat(orders.find(true, 2)).isCompleted();
        assertThat(orders.find(false, 1)).isCompleted();
    }

    @Test
    void aPreparedBranchHoldsItsMessageAndItsGroupUntilItRollsBack() {
        orders.send(text("a1").inGroup("a"), text("a2").inGroup("a"), text("plain"));
        Branch.Consumed consumed = consumed(orders.receive().message);
        orders.queue.prepared(consumed);
        InFlight.Entry hold = orders.queue.held().get(0);

        assertThat(orders.drain()).containsExactly("plain");
        assertThat(orders.queue.isQuiet()).isTrue();
        assertThat(orders.queue.isStill(hold)).isTrue();

        orders.queue.freed(consumed);

        assertThat(orders.queue.held()).isEmpty();
        Request again = orders.receive();
        assertThat(again.outcome()).isEqualTo("a1#2");
        orders.queue.prepared(consumed);
        assertThat(orders.queue.isStill(hold))
                .as("an equal hold of another Branch")
                .isFalse();
    }

    @Test
    void aHoldOfAnEarlierEpochIsFoundByAReadAndReported() {
        orders.send("a", "b");
        StoredMessage held = holdInTheStore(1);
        orders.crash();

        assertThat(orders.receive().outcome()).isEqualTo("b");
        assertThat(orders.heldNotices).isOne();
        assertThat(orders.queue.held()).extracting(InFlight.Entry::message).containsExactly(held);

        orders.queue.freed(consumed(held));
        assertThat(orders.drain()).containsExactly("a#2");
    }

    @Test
    void aRollbackDuringAReadIsNotUndoneByIt() {
        orders.send("a");
        StoredMessage held = holdInTheStore(1);
        orders.stall(Call.READ_PAGE);
        Request request = orders.receive();

        orders.queue.freed(consumed(held));
        orders.resume(Call.READ_PAGE);

        assertThat(request.outcome()).isEqualTo("a#2");
        assertThat(orders.heldNotices).isZero();
    }

    @Test
    void aRollbackDoesNotFreeAMessageThatIsBeingDelivered() {
        orders.send("a");
        orders.queue.freed(consumed(orders.receive().message));

        assertThat(orders.drain()).isEmpty();
    }

    @Test
    void aMessageOfARestoredBranchIsHeldFromTheStart() {
        Request request = orders.receive();
        orders.queue.hold(new StoredMessage(ORDERS, 1, text("a").envelope(), 0, true));
        orders.send("a", "b");

        assertThat(request.outcome()).isEqualTo("b");
    }

    private StoredMessage holdInTheStore(long sequence) {
        return orders.rows.compute(sequence, (key, row) -> new StoredMessage(ORDERS, key, row.envelope(), 0, true));
    }
}
