package io.holdfast.internal.message;

import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns an application's message into what is stored. */
public record MessageEncoder(Messages messages, Supplier<String> messageIds, LongSupplier clock) {
    public static final String DEDUP_ID = "HoldfastDedupId";

    /** The id that a dead letter had when it was sent. */
    public static final String ORIGINAL_ID = "HoldfastOriginalId";

    /**
     * Sets the message's header fields, and returns an encoded copy.
     *
     * @param added properties for the copy alone
     */
    public Change.Add encode(
            Destination destination,
            DestinationName name,
            @Nullable Message message,
            SendOptions given,
            String publisher,
            Map<String, String> added)
            throws JMSException {

        if (message == null) {
            throw new MessageFormatException("The message must not be null");
        }
        boolean persistent = given.deliveryMode() == DeliveryMode.PERSISTENT;
        String id = messageIds.get();
        long now = clock.getAsLong();
        given.stamp(message, destination, id, now);
        // A foreign message may throw when it is asked for a property that it lacks.
        HoldfastMessage own = messages.adopt(message);
        SendOptions options = BrokerProperties.apply(own, given, now);
        if (options.delay() != given.delay()) {
            options.stamp(own, destination, id, now);
        }
        String group = firstOf(own, PropertyNames.GROUP_ID, BrokerProperties.GROUP_ID);
        EncodedMessage encoded = encodeWith(own, group, added);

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

    /** The application's message keeps its own properties, since it may be sent again. */
    private EncodedMessage encodeWith(HoldfastMessage message, @Nullable String group, Map<String, String> added)
            throws JMSException {
        Map<String, @Nullable Object> properties = message.properties();
        if (added.isEmpty()
                && !properties.containsKey(BrokerProperties.DELAY)
                && !properties.containsKey(BrokerProperties.GROUP_ID)) {
            return messages.encode(message);
        }
        Map<String, @Nullable Object> original = new LinkedHashMap<>(properties);
        try {
            properties.remove(BrokerProperties.DELAY);
            if (group != null) {
                properties.putIfAbsent(PropertyNames.GROUP_ID, group);
            }
            properties.putAll(added);
            return messages.encode(message);
        } finally {
            properties.clear();
            properties.putAll(original);
        }
    }

    private static @Nullable String firstOf(Message message, String property, String other) throws JMSException {
        String value = message.getStringProperty(property);
        return value != null ? value : message.getStringProperty(other);
    }

    private static String dedupKey(DestinationName name, Message message) throws JMSException {
        String dedupId = firstOf(message, DEDUP_ID, BrokerProperties.DUPLICATE_ID);
        if (dedupId == null) {
            return "";
        }
        // A dead letter that is sent back would otherwise count as a duplicate of itself.
        String origin = Objects.toString(message.getStringProperty(ORIGINAL_ID), "");
        return Bytes.utf8(name.digest() + origin + "\n" + dedupId).digest();
    }
}
