package io.holdfast.internal.client;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.node.ClientIds;
import io.holdfast.internal.node.Receiver;
import io.holdfast.internal.node.StoreAccess;
import io.holdfast.internal.xa.HoldfastXAResource;
import jakarta.jms.ConnectionConsumer;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.Destination;
import jakarta.jms.ExceptionListener;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.QueueSession;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import jakarta.jms.TopicSession;
import jakarta.jms.XAQueueConnection;
import jakarta.jms.XAQueueSession;
import jakarta.jms.XASession;
import jakarta.jms.XATopicConnection;
import jakarta.jms.XATopicSession;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A connection, which is only a group of sessions: there is no network between a client and its node. */
public final class HoldfastConnection implements XAQueueConnection, XATopicConnection {
    private static final System.Logger LOG = System.getLogger("io.holdfast");

    private final Client client;
    private final Domain domain;
    private final TemporaryDestinations temporaries;
    private final String ownId;
    private final @Nullable Container container;
    private final Consumer<HoldfastConnection> onClose;
    private final Set<HoldfastSession> sessions = ConcurrentHashMap.newKeySet();
    private final List<HoldfastXAResource> closedSessionResources = new ArrayList<>();
    /** Makes calls of the exception listener serial, without keeping a stop or a close waiting for it. */
    private final Object reporting = new Object();

    private @Nullable String clientId;
    private @Nullable ExceptionListener exceptionListener;
    private boolean used;
    private volatile boolean started;
    private volatile boolean closed;

    HoldfastConnection(
            Client client,
            Domain domain,
            @Nullable Container container,
            @Nullable String clientId,
            Consumer<HoldfastConnection> onClose) {
        this.client = client;
        this.container = container;
        this.onClose = onClose;
        this.clientId = clientId;
        this.domain = domain;
        this.temporaries = new TemporaryDestinations(client.node());
        this.ownId = client.node().newMessageId();
    }

    Client client() {
        return client;
    }

    public Optional<Container> container() {
        return Optional.ofNullable(container);
    }

    boolean isManaged() {
        return container != null;
    }

    void refuseInContainer(String what) throws JMSException {
        if (isManaged()) {
            throw JmsErrors.illegalState(what + " is not allowed in a container");
        }
    }

    TemporaryDestinations temporaries() {
        return temporaries;
    }

    /** Returns what a {@code noLocal} subscription knows this connection's messages by. */
    synchronized String publisher() {
        return clientId == null ? ownId : Subscription.publisherOf(clientId);
    }

    Receiver open(ConsumerSpec spec) throws JMSException {
        temporaries.checkMayRead(spec.destination());
        boolean durable = spec.sharing().isDurable();
        checkHome(spec.destination(), spec.destination().isTopic() && !durable);
        Receiver receiver = spec.open(client.node(), getClientID(), publisher());
        try {
            if (durable) {
                DurableCalls.establish(client.node(), receiver, spec.subscription(getClientID(), publisher()));
            } else if (spec.destination().isTopic()) {
                client.node().homeOf(spec.destination()).awaitAnswer(receiver.establish());
            }
            return receiver;
        } catch (StoreException e) {
            receiver.close();
            throw JmsErrors.ofSubscription(e);
        }
    }

    /** A queue's consumer on a standby waits, even where the standby cannot read the store to find the queue. */
    private void checkHome(DestinationName destination, boolean needsMaster) throws JMSException {
        try {
            StoreAccess home = client.homeOf(destination);
            if (needsMaster) {
                home.refuseTemporariesOnStandby();
            }
        } catch (StoreException e) {
            throw JmsErrors.of(e);
        } catch (JMSException e) {
            if (destination.isTopic() || !StoreException.Kind.NOT_MASTER.name().equals(e.getErrorCode())) {
                throw e;
            }
        }
    }

    boolean isStarted() {
        return started;
    }

    private synchronized void use() throws JMSException {
        checkOpen();
        used = true;
    }

    private void checkOpen() throws JMSException {
        if (closed) {
            throw JmsErrors.illegalState("The connection is closed");
        }
    }

    @Override
    public Session createSession() throws JMSException {
        return open(Domain.BOTH, Session.AUTO_ACKNOWLEDGE);
    }

    @Override
    public Session createSession(int sessionMode) throws JMSException {
        return open(Domain.BOTH, sessionMode);
    }

    @Override
    public Session createSession(boolean transacted, int acknowledgeMode) throws JMSException {
        return open(Domain.BOTH, transacted, acknowledgeMode);
    }

