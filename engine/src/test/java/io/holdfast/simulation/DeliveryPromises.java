package io.holdfast.simulation;

import static io.holdfast.simulation.Violations.Promise.DURABLE;
import static io.holdfast.simulation.Violations.Promise.GROUPED;
import static io.holdfast.simulation.Violations.Promise.MAX_DELIVERIES;
import static io.holdfast.simulation.Violations.Promise.NOT_AFTER_EXPIRY;
import static io.holdfast.simulation.Violations.Promise.NOT_BEFORE_DUE;
import static io.holdfast.simulation.Violations.Promise.ONE_END;
import static io.holdfast.simulation.Violations.Promise.SELECTED;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.node.Delivery;
import io.holdfast.internal.node.Receipt;
import io.holdfast.internal.node.Receiver;
import io.holdfast.internal.store.Lease;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The checks of what a DispatchWorkload's consumers are handed. */
final class DeliveryPromises {
    private record Group(long epoch, DestinationName queue, String key) {}

    private final DispatchWorkload workload;
    private final World world;
    private final Violations verdict;
    private final Map<Group, Receiver> owners = new HashMap<>();

    DeliveryPromises(DispatchWorkload workload) {
        this.workload = workload;
        this.world = workload.world;
        this.verdict = world.verdict;
    }

    /** For a Receiver that has no transaction open. */
    void closed(Receiver receiver) {
        owners.values().removeIf(receiver::equals);
    }

    void delivered(DispatchConsumer.Request request, Delivery delivery) {
        Node node = request.node();
        if (node.machine.isDead()) {
            return;
        }
        Copy copy = workload.copyIn(delivery.stored());
        world.trace.add(node.name, kindOf(request, delivery.stored()), List.of(request.work(), copy, delivery.count()));
        checkMessage(request, delivery, copy);
        // What a deposed master delivers must only fail to commit.
        if (!(delivery.receipt() instanceof Receipt.Local local)) {
            return;
        }
        Lease lease = local.master().epoch().lease();
        if (world.database.tables().isHeldUnder(lease)) {
            verdict.require(copy.end == null, ONE_END, "a message was delivered after its end", copy);
            if (delivery.stored().envelope().groupKey() != null) {
                checkGroup(request, delivery.stored(), lease);
            }
        }
        copy.receivers.add(request.work());
        copy.highestCount = Math.max(copy.highestCount, delivery.count());
    }

    private String kindOf(DispatchConsumer.Request request, StoredMessage row) {
        SentMessage message = workload.messageIn(row);
        if (message.dueAt() != 0) {
            return "delivery after a delay";
        }
        if (row.envelope().groupKey() != null) {
            return "delivery in a group";
        }
        String from = message.destination().isTopic() ? "delivery from a topic" : "delivery from a queue";
        return request.filter() == Filter.ALL ? from : from + " by selector";
    }

    private void checkMessage(DispatchConsumer.Request request, Delivery delivery, Copy copy) {
        SentMessage message = copy.message;
        verdict.require(delivery.body().equals(message.body()), DURABLE, "a message has another's body", copy);
        verdict.require(request.filter().matches(message), SELECTED, "a consumer got what it had not selected", copy);
        verdict.require(
                delivery.count() <= DispatchWorkload.MAX_DELIVERIES,
                MAX_DELIVERIES,
                "a message was delivered too often",
                copy);
        verdict.require(copy.readyAtNanos != null, NOT_BEFORE_DUE, "a delayed message was delivered", copy);
        if (copy.readyAtNanos != null) {
            // It may expire while its body is read, so the earliest moment at which it can have been chosen counts.
            long chosenAt = Math.max(request.atNanos(), copy.readyAtNanos);
            verdict.require(
                    !message.isExpiredAt(request.node().machine.earliestMillisAt(chosenAt)),
                    NOT_AFTER_EXPIRY,
                    "an expired message was delivered",
                    copy);
        }
    }

    private void checkGroup(DispatchConsumer.Request request, StoredMessage row, Lease lease) {
        String key = row.envelope().groupKey();
        Receiver owner = owners.put(new Group(lease.epoch(), row.destination(), key), request.receiver());
        verdict.require(
                owner == null || owner.equals(request.receiver()),
                GROUPED,
                "a group went to a second consumer",
                workload.copyIn(row));
        for (StoredMessage earlier :
                world.database.tables().rows.headMap(row.sequence()).values()) {
            if (earlier.destination().equals(row.destination())
                    && key.equals(earlier.envelope().groupKey())) {
                verdict.require(
                        mayBePassed(earlier, request),
                        GROUPED,
                        "a message passed an earlier one of its group",
                        List.of(workload.copyIn(row), workload.copyIn(earlier)));
            }
        }
    }

    /** Says whether it is delayed, is in the same transaction, or may be on its way out. */
    private boolean mayBePassed(StoredMessage row, DispatchConsumer.Request request) {
        Copy copy = workload.copyIn(row);
        return row.envelope().dueAt() != 0
                || copy.receivers.contains(request.work())
                || copy.message.isExpiredAt(request.node().machine.latestMillis())
                || Math.max(copy.highestCount, row.deliveryCount()) >= DispatchWorkload.MAX_DELIVERIES;
    }
}
