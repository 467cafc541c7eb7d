package io.holdfast.internal.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageNotReadableException;
import jakarta.jms.MessageNotWriteableException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The header fields, the properties and the read-only rules that all body types share. Not thread-safe. */
public abstract class HoldfastMessage implements Message {
    private final Map<String, @Nullable Object> properties = new LinkedHashMap<>();
    private @Nullable String messageId;
    private long timestamp;
    // A String or a byte[], whichever was set last.
    private @Nullable Object correlationId;
    private @Nullable Destination replyTo;
    private @Nullable Destination destination;
    private int deliveryMode = DEFAULT_DELIVERY_MODE;
    private boolean redelivered;
    private @Nullable String type;
    private long expiration;
    private long deliveryTime;
    private int priority = DEFAULT_PRIORITY;
    private boolean propertiesReadOnly;
    private boolean bodyReadOnly;
    private @Nullable Acknowledger acknowledger;
    private @Nullable DeliveryAttempt attempt;

    HoldfastMessage() {}

    abstract BodyType bodyType();

    /** Returns the body as a frame that later changes to this message leave alone. */
    abstract byte[] encodeBody(BodyLimit limit) throws MessageFormatException;

    abstract void decodeBody(FrameReader in) throws MessageFormatException;

    abstract void emptyBody();

    /** Stamps the message for one delivery. The first has a count of 1. */
    public void delivered(int deliveryCount, Acknowledger acknowledger) {
        this.acknowledger = acknowledger;
        redelivered = deliveryCount > 1;
        properties.put(PropertyNames.DELIVERY_COUNT, deliveryCount);
    }

    public void deliveredIn(DeliveryAttempt current) {
        attempt = current;
    }

    @Nullable
    DeliveryAttempt attempt() {
        return attempt;
    }

    @Override
    public final void acknowledge() throws JMSException {
        if (acknowledger != null) {
            acknowledger.acknowledge();
        }
    }

    @Override
    public final @Nullable String getJMSMessageID() {
        return messageId;
    }

    @Override
    public final void setJMSMessageID(@Nullable String messageId) {
        this.messageId = messageId;
    }

    @Override
    public final long getJMSTimestamp() {
        return timestamp;
    }

    @Override
    public final void setJMSTimestamp(long timestamp) {
        this.timestamp = timestamp;
    }

    @Override
    public final @Nullable String getJMSCorrelationID() {
        return correlationId instanceof byte[] bytes ? new String(bytes, UTF_8) : (String) correlationId;
    }

    @Override
    public final void setJMSCorrelationID(@Nullable String correlationId) {
        this.correlationId = correlationId;
    }

    @Override
    public final byte @Nullable [] getJMSCorrelationIDAsBytes() {
        return correlationId instanceof String text ? text.getBytes(UTF_8) : (byte[]) Values.copy(correlationId);
    }

    @Override
    public final void setJMSCorrelationIDAsBytes(byte @Nullable [] correlationId) {
        this.correlationId = Values.copy(correlationId);
    }

    @Override
    public final @Nullable Destination getJMSReplyTo() {
        return replyTo;
    }

    @Override
    public final void setJMSReplyTo(@Nullable Destination replyTo) {
        this.replyTo = replyTo;
    }

    @Override
    public final @Nullable Destination getJMSDestination() {
        return destination;
    }

    @Override
    public final void setJMSDestination(@Nullable Destination destination) {
        this.destination = destination;
    }

    @Override
    public final int getJMSDeliveryMode() {
        return deliveryMode;
    }

    @Override
    public final void setJMSDeliveryMode(int deliveryMode) {
        this.deliveryMode = deliveryMode;
    }

    @Override
    public final boolean getJMSRedelivered() {
        return redelivered;
    }

    @Override
    public final void setJMSRedelivered(boolean redelivered) {
        this.redelivered = redelivered;
    }

    @Override
    public final @Nullable String getJMSType() {
        return type;
    }

    @Override
    public final void setJMSType(@Nullable String type) {
        this.type = type;
    }

    @Override
    public final long getJMSExpiration() {
        return expiration;
    }

    @Override
    public final void setJMSExpiration(long expiration) {
        this.expiration = expiration;
    }

    @Override
    public final long getJMSDeliveryTime() {
        return deliveryTime;
    }

    @Override
    public final void setJMSDeliveryTime(long deliveryTime) {
        this.deliveryTime = deliveryTime;
    }

    @Override
    public final int getJMSPriority() {
        return priority;
    }

    @Override
    public final void setJMSPriority(int priority) {
        this.priority = priority;
    }

    @Override
    public final void clearProperties() {
        properties.clear();
        propertiesReadOnly = false;
    }

