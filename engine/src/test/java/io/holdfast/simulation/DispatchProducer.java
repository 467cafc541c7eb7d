package io.holdfast.simulation;

import static io.holdfast.simulation.Timeline.MILLI;

import io.holdfast.internal.message.Messages;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.xa.Transaction;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.LinkedHashMap;
import java.util.List;

/** An application thread that sends and publishes, with groups, delays and lifetimes. */
final class DispatchProducer {
    private static final Messages MESSAGES = new Messages(List.of());

    private static final int BURST = 30;

    private final DispatchWorkload workload;
    private final World world;
    private final Timeline time;
    private final Node node;

    DispatchProducer(DispatchWorkload workload, Node node) {
        this.workload = workload;
        this.world = workload.world;
        this.time = world.time;
        this.node = node;
    }

    void produce() {
        node.machine.after(time.below(time.chance(0.4) ? 5 * MILLI : 900 * MILLI), () -> {
            if (!world.isStormy()) {
                return;
            }
            if (!node.isOpen()) {
                produce();
                return;
            }
            Work work = world.ledger.begin(node);
            Transaction transaction = node.newTransaction();
            DestinationName destination = pickDestination();
            for (int i = time.pick(2); i >= 0; i--) {
                sendAny(work, transaction, destination);
            }
            if (workload.takeBurst()) {
                // Plain, since a poisoned message ends a consumer's streak, and one that is about to expire is not
                // prefetched.
                for (int i = 0; i < BURST; i++) {
                    transaction.send(addOf(
                            track(work, destination, 0, 0, false),
                            destination.equals(DispatchWorkload.GROUPED) ? "g" + time.pick(4) : null));
                }
            }
            node.manager.complete(work, transaction, this::produce);
        });
    }

    private DestinationName pickDestination() {
        return switch (time.pick(6)) {
            case 0 -> DispatchWorkload.SELECTED;
            case 1 -> DispatchWorkload.GROUPED;
            case 2 -> time.chance(0.5) ? DispatchWorkload.GROUPED : DispatchWorkload.FLEETING;
            case 3 -> DispatchWorkload.EXCLUSIVE;
            default -> workload.subscriptions.pickTopic();
        };
    }

    private void sendAny(Work work, Transaction transaction, DestinationName destination) {
        if (destination.equals(DispatchWorkload.FLEETING)) {
            addPlain(work, transaction, destination);
            return;
        }
        long now = node.machine.currentTimeMillis();
        long dueAt = time.chance(0.15) ? now + time.below(1500) : 0;
        long expiresAt = time.chance(0.2) ? now + time.below(800) : 0;
        boolean grouped = destination.equals(DispatchWorkload.GROUPED) || (destination.isTopic() && time.chance(0.3));
        SentMessage message = track(work, destination, dueAt, expiresAt, time.chance(0.05));
        transaction.send(addOf(message, grouped ? "g" + time.pick(2) : null));
    }

    /** Begins the commit of one message that has no delay, lifetime or group. */
    SentMessage sendPlain(DestinationName destination) {
        Work work = world.ledger.begin(node);
        Transaction transaction = node.newTransaction();
        SentMessage message = addPlain(work, transaction, destination);
        node.manager.commitOnePhase(work, transaction, () -> {});
        return message;
    }

    SentMessage addPlain(Work work, Transaction transaction, DestinationName destination) {
        SentMessage message = track(work, destination, 0, 0, false);
        transaction.send(addOf(message, null));
        return message;
    }

    private SentMessage track(Work work, DestinationName destination, long dueAt, long expiresAt, boolean poisoned) {
        SentMessage message = new SentMessage(
                "m" + workload.messages.size(),
                work,
                destination,
                time.pick(Filter.SIZES),
                time.now(),
                dueAt,
                expiresAt,
                poisoned,
                new LinkedHashMap<>());
        workload.messages.put(message.id(), message);

        world.trace.add(
                node.name,
                node.isDeposed() && destination.isTopic() ? "publish on a deposed master" : "send",
                List.of(work, message));
        return message;
    }

    private Change.Add addOf(SentMessage message, String group) {
        return new Change.Add(
                message.destination(),
                new Envelope(
                        message.id(),
                        Message.DEFAULT_PRIORITY,
                        node.machine.currentTimeMillis(),
                        message.dueAt(),
                        message.expiresAt(),
                        group,
                        headersOf(message),
                        new Body.Inline(message.body()),
                        message.isPersistent()));
    }

    private static Bytes headersOf(SentMessage message) {
        try {
            Message carrier = MESSAGES.plain();
            carrier.setIntProperty(Filter.PROPERTY, message.size());
            return Bytes.wrap(MESSAGES.encode(carrier).headers());
        } catch (JMSException e) {
            throw new AssertionError(e);
        }
    }
}
