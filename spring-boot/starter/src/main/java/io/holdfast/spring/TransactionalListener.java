package io.holdfast.spring;

import io.holdfast.internal.client.FailedDeliveries;
import io.holdfast.internal.client.FollowingMode;
import io.holdfast.internal.message.DeliveryAttempt;
import io.holdfast.internal.text.Text;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.jms.Session;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.springframework.jms.listener.SessionAwareMessageListener;
import org.springframework.jms.support.JmsUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Calls a listener in a database transaction, which then also commits the receive. A container that waited for its messages
 * inside that transaction would hold a connection for each idle consumer.
 */
final class TransactionalListener implements SessionAwareMessageListener<Message> {
    private static final System.Logger LOG = System.getLogger("io.holdfast");

    private final Object listener;
    private final SingletonSupplier<Optional<ListenerTransaction>> transaction;
    private final AtomicBoolean warned = new AtomicBoolean();

    /** @param transaction is asked at the first message, when the transaction managers exist */
    TransactionalListener(Object listener, Supplier<Optional<ListenerTransaction>> transaction) {
        this.listener = listener;
        this.transaction = SingletonSupplier.of(transaction);
    }

    @Override
    public void onMessage(Message message, Session session) throws JMSException {
        Supplier<String> title = FailedDeliveries.titleOf(message);
        try {
            deliver(message, session);
        } catch (JMSException | RuntimeException | Error e) {
            DeliveryAttempt.of(message).failed(e);
            FailedDeliveries.log(title, e);
            throw e;
        }
    }

    private void deliver(Message message, Session session) throws JMSException {
        ListenerTransaction around = transaction.obtain().orElse(null);
        // A container with the DataSource's own transaction manager has received in that manager's transaction.
        if (around == null || around.joining().threadHasTransaction()) {
            call(message, session);
            return;
        }
        FollowingMode receiving =
                FollowingMode.ofTransacted(session, around.joining()).orElse(null);
        if (receiving == null) {
            if (!session.getTransacted() && warned.compareAndSet(false, true)) {
                LOG.log(
                        System.Logger.Level.WARNING,
                        Text.printable(
                                "The listener container of %s is not transacted, so its messages do not commit with the listener's rows. Set sessionTransacted on the container."
                                        .formatted(message.getJMSDestination())));
            }
            call(message, session);
            return;
        }
        receiving.obtainGrants();
        DeliveryAttempt.of(message)
                .complete(() -> around.template().executeWithoutResult(status -> {
                    receiving.moveWorkTo(around.joining().join().orElseThrow());
                    try {
                        call(message, session);
                    } catch (JMSException e) {
                        throw JmsUtils.convertJmsAccessException(e);
                    }
                }));
    }

    @SuppressWarnings("unchecked") // The container passes any message to such a listener in the same way.
    private void call(Message message, Session session) throws JMSException {
        if (listener instanceof SessionAwareMessageListener<?> aware) {
            ((SessionAwareMessageListener<Message>) aware).onMessage(message, session);
        } else {
            ((MessageListener) listener).onMessage(message);
        }
    }
}
