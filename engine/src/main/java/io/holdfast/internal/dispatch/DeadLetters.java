package io.holdfast.internal.dispatch;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.message.DeliveryFailure;
import io.holdfast.internal.message.EncodedMessage;
import io.holdfast.internal.message.MessageEncoder;
import io.holdfast.internal.message.Messages;
import io.holdfast.internal.message.Thrown;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.text.Text;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes what goes to the dead-letter queue, and logs why. */
public final class DeadLetters {
    public static final DestinationName QUEUE = DestinationName.queue("DLQ");

    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final String ORIGIN = "HoldfastOrigin";
    public static final String ORIGIN_KEY = "HoldfastOriginKey";
    public static final String ORIGINAL_ID = MessageEncoder.ORIGINAL_ID;
    public static final String REASON = "HoldfastReason";
    public static final String EXCEPTION = "HoldfastException";
    public static final String EXCEPTION_MESSAGE = "HoldfastExceptionMessage";
    public static final String STACK = "HoldfastStack";
    public static final String FAILED_ON = "HoldfastFailedOn";
    public static final String FAILED_AT = "HoldfastFailedAt";
    public static final Set<String> MARKS =
            Set.of(ORIGIN, ORIGIN_KEY, ORIGINAL_ID, REASON, EXCEPTION, EXCEPTION_MESSAGE, STACK, FAILED_ON, FAILED_AT);
    private static final int MAX_REASON = 1000;

    /** Where a message was sent, and where it waited: a topic's message waits in a subscription. */
    public record Origin(DestinationName destination, DestinationName queue) {}

    private DeadLetters() {}

    public static Change.Add of(
            Origin origin, Envelope old, String reason, @Nullable DeliveryFailure last, DestinationName queue) {
        LOG.log(
                Level.WARNING,
                Text.printable("Moving message %s from %s to %s. %s"
                        .formatted(old.messageId(), origin.destination(), queue, reason)));
        return quietly(origin, old, reason, last, queue);
    }

    /** For a message that never reached its destination. */
    public static Change.Add ofUnsent(Change.Add add, String reason) {
        return of(new Origin(add.destination(), add.destination()), add.envelope(), reason, null, QUEUE);
    }

    /** A dead letter keeps its id and its body, never expires, and is in no group that could hold it up. */
    public static Change.Add quietly(
            Origin origin, Envelope old, String reason, @Nullable DeliveryFailure last, DestinationName queue) {
        Map<String, Object> marks = new LinkedHashMap<>();
        marks.put(ORIGIN, origin.destination().name());
        marks.put(ORIGIN_KEY, origin.queue().key());
        marks.put(ORIGINAL_ID, old.messageId());
        marks.put(REASON, shortened(reason));
        if (last != null) {
            marks.put(FAILED_ON, last.node());
            marks.put(FAILED_AT, last.at());
            Thrown thrown = last.thrown();
            if (thrown != null) {
                marks.put(EXCEPTION, thrown.type());
                marks.put(EXCEPTION_MESSAGE, thrown.message());
                marks.put(STACK, thrown.stack());
            }
        }
        Bytes headers;
        try {
            // A letter that was sent back by hand still has the marks of its last death.
            headers = Bytes.wrap(Messages.withProperties(
                    Messages.withoutProperties(old.headers().array(), MARKS), marks));
        } catch (JMSException unreadable) {
            headers = old.headers();
        }
        Envelope letter = new Envelope(
                old.messageId(), old.priority(), old.sentAt(), 0, 0, null, headers, old.body(), old.persistent());
        return new Change.Add(queue, letter);
    }

    /** Returns nothing for a message with no origin, as when an application has sent it to the queue. */
    public static Optional<Origin> originOf(Envelope letter) {
        try {
            Message headers = Messages.headersOf(letter.headers().array(), 1);
            DestinationName queue =
                    DestinationName.ofKey(requireNonNullElse(headers.getStringProperty(ORIGIN_KEY), ""));
            if (queue.kind() != DestinationName.Kind.SUBSCRIPTION) {
                return Optional.of(new Origin(queue, queue));
            }
            String topic = requireNonNullElse(headers.getStringProperty(ORIGIN), "");
            return Optional.of(new Origin(DestinationName.topic(topic), queue));
        } catch (JMSException | IllegalArgumentException unknown) {
            return Optional.empty();
        }
    }

    /** Removes the dead-letter properties from a letter whose origin is known. */
    public static Envelope unmarked(Envelope letter) {
        try {

            byte[] headers = Messages.withoutProperties(letter.headers().array(), MARKS);
            return letter.with(Bytes.wrap(headers), letter.body());
        } catch (JMSException e) {
            throw new IllegalStateException("Headers that were read a moment ago are damaged", e);
        }
    }

    public static Envelope inGroupAgain(Envelope old) {
        try {
            String group = Messages.groupOf(Messages.headersOf(old.headers().array(), 1));
            return old.inGroup(group == null ? null : Envelope.groupKey(group));
        } catch (JMSException unreadable) {
            return old;
        }
    }

    /** Returns a bytes message that holds the row as it was stored. */
    public static Change.Add ofInboxRow(InboxRow row, String reason, long now, Function<Bytes, Body> stage) {
        String id = "ID:" + Bytes.utf8(row.writer() + "/" + row.number()).digest();
        LOG.log(
                Level.WARNING,
                Text.printable("Moving row %s of inbox writer %s to %s as message %s. %s"
                        .formatted(row.number(), row.writer(), QUEUE, id, reason)));
        Messages messages = new Messages(List.of());
        BytesMessage message = messages.bytes();
        try {
            message.setJMSMessageID(id);
            message.setJMSTimestamp(now);
            message.setStringProperty(REASON, shortened("This inbox row could not be applied. " + reason));
            message.writeBytes(row.content().array());
            EncodedMessage encoded = messages.encode(message);
            Body body = stage.apply(Bytes.wrap(encoded.body()));
            return new Change.Add(
                    QUEUE,
                    new Envelope(id, Message.DEFAULT_PRIORITY, now, 0, 0, null, Bytes.wrap(encoded.headers()), body));
        } catch (JMSException e) {
            throw new IllegalStateException("A new bytes message could not be written", e);
        }
    }

    /** For a dead letter that never was a message, and so has no origin to go back to. */
    public static void explain(Message letter, String reason) throws JMSException {
        LOG.log(Level.WARNING, Text.printable("Making a dead letter in %s. %s".formatted(QUEUE, shortened(reason))));
        letter.setStringProperty(REASON, shortened(reason));
    }

    private static String shortened(String reason) {
        return reason.length() > MAX_REASON ? reason.substring(0, MAX_REASON) : reason;
    }
}
