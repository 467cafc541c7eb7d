package io.holdfast.internal.message;

import jakarta.jms.BytesMessage;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.ObjectMessage;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Makes messages, and turns them into stored bytes and back. Thread-safe. */
public final class Messages {
    private final TrustedClasses trusted;
    private final int maxHeaderBytes;
    private final BodyLimit limit;
    private final Function<HeaderDestination, Destination> destinations;

    /** Takes the packages whose classes an ObjectMessage may hold; each covers its subpackages, and "*" is all. */
    public Messages(List<String> trustedPackages) {
        this(trustedPackages, Integer.MAX_VALUE, BodyLimit.NONE.maxBytes(), stored -> stored);
    }

    /**
     * Refuses to fill or encode a message past these sizes. Decoding has no limit.
     *
     * @param destinations makes the destinations in a decoded message's headers
     */
    public Messages(
            List<String> trustedPackages,
            int maxHeaderBytes,
            int maxBodyBytes,
            Function<HeaderDestination, Destination> destinations) {
        this(
                new TrustedClasses(trustedPackages, type -> false),
                maxHeaderBytes,
                new BodyLimit(maxBodyBytes),
                destinations);
    }

    private Messages(
            TrustedClasses trusted,
            int maxHeaderBytes,
            BodyLimit limit,
            Function<HeaderDestination, Destination> destinations) {
        this.destinations = destinations;
        this.trusted = trusted;
        this.maxHeaderBytes = maxHeaderBytes;
        this.limit = limit;
    }

    /** Returns a maker whose ObjectMessages may also hold the classes that pass the test, on the thread that reads them. */
    public Messages trusting(Predicate<Class<?>> own) {
        return new Messages(trusted.with(own), maxHeaderBytes, limit, destinations);
    }

    public Message plain() {
        return new PlainMessage();
    }

    public TextMessage text() {
        return new HoldfastTextMessage();
    }

    public BytesMessage bytes() {
        return new HoldfastBytesMessage(limit);
    }

    public MapMessage map() {
        return new HoldfastMapMessage(limit);
    }

    public StreamMessage stream() {
        return new HoldfastStreamMessage(limit);
    }

    public ObjectMessage object() {
        return new HoldfastObjectMessage(trusted, limit);
    }

    /** Returns a message as it is, and wraps any other body as a JMSProducer would. */
    public Message of(@Nullable Object body) throws JMSException {
        if (body instanceof Message message) {
            return message;
        }
        if (body instanceof String text) {
            TextMessage message = text();
            message.setText(text);
            return message;
        }
        if (body instanceof byte[] bytes) {
            BytesMessage message = bytes();
            message.writeBytes(bytes);
            return message;
        }
        if (body instanceof Map<?, ?> entries) {
            MapMessage message = map();
            for (Map.Entry<?, ?> entry : entries.entrySet()) {
                if (!(entry.getKey() instanceof String name)) {
                    throw new MessageFormatException("The keys of a body that is a Map must be strings");
                }
                message.setObject(name, entry.getValue());
            }
            return message;
        }
        if (body instanceof Serializable object) {
            ObjectMessage message = object();
            message.setObject(object);
            return message;
        }
        throw new MessageFormatException("A body must be a Message, a String, a byte[], a Map or another Serializable");
    }

    /**
     * Captures the message as it stands, without JMSRedelivered and JMSXDeliveryCount. Holdfast's own message is left
     * as it was. A foreign bytes or stream message is reset, since there is no other way to read it.
     */
    public EncodedMessage encode(@Nullable Message message) throws JMSException {
        if (message == null) {
            throw new MessageFormatException("The message must not be null");
        }
        HoldfastMessage own = adopt(message);
        checkHeaders(HeaderCodec.minSizeOf(own));
        byte[] headers = HeaderCodec.encode(own.bodyType(), own);
        checkHeaders(headers.length);
        return new EncodedMessage(headers, own.encodeBody(limit));
    }

    private void checkHeaders(long bytes) throws MessageFormatException {
        if (bytes > maxHeaderBytes) {
            throw new MessageFormatException("The message's headers and properties take at least " + bytes
                    + " bytes; the limit is " + maxHeaderBytes + ". Move data into the body.");
        }
    }

