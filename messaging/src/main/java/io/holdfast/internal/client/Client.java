package io.holdfast.internal.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.broker.Delivery;
import io.holdfast.internal.message.Acknowledger;
import io.holdfast.internal.message.EncodedMessage;
import io.holdfast.internal.message.HoldfastMessage;
import io.holdfast.internal.message.Messages;
import io.holdfast.internal.node.Enlistment;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.node.NodeShare;
import io.holdfast.internal.node.StoreAccess;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Body;
import io.holdfast.internal.store.Bytes;
import io.holdfast.internal.store.Change;
import io.holdfast.internal.store.DestinationName;
import io.holdfast.internal.store.Envelope;
import io.holdfast.internal.store.Position;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoredMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.Queue;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the connections of one factory or adapter share: the node, and the settings that concern messages. */
public final class Client {
    /** Room for the version and the checksum, so that a body of exactly the limit fits. */
    private static final int BODY_FRAME_BYTES = 5;

    private static final int TEXT_LENGTH_BYTES = 5;

    private static final String DEDUP_ID = "HoldfastDedupId";
    private static final String DEAD_LETTER_MARK = "HoldfastOriginalId";

    private final NodeShare share;
    private final Messages messages;
    private final int maxMessageBytes;
    private final Logins logins;
    private final @Nullable String clientId;

    public Client(NodeShare share, Settings settings) {
        this.share = share;
        this.logins = new Logins(settings.list(Setting.USERS));
        this.messages = new Messages(settings.list(Setting.TRUSTED_PACKAGES));
        this.maxMessageBytes = Math.toIntExact(settings.bytes(Setting.MAX_MESSAGE_BYTES));
        this.clientId = settings.find(Setting.CLIENT_ID).orElse(null);
    }

    public Node node() {
        return share.node();
    }

    public Enlistment newEnlistment() {
        return share.resourceManager().newEnlistment();
    }

    public void checkLogin(@Nullable String user, @Nullable String password) throws JMSException {
        logins.check(user, password);
    }

