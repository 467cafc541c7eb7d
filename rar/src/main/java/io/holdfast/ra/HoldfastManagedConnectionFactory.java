package io.holdfast.ra;

import io.holdfast.internal.ra.Engine;
import io.holdfast.internal.ra.Identity;
import io.holdfast.internal.ra.PooledConnection;
import io.holdfast.internal.ra.PooledConnectionFactory;
import io.holdfast.internal.ra.ServerState;
import jakarta.resource.NotSupportedException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionFactory;
import jakarta.resource.spi.ResourceAdapter;
import jakarta.resource.spi.ResourceAdapterAssociation;
import java.io.PrintWriter;
import java.util.Objects;
import java.util.Set;
import javax.security.auth.Subject;
import org.jspecify.annotations.Nullable;

/**
 * Makes the connections that the server pools. The properties give their login and client id, and the adapter has all
 * other settings. This class must not implement TransactionSupport, which would overrule the level that a factory is
 * configured or defined with.
 */
public class HoldfastManagedConnectionFactory implements ManagedConnectionFactory, ResourceAdapterAssociation {
    private static final long serialVersionUID = 1;

    /** WildFly finds a definition's factory by its interface, and each interface needs a class of its own. */
    public static final class ForQueues extends HoldfastManagedConnectionFactory {
        private static final long serialVersionUID = 1;
    }

    /** See {@link ForQueues}. */
    public static final class ForTopics extends HoldfastManagedConnectionFactory {
        private static final long serialVersionUID = 1;
    }

    private @Nullable String user;
    private @Nullable String password;
    private @Nullable String clientId;
    private transient @Nullable HoldfastResourceAdapter adapter;
    private transient @Nullable PrintWriter logWriter;

    public HoldfastManagedConnectionFactory() {}

    public void setUser(@Nullable String value) {
        user = nullIfEmpty(value);
    }

    public void setPassword(@Nullable String value) {
        password = nullIfEmpty(value);
    }

    public void setClientId(@Nullable String value) {
        clientId = nullIfEmpty(value);
    }

    private static @Nullable String nullIfEmpty(@Nullable String value) {
        return value == null || value.isEmpty() ? null : value;
    }

    private Identity identity() {
        return new Identity(user, password, clientId);
    }

    private Engine engine() throws ResourceException {
        if (adapter == null) {
            throw new ResourceException("This connection factory belongs to no resource adapter");
        }
        return adapter.engine();
    }

    @Override
    public Object createConnectionFactory(ConnectionManager manager) {
        boolean transactional = !ServerState.neverEnlists(manager);
        return new PooledConnectionFactory(
                this,
                manager,
                this::engine,
                identity(),
                transactional
                        ? PooledConnectionFactory.Transactions.CONTAINER
                        : PooledConnectionFactory.Transactions.NONE);
    }

    @Override
    public Object createConnectionFactory() throws ResourceException {
        throw new NotSupportedException("Outside an application server, use io.holdfast.jms.HoldfastConnectionFactory");
    }

    /** The server's credentials are ignored: recovery's are made up, and the store's login is a setting. */
    @Override
    public ManagedConnection createManagedConnection(@Nullable Subject subject, @Nullable ConnectionRequestInfo info)
            throws ResourceException {
        return new PooledConnection(engine());
    }

    @Override
    @SuppressWarnings("rawtypes") // The interface declares it so.
    public @Nullable ManagedConnection matchManagedConnections(
            Set candidates, @Nullable Subject subject, @Nullable ConnectionRequestInfo info) throws ResourceException {
        for (Object candidate : candidates) {
            if (adapter != null && candidate instanceof PooledConnection pooled && pooled.belongsTo(adapter.engine())) {
                return pooled;
            }
        }
        return null;
    }

    @Override
    public @Nullable ResourceAdapter getResourceAdapter() {
        return adapter;
    }

    @Override
    public void setResourceAdapter(ResourceAdapter resourceAdapter) throws ResourceException {
        if (!(resourceAdapter instanceof HoldfastResourceAdapter ours)) {
            throw new ResourceException("Not a Holdfast resource adapter: " + resourceAdapter);
        }
        adapter = ours;
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return logWriter;
    }

    @Override
    public void setLogWriter(@Nullable PrintWriter writer) {
        logWriter = writer;
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof HoldfastManagedConnectionFactory factory
                && Objects.equals(adapter, factory.adapter)
                && identity().equals(factory.identity());
    }

    /** Constant, because the server may hash this before it sets the adapter. */
    @Override
    public final int hashCode() {
        return HoldfastManagedConnectionFactory.class.getName().hashCode();
    }
}
