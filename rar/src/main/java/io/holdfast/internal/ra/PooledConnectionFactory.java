package io.holdfast.internal.ra;

import io.holdfast.internal.client.Client;
import io.holdfast.internal.client.Container;
import io.holdfast.internal.client.Domain;
import io.holdfast.internal.client.FactoryMethods;
import io.holdfast.internal.client.HoldfastConnection;
import io.holdfast.internal.client.JmsErrors;
import jakarta.jms.JMSException;
import jakarta.jms.QueueConnectionFactory;
import jakarta.jms.TopicConnectionFactory;
import jakarta.resource.Referenceable;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ManagedConnectionFactory;
import java.io.Serializable;
import java.util.Hashtable;
import javax.naming.Context;
import javax.naming.Name;
import javax.naming.Reference;
import javax.naming.spi.ObjectFactory;
import org.jspecify.annotations.Nullable;

/** The factory that applications look up. The WildFly extension asks it for other resources too: see {@link Resources}. */
public final class PooledConnectionFactory extends FactoryMethods
        implements QueueConnectionFactory, TopicConnectionFactory, ObjectFactory, Referenceable, Serializable {
    private static final long serialVersionUID = 1;

    /** Asked at each use, since the server makes the factory before it starts the adapter. */
    public interface EngineSource extends Serializable {
        Engine engine() throws ResourceException;
    }

    /** Who decides a session's transactions. */
    public enum Transactions {
        /** Sessions work in the container's transaction, if there is one. */
        CONTAINER,
        /** Each send and receive commits by itself. */
        NONE,
        /** Connections are as in plain Java, with listeners and local transactions. */
        APPLICATION
    }

    private final ManagedConnectionFactory managedFactory;
    private final ConnectionManager manager;
    private final EngineSource source;
    private final Identity identity;
    private final Transactions transactions;
    private @Nullable Reference reference;

    public PooledConnectionFactory(
            ManagedConnectionFactory managedFactory,
            ConnectionManager manager,
            EngineSource source,
            Identity identity,
            Transactions transactions) {
        this.transactions = transactions;
        this.managedFactory = managedFactory;
        this.manager = manager;
        this.source = source;
        this.identity = identity;
    }

    Identity identity() {
        return identity;
    }

    /** Returns a factory that shares this one's pool, and so its recovery. */
    PooledConnectionFactory sibling(Identity other, Transactions kind) {
        return new PooledConnectionFactory(managedFactory, manager, source, other, kind);
    }

    @Override
    public @Nullable Object getObjectInstance(
            @Nullable Object wanted,
            @Nullable Name name,
            @Nullable Context context,
            @Nullable Hashtable<?, ?> environment)
            throws JMSException {
        return wanted instanceof Reference described ? new Resources(this, described).make() : null;
    }

    /** Takes nothing from the pool, and so enlists nothing. */
    public Client client() throws JMSException {
        return engine().client();
    }

    Engine engine() throws JMSException {
        try {
            return source.engine();
        } catch (ResourceException e) {
            throw JmsErrors.caused(new JMSException(e.getMessage()), e);
        }
    }

    /** Checks the login here and never gives it to the pool, so that the login that recovery makes up is never checked. */
    @Override
    protected HoldfastConnection connect(Domain domain, @Nullable String user, @Nullable String password)
            throws JMSException {
        boolean given = user != null || password != null;
        client().checkLogin(given ? user : identity.user(), given ? password : identity.password());
        if (transactions == Transactions.APPLICATION) {
            return engine().plainConnections().connect(domain, identity.clientId());
        }
        if (transactions == Transactions.NONE) {
            return client().connectManaged(Container.NO_TRANSACTIONS, identity.clientId(), closed -> {});
        }
        ServerTransactions joining = engine().joining().orElse(null);
        if (joining != null) {
            // The server would enlist a connection from its pool, and the commit would then have two phases.
            return client().connectManaged(joining, identity.clientId(), closed -> {});
        }
        try {
            return (HoldfastConnection) manager.allocateConnection(
                    managedFactory, identity.clientId() == null ? null : new ClientIdRequest(identity.clientId()));
        } catch (ResourceException e) {
            // The server wraps the adapter's own reason in a message that gives none.
            String reason = e.getCause() instanceof ResourceException cause ? cause.getMessage() : e.getMessage();
            throw JmsErrors.caused(new JMSException("The server's pool gave no connection. " + reason), e);
        }
    }

    @Override
    public @Nullable Reference getReference() {
        return reference;
    }

    @Override
    public void setReference(Reference newReference) {
        reference = newReference;
    }
}
