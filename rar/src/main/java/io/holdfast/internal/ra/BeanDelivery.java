package io.holdfast.internal.ra;

import io.holdfast.internal.client.Client;
import io.holdfast.internal.client.FailedDeliveries;
import io.holdfast.internal.message.DeliveryAttempt;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.Delivery;
import io.holdfast.internal.xa.HoldfastXAResource;
import io.holdfast.internal.xa.JoinedTransaction;
import io.holdfast.internal.xa.Transaction;
import io.holdfast.internal.xa.Transactions;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.resource.NotSupportedException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.LocalTransactionException;
import jakarta.resource.spi.endpoint.MessageEndpoint;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import java.lang.reflect.Method;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Carries one message through a bean's endpoint: in the container's transaction, or acknowledged afterwards. */
final class BeanDelivery {

    private final Client client;
    private final ServerTracing.Deliveries tracing;
    private final XaResourceWrapping wrapping;
    private final MessageEndpointFactory factory;
    private final Method onMessage;
    private final boolean transacted;

    /** Is empty unless the bean's transactions are joined rather than enlisted in. */
    private final Optional<ServerTransactions> joining;

    private final Set<Thread> inBean = new HashSet<>();
    private boolean cutShort;

    BeanDelivery(
            Client client,
            ServerTracing.Deliveries tracing,
            XaResourceWrapping wrapping,
            Optional<ServerTransactions> joining,
            MessageEndpointFactory factory)
            throws ResourceException {
        this.client = client;
        this.tracing = tracing;
        this.wrapping = wrapping;
        this.factory = factory;
        try {
            this.onMessage = MessageListener.class.getMethod("onMessage", Message.class);
            this.transacted = factory.isDeliveryTransacted(onMessage);
        } catch (NoSuchMethodException e) {
            throw new NotSupportedException("The bean must implement jakarta.jms.MessageListener", e);
        }
        this.joining = joining.filter(unused -> transacted);
    }

    /** Says whether a delivery could commit. */
    boolean isReady() {
        return joining.map(transactions -> transactions.check().hasPassed()).orElse(true);
    }

    /** Throws if the server could not run the delivery. A bean that fails is an outcome, not an error here. */
    void deliver(Delivery delivery) throws ResourceException, JMSException {
        Attempt attempt;
        try {
            Message message = client.open(delivery, () -> {}).orElse(null);
            if (message == null) {
                return;
            }
            attempt = new Attempt(delivery, message);
        } catch (Error e) {
            delivery.receipt().forfeit();
            throw e;
        }
        try {
            attempt.run();
        } finally {
            attempt.leaveNothingOpen();
        }
    }

    /** Interrupts the running calls of onMessage. Each such delivery fails, even if the bean returns normally. */
    synchronized void cutShort() {
        cutShort = true;
        inBean.forEach(Thread::interrupt);
    }

    /** Returns false if it is too late to begin. */
    private synchronized boolean enterBean() {
        return !cutShort && inBean.add(Thread.currentThread());
    }

    /** Returns false if the call was cut short. The interrupt must not reach the transaction manager's log. */
    private synchronized boolean leaveBean() {
        inBean.remove(Thread.currentThread());
        if (cutShort) {
            Thread.interrupted();
        }
        return !cutShort;
    }

    private final class Attempt {
        private final Delivery delivery;
        private final Message message;
        private final Supplier<String> title;
        private final HoldfastXAResource xaResource = wrapping.newXaResource();
        private final Transaction acknowledgement = Transactions.begin(client.node());
        private Optional<JoinedTransaction> joined = Optional.empty();
        private boolean received;
        private boolean threw;

        Attempt(Delivery delivery, Message message) {
            this.delivery = delivery;
            this.message = message;
            this.title = FailedDeliveries.titleOf(message);
        }

        void run() throws ResourceException {
            MessageEndpoint endpoint =
                    factory.createEndpoint(transacted && joining.isEmpty() ? wrapping.wrap(xaResource) : null);
            boolean succeeded;
            try {
                // Only this call enlists the resource: onMessage alone would run the bean without it.
                endpoint.beforeDelivery(onMessage);
                try {
                    receive();
                    succeeded = invoke((MessageListener) endpoint);
                } catch (Error e) {
                    // The transaction may not have been marked, and would then commit the receive.
                    delivery.receipt().forfeit();
                    throw e;
                } finally {
                    complete(endpoint);
                }
            } catch (NoSuchMethodException e) {
                throw new NotSupportedException("The bean has no onMessage method", e);
            } finally {
                endpoint.release();
            }
            if (succeeded && !transacted) {
                Transactions.commit(client.node(), acknowledgement);
            }
        }

        private void complete(MessageEndpoint endpoint) throws ResourceException {
            try {
                DeliveryAttempt.of(message).complete(endpoint::afterDelivery);
            } catch (ResourceException | RuntimeException e) {
                if (!threw) {
                    FailedDeliveries.log(title, e);
                }
                throw e;
            }
        }

        private void receive() throws ResourceException {
            if (joining.isPresent()) {
                joined = joining.get().join();
                received = joined.isPresent() && receiveIn(joined.get());
            } else {
                Optional<Transaction> transaction = transacted ? xaResource.current() : Optional.of(acknowledgement);
                received = transaction.isPresent() && transaction.get().receive(delivery);
            }
            if (!received) {
                throw new ResourceException("The server did not enlist the delivery in a live transaction");
            }
        }

        private boolean receiveIn(JoinedTransaction transaction) throws LocalTransactionException {
            try {
                return transaction.receive(delivery);
            } catch (StoreException e) {
                threw = true;
                FailedDeliveries.log(title, e);
                throw new LocalTransactionException(e);
            }
        }

        private boolean invoke(MessageListener listener) {
            boolean returned = false;
            try {
                if (enterBean()) {
                    tracing.process(message, () -> listener.onMessage(message));
                    returned = true;
                }
            } catch (RuntimeException | Error e) {
                threw = true;
                DeliveryAttempt.of(message).failed(e);
                FailedDeliveries.log(title, e);
            }
            boolean succeeded = leaveBean() && returned;
            if (!succeeded) {
                // A failure on the way to the bean does not mark the transaction, which would then commit the receive.
                xaResource.failOpenBranches();
                joined.ifPresent(
                        transaction -> transaction.fail(StoreException.rejected("The message-driven bean has failed")));
            }
            return succeeded;
        }

        void leaveNothingOpen() {
            if (!received) {
                delivery.putBackUnseen();
            }
            acknowledgement.rollback();
            xaResource.failOpenBranches();
        }
    }
}
