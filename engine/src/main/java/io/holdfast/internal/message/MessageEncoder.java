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
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns an application's message into what is stored. */
public record MessageEncoder(Messages messages, Supplier<String> messageIds, LongSupplier clock) {
    public static final String DEDUP_ID = "HoldfastDedupId";

    /** The id that a dead letter had when it was sent. */
    public static final String ORIGINAL_ID = "HoldfastOriginalId";

    /** Sets the message's header fields, and returns an encoded copy. */
    public Change.Add encode(
            Destination destination,
            DestinationName name,
            @Nullable Message message,
            SendOptions options,
            String publisher)
            throws JMSException {

        if (message == null) {
            throw new MessageFormatException("The message must not be null");
        }
        boolean persistent = options.deliveryMode() == DeliveryMode.PERSISTENT;

        String id = messageIds.get();
        long now = clock.getAsLong();
        options.stamp(message, destination, id, now);

        // A foreign message may throw when it is asked for a property that it lacks.
        Message own = messages.adopt(message);
        EncodedMessage encoded = messages.encode(own);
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
        String origin = Objects.toString(message.getStringProperty(ORIGINAL_ID), "");
        return Bytes.utf8(name.digest() + origin + "\n" + dedupId).digest();
    }
}
