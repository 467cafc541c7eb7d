package io.holdfast.internal.message;

import io.holdfast.internal.model.Envelope;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;

/** What a producer decides about a message. */
public record SendOptions(int deliveryMode, int priority, long timeToLive, long delay) {
    /** Sets the header fields that a send must set. */
    void stamp(Message message, Destination destination, String id, long now) throws JMSException {
        message.setJMSDeliveryMode(checkedMode(deliveryMode));
        message.setJMSPriority(checkedPriority(priority));
        message.setJMSDestination(destination);
        message.setJMSMessageID(id);
        message.setJMSTimestamp(now);
        message.setJMSDeliveryTime(after(now, delay));
        message.setJMSExpiration(expiresAt(now));
    }

    long dueAt(long now) {
        return delay <= 0 ? 0 : after(now, delay);
    }

    long expiresAt(long now) {
        return timeToLive <= 0 ? 0 : after(now, timeToLive);
    }

    private static long after(long now, long millis) {
        return now + Math.min(Math.max(millis, 0), Long.MAX_VALUE - now);
    }

    public static int checkedMode(int deliveryMode) throws JMSException {
        if (deliveryMode != DeliveryMode.PERSISTENT && deliveryMode != DeliveryMode.NON_PERSISTENT) {
            throw new JMSException("There is no delivery mode " + deliveryMode);
        }
        return deliveryMode;
    }

    public static int checkedPriority(int priority) throws JMSException {
        if (priority < 0 || priority > Envelope.MAX_PRIORITY) {
            throw new JMSException("Priority %s is not between 0 and %s".formatted(priority, Envelope.MAX_PRIORITY));
        }
        return priority;
    }
}
