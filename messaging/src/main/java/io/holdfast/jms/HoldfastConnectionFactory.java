package io.holdfast.jms;

import io.holdfast.internal.client.Client;
import io.holdfast.internal.client.Domain;
import io.holdfast.internal.client.FactoryMethods;
import io.holdfast.internal.client.HoldfastConnection;
import io.holdfast.internal.context.Contexts;
import io.holdfast.internal.context.Unchecked;
import io.holdfast.internal.runtime.NodeHandle;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.SettingException;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.work.ThreadScheduler;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.QueueConnectionFactory;
import jakarta.jms.TopicConnectionFactory;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XAJMSContext;
import jakarta.jms.XAQueueConnection;
import jakarta.jms.XAQueueConnectionFactory;
import jakarta.jms.XATopicConnection;
import jakarta.jms.XATopicConnectionFactory;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Holdfast in plain Java. Making a factory starts a node in the background, and closing it stops the node and releases
 * its lease. Factories in one JVM with the same store and {@code nodeName} share one node.
 *
 * <p>A user name and password are checked against the setting {@code users}, if it is given.
 */
public final class HoldfastConnectionFactory extends FactoryMethods
        implements ConnectionFactory,
                QueueConnectionFactory,
                TopicConnectionFactory,
                XAConnectionFactory,
                XAQueueConnectionFactory,
                XATopicConnectionFactory,
                AutoCloseable {

    private final NodeHandle handle;
    private final Client client;
    private final Set<HoldfastConnection> connections = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    /**
     * Returns at once. Making a connection waits, for {@code callTimeoutMillis} at most, until the store is open.
     *
     * @throws IllegalArgumentException if a setting is unknown or ill-formed, or none names a store
     */
    public HoldfastConnectionFactory(Properties properties) {
        Settings settings = Settings.of(properties);
        if (settings.find(Setting.JOIN_DATA_SOURCE).isPresent()) {
            throw new SettingException(
                    "Setting joinDataSource is for the resource adapter, since it needs the server's transactions. In plain Java, use MessageStore.sendWithin.");
        }
        this.handle = NodeHandle.open(settings, ThreadScheduler.onDaemonThreads());
        this.client = new Client(handle, settings);
    }

    @Override
    protected HoldfastConnection connect(Domain domain, @Nullable String user, @Nullable String password)
            throws JMSException {
        client.checkLogin(user, password);
        if (!closed) {
            HoldfastConnection connection = client.connect(domain, connections::remove);
            connections.add(connection);
            if (!closed) {
                return connection;
            }
            connection.close();
        }
        throw new jakarta.jms.IllegalStateException("The connection factory is closed");
    }

    Connection connectAnonymously() throws JMSException {
        if (closed) {
            throw new jakarta.jms.IllegalStateException("The connection factory is closed");
        }
        return client.connectAnonymously();
    }

    @Override
    public XAConnection createXAConnection() throws JMSException {
        return connect(Domain.BOTH, null, null);
    }

    @Override
    public XAConnection createXAConnection(@Nullable String user, @Nullable String password) throws JMSException {
        return connect(Domain.BOTH, user, password);
    }

    @Override
    public XAQueueConnection createXAQueueConnection() throws JMSException {
        return connect(Domain.QUEUES, null, null);
    }

    @Override
    public XAQueueConnection createXAQueueConnection(@Nullable String user, @Nullable String password)
            throws JMSException {
        return connect(Domain.QUEUES, user, password);
    }

    @Override
    public XATopicConnection createXATopicConnection() throws JMSException {
        return connect(Domain.TOPICS, null, null);
    }

    @Override
    public XATopicConnection createXATopicConnection(@Nullable String user, @Nullable String password)
            throws JMSException {
        return connect(Domain.TOPICS, user, password);
    }

    @Override
    public XAJMSContext createXAContext() {
        return createXAContext(null, null);
    }

    @Override
    public XAJMSContext createXAContext(@Nullable String user, @Nullable String password) {
        return Contexts.openXa(Unchecked.call(() -> connect(Domain.BOTH, user, password)));
    }

    /** Closes this factory's connections and, unless another factory shares it, stops the node. */
    @Override
    public void close() {
        closed = true;
        connections.forEach(connection -> Unchecked.run(connection::close));
        handle.close();
    }
}
