package io.holdfast.internal.client;

import io.holdfast.internal.message.HeaderDestination;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.Broker;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.request.Registration;
import io.holdfast.jms.HoldfastQueue;
import io.holdfast.jms.HoldfastTopic;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The temporary destinations of one connection. */
final class TemporaryDestinations {
    private final Node node;
    private final Set<DestinationName> names = ConcurrentHashMap.newKeySet();

    TemporaryDestinations(Node node) {
        this.node = node;
    }

    /** Makes the Queue or Topic that an application finds in a received message's headers. */
    static Destination inHeader(HeaderDestination stored) {
        if (stored.topic()) {
            return stored.temporary() ? new OwnTopic(null, stored.name()) : new HoldfastTopic(stored.name());
        }
        return stored.temporary() ? new OwnQueue(null, stored.name()) : new HoldfastQueue(stored.name());
    }

    TemporaryQueue createQueue() throws JMSException {
        return new OwnQueue(this, create(DestinationName.Kind.QUEUE));
    }

    TemporaryTopic createTopic() throws JMSException {
        return new OwnTopic(this, create(DestinationName.Kind.TOPIC));
    }

    private String create(DestinationName.Kind kind) throws JMSException {
        Broker home;
        try {
            home = node.awaitStoreForTemporaries();
        } catch (StoreException e) {
            throw JmsErrors.of(e);
        }
        DestinationName name = node.consumers().createTemporary(kind, home);
        try {
            node.at(home).awaitAnswer(home.remote().register(new Registration.Temporary(name)));
        } catch (StoreException e) {
            node.consumers().deleteTemporary(name);
            throw JmsErrors.of(e);
        }
        names.add(name);
        return name.name();
    }

    /** Only the connection that created a temporary destination may read it. */
    void checkMayRead(DestinationName name) throws JMSException {
        if (name.isTemporary() && !names.contains(name)) {
            throw new InvalidDestinationException(
                    "Temporary " + name + " has been deleted, or belongs to another connection");
        }
    }

    private static void delete(@Nullable TemporaryDestinations owner, DestinationName name) throws JMSException {
        if (owner == null) {
            throw new JMSException("This is a copy, or came from a message header: delete " + name
                    + " through the object that its session created");
        }
        owner.node.consumers().deleteTemporary(name);
        owner.names.remove(name);
    }

    /** Call this after the connection's consumers are closed. */
    void deleteAll() throws JMSException {
        for (DestinationName name : names) {
            delete(this, name);
        }
    }

    private static final class OwnQueue extends HoldfastQueue implements TemporaryQueue {
        private static final long serialVersionUID = 1L;

        private final transient @Nullable TemporaryDestinations owner;

        OwnQueue(@Nullable TemporaryDestinations owner, String name) {
            super(name);
            this.owner = owner;
        }

        @Override
        public void delete() throws JMSException {
            TemporaryDestinations.delete(owner, Client.nameOf(this));
        }
    }

    private static final class OwnTopic extends HoldfastTopic implements TemporaryTopic {
        private static final long serialVersionUID = 1L;

        private final transient @Nullable TemporaryDestinations owner;

        OwnTopic(@Nullable TemporaryDestinations owner, String name) {
            super(name);
            this.owner = owner;
        }

        @Override
        public void delete() throws JMSException {
            TemporaryDestinations.delete(owner, Client.nameOf(this));
        }
    }
}
