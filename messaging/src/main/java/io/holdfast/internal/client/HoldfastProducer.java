package io.holdfast.internal.client;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.message.SendOptions;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.StoreAccess;
import jakarta.jms.CompletionListener;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.QueueSender;
import jakarta.jms.Topic;
import org.jspecify.annotations.Nullable;

/** Sets a message's headers and gives it to the session's mode. */
final class HoldfastProducer implements QueueSender, PublisherMethods {
    private final HoldfastSession session;
    private final @Nullable Destination fixed;
    private long delay = Message.DEFAULT_DELIVERY_DELAY;

    private int deliveryMode = Message.DEFAULT_DELIVERY_MODE;
    private int priority = Message.DEFAULT_PRIORITY;
    private long timeToLive = Message.DEFAULT_TIME_TO_LIVE;
    // Both are hints, which Holdfast remembers but ignores: operators need the id and the time.
    private boolean disableMessageId;
    private boolean disableTimestamp;
    private volatile boolean closed;

    HoldfastProducer(HoldfastSession session, @Nullable Destination destination) throws JMSException {
        this.session = session;
        this.fixed = destination;
        if (destination != null) {
            session.client().target(destination);
        }
    }

    @Override
    public void send(Message message) throws JMSException {
        send(message, deliveryMode, priority, timeToLive);
    }

    @Override
    public void send(Message message, int deliveryMode, int priority, long timeToLive) throws JMSException {
        sendTo(own(), message, new SendOptions(deliveryMode, priority, timeToLive, delay), null);
    }

    @Override
    public void send(Destination destination, Message message) throws JMSException {
        send(destination, message, deliveryMode, priority, timeToLive);
    }

    @Override
    public void send(Queue queue, Message message) throws JMSException {
        send((Destination) queue, message);
    }

    @Override
    public void send(Queue queue, Message message, int deliveryMode, int priority, long timeToLive)
            throws JMSException {
        send((Destination) queue, message, deliveryMode, priority, timeToLive);
    }

    @Override
    public void send(Destination destination, Message message, int deliveryMode, int priority, long timeToLive)
            throws JMSException {
        sendTo(named(destination), message, new SendOptions(deliveryMode, priority, timeToLive, delay), null);
    }

    @Override
    public void send(Message message, CompletionListener listener) throws JMSException {
        send(message, deliveryMode, priority, timeToLive, listener);
    }

    @Override
    public void send(Message message, int deliveryMode, int priority, long timeToLive, CompletionListener listener)
            throws JMSException {
        sendTo(own(), message, new SendOptions(deliveryMode, priority, timeToLive, delay), checked(listener));
    }

    @Override
    public void send(Destination destination, Message message, CompletionListener listener) throws JMSException {
        send(destination, message, deliveryMode, priority, timeToLive, listener);
    }

    @Override
    public void send(
            Destination destination,
            Message message,
            int deliveryMode,
            int priority,
            long timeToLive,
            CompletionListener listener)
            throws JMSException {
        SendOptions options = new SendOptions(deliveryMode, priority, timeToLive, delay);
        sendTo(named(destination), message, options, checked(listener));
    }

    private Destination own() throws JMSException {
        checkOpen();
        if (fixed == null) {
            throw new UnsupportedOperationException("This producer has no destination of its own: name one");
        }
        return fixed;
    }

    private @Nullable Destination named(@Nullable Destination destination) throws JMSException {
        checkOpen();
        if (fixed != null) {
            throw new UnsupportedOperationException("This producer sends only to " + fixed);
        }
        return destination;
    }

    private CompletionListener checked(@Nullable CompletionListener listener) throws JMSException {
        if (listener == null) {
            throw new IllegalArgumentException("The CompletionListener must not be null");
        }
        session.connection().refuseInContainer("An asynchronous send");
        return listener;
    }

    private void sendTo(
            @Nullable Destination destination,
            Message message,
            SendOptions options,
            @Nullable CompletionListener listener)
            throws JMSException {
        SessionMode mode = session.mode();
        mode.checkTransactionSize();
        try {
            Client client = session.client();
            DestinationName name = client.target(destination);
            StoreAccess home = client.homeOf(name);
            home.checkMayWrite();
            String publisher = session.connection().publisher();
            client.send(requireNonNull(destination), name, message, options, publisher, add -> {
                home.awaitRoom(add, mode.isConsuming());
                pass(add, mode, message, listener);
            });
        } catch (StoreException e) {
            throw JmsErrors.of(e);
        }
    }

    private void pass(Change.Add add, SessionMode mode, Message message, @Nullable CompletionListener listener)
            throws JMSException {
        if (listener != null) {
            session.asyncSends().awaitSlot();
        }
        if (mode.isInTransaction()) {
            mode.send(add);
            if (listener != null) {
                session.asyncSends().add(this, null, message, listener);
            }
        } else if (listener != null) {
            session.asyncSends().add(this, add, message, listener);
        } else {
            session.asyncSends().flush();
            mode.send(add);
        }
    }

    @Override
    public void setDeliveryDelay(long value) throws JMSException {
        checkOpen();
        delay = value;
    }

    @Override
    public long getDeliveryDelay() throws JMSException {
        checkOpen();
        return delay;
    }

    @Override
    public void setDeliveryMode(int value) throws JMSException {
        checkOpen();
        deliveryMode = SendOptions.checkedMode(value);
    }

    @Override
    public int getDeliveryMode() throws JMSException {
        checkOpen();
        return deliveryMode;
    }

    @Override
    public void setPriority(int value) throws JMSException {
        checkOpen();
        priority = SendOptions.checkedPriority(value);
    }

    @Override
    public int getPriority() throws JMSException {
        checkOpen();
        return priority;
    }

    @Override
    public void setTimeToLive(long value) throws JMSException {
        checkOpen();
        timeToLive = value;
    }

    @Override
    public long getTimeToLive() throws JMSException {
        checkOpen();
        return timeToLive;
    }

    @Override
    public void setDisableMessageID(boolean value) throws JMSException {
        checkOpen();
        disableMessageId = value;
    }

    @Override
    public boolean getDisableMessageID() throws JMSException {
        checkOpen();
        return disableMessageId;
    }

    @Override
    public void setDisableMessageTimestamp(boolean value) throws JMSException {
        checkOpen();
        disableTimestamp = value;
    }

    @Override
    public boolean getDisableMessageTimestamp() throws JMSException {
        checkOpen();
        return disableTimestamp;
    }

    @Override
    public @Nullable Destination getDestination() throws JMSException {
        checkOpen();
        return fixed;
    }

    @Override
    public @Nullable Queue getQueue() throws JMSException {
        return getDestination() instanceof Queue queue ? queue : null;
    }

    @Override
    public @Nullable Topic getTopic() throws JMSException {
        return getDestination() instanceof Topic topic ? topic : null;
    }

    @Override
    public void close() throws JMSException {
        session.asyncSends().awaitAllOf(this);
        closed = true;
    }

    private void checkOpen() throws JMSException {
        session.checkOpen();
        if (closed) {
            throw JmsErrors.illegalState("The producer is closed");
        }
    }
}
