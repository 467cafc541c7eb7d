package io.holdfast.internal.selector;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A header field that a selector may name. */
record Header(Type type, Expression value) {
    private static final Map<String, Header> BY_NAME = Map.ofEntries(
            Map.entry("JMSDeliveryMode", new Header(Type.STRING, Header::deliveryMode)),
            Map.entry("JMSPriority", new Header(Type.NUMBER, Message::getJMSPriority)),
            Map.entry("JMSMessageID", new Header(Type.STRING, Message::getJMSMessageID)),
            Map.entry("JMSTimestamp", new Header(Type.NUMBER, Message::getJMSTimestamp)),
            Map.entry("JMSCorrelationID", new Header(Type.STRING, Message::getJMSCorrelationID)),
            Map.entry("JMSType", new Header(Type.STRING, Message::getJMSType)));

    private static final Set<String> EXCLUDED =
            Set.of("JMSDestination", "JMSReplyTo", "JMSRedelivered", "JMSExpiration", "JMSDeliveryTime");

    static @Nullable Header named(String identifier) {
        return BY_NAME.get(identifier);
    }

    /** Tells whether this is one of the other header fields, which as a property would silently be NULL. */
    static boolean isExcluded(String identifier) {
        return EXCLUDED.contains(identifier);
    }

    private static String deliveryMode(Message message) throws JMSException {
        return message.getJMSDeliveryMode() == DeliveryMode.NON_PERSISTENT ? "NON_PERSISTENT" : "PERSISTENT";
    }
}
