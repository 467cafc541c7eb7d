package io.holdfast.simulation;

import static io.holdfast.simulation.Violations.Promise.DURABLE;
import static io.holdfast.simulation.Violations.Promise.FLAGGED;
import static io.holdfast.simulation.Violations.Promise.IN_DOUBT_IS_HELD;
import static io.holdfast.simulation.Violations.Promise.MAX_DELIVERIES;
import static io.holdfast.simulation.Violations.Promise.NOT_AFTER_EXPIRY;
import static io.holdfast.simulation.Violations.Promise.NOT_BEFORE_DUE;
import static io.holdfast.simulation.Violations.Promise.ONE_END;
import static io.holdfast.simulation.Violations.Promise.SELECTED;

import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.node.Delivery;
import java.util.List;

/** The checks of what a DispatchWorkload's consumers are handed. */
final class DeliveryPromises {

    private final DispatchWorkload workload;
    private final World world;
    private final Violations verdict;
    private final Hands exclusive;

    DeliveryPromises(DispatchWorkload workload) {
        this.workload = workload;
        this.world = workload.world;
        this.verdict = world.verdict;
        this.exclusive = new Hands(world, Violations.Promise.EXCLUSIVE);
    }

    void delivered(DispatchConsumer.Request request, Delivery delivery) {
        Node node = request.node();
        if (node.machine.isDead()) {
            return;
        }
        Copy copy = workload.copyIn(delivery.stored());
        world.trace.add(node.name, kindOf(request, delivery.stored()), List.of(request.work(), copy, delivery.count()));
        Handout handout = new Handout(request.receiver(), request.work(), delivery);
        checkMessage(request, handout, copy);
        if (handout.isValid(world.database.tables())) {
            checkIsFree(delivery.stored(), copy);
            checkFlag(handout, copy);
            if (delivery.stored().envelope().groupKey() != null) {
                workload.groups.delivered(handout);
            }
            if (copy.queue.equals(DispatchWorkload.EXCLUSIVE)) {
                exclusive.take(copy.queue, handout);
            }
        }
        copy.receivers.add(request.work());
        copy.highestCount = Math.max(copy.highestCount, delivery.count());
    }

    private void checkIsFree(StoredMessage message, Copy copy) {
        Tables tables = world.database.tables();
        StoredMessage row = tables.rows.get(message.sequence());
        verdict.require(
                copy.end == null && copy.consumptions() == 0, ONE_END, "a message was delivered after its end", copy);
        verdict.require(row == null || !row.held(), IN_DOUBT_IS_HELD, "a held message was delivered", copy);
    }

    private void checkFlag(Handout handout, Copy copy) {
        boolean flagged = handout.delivery().count() > 1;
        if (!copy.receivers.isEmpty()) {
            verdict.require(flagged, FLAGGED, "a message that had been seen came as new", copy);
        } else if (workload.storage.upsets() == copy.upsetsBefore && workload.storage.lostGrants(copy) == 0) {
            verdict.require(!flagged, FLAGGED, "a message that nobody had seen came as redelivered", copy);
            if (copy.grants.size() > (handout.grant().isPresent() ? 1 : 0)) {
                world.trace.add(handout.work().node.name, "first delivery after a recall", copy);
            }
        }
    }

    private String kindOf(DispatchConsumer.Request request, StoredMessage row) {
        SentMessage message = workload.messageIn(row);
        if (!message.isPersistent() && request.node().broker.master().isEmpty()) {
            return "non-persistent delivery on a standby";
        }
        if (message.dueAt() != 0) {
            return "delivery after a delay";
        }
        if (row.envelope().groupKey() != null) {
            return "delivery in a group";
        }
        String from = message.destination().isTopic() ? "delivery from a topic" : "delivery from a queue";
        return request.filter() == Filter.ALL ? from : from + " by selector";
    }

    private void checkMessage(DispatchConsumer.Request request, Handout handout, Copy copy) {
        Delivery delivery = handout.delivery();
        SentMessage message = copy.message;
        verdict.require(delivery.body().equals(message.body()), DURABLE, "a message has another's body", copy);
        verdict.require(request.filter().matches(message), SELECTED, "a consumer got what it had not selected", copy);
        verdict.require(
                delivery.count() <= DispatchWorkload.MAX_DELIVERIES || !message.isPersistent(),
                MAX_DELIVERIES,
                "a message was delivered too often",
                copy);
        verdict.require(copy.readyAtNanos != null, NOT_BEFORE_DUE, "a delayed message was delivered", copy);
        if (copy.readyAtNanos != null) {
            // It may expire while its body is read, so the earliest moment at which it can have been chosen counts.
            long earliestMillis = handout.grant().isPresent()
                    ? Machine.millisAt(
                            Math.max(request.askingSinceNanos(), copy.readyAtNanos), -workload.largestSkewMillis())
                    : request.node().machine.earliestMillisAt(Math.max(request.atNanos(), copy.readyAtNanos));
            verdict.require(
                    !message.isExpiredAt(earliestMillis), NOT_AFTER_EXPIRY, "an expired message was delivered", copy);
        }
    }
}
