package io.holdfast.simulation;

import static io.holdfast.simulation.Timeline.MILLI;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.node.ReceiveRequest;
import io.holdfast.internal.node.Receiver;
import io.holdfast.internal.selector.Selector;
import io.holdfast.internal.xa.Transaction;
import jakarta.jms.JMSException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** An application thread that receives in one transaction after another, and now and then replaces its Receiver. */
final class DispatchConsumer {
    /** Opens a Receiver. */
    interface Source {
        Receiver open() throws JMSException;
    }

    /** One call to receive, the true time at which it began, and that since which its consumer has asked in vain. */
    record Request(Node node, Receiver receiver, Filter filter, Work work, long atNanos, long askingSinceNanos) {}

    private final DispatchWorkload workload;
    private final World world;
    private final Timeline time;
    private final Node node;
    private final Filter filter;
    private final Source source;
    private final Patience patience;
    private Receiver receiver;

    /** Null after a delivery. A credit may stand from one request to the next. */
    private Long askingSinceNanos;

    DispatchConsumer(DispatchWorkload workload, Node node, Filter filter, Source source) {
        this.workload = workload;
        this.world = workload.world;
        this.time = world.time;
        this.node = node;
        this.filter = filter;
        this.source = source;
        this.patience = new Patience(world);
    }

    static DispatchConsumer ofQueue(DispatchWorkload workload, Node node, DestinationName queue, Filter filter) {
        return new DispatchConsumer(
                workload, node, filter, () -> node.brokers.consumers().receive(queue, Selector.parse(filter.selector)));
    }

    Receiver receiver() {
        try {
            if (receiver == null) {
                receiver = source.open();
            }
            return receiver;
        } catch (JMSException e) {
            throw new AssertionError(e);
        }
    }

    void consume() {
        node.machine.after(patience.rest(), () -> {
            boolean abstains = patience.abstains(node);
            if (receiver != null && (abstains || time.chance(0.04))) {
                workload.groups.closed(receiver);
                receiver.close();
                receiver = null;
            }
            if (abstains) {
                node.machine.after(300 * MILLI, this::consume);
            } else {
                receive(world.ledger.begin(node), node.newTransaction(), 1 + time.pick(3));
            }
        });
    }

    private void receive(Work work, Transaction transaction, int wanted) {
        node.machine.when(receiveInto(work, transaction), (row, failure) -> {
            boolean received = failure == null && row.isPresent();
            if (received && workload.messageIn(row.get()).poisoned()) {
                node.manager.rollBack(work, transaction);
                consume();
            } else if (received && wanted > 1) {
                receive(work, transaction, wanted - 1);
            } else {
                node.machine.after(patience.work(), () -> node.manager.complete(work, transaction, this::consume));
            }
        });
    }

    /** Waits only for a transaction's first message. */
    CompletableFuture<Optional<StoredMessage>> receiveInto(Work work, Transaction transaction) {
        askingSinceNanos = askingSinceNanos == null ? time.now() : askingSinceNanos;
        Request asked = new Request(node, receiver(), filter, work, time.now(), askingSinceNanos);
        ReceiveRequest request = asked.receiver().request();
        if (transaction.hasReceived()) {
            request.endWhenEmpty();
        } else {
            patience.limit(node, request);
        }
        // Checked at the instant of dispatch, while the database is as the Broker should know it.
        return request.result()
                .thenApply(result -> result.map(delivery -> {
                    askingSinceNanos = null;
                    workload.deliveries.delivered(asked, delivery);
                    transaction.receive(delivery);
                    return delivery.stored();
                }));
    }
}