    /** Waits until the Store is open, so that a wrong setting shows here rather than at the first send. */
    public HoldfastConnection connect(Domain domain, Consumer<HoldfastConnection> onClose) throws JMSException {
        try {
            node().awaitOpen();
        } catch (StoreException e) {
            throw JmsErrors.of(e);
        }
        HoldfastConnection connection = new HoldfastConnection(this, domain, null, null, onClose);
        if (clientId != null) {
            connection.setClientID(clientId);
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

    Messages messages() {
        return messages;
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

    /** Refuses a temporary destination that has gone. A standby cannot know, and leaves that to the master. */
    DestinationName target(@Nullable Destination destination) throws JMSException {
        DestinationName name = nameOf(destination);
        if (!node().directory().exists(name)
                && node().homeOf(name).broker().tenure().isPresent()) {
            throw new InvalidDestinationException("Temporary " + name + " has been deleted");
        }
        return name;
    }

    /** Finds the destination's store, and refuses a destination that no store takes. */
    public StoreAccess homeOf(DestinationName name) throws JMSException {
        try {
            return node().homeOf(name);
        } catch (StoreException e) {
            throw e.kind() == StoreException.Kind.REJECTED
                    ? JmsErrors.caused(
                            new InvalidDestinationException(
                                    e.getMessage(), e.kind().name()),
                            e)
                    : JmsErrors.of(e);
        }
    }

    /** Sets a message's header fields and captures it. */
    Change.Add seal(@Nullable Destination destination, @Nullable Message message, SendOptions options, String publisher)
            throws JMSException {
        DestinationName name = target(destination);
        if (message == null) {
            throw new MessageFormatException("The message must not be null");
        }
        boolean persistent = options.deliveryMode() == DeliveryMode.PERSISTENT;

        String id = node().newMessageId();
        long now = node().scheduler().currentTimeMillis();
        options.stamp(message, requireNonNull(destination), id, now);

        // A foreign message may throw when it is asked for a property that it lacks.
        Message own = messages.adopt(message);
        EncodedMessage encoded = encode(own);
        String group = Messages.groupOf(own);

        Envelope envelope = new Envelope(
                id,
                options.priority(),
                now,
                options.dueAt(now),
                options.expiresAt(now),
                group == null ? null : Envelope.groupKey(group),
                Bytes.wrap(encoded.headers()),
                new Body.Inline(Bytes.wrap(encoded.body())),
                persistent);
        return new Change.Add(name, envelope, name.isTopic() ? publisher : "", dedupKey(name, own), 0, 0);
    }

    private static String dedupKey(DestinationName name, Message message) throws JMSException {
        String dedupId = message.getStringProperty(DEDUP_ID);
        if (dedupId == null) {
            return "";
        }
        // A dead letter that is sent back would otherwise count as a duplicate of itself.
        String origin = Objects.toString(message.getStringProperty(DEAD_LETTER_MARK), "");
        return Bytes.utf8(name.digest() + origin + "\n" + dedupId).digest();
    }

    EncodedMessage encode(Message message) throws JMSException {
        EncodedMessage encoded = messages.encode(message);
        if (encoded.headers().length > Envelope.MAX_HEADER_BYTES) {
            throw new MessageFormatException(
                    "The message's headers and properties take %d bytes; the limit is %d. Move data into the body."
                            .formatted(encoded.headers().length, Envelope.MAX_HEADER_BYTES));
        }
        int length =
                encoded.body().length - BODY_FRAME_BYTES - (message instanceof TextMessage ? TEXT_LENGTH_BYTES : 0);
        if (length > maxMessageBytes) {
            throw new MessageFormatException(
                    "The message's body takes %d bytes; maxMessageBytes is %d".formatted(length, maxMessageBytes));
        }
        return encoded;
    }

    /** See {@link io.holdfast.jms.MessageStore#sendWithin}. */
    public String sendWithin(Object transaction, Destination destination, Object body) throws JMSException {
        Message message = messages.of(body);
        Change.Add add = seal(
                destination, message, new SendOptions(DeliveryMode.PERSISTENT, message.getJMSPriority(), 0, 0), "");
        try {
            StoreAccess home = homeOf(add.destination());
            home.awaitOpen();
            home.awaitRoom(add, false);
            home.broker().sendWithin(transaction, add);
        } catch (StoreException e) {
            throw JmsErrors.of(e);
        }
        return add.envelope().messageId();
    }

    /** Reads the row that a position has now. */
    Optional<StoredMessage> rowAt(Position at) {
        return node()
                .homeOf(at.destination())
                .query(store -> store.page(at.destination(), at.lane(), at.sequence() - 1, at.sequence(), 1))
                .stream()
                .findFirst();
    }

    /** Decodes a message that is only looked at. Its body may have gone since, or been replaced. */
    Optional<Message> read(StoredMessage row) throws JMSException {
        try {
            return read(row.destination(), row.envelope(), row.deliveryCount());
        } catch (StoreException e) {
            if (e.kind() != StoreException.Kind.DAMAGED) {
                throw e;
            }
            StoredMessage now = rowAt(row.position()).orElse(null);
            if (now != null && now.envelope().body().equals(row.envelope().body())) {
                throw e;
            }
            return now == null ? Optional.empty() : read(now);
        }
    }

    Optional<Message> read(DestinationName queue, Envelope envelope, int deliveryCount) throws JMSException {
        Bytes body = node().homeOf(queue).read(broker -> broker.load(envelope.body()));
        HoldfastMessage message = messages.decode(envelope.headers().array(), body.array());
        message.delivered(deliveryCount + 1, () -> {});
        return Optional.of(message);
    }

    /**
     * Decodes a delivery. Unless a message is returned, the delivery has been dealt with: one that cannot be read goes
     * to the dead-letter queue.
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
            return Optional.of(message);
        } catch (JMSException e) {
            if (delivery.setAside(String.valueOf(e.getMessage()))) {
                return Optional.empty();
            }
            throw e;
        } catch (RuntimeException | Error e) {
            delivery.putBackFailed();
            throw e;
        }
    }
}
