package io.holdfast.internal.migrate;

import static java.util.Objects.requireNonNullElseGet;

import io.holdfast.internal.message.EncodedMessage;
import io.holdfast.internal.message.Messages;
import io.holdfast.internal.message.Values;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.jms.HoldfastQueue;
import io.holdfast.jms.HoldfastTopic;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import java.util.Enumeration;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Turns a broker's message into a stored message. Refuses, with the reason, a message that would lose something. */
final class MessageConverter {

    private final Messages messages;
    private final int maxBodyBytes;

    MessageConverter(int maxBodyBytes) {
        this.maxBodyBytes = maxBodyBytes;
        this.messages = new Messages(List.of(), Envelope.MAX_HEADER_BYTES, maxBodyBytes, stored -> stored);
    }

    int maxBodyBytes() {
        return maxBodyBytes;
    }

    static MessageFormatException unknownBody() {
        return new MessageFormatException("Its body is of none of the types of Jakarta Messaging.");
    }

    /** @param serialized the payload of an ObjectMessage */
    Message copy(Message original, byte @Nullable [] serialized) throws JMSException {
        for (Enumeration<?> names = original.getPropertyNames(); names.hasMoreElements(); ) {
            String name = (String) names.nextElement();
            Object value = original.getObjectProperty(name);
            // Character and byte[] are stored as text, from which the value can be recovered.
            if (value != null && !Values.fitsBody(value)) {
                throw new MessageFormatException("Its property '%.200s' is a %s, which a property cannot be."
                        .formatted(name, value.getClass().getTypeName()));
            }
        }
        return messages.takeOver(original, serialized);
    }

    /** A non-persistent message is stored too, since this process is about to end. */
    Envelope envelopeOf(Message copy, DestinationName destination) throws JMSException {
        copy.setJMSDestination(
                destination.isTopic() ? new HoldfastTopic(destination.name()) : new HoldfastQueue(destination.name()));
        String id = requireNonNullElseGet(copy.getJMSMessageID(), () -> "ID:" + UUID.randomUUID());
        copy.setJMSMessageID(id);
        EncodedMessage encoded = messages.encode(copy);

        String group = Messages.groupOf(copy);
        return new Envelope(
                Envelope.idKey(id),
                Math.max(0, Math.min(copy.getJMSPriority(), Envelope.MAX_PRIORITY)),
                copy.getJMSTimestamp() == 0 ? System.currentTimeMillis() : copy.getJMSTimestamp(),
                0,
                copy.getJMSExpiration(),
                group == null ? null : Envelope.groupKey(group),
                Bytes.wrap(encoded.headers()),
                new Body.Inline(Bytes.wrap(encoded.body())));
    }
}
