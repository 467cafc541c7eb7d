package io.holdfast.internal.client;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.context.AcknowledgingSession;
import io.holdfast.internal.context.Unchecked;
import io.holdfast.internal.message.Messages;
import io.holdfast.internal.node.Receiver;
import jakarta.jms.BytesMessage;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.jms.MessageProducer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.QueueSender;
import jakarta.jms.StreamMessage;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import jakarta.jms.TopicPublisher;
import java.io.Serializable;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes messages, producers and consumers. The {@link SessionMode} decides when their work takes effect. */
class HoldfastSession extends ConsumerMethods implements AcknowledgingSession {
    private final HoldfastConnection connection;
    private final Domain domain;
    private final Supplier<SessionMode> modes;
    private final AsyncSends asyncSends;
    private final Set<HoldfastConsumer> consumers = ConcurrentHashMap.newKeySet();
    /** Held while a message is being handed to the application, which makes listeners serial and lets a stop wait. */
    private final ReentrantLock deliveryLock = new ReentrantLock(true);

    private final AtomicReference<@Nullable SessionMode> pendingRecovery = new AtomicReference<>();

    private volatile boolean closing;
    private volatile boolean closed;

    HoldfastSession(HoldfastConnection connection, Domain domain, Supplier<SessionMode> modes) {
        this.domain = domain;
        this.asyncSends = new AsyncSends(connection.client().node());
        this.connection = connection;
        this.modes = modes;
    }

    HoldfastConnection connection() {
        return connection;
    }

    Client client() {
        return connection.client();
    }

    AsyncSends asyncSends() {
        return asyncSends;
    }

    boolean isClosed() {
        return closed;
    }

    ReentrantLock deliveryLock() {
        return deliveryLock;
    }

    SessionMode mode() throws JMSException {
        checkOpen();
        SessionMode mode = modes.get();
        return mode instanceof FollowingMode following
                        && consumers.stream().anyMatch(HoldfastConsumer::isOfTemporaryDestination)
                ? following.whileAwaitingReplies()
                : mode;
    }

    void checkOpen() throws JMSException {
        if (closed) {
            throw JmsErrors.illegalState("The session is closed");
        }
    }

    private void checkOpenFor(Domain needed) throws JMSException {
        checkOpen();
        domain.require(needed);
    }

    boolean isDelivering() {
        return connection.isStarted() && !closing;
    }

    private Messages messages() throws JMSException {
        checkOpen();
        return client().messages();
    }

    @Override
    public Message createMessage() throws JMSException {
        return messages().plain();
    }

    @Override
    public BytesMessage createBytesMessage() throws JMSException {
        return messages().bytes();
    }

    @Override
    public MapMessage createMapMessage() throws JMSException {
        return messages().map();
    }

    @Override
    public StreamMessage createStreamMessage() throws JMSException {
        return messages().stream();
    }

    @Override
    public ObjectMessage createObjectMessage() throws JMSException {
        return messages().object();
    }

    @Override
    public ObjectMessage createObjectMessage(@Nullable Serializable object) throws JMSException {
        ObjectMessage message = createObjectMessage();
        message.setObject(object);
        return message;
    }

    @Override
    public TextMessage createTextMessage() throws JMSException {
        return messages().text();
    }

    @Override
    public TextMessage createTextMessage(@Nullable String text) throws JMSException {
        TextMessage message = createTextMessage();
        message.setText(text);
        return message;
    }

    @Override
    public Queue createQueue(@Nullable String name) throws JMSException {
        if (SessionHandle.NAME.equals(name)) {
            return new SessionHandle(this);
        }
        checkOpenFor(Domain.QUEUES);
        return client().queue(name);
    }

    @Override
    public Topic createTopic(@Nullable String name) throws JMSException {
        checkOpenFor(Domain.TOPICS);
        return DestinationSyntax.topic(name);
    }

    @Override
    public TemporaryQueue createTemporaryQueue() throws JMSException {
        checkOpenFor(Domain.QUEUES);
        return connection.temporaries().createQueue();
    }

    @Override
    public TemporaryTopic createTemporaryTopic() throws JMSException {
        checkOpenFor(Domain.TOPICS);
        return connection.temporaries().createTopic();
    }

    @Override
    public TopicPublisher createPublisher(@Nullable Topic topic) throws JMSException {
        checkOpen();
        return new HoldfastProducer(this, topic);
    }

    @Override
    public MessageProducer createProducer(@Nullable Destination destination) throws JMSException {
        checkOpen();
        return new HoldfastProducer(this, destination);
    }

    @Override
    public QueueSender createSender(@Nullable Queue queue) throws JMSException {
        checkOpen();
        return new HoldfastProducer(this, queue);
    }

