package io.holdfast.ra;

import io.holdfast.internal.context.Unchecked;
import io.holdfast.internal.ra.Names;
import io.holdfast.internal.ra.PooledConnectionFactory;
import io.holdfast.jms.MessageStore;
import jakarta.jms.Destination;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.resource.Referenceable;
import java.io.Serializable;
import java.sql.Connection;
import java.util.Optional;
import javax.naming.Reference;
import org.jspecify.annotations.Nullable;

/**
 * The MessageStore as an administered object, which works through a pooled factory and so in the caller's transaction.
 * Were the class not Referenceable, WildFly would bind a proxy that turns each failure into an
 * UndeclaredThrowableException.
 */
public final class HoldfastMessageStore implements MessageStore, Referenceable, Serializable {
    private static final long serialVersionUID = 1;

    private String connectionFactoryLookup = "java:/holdfast/ConnectionFactory";
    private @Nullable Reference reference;

    public HoldfastMessageStore() {}

    public void setConnectionFactoryLookup(String jndiName) {
        connectionFactoryLookup = jndiName;
    }

    @Override
    public @Nullable Reference getReference() {
        return reference;
    }

    @Override
    public void setReference(Reference newReference) {
        reference = newReference;
    }

    /** Looked up at each call, since the server binds the factory and this object in no fixed order. */
    private PooledConnectionFactory factory() {
        return Names.find(connectionFactoryLookup, PooledConnectionFactory.class)
                .orElseThrow(() -> new JMSRuntimeException(
                        "No Holdfast connection factory is bound at %s. Set the MessageStore's connectionFactoryLookup."
                                .formatted(connectionFactoryLookup)));
    }

    @Override
    public String add(Queue queue, Object body) {
        return MessageStore.of(factory()).add(queue, body);
    }

    @Override
    public Optional<Message> find(String id) {
        return MessageStore.of(factory()).find(id);
    }

    @Override
    public boolean update(String id, Object body) {
        return MessageStore.of(factory()).update(id, body);
    }

    @Override
    public boolean delete(String id) {
        return MessageStore.of(factory()).delete(id);
    }

    @Override
    public Page browse(Queue queue, @Nullable String selector, @Nullable String next, int limit) {
        return MessageStore.of(factory()).browse(queue, selector, next, limit);
    }

    /** A pooled connection would be enlisted, used or not, and cost the caller its one-phase commit. */
    @Override
    public String sendWithin(Connection transaction, Destination destination, Object body) {
        return Unchecked.call(() -> factory().client().sendWithin(transaction, destination, body));
    }
}
