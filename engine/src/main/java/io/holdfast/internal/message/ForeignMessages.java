package io.holdfast.internal.message;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.ObjectMessage;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.lang.reflect.Array;
import java.util.Base64;
import java.util.Collection;
import java.util.Enumeration;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Copies another provider's message through the standard interfaces. */
final class ForeignMessages {
    private static final int CHUNK_BYTES = 8192;
    private static final int MAX_DEPTH = 32;

    private ForeignMessages() {}

    /** @param serialized the payload of an ObjectMessage, which is then not deserialized */
    static HoldfastMessage copy(Message foreign, byte @Nullable [] serialized, TrustedClasses trusted, BodyLimit limit)
            throws JMSException {
        HoldfastMessage copy = serialized == null
                ? copyBody(foreign, trusted, limit)
                : new HoldfastObjectMessage(trusted, limit, serialized);
        copy.setJMSMessageID(foreign.getJMSMessageID());
        copy.setJMSTimestamp(foreign.getJMSTimestamp());
        copy.setJMSReplyTo(foreign.getJMSReplyTo());
        copy.setJMSDestination(foreign.getJMSDestination());
        copy.setJMSDeliveryMode(foreign.getJMSDeliveryMode());
        copy.setJMSType(foreign.getJMSType());
        copy.setJMSExpiration(foreign.getJMSExpiration());
        copy.setJMSDeliveryTime(foreign.getJMSDeliveryTime());
        copy.setJMSPriority(foreign.getJMSPriority());
        copy.setJMSCorrelationID(foreign.getJMSCorrelationID());
        if (copy.correlationId() == null) {
            copy.setJMSCorrelationIDAsBytes(nativeCorrelationId(foreign));
        }
        for (Enumeration<?> names = foreign.getPropertyNames(); names.hasMoreElements(); ) {
            String name = (String) names.nextElement();
            Object value = foreign.getObjectProperty(name);
            // Some providers allow names that are no identifiers, and their messages must still be accepted.
            copy.putProperty(name, Values.fitsProperty(value) ? value : text(name, value, 0));
        }
        return copy;
    }

    private static byte @Nullable [] nativeCorrelationId(Message foreign) throws JMSException {
        try {
            return foreign.getJMSCorrelationIDAsBytes();
        } catch (UnsupportedOperationException e) {
            // The method is optional.
            return null;
        }
    }

    private static HoldfastMessage copyBody(Message foreign, TrustedClasses trusted, BodyLimit limit)
            throws JMSException {
        if (foreign instanceof TextMessage text) {
            var copy = new HoldfastTextMessage();
            copy.setText(text.getText());
            return copy;
        }
        if (foreign instanceof ObjectMessage object) {
            var copy = new HoldfastObjectMessage(trusted, limit);
            copy.setObject(object.getObject());
            return copy;
        }
        if (foreign instanceof BytesMessage bytes) {
            return copyBytes(bytes, limit);
        }
        if (foreign instanceof MapMessage map) {
            return copyMap(map, limit);
        }
        return foreign instanceof StreamMessage stream ? copyStream(stream, limit) : new PlainMessage();
    }

    private static HoldfastMessage copyBytes(BytesMessage foreign, BodyLimit limit) throws JMSException {
        var copy = new HoldfastBytesMessage(limit);
        var chunk = new byte[CHUNK_BYTES];
        foreign.reset();
        limit.check(foreign.getBodyLength());
        for (int count = foreign.readBytes(chunk); count > 0; count = foreign.readBytes(chunk)) {
            copy.writeBytes(chunk, 0, count);
        }
        foreign.reset();
        return copy;
    }

    private static HoldfastMessage copyMap(MapMessage foreign, BodyLimit limit) throws JMSException {
        var copy = new HoldfastMapMessage(limit);
        for (Enumeration<?> names = foreign.getMapNames(); names.hasMoreElements(); ) {
            String name = (String) names.nextElement();
            copy.setObject(name, foreign.getObject(name));
        }
        return copy;
    }

    private static HoldfastMessage copyStream(StreamMessage foreign, BodyLimit limit) throws JMSException {
        var copy = new HoldfastStreamMessage(limit);
        foreign.reset();
        try {
            while (true) {
                copy.writeObject(foreign.readObject());
            }
        } catch (MessageEOFException end) {
            // The interface has no other way to find the end.
            foreign.reset();
            return copy;
        }
    }

    /** For a property whose type Jakarta Messaging does not allow. A container's own toString would show the address of an array in it, and not the contents. */
    private static String text(String name, @Nullable Object value, int depth) throws MessageFormatException {
        if (depth > MAX_DEPTH) {
            throw new MessageFormatException(
                    "Property '" + name + "' nests lists or maps more than " + MAX_DEPTH + " deep");
        }
        if (value instanceof byte[] bytes) {
            return Base64.getEncoder().encodeToString(bytes);
        }
        if (value instanceof Map<?, ?> map) {
            var entries = new StringJoiner(", ", "{", "}");
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                entries.add(text(name, entry.getKey(), depth + 1) + "=" + text(name, entry.getValue(), depth + 1));
            }
            return entries.toString();
        }
        Object array = value instanceof Collection<?> collection ? collection.toArray() : value;
        if (array == null || !array.getClass().isArray()) {
            return String.valueOf(value);
        }
        var elements = new StringJoiner(", ", "[", "]");
        for (int i = 0; i < Array.getLength(array); i++) {
            elements.add(text(name, Array.get(array, i), depth + 1));
        }
        return elements.toString();
    }
}
