package io.holdfast.internal.client;

import io.holdfast.internal.context.BodyReceiver;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.Delivery;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.node.ReceiveRequest;
import io.holdfast.internal.node.Receiver;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageListener;
import jakarta.jms.Queue;
import jakarta.jms.QueueReceiver;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.Topic;
import jakarta.jms.TopicSubscriber;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Asks for one message at a time. */
final class HoldfastConsumer implements QueueReceiver, TopicSubscriber, BodyReceiver {
    private static final long FOR_EVER = Long.MAX_VALUE / 2;

    private final HoldfastSession session;
    private final Destination destination;
    private final ConsumerSpec spec;
    private final Receiver receiver;
    private final Node node;

    private volatile @Nullable ReceiveRequest pending;
    private volatile @Nullable ListenerLoop listening;
    private volatile boolean closed;

    HoldfastConsumer(HoldfastSession session, Destination destination, ConsumerSpec spec, Receiver receiver) {
        this.session = session;
        this.destination = destination;
        this.spec = spec;
        this.receiver = receiver;
        this.node = session.client().node();
    }

    @Override
    public @Nullable Message receive() throws JMSException {
        return receive(0);
    }

    @Override
    public @Nullable Message receive(long timeoutMillis) throws JMSException {
        Taken taken = next(timeoutMillis, null);
        return taken == null ? null : taken.message();
    }

    @Override
    public @Nullable Message receiveNoWait() throws JMSException {
        return receive(-1);
    }

    @Override
    public <T> @Nullable T receiveBody(Class<T> type, long timeoutMillis) throws JMSException {
        Taken taken = next(timeoutMillis, type);
        if (taken == null) {
            return null;
        }
        try {
            return taken.body() == null ? bodyOf(taken.message(), type) : type.cast(taken.body());
        } catch (Error e) {
            taken.delivery().receipt().forfeit();
            throw e;
        }
    }

    private static <T> T bodyOf(Message message, Class<T> type) throws JMSException {
        T body = message.getBody(type);
        if (body == null) {
            throw new MessageFormatException("The message has no body");
        }
        return body;
    }

    private @Nullable Taken next(long timeoutMillis, @Nullable Class<?> bodyType) throws JMSException {
        checkOpen();
        if (listening != null) {
            throw JmsErrors.illegalState("A consumer with a listener cannot also receive");
        }
        session.markInUse();
        session.mode().checkTransactionSize();
        long wait = timeoutMillis == 0
                ? FOR_EVER
                : Math.min(FOR_EVER, TimeUnit.MILLISECONDS.toNanos(Math.max(timeoutMillis, 0)));
        long deadline = System.nanoTime() + wait;
        // A message whose send has returned on another node may still be in the inbox.
        boolean looksAtInbox = timeoutMillis < 0;
        try {
            while (awaitStart(deadline)) {
                ReceiveRequest request = request();
                Taken taken;
                try {
                    Delivery delivery = node.awaitDelivery(request, deadline - System.nanoTime(), timeoutMillis >= 0)
                            .orElse(null);
                    taken = delivery == null ? null : accept(delivery, bodyType);
                } catch (Error e) {
                    request.forfeit();
                    throw e;
                }
                if (taken != null || (request.foundEmpty() && !(looksAtInbox && node.drainInbox(request)))) {
                    return taken;
                }
                looksAtInbox &= !request.foundEmpty();
            }
            return null;
        } catch (StoreException e) {
            throw JmsErrors.of(e);
        }
    }

    /** Returns false if the consumer was closed, or the connection stayed stopped until the deadline. */
    private synchronized boolean awaitStart(long deadline) throws JMSException {
        while (!closed && !session.isDelivering() && deadline - System.nanoTime() > 0) {
            try {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw JmsErrors.caused(new JMSException("The thread was interrupted while it waited"), e);
            }
        }
        return isDelivering();
    }

    boolean isOfTemporaryDestination() {
        return destination instanceof TemporaryQueue || destination instanceof TemporaryTopic;
    }

    boolean isDelivering() {
        return !closed && session.isDelivering();
    }