    /** Returns Holdfast's own message as it is, and a copy of a foreign message. */
    public HoldfastMessage adopt(Message message) throws JMSException {
        return message instanceof HoldfastMessage own ? own : takeOver(message, null);
    }

    /**
     * Returns a message with a read-only body and properties. The message may keep {@code body}, and changes neither
     * array.
     *
     * @throws MessageFormatException if the bytes are damaged, or come from a newer release
     */
    public HoldfastMessage decode(byte[] headers, byte[] body) throws JMSException {
        FrameReader headersIn = FrameReader.open(headers, "headers");
        HoldfastMessage message = create(BodyType.read(headersIn));
        HeaderCodec.decodeInto(message, headersIn);
        if (message.getJMSDestination() instanceof HeaderDestination stored) {
            message.setJMSDestination(destinations.apply(stored));
        }
        if (message.getJMSReplyTo() instanceof HeaderDestination stored) {
            message.setJMSReplyTo(destinations.apply(stored));
        }
        FrameReader bodyIn = FrameReader.open(body, "body");
        message.decodeBody(bodyIn);
        bodyIn.expectEnd();
        message.makePropertiesReadOnly();
        message.makeBodyReadOnly();
        return message;
    }

    /** Returns new headers for the same body, with these properties added or replaced. */
    public static byte[] withProperties(byte[] headers, Map<String, ?> added) throws JMSException {
        return edited(headers, properties -> properties.putAll(added));
    }

    public static byte[] withoutProperties(byte[] headers, Set<String> names) throws JMSException {
        return edited(headers, properties -> properties.keySet().removeAll(names));
    }

    private static byte[] edited(byte[] headers, Consumer<Map<String, @Nullable Object>> edit) throws JMSException {
        FrameReader in = FrameReader.open(headers, "headers");
        BodyType bodyType = BodyType.read(in);
        var carrier = new PlainMessage();
        HeaderCodec.decodeInto(carrier, in);
        edit.accept(carrier.properties());
        return HeaderCodec.encode(bodyType, carrier);
    }

    /** Returns none, text, bytes, map, stream or object. */
    public static String bodyTypeOf(byte[] headers) throws JMSException {
        return BodyType.read(FrameReader.open(headers, "headers")).name().toLowerCase(Locale.ROOT);
    }

    /**
     * Copies another provider's message as {@link #adopt} does.
     *
     * @param serialized the payload of an ObjectMessage, which is then not deserialized
     */
    public HoldfastMessage takeOver(Message foreign, byte @Nullable [] serialized) throws JMSException {
        return ForeignMessages.copy(foreign, serialized, trusted, limit);
    }

    /** Returns a message with no body, as it would be at that delivery. */
    public static Message headersOf(byte[] headers, int deliveryCount) throws JMSException {
        FrameReader in = FrameReader.open(headers, "headers");
        BodyType.read(in);
        var carrier = new PlainMessage();
        HeaderCodec.decodeInto(carrier, in);
        carrier.delivered(deliveryCount, () -> {});
        return carrier;
    }

    /** Returns the first headers, made to fit the body that the second came with. */
    public static byte[] forBodyOf(byte[] headers, byte[] otherHeaders) throws JMSException {
        return HeaderCodec.encode(
                BodyType.read(FrameReader.open(otherHeaders, "headers")), (HoldfastMessage) headersOf(headers, 1));
    }

    /** Returns the message's JMSXGroupID, or null if it is in no group. */
    public static @Nullable String groupOf(Message message) throws JMSException {
        return message.getStringProperty(PropertyNames.GROUP_ID);
    }

    private HoldfastMessage create(BodyType bodyType) {
        return switch (bodyType) {
            case NONE -> new PlainMessage();
            case TEXT -> new HoldfastTextMessage();
            case BYTES -> new HoldfastBytesMessage(limit);
            case MAP -> new HoldfastMapMessage(limit);
            case STREAM -> new HoldfastStreamMessage(limit);
            case OBJECT -> new HoldfastObjectMessage(trusted, limit);
        };
    }
}