    @Override
    public QueueSession createQueueSession(boolean transacted, int acknowledgeMode) throws JMSException {
        return open(Domain.QUEUES, transacted, acknowledgeMode);
    }

    @Override
    public TopicSession createTopicSession(boolean transacted, int acknowledgeMode) throws JMSException {
        return open(Domain.TOPICS, transacted, acknowledgeMode);
    }

    private HoldfastSession open(Domain kind, boolean transacted, int acknowledgeMode) throws JMSException {
        checkOpen();
        if (!transacted && acknowledgeMode == Session.SESSION_TRANSACTED && !isManaged()) {
            throw new JMSException("A session that is not transacted needs an acknowledgement mode");
        }
        return open(kind, transacted ? Session.SESSION_TRANSACTED : acknowledgeMode);
    }

    private synchronized HoldfastSession open(Domain kind, int code) throws JMSException {
        use();
        if (!sessions.isEmpty()) {
            refuseInContainer("A second open session on one connection");
        }
        HoldfastSession session = new HoldfastSession(this, kind, modes(code));
        sessions.add(session);
        return session;
    }

    private Supplier<SessionMode> modes(int code) throws JMSException {
        if (container != null) {
            return managedModes(container, code);
        }
        SessionMode mode = switch (code) {
            case Session.SESSION_TRANSACTED -> new LocalMode(client.node());
            case Session.AUTO_ACKNOWLEDGE, Session.CLIENT_ACKNOWLEDGE, Session.DUPS_OK_ACKNOWLEDGE ->
                new AcknowledgedMode(client.node(), code);
            default -> throw new JMSException("There is no session mode " + code);
        };
        SessionMode following = client.framework()
                .<SessionMode>map(framework -> new FollowingMode(client.node(), mode, framework))
                .orElse(mode);
        return () -> following;
    }

    /** In a container the specification says to ignore the requested mode: the current transaction decides. */
    private Supplier<SessionMode> managedModes(Container server, int code) {
        SessionMode outside = new AcknowledgedMode(
                client.node(), code == Session.DUPS_OK_ACKNOWLEDGE ? code : Session.AUTO_ACKNOWLEDGE);
        if (server instanceof Container.Joining joining) {
            SessionMode joined = new JoinedMode(client.node(), joining);
            return () -> server.threadHasTransaction() ? joined : outside;
        }
        return () -> {
            HoldfastXAResource xaResource = ((Container.Enlisting) server).xaResource();
            boolean enlisted = xaResource.current().isPresent();
            // After a time-out the bean still runs in its transaction, and its sends must not commit by themselves.
            return enlisted || (xaResource.lastFailed() && server.threadHasTransaction())
                    ? new EnlistedMode(client.node(), xaResource)
                    : outside;
        };
    }

    @Override
    public XASession createXASession() throws JMSException {
        return openXa(Domain.BOTH);
    }

    @Override
    public XAQueueSession createXAQueueSession() throws JMSException {
        return openXa(Domain.QUEUES);
    }

    @Override
    public XATopicSession createXATopicSession() throws JMSException {
        return openXa(Domain.TOPICS);
    }

    private synchronized HoldfastXaSession openXa(Domain kind) throws JMSException {
        use();
        HoldfastXAResource xaResource = client.newXaResource();
        SessionMode enlisted = new EnlistedMode(client.node(), xaResource);
        Supplier<SessionMode> modes = () -> enlisted;
        if (container != null) {
            // The session follows the container's transaction, unless the application enlists the session's own
            // resource.
            Supplier<SessionMode> managed = managedModes(container, Session.AUTO_ACKNOWLEDGE);
            modes = () -> xaResource.current().isPresent() || xaResource.lastFailed() ? enlisted : managed.get();
        }
        HoldfastXaSession session = new HoldfastXaSession(this, kind, xaResource, modes);
        sessions.add(session);
        return session;
    }

    synchronized void closed(HoldfastSession session) {
        sessions.remove(session);
        if (session instanceof HoldfastXaSession xa) {
            closedSessionResources.add(xa.getXAResource());
            closedSessionResources.removeIf(xaResource -> !xaResource.hasOpenBranches());
        }
    }

    @Override
    public synchronized @Nullable String getClientID() throws JMSException {
        checkOpen();
        return clientId;
    }

