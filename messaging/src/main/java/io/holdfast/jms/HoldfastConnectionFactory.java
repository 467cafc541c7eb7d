package io.holdfast.jms;

import io.holdfast.internal.client.Client;
import io.holdfast.internal.client.Domain;
import io.holdfast.internal.client.FactoryMethods;
import io.holdfast.internal.client.HoldfastConnection;
import io.holdfast.internal.client.PlainConnections;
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
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XAQueueConnectionFactory;
import jakarta.jms.XATopicConnectionFactory;
import java.util.Objects;
import java.util.Properties;
import javax.sql.DataSource;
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
    private final PlainConnections connections;

    /**
     * Returns at once. Making a connection waits, for {@code callTimeoutMillis} at most, until the store is open.
     *
     * @throws IllegalArgumentException if a setting is unknown or ill-formed, or none names a store
     */
    public HoldfastConnectionFactory(Properties properties) {
        this(Settings.of(properties));
    }

    /**
     * Keeps the store in that DataSource's database, and holds four of its connections until the factory is closed.
     *
     * @throws IllegalArgumentException if a setting is unknown or ill-formed, or names another store
     */
    public HoldfastConnectionFactory(DataSource dataSource, Properties properties) {
        this(Settings.of(properties, Objects.requireNonNull(dataSource, "dataSource")));
    }

    private HoldfastConnectionFactory(Settings settings) {
        if (settings.find(Setting.JOIN_DATA_SOURCE).isPresent()) {
            throw new SettingException(
                    "Setting joinDataSource is for the resource adapter, since it needs the server's transactions. In plain Java, use MessageStore.sendWithin.");
        }
        this.handle = NodeHandle.open(settings, ThreadScheduler.onDaemonThreads());
        this.client = new Client(handle, settings);
        this.connections = new PlainConnections(client);
    }

    @Override
    protected HoldfastConnection connect(Domain domain, @Nullable String user, @Nullable String password)
            throws JMSException {
        client.checkLogin(user, password);
        return connections.connect(domain, client.clientId());
    }

    Connection connectAnonymously() throws JMSException {
        connections.checkOpen();
        return client.connectAnonymously();
    }

    /** Closes this factory's connections and, unless another factory shares it, stops the node. */
    @Override
    public void close() {
        connections.close();
        handle.close();
    }
}
