package io.holdfast.internal.client;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.message.Acknowledger;
import io.holdfast.internal.message.HoldfastMessage;
import io.holdfast.internal.message.MessageEncoder;
import io.holdfast.internal.message.Messages;
import io.holdfast.internal.message.SendOptions;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.Delivery;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.node.StoreAccess;
import io.holdfast.internal.runtime.NodeHandle;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.xa.HoldfastXAResource;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What the connections of one factory or adapter share: the node, and the settings that concern messages. */
public final class Client {
    private final NodeHandle handle;
    private final Messages messages;
    private final MessageEncoder encoder;
    private final MessageLoader loader;
    private final Logins logins;
    private final Tracing tracing;
    private final Container.@Nullable Joining framework;
    private final Set<String> deadLetterQueues;
    private final @Nullable String clientId;

    public Client(NodeHandle handle, Settings settings) {
        this(handle, settings, type -> false, Tracing.NONE, null);
    }

    /**
     * @param ownClasses says whether a class is the own code of the application that reads an ObjectMessage
     * @param framework whose transactions the plain sessions follow, if any
     */
    public Client(
            NodeHandle handle,
            Settings settings,
            Predicate<Class<?>> ownClasses,
            Tracing tracing,
            Container.@Nullable Joining framework) {
        this.framework = framework;
        this.tracing = tracing;
        this.deadLetterQueues = settings.queuesForDeadLetters();
        this.handle = handle;
        this.logins = new Logins(settings.list(Setting.USERS));
        this.messages = new Messages(
                        settings.list(Setting.TRUSTED_PACKAGES),
                        Envelope.MAX_HEADER_BYTES,
                        Math.toIntExact(settings.bytes(Setting.MAX_MESSAGE_BYTES)),
                        TemporaryDestinations::inHeader)
                .trusting(ownClasses);
        this.encoder = new MessageEncoder(
                messages, handle.node()::newMessageId, handle.node().scheduler()::currentTimeMillis);
        this.loader = new MessageLoader(handle.node(), messages);
        this.clientId = settings.find(Setting.CLIENT_ID).orElse(null);
    }

    public Node node() {
        return handle.node();
    }

    public HoldfastXAResource newXaResource() {
        return handle.resourceManager().newXaResource();
    }

    public void checkLogin(@Nullable String user, @Nullable String password) throws JMSException {
        logins.check(user, password);
    }

    /** Waits until the Store is open, so that a wrong setting shows here rather than at the first send. */
    public HoldfastConnection connect(Domain domain, @Nullable String ownClientId, Consumer<HoldfastConnection> onClose)
            throws JMSException {
        try {
            node().awaitOpen();
        } catch (StoreException e) {
            throw JmsErrors.of(e);
        }
        HoldfastConnection connection = new HoldfastConnection(this, domain, null, null, onClose);
        if (ownClientId != null) {
            connection.setClientID(ownClientId);
        }
        return connection;
    }

    /** Returns at once, with a connection that claims no client id. */
    public HoldfastConnection connectAnonymously() {
        return new HoldfastConnection(this, Domain.BOTH, null, null, closed -> {});
    }

    /** Returns at once, with a connection whose sessions follow the container's transactions. */
    public HoldfastConnection connectManaged(
            Container container, @Nullable String ownClientId, Consumer<HoldfastConnection> onClose) {
        return new HoldfastConnection(
                this, Domain.BOTH, container, ownClientId == null ? clientId : ownClientId, onClose);
    }

    Optional<Container.Joining> framework() {
        return Optional.ofNullable(framework);
    }

    Messages messages() {
        return messages;
    }

    /** What a send does with the encoded message. */
    interface Delivering {
        void accept(Change.Add add) throws JMSException;
    }