    @Override
    HoldfastConsumer consumer(
            @Nullable Destination destination,
            @Nullable String selector,
            ConsumerSpec.Sharing sharing,
            @Nullable String name,
            boolean noLocal)
            throws JMSException {
        checkOpenFor(sharing == ConsumerSpec.Sharing.PLAIN ? domain : Domain.TOPICS);
        ConsumerOptions options = ConsumerOptions.of(destination);
        ConsumerSpec spec = new ConsumerSpec(
                Client.nameOf(destination), options.selectorOr(selector), sharing, name, noLocal || options.noLocal());
        Receiver receiver = connection.open(spec);
        HoldfastConsumer consumer = new HoldfastConsumer(
                this, requireNonNull(destination), spec, options.exclusive() ? receiver.exclusive() : receiver);
        markInUse();
        consumers.add(consumer);
        if (closing) {
            // The close came while the subscription was being made, and has not seen this consumer.
            consumer.close();
            throw JmsErrors.illegalState("The session is closed");
        }
        return consumer;
    }

    @Override
    public void unsubscribe(String name) throws JMSException {
        checkOpenFor(Domain.TOPICS);
        DurableCalls.unsubscribe(client().node(), ConsumerSpec.keyOf(connection.getClientID(), name));
    }

    @Override
    public QueueBrowser createBrowser(Queue queue) throws JMSException {
        return createBrowser(queue, null);
    }

    @Override
    public QueueBrowser createBrowser(Queue queue, @Nullable String selector) throws JMSException {
        checkOpenFor(Domain.QUEUES);
        return new HoldfastBrowser(
                this, queue, client().target(queue), ConsumerOptions.of(queue).selectorOr(selector));
    }

    @Override
    public @Nullable MessageListener getMessageListener() throws JMSException {
        checkOpen();
        return null;
    }

    /**
     * A pool passes null when it takes the session back, and then closes the consumers. The pool never calls recover,
     * so the next borrower would acknowledge the messages that the last borrower left.
     */
    @Override
    public void setMessageListener(@Nullable MessageListener listener) throws JMSException {
        checkOpen();
        if (listener != null) {
            throw JmsErrors.noServerFacilities();
        }
        if (modes.get().code() == CLIENT_ACKNOWLEDGE) {
            pendingRecovery.set(modes.get());
            recoverIfReturned();
        }
    }

    /** A session that goes on consuming has not been returned to a pool after all. */
    void markInUse() {
        pendingRecovery.set(null);
    }

    private void recoverIfReturned() {
        SessionMode mode = consumers.isEmpty() ? pendingRecovery.getAndSet(null) : null;
        if (mode != null) {
            Unchecked.run(mode::recover);
        }
    }

    @Override
    public void run() {
        throw Unchecked.translate(JmsErrors.noServerFacilities());
    }

    void closed(HoldfastConsumer consumer) {
        consumers.remove(consumer);
        recoverIfReturned();
    }

    @Override
    public boolean getTransacted() throws JMSException {
        return getAcknowledgeMode() == SESSION_TRANSACTED;
    }

    @Override
    public int getAcknowledgeMode() throws JMSException {
        return mode().code();
    }

    @Override
    public void acknowledge() throws JMSException {
        mode().acknowledge();
    }

    @Override
    public void commit() throws JMSException {
        awaitAsyncSends();
        mode().commit();
    }

    @Override
    public void rollback() throws JMSException {
        awaitAsyncSends();
        mode().rollback();
    }

    @Override
    public void recover() throws JMSException {
        mode().recover();
    }

    void awaitAsyncSends() throws JMSException {
        asyncSends.refuseFromCallback();
        asyncSends.awaitAll();
    }

    /** Tells the consumers that the connection was started or stopped. */
    void wakeConsumers() {
        consumers.forEach(HoldfastConsumer::wake);
    }

    /** Withdraws the consumers' requests, and waits for a listener that is running. */
    void pauseDelivery() {
        wakeConsumers();
        awaitRunningDelivery();
    }

    @SuppressWarnings("LockNotBeforeTry") // Getting the lock is the whole point.
    void awaitRunningDelivery() {
        deliveryLock.lock();
        deliveryLock.unlock();
    }

    void refuseFromListener() throws JMSException {
        if (deliveryLock.isHeldByCurrentThread()) {
            throw JmsErrors.illegalState("A listener must not stop or close its own session or connection");
        }
    }

    @Override
    public void close() throws JMSException {
        refuseFromListener();
        asyncSends.refuseFromCallback();
        closing = true;
        pauseDelivery();
        asyncSends.awaitAll();
        asyncSends.close();
        consumers.forEach(HoldfastConsumer::close);
        closed = true;
        modes.get().close();
        connection.closed(this);
    }
}