    ReceiveRequest request() {
        ReceiveRequest request = receiver.request();
        pending = request;
        // A stop that came just now has not seen this request.
        if (!isDelivering()) {
            request.cancel();
        }
        return request;
    }

    /** Returns null if the message turned out not to be for the application after all. */
    private @Nullable Taken accept(Delivery delivery, @Nullable Class<?> bodyType) throws JMSException {
        session.deliveryLock().lock();
        try {
            Taken taken = take(delivery, bodyType).orElse(null);
            if (taken == null) {
                return null;
            }
            try {
                taken.mode().processed();
            } catch (StoreException e) {
                switch (e.kind()) {
                    // The message may be gone from the store, so the application must still get it.
                    case OUTCOME_UNKNOWN -> {}
                    case NOT_MASTER -> {
                        return null;
                    }
                    default -> throw e;
                }
            } catch (Error e) {
                // Here too the outcome is unknown.
                delivery.receipt().forfeit();
            }
            return taken;
        } finally {
            session.deliveryLock().unlock();
        }
    }

    /** @param body is read before an automatic acknowledgement, after which a failure to read it would lose it */
    record Taken(
            Delivery delivery, Message message, @Nullable Object body, SessionMode mode) {}

    /** Decodes the delivery and gives it to the session's mode, or else puts it back. Needs the delivery lock. */
    Optional<Taken> take(Delivery delivery, @Nullable Class<?> bodyType) throws JMSException {
        if (!isDelivering()) {
            delivery.putBackUnseen();
            return Optional.empty();
        }
        Message message = session.client().open(delivery, session::acknowledge).orElse(null);
        if (message == null) {
            return Optional.empty();
        }
        try {
            SessionMode mode = session.mode();
            // With automatic acknowledgement, a body of the wrong type must stay in the queue as if never received.
            Object body = bodyType != null && mode.isAutomatic() ? bodyOf(message, bodyType) : null;
            Optional<Taken> taken = Optional.of(new Taken(delivery, message, body, mode));
            mode.receive(delivery);
            return taken;
        } catch (JMSException | RuntimeException e) {
            delivery.putBackUnseen();
            throw e;
        } catch (Error e) {
            delivery.putBackFailed();
            throw e;
        }
    }

    /** Call this after the connection was started or stopped, or this consumer was closed. */
    void wake() {
        ReceiveRequest request = pending;
        if (request != null && !isDelivering()) {
            request.cancel();
        }
        ListenerLoop loop = listening;
        if (loop != null) {
            loop.wake();
        }
        synchronized (this) {
            notifyAll();
        }
    }

    @Override
    public @Nullable MessageListener getMessageListener() throws JMSException {
        checkOpen();
        ListenerLoop loop = listening;
        return loop == null ? null : loop.listener();
    }

    @Override
    public void setMessageListener(@Nullable MessageListener listener) throws JMSException {
        checkOpen();
        session.connection().refuseInContainer("A listener, other than a message-driven bean,");
        stopListening();
        if (listener != null) {
            ListenerLoop loop = new ListenerLoop(session, this, listener);
            listening = loop;
            loop.start();
        }
    }

    private void stopListening() {
        ListenerLoop loop = listening;
        listening = null;
        if (loop != null) {
            loop.stop();
        }
    }

    @Override
    public @Nullable Queue getQueue() throws JMSException {
        checkOpen();
        return destination instanceof Queue queue ? queue : null;
    }

    @Override
    public @Nullable Topic getTopic() throws JMSException {
        checkOpen();
        return destination instanceof Topic topic ? topic : null;
    }

    @Override
    public boolean getNoLocal() throws JMSException {
        checkOpen();
        return spec.noLocal();
    }

    @Override
    public @Nullable String getMessageSelector() throws JMSException {
        checkOpen();
        return spec.selector().isAll() ? null : spec.selector().text();
    }

    /** Received messages stay with the session, to be acknowledged or committed. */
    @Override
    public void close() {
        closed = true;
        stopListening();
        wake();
        session.awaitRunningDelivery();
        node.close(receiver);
        session.closed(this);
    }

    private void checkOpen() throws JMSException {
        session.checkOpen();
        if (closed) {
            throw JmsErrors.illegalState("The consumer is closed");
        }
    }
}