    @Override
    public final boolean propertyExists(String name) {
        return properties.containsKey(name);
    }

    @Override
    public final boolean getBooleanProperty(String name) throws JMSException {
        return Values.asBoolean(properties.get(name));
    }

    @Override
    public final byte getByteProperty(String name) throws JMSException {
        return Values.asByte(properties.get(name));
    }

    @Override
    public final short getShortProperty(String name) throws JMSException {
        return Values.asShort(properties.get(name));
    }

    @Override
    public final int getIntProperty(String name) throws JMSException {
        return Values.asInt(properties.get(name));
    }

    @Override
    public final long getLongProperty(String name) throws JMSException {
        return Values.asLong(properties.get(name));
    }

    @Override
    public final float getFloatProperty(String name) throws JMSException {
        return Values.asFloat(properties.get(name));
    }

    @Override
    public final double getDoubleProperty(String name) throws JMSException {
        return Values.asDouble(properties.get(name));
    }

    @Override
    public final @Nullable String getStringProperty(String name) throws JMSException {
        return Values.asString(properties.get(name));
    }

    @Override
    public final @Nullable Object getObjectProperty(String name) {
        return properties.get(name);
    }

    @Override
    public final Enumeration<String> getPropertyNames() {
        // A copy, so that the caller may set properties while it walks the names.
        return Collections.enumeration(new ArrayList<>(properties.keySet()));
    }

    @Override
    public final void setBooleanProperty(String name, boolean value) throws JMSException {
        setObjectProperty(name, value);
    }

    @Override
    public final void setByteProperty(String name, byte value) throws JMSException {
        setObjectProperty(name, value);
    }

    @Override
    public final void setShortProperty(String name, short value) throws JMSException {
        setObjectProperty(name, value);
    }

    @Override
    public final void setIntProperty(String name, int value) throws JMSException {
        setObjectProperty(name, value);
    }

    @Override
    public final void setLongProperty(String name, long value) throws JMSException {
        setObjectProperty(name, value);
    }

    @Override
    public final void setFloatProperty(String name, float value) throws JMSException {
        setObjectProperty(name, value);
    }

    @Override
    public final void setDoubleProperty(String name, double value) throws JMSException {
        setObjectProperty(name, value);
    }

    @Override
    public final void setStringProperty(String name, @Nullable String value) throws JMSException {
        setObjectProperty(name, value);
    }

    @Override
    public final void setObjectProperty(String name, @Nullable Object value) throws JMSException {
        PropertyNames.check(name);
        if (propertiesReadOnly) {
            throw new MessageNotWriteableException(
                    "Cannot set property '%s': a received message's properties are read-only until clearProperties()"
                            .formatted(name));
        }
        putProperty(name, value);
    }

    @Override
    public final void clearBody() {
        emptyBody();
        bodyReadOnly = false;
    }

    /** Leaves out the body and the properties, which may be confidential. */
    @Override
    public final String toString() {
        return "Message[id=%s, body=%s, destination=%s]".formatted(messageId, bodyType(), destination);
    }

    /** Sets a property whatever its name. */
    final void putProperty(String name, @Nullable Object value) throws MessageFormatException {
        if (value != null && !Values.fitsProperty(value)) {
            throw new MessageFormatException(
                    "Property '%s' cannot hold a %s; use a Boolean, Byte, Short, Integer, Long, Float, Double or String"
                            .formatted(name, value.getClass().getTypeName()));
        }
        properties.put(name, value);
    }

    final Map<String, @Nullable Object> properties() {
        return properties;
    }

    final @Nullable Object correlationId() {
        return correlationId;
    }

    final void makePropertiesReadOnly() {
        propertiesReadOnly = true;
    }

    final void makeBodyReadOnly() {
        bodyReadOnly = true;
    }

    final void checkBodyWritable() throws MessageNotWriteableException {
        if (bodyReadOnly) {
            throw new MessageNotWriteableException("The message's body is read-only until clearBody()");
        }
    }

    /** Only a bytes or stream body is ever write-only. */
    final void checkBodyReadable() throws MessageNotReadableException {
        if (!bodyReadOnly) {
            throw new MessageNotReadableException("The message's body is write-only until reset()");
        }
    }

    static boolean accepts(Class<?> wanted, Class<?> bodyClass) {
        return wanted.isAssignableFrom(bodyClass);
    }

    static void checkAccepts(Class<?> wanted, Class<?> bodyClass) throws MessageFormatException {
        if (!accepts(wanted, bodyClass)) {
            throw new MessageFormatException("The message's body is a %s, which cannot be assigned to %s"
                    .formatted(bodyClass.getTypeName(), wanted.getTypeName()));
        }
    }
}
