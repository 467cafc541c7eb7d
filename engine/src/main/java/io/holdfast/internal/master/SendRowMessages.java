package io.holdfast.internal.master;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.dispatch.DeadLetters;
import io.holdfast.internal.message.HeaderDestination;
import io.holdfast.internal.message.JsonProperties;
import io.holdfast.internal.message.MessageEncoder;
import io.holdfast.internal.message.Messages;
import io.holdfast.internal.message.SendOptions;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.SendRow;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.work.OrderedIds;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.TextMessage;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Makes a text message of a row that was inserted with SQL, or a dead letter if the row cannot be one. */
public final class SendRowMessages {
    private static final int MAX_COLUMN = 1000;

    private final MessageEncoder encoder;

    /** A dead letter must keep the body, however large. */
    private final MessageEncoder ofDeadLetters;

    public SendRowMessages(Settings settings, String uniqueId, LongSupplier clock) {
        int maxBytes = Math.toIntExact(settings.bytes(Setting.MAX_MESSAGE_BYTES));
        OrderedIds ids = new OrderedIds("ID:" + uniqueId);
        encoder = new MessageEncoder(
                new Messages(List.of(), Envelope.MAX_HEADER_BYTES, maxBytes, stored -> stored), ids, clock);
        ofDeadLetters = new MessageEncoder(new Messages(List.of()), ids, clock);
    }

    public Change.Add of(SendRow row) {
        try {
            return encode(row);
        } catch (JMSException | IllegalArgumentException e) {
            return deadLetter(row, String.valueOf(e.getMessage()));
        }
    }

    private Change.Add encode(SendRow row) throws JMSException {
        DestinationName name = new DestinationName(kindOf(row.destinationType()), row.destination());
        long priority = requireNonNullElse(row.priority(), (long) Message.DEFAULT_PRIORITY);
        long delay = requireNonNullElse(row.delayMillis(), 0L);
        if (priority < 0 || priority > Envelope.MAX_PRIORITY) {
            throw new JMSException(
                    "Column priority is %s, and must be from 0 to %s".formatted(priority, Envelope.MAX_PRIORITY));
        }
        if (delay < 0) {
            throw new JMSException("Column delay_millis is %s, and must not be negative".formatted(delay));
        }
        TextMessage message = encoder.messages().text();
        message.setText(row.body());
        message.setJMSType(row.jmsType());
        message.setJMSCorrelationID(row.correlationId());
        if (row.properties() != null && !row.properties().isBlank()) {
            JsonProperties.set(message, row.properties());
        }
        setUnlessEmpty(message, "JMSXGroupID", row.groupId());
        setUnlessEmpty(message, MessageEncoder.DEDUP_ID, row.dedupId());
        return encode(encoder, message, name, (int) priority, delay);
    }

    private static Change.Add encode(
            MessageEncoder encoder, Message message, DestinationName name, int priority, long delay)
            throws JMSException {
        return encoder.encode(
                new HeaderDestination(name.isTopic(), name.isTemporary(), name.name()),
                name,
                message,
                new SendOptions(DeliveryMode.PERSISTENT, priority, 0, delay),
                "",
                Map.of());
    }

    private static DestinationName.Kind kindOf(@Nullable String type) throws JMSException {
        return switch (requireNonNullElse(type, "").strip().toLowerCase(Locale.ROOT)) {
            case "", "queue" -> DestinationName.Kind.QUEUE;
            case "topic" -> DestinationName.Kind.TOPIC;
            default ->
                throw new JMSException(
                        "Column destination_type is '%s', and must be 'queue' or 'topic'".formatted(type));
        };
    }

    /** An empty key would join unrelated rows in one group, or drop them as duplicates. */
    private static void setUnlessEmpty(Message message, String property, @Nullable String value) throws JMSException {
        if (value != null && !value.isEmpty()) {
            message.setStringProperty(property, value);
        }
    }

    /** The letter has the row's body, and each other column in a property. */
    Change.Add deadLetter(SendRow row, String reason) {
        try {
            TextMessage letter = ofDeadLetters.messages().text();
            letter.setText(row.body());
            keep(letter, "destination", row.destination(), MAX_COLUMN);
            keep(letter, "destination_type", row.destinationType(), MAX_COLUMN);
            keep(letter, "jms_type", row.jmsType(), MAX_COLUMN);
            keep(letter, "correlation_id", row.correlationId(), MAX_COLUMN);
            keep(letter, "group_id", row.groupId(), MAX_COLUMN);
            keep(letter, "dedup_id", row.dedupId(), MAX_COLUMN);
            keep(letter, "priority", row.priority(), MAX_COLUMN);
            keep(letter, "delay_millis", row.delayMillis(), MAX_COLUMN);
            keep(letter, "properties", row.properties(), SendRow.MAX_PROPERTIES);
            DeadLetters.explain(letter, "Row %s of the SEND table cannot be a message. %s".formatted(row.id(), reason));
            return encode(ofDeadLetters, letter, DeadLetters.QUEUE, Message.DEFAULT_PRIORITY, 0);
        } catch (JMSException e) {
            throw new IllegalStateException("A new text message could not be written", e);
        }
    }

    /** Only a database that ignores the table's limits can have a longer value. */
    private static void keep(Message letter, String column, @Nullable Object value, int limit) throws JMSException {
        if (value != null) {
            String text = value.toString();
            letter.setStringProperty("HoldfastRow_" + column, text.substring(0, Math.min(text.length(), limit)));
        }
    }
}