    /** Sets the message's header fields, and passes an encoded copy on, all as one traced step. */
    Change.Add send(
            Destination destination,
            DestinationName name,
            Message message,
            SendOptions options,
            String publisher,
            Delivering next)
            throws JMSException {
        DestinationSyntax.checkMaySendTo(destination);
        Tracing.Send trace = tracing.begin(name);
        try {
            Change.Add add = encoder.encode(destination, name, message, options, publisher, trace.properties());
            next.accept(add);
            trace.succeeded(add.envelope().messageId());
            return add;
        } catch (JMSException | RuntimeException | Error e) {
            trace.failed(e);
            throw e;
        }
    }

    /** See {@link DestinationSyntax}. */
    public Queue queue(@Nullable String text) throws JMSException {
        return DestinationSyntax.queue(text, deadLetterQueues);
    }

    MessageLoader loader() {
        return loader;
    }

    public @Nullable String clientId() {
        return clientId;
    }

    /** Takes another provider's destination by its name. */
    public static DestinationName nameOf(@Nullable Destination destination) throws JMSException {
        if (destination instanceof Queue queue) {
            return named(DestinationName.Kind.QUEUE, queue.getQueueName());
        }
        if (destination instanceof Topic topic) {
            return named(DestinationName.Kind.TOPIC, topic.getTopicName());
        }
        throw new InvalidDestinationException("A queue or a topic is needed, not " + destination);
    }

    public static DestinationName named(DestinationName.Kind kind, @Nullable String name) throws JMSException {
        try {
            return new DestinationName(kind, requireNonNullElse(name, ""));
        } catch (IllegalArgumentException e) {
            throw new InvalidDestinationException(e.getMessage());
        }
    }

    /** Refuses a temporary destination that has been deleted. A standby knows only its own, and leaves the check to the master. */
    DestinationName target(@Nullable Destination destination) throws JMSException {
        DestinationName name = nameOf(destination);
        if (!node().consumers().local().exists(name)
                && (node().consumers().isOwn(name)
                        || homeOf(name).broker().master().isPresent())) {
            throw new InvalidDestinationException("Temporary " + name + " has been deleted");
        }
        return name;
    }

    /** Finds the destination's store, and refuses a destination that no store takes. */
    public StoreAccess homeOf(DestinationName name) throws JMSException {
        try {
            return node().homeOf(name);
        } catch (StoreException e) {
            if (e.kind() == StoreException.Kind.REJECTED) {
                throw JmsErrors.caused(
                        new InvalidDestinationException(e.getMessage(), e.kind().name()), e);
            }
            throw JmsErrors.of(e);
        }
    }

    /** See {@link io.holdfast.jms.MessageStore#sendWithin}. */
    public String sendWithin(Object transaction, Destination destination, Object body) throws JMSException {
        Message message = messages.of(body);
        DestinationName name = target(destination);
        SendOptions options = new SendOptions(DeliveryMode.PERSISTENT, message.getJMSPriority(), 0, 0);
        try {
            return send(destination, name, message, options, "", add -> {
                        StoreAccess home = homeOf(name);
                        home.awaitOpen();
                        home.awaitRoom(add, false);
                        home.broker().sendWithin(transaction, add);
                    })
                    .envelope()
                    .messageId();
        } catch (StoreException e) {
            throw JmsErrors.of(e);
        }
    }

    /**
     * Decodes a delivery. If no message is returned, the delivery has been put back or, if unreadable, sent to the
     * dead-letter queue.
     */
    public Optional<Message> open(Delivery delivery, Acknowledger acknowledger) throws JMSException {
        if (!delivery.isCurrent()) {
            delivery.putBackUnseen();
            return Optional.empty();
        }
        try {
            HoldfastMessage message =
                    messages.decode(delivery.headers().array(), delivery.body().array());
            message.delivered(delivery.count(), acknowledger);
            message.deliveredIn(delivery.receipt().attempt());
            return Optional.of(message);
        } catch (JMSException e) {
            if (delivery.setAside(String.valueOf(e.getMessage()))) {
                return Optional.empty();
            }
            throw e;
        } catch (RuntimeException | Error e) {
            delivery.receipt().attempt().failed(e);
            delivery.putBackFailed();
            throw e;
        }
    }
}
