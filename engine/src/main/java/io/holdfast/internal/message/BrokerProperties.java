package io.holdfast.internal.message;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import java.util.Map;

/** The properties by which an application instructs ActiveMQ Classic or Artemis. Each is honoured or refused, never ignored. */
final class BrokerProperties {
    static final String DUPLICATE_ID = "_AMQ_DUPL_ID";
    static final String GROUP_ID = "_AMQ_GROUP_ID";

    /** Counts from the send, so it is not stored: a message that is forwarded must not wait again. */
    static final String DELAY = "AMQ_SCHEDULED_DELAY";

    private static final String DELIVERY_TIME = "_AMQ_SCHED_DELIVERY";
    private static final String REPEATS = "repeated delivery. Send each message, or use a timer";

    private static final Map<String, String> LACKING = Map.of(
            "AMQ_SCHEDULED_PERIOD",
            REPEATS,
            "AMQ_SCHEDULED_REPEAT",
            REPEATS,
            "AMQ_SCHEDULED_CRON",
            REPEATS,
            "AMQ_SCHEDULER_ACTION",
            "a request to the scheduler. MessageStore finds and deletes a delayed message",
            "_AMQ_LVQ_NAME",
            "a last-value queue. MessageStore updates a waiting message",
            "JMSReplyTo",
            "a header to be parsed from text. Call setJMSReplyTo");

    private BrokerProperties() {}

    /** Sets the headers that the properties ask for, and returns the options with their delay. */
    static SendOptions apply(HoldfastMessage message, SendOptions options, long now) throws JMSException {
        if (message.properties().isEmpty()) {
            return options;
        }
        for (Map.Entry<String, String> lacking : LACKING.entrySet()) {
            String value = message.getStringProperty(lacking.getKey());
            if (value != null && !value.isEmpty() && !isNoRepeat(lacking.getValue(), value)) {
                throw new MessageFormatException("Property %s asks for what Holdfast does not have: %s."
                        .formatted(lacking.getKey(), lacking.getValue()));
            }
        }
        if (message.getJMSType() == null) {
            message.setJMSType(message.getStringProperty("JMSType"));
        }
        if (message.correlationId() == null) {
            message.setJMSCorrelationID(message.getStringProperty("JMSCorrelationID"));
        }
        long delay = millisIn(message, DELAY);
        if (delay < 0) {
            throw new MessageFormatException("Property %s is %s, and must not be negative".formatted(DELAY, delay));
        }
        // As in Artemis, the producer's own delay replaces a delivery time.
        long own = options.delay() > 0 ? options.delay() : Math.max(now, millisIn(message, DELIVERY_TIME)) - now;
        return new SendOptions(options.deliveryMode(), options.priority(), options.timeToLive(), Math.max(own, delay));
    }

    private static boolean isNoRepeat(String lacking, String value) {
        return lacking.equals(REPEATS) && value.equals("0");
    }

    private static long millisIn(Message message, String property) throws JMSException {
        Object value = message.getObjectProperty(property);
        try {
            return value == null
                    ? 0
                    : value instanceof Number number
                            ? number.longValue()
                            : Long.parseLong(value.toString().strip());
        } catch (NumberFormatException e) {
            throw new MessageFormatException(
                    "Property %s is '%.40s', and must be a number of milliseconds".formatted(property, value));
        }
    }
}