    @Override
    public synchronized void setClientID(@Nullable String id) throws JMSException {
        checkOpen();
        refuseInContainer("Setting a client id");
        if (used || clientId != null) {
            throw JmsErrors.illegalState("A client id can be set only once, before the connection is used");
        }
        if (id == null || !ConsumerSpec.isName(id)) {
            throw new InvalidClientIDException("A client id must be well-formed text of 1 to %s characters"
                    .formatted(Subscription.MAX_NAME_LENGTH));
        }
        try {
            new ClientIds(client.node()).claim(id);
        } catch (StoreException e) {
            throw JmsErrors.of(e);
        }
        clientId = id;
    }

    @Override
    public ConnectionMetaData getMetaData() throws JMSException {
        checkOpen();
        return new MetaData();
    }

    @Override
    public synchronized @Nullable ExceptionListener getExceptionListener() throws JMSException {
        checkOpen();
        return exceptionListener;
    }

    @Override
    public synchronized void setExceptionListener(@Nullable ExceptionListener listener) throws JMSException {
        // This does not count as using the connection: a pool sets its listener before the application can set a client
        // id.
        checkOpen();
        refuseInContainer("An exception listener");
        exceptionListener = listener;
    }

    /** Reports a failure that has no caller to be thrown at. */
    void report(JMSException failure) {
        ExceptionListener listener;
        synchronized (this) {
            listener = exceptionListener;
        }
        if (listener == null) {
            LOG.log(Level.WARNING, "Delivery to a listener failed: " + failure.getMessage());
            return;
        }
        synchronized (reporting) {
            try {
                listener.onException(failure);
            } catch (RuntimeException | Error e) {
                LOG.log(Level.WARNING, "An exception listener threw", e);
            }
        }
    }

    @Override
    public void start() throws JMSException {
        use();
        started = true;
        sessions.forEach(HoldfastSession::wakeConsumers);
    }

    @Override
    public void stop() throws JMSException {
        use();
        refuseInContainer("Stopping a connection");
        refuseFromListener();
        started = false;
        sessions.forEach(HoldfastSession::pauseDelivery);
    }

    /** Unprepared XA work rolls back. Prepared branches stay in the store. */
    @Override
    public void close() throws JMSException {
        refuseFromListener();
        for (HoldfastSession session : sessions) {
            session.awaitAsyncSends();
        }
        started = false;
        // A listener that is still running may use the connection until it returns.
        sessions.forEach(HoldfastSession::pauseDelivery);
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
        }
        for (HoldfastSession session : sessions) {
            session.close();
        }
        synchronized (this) {
            closedSessionResources.forEach(HoldfastXAResource::failOpenBranches);
            if (clientId != null && !isManaged()) {
                new ClientIds(client.node()).release(clientId);
            }
        }
        temporaries.deleteAll();
        onClose.accept(this);
    }

    private void refuseFromListener() throws JMSException {
        for (HoldfastSession session : sessions) {
            session.refuseFromListener();
        }
    }

    @Override
    public ConnectionConsumer createConnectionConsumer(
            Destination destination, String selector, ServerSessionPool pool, int maxMessages) throws JMSException {
        throw noConnectionConsumers(domain);
    }

    @Override
    public ConnectionConsumer createConnectionConsumer(
            Queue queue, String selector, ServerSessionPool pool, int maxMessages) throws JMSException {
        throw noConnectionConsumers(domain);
    }

    @Override
    public ConnectionConsumer createConnectionConsumer(
            Topic topic, String selector, ServerSessionPool pool, int maxMessages) throws JMSException {
        throw noConnectionConsumers(domain);
    }

    @Override
    public ConnectionConsumer createSharedConnectionConsumer(
            Topic topic, String name, String selector, ServerSessionPool pool, int maxMessages) throws JMSException {
        throw noConnectionConsumers(Domain.TOPICS);
    }

    @Override
    public ConnectionConsumer createDurableConnectionConsumer(
            Topic topic, String name, String selector, ServerSessionPool pool, int maxMessages) throws JMSException {
        throw noConnectionConsumers(Domain.TOPICS);
    }

    @Override
    public ConnectionConsumer createSharedDurableConnectionConsumer(
            Topic topic, String name, String selector, ServerSessionPool pool, int maxMessages) throws JMSException {
        throw noConnectionConsumers(Domain.TOPICS);
    }

    private JMSException noConnectionConsumers(Domain needed) throws JMSException {
        checkOpen();
        domain.require(needed);
        return JmsErrors.noServerFacilities();
    }
}
