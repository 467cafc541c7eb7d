package io.holdfast.simulation;

import static io.holdfast.simulation.Timeline.MILLI;

import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.node.Delivery;
import io.holdfast.internal.node.ReceiveRequest;
import io.holdfast.internal.node.Receiver;
import io.holdfast.internal.selector.Selector;
import io.holdfast.internal.xa.Transaction;
import io.holdfast.simulation.Work.State;
import jakarta.jms.JMSException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** An application thread that runs one transaction after another. */
final class Client {
    static final List<DestinationName> QUEUES =
            List.of(DestinationName.queue("first"), DestinationName.queue("second"));

    private record Lane(DestinationName queue, int priority) {}

    private final World world;
    private final QueueWorkload workload;
    private final Timeline time;
    private final Node node;
    private final Map<Lane, TrackedMessage> lastConfirmed = new HashMap<>();
    private final Map<Lane, TrackedMessage> lastSent = new HashMap<>();
    private final Patience patience;
    private Receiver receiver;
    private Work work;
    private Transaction transaction;

    Client(World world, QueueWorkload workload, Node node) {
        this.workload = workload;
        this.world = world;
        this.time = world.time;
        this.node = node;
        this.patience = new Patience(world);
    }

    void produce() {
        node.machine.after(time.below(time.chance(0.5) ? 5 * MILLI : 600 * MILLI), () -> {
            if (!world.isStormy()) {
                return;
            }
            if (!node.isOpen()) {
                produce();
                return;
            }
            begin();
            DestinationName queue = QUEUES.get(time.pick(QUEUES.size()));
            for (int i = workload.takeBacklog() + time.pick(2); i > 0; i--) {
                send(queue, 4, null);
            }
            if (time.chance(0.1)) {
                sendStaged(queue);
            } else {
                send(queue, time.chance(0.2) ? 7 : 4, null);
                end(this::produce);
            }
        });
    }

    private void sendStaged(DestinationName queue) {
        node.machine.when(node.broker.bodies().stage(Bytes.utf8("large")), (body, failure) -> {
            send(queue, 4, body);
            end(this::produce);
        });
    }

    /** Sends one message that must get through. */
    Work probe() {
        begin();
        send(QUEUES.get(0), 4, null);
        node.manager.commitOnePhase(work, transaction, () -> {});
        return work;
    }

    void consume(DestinationName queue) {
        node.machine.after(Math.max(0, workload.consumersStartAt - time.now()) + patience.rest(), () -> {
            if (patience.abstains(node)) {
                // An exclusive consumer would keep the queue.
                closeReceiver();
                node.machine.after(300 * MILLI, () -> consume(queue));
                return;
            }
            begin();
            receive(queue, 1 + time.pick(world.database.tables().rows.size() > 100 ? 150 : 4));
        });
    }

    private void receive(DestinationName queue, int wanted) {

        ReceiveRequest request = receiverOf(queue).request();
        if (!work.received.isEmpty()) {
            request.endWhenEmpty();
        } else {
            patience.limit(node, request);
        }
        // Checked at the instant of dispatch, while the database is as the Broker should know it.
        CompletableFuture<Optional<Delivery>> checked = request.result().thenApply(result -> {
            result.ifPresent(this::note);
            return result;
        });
        node.machine.when(checked, (result, failure) -> {
            boolean received = failure == null && result.isPresent() && transaction.receive(result.get());
            if (received && wanted > 1) {
                node.machine.after(time.chance(0.1) ? patience.work() : 0, () -> receive(queue, wanted - 1));
                return;
            }
            if (received && queue.equals(QUEUES.get(0)) && world.isStormy() && time.chance(0.3)) {
                send(QUEUES.get(1), 4, null);
            }
            node.machine.after(patience.work(), () -> end(() -> consume(queue)));
        });
    }

    private Receiver receiverOf(DestinationName queue) {
        try {
            if (receiver == null) {
                receiver = node.brokers.consumers().receive(queue, Selector.ALL);
                if (workload.takesTurns && workload.standbyConsumes) {
                    receiver.exclusive();
                }
            }
            return receiver;
        } catch (JMSException e) {
            throw new AssertionError(e);
        }
    }

    private void closeReceiver() {
        if (receiver != null) {
            receiver.close();
            receiver = null;
        }
    }

    private void note(Delivery delivery) {
        if (node.machine.isDead()) {
            return;
        }
        TrackedMessage tracked =
                world.ledger.parcels.get(new String(delivery.headers().array(), StandardCharsets.UTF_8));
        if (tracked == null) {
            return;
        }
        Tables tables = world.database.tables();
        Handout handout = new Handout(receiver, work, delivery);
        if (handout.isValid(tables)) {
            world.trace.add(node.name, "delivery", tracked);
            workload.promises.delivered(tracked, tables, workload.takesTurns);
            if (workload.takesTurns && !world.hasLostCommits) {
                workload.hands.take(delivery.stored().destination(), handout);
            }
        } else {
            world.trace.add(
                    node.name,
                    tracked.removals > 0 ? "stale delivery of a consumed message" : "stale delivery",
                    tracked);
        }
        tracked.receivers.add(work);
        work.received.add(tracked);
    }

    private void begin() {
        work = world.ledger.begin(node);
        transaction = node.newTransaction();
        lastSent.clear();
    }

    private void send(DestinationName queue, int priority, Body staged) {
        Lane lane = new Lane(queue, priority);
        TrackedMessage tracked = world.ledger.send(work, lastSent.getOrDefault(lane, lastConfirmed.get(lane)));
        lastSent.put(lane, tracked);
        Bytes id = Bytes.utf8(tracked.id);
        Body body = staged == null ? new Body.Inline(id) : staged;
        transaction.send(new Change.Add(
                queue, new Envelope(tracked.id, priority, node.machine.currentTimeMillis(), 0, 0, null, id, body)));
    }

    /** Later messages must follow these only if the client saw them commit: the others are in doubt. */
    private void end(Runnable next) {
        node.manager.complete(work, transaction, () -> {
            if (work.state == State.COMMITTED) {
                lastConfirmed.putAll(lastSent);
            }
            next.run();
        });
    }
}
