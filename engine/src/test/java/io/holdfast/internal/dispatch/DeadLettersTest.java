package io.holdfast.internal.dispatch;

import static io.holdfast.internal.dispatch.Draft.text;
import static io.holdfast.testkit.Samples.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.message.Messages;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.testkit.Samples;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.List;
import org.junit.jupiter.api.Test;

class DeadLettersTest {
    private static final DeadLetters.Origin FROM_ORDERS = new DeadLetters.Origin(ORDERS, ORDERS);

    private final Envelope original =
            text("a").withPriority(7).inGroup("g").expiringAt(5).envelope();

    private static Envelope letter(DeadLetters.Origin origin, Envelope envelope, String reason) {
        return DeadLetters.quietly(origin, envelope, reason, null, DeadLetters.QUEUE)
                .envelope();
    }

    private static Message headersOf(Envelope envelope) throws JMSException {
        return Messages.headersOf(envelope.headers().array(), 1);
    }

    @Test
    void aDeadLetterKeepsItsIdBodyAndPriorityButNeitherExpiryNorGroup() throws JMSException {
        Envelope letter = letter(FROM_ORDERS, original, "x".repeat(1001));

        assertThat(letter).isEqualTo(new Envelope("a", 7, 1, 0, 0, null, letter.headers(), original.body()));
        assertThat(headersOf(letter).getStringProperty(DeadLetters.ORIGINAL_ID)).isEqualTo("a");
        assertThat(headersOf(letter).getStringProperty("HoldfastReason")).hasSize(1000);
    }

    @Test
    void aDeadLetterKnowsItsQueueOrItsTopicAndSubscription() {
        DeadLetters.Origin subscription = new DeadLetters.Origin(
                DestinationName.topic("news"), new DestinationName(DestinationName.Kind.SUBSCRIPTION, "1 audit"));

        assertThat(DeadLetters.originOf(letter(FROM_ORDERS, original, "why"))).contains(FROM_ORDERS);
        assertThat(DeadLetters.originOf(letter(subscription, original, "why"))).contains(subscription);
        assertThat(DeadLetters.originOf(original)).isEmpty();
    }

    @Test
    void aRetriedDeadLetterLosesItsMarksAndIsInItsGroupAgain() throws JMSException {
        Envelope retried = DeadLetters.inGroupAgain(DeadLetters.unmarked(letter(FROM_ORDERS, original, "why")));

        assertThat(retried.groupKey()).isEqualTo("g");
        assertThat(headersOf(retried).getStringProperty("text")).isEqualTo("a");
        assertThat(headersOf(retried).propertyExists("HoldfastReason")).isFalse();
        assertThat(DeadLetters.originOf(retried)).isEmpty();
    }

    @Test
    void headersThatCannotBeReadAreKeptAsTheyAre() {
        Envelope damaged = original.with(Bytes.utf8("not headers"), original.body());

        assertThat(letter(FROM_ORDERS, damaged, "why").headers()).isEqualTo(damaged.headers());
        assertThat(DeadLetters.inGroupAgain(damaged)).isEqualTo(damaged);
    }

    @Test
    void anInboxRowThatCannotBeAppliedIsKeptByteForByte() throws JMSException {
        InboxRow row = new InboxRow("a/1", 7, new InboxEntry.Unreadable("Damaged"), Samples.randomBytes(100));

        Change.Add add = DeadLetters.ofInboxRow(row, "Damaged", 42, Body.Inline::new);

        Envelope letter = add.envelope();
        Message message = new Messages(List.of())
                .decode(
                        letter.headers().array(),
                        ((Body.Inline) letter.body()).bytes().array());
        assertThat(add.destination()).isEqualTo(DeadLetters.QUEUE);
        assertThat(message.getBody(byte[].class)).isEqualTo(row.content().array());
        assertThat(message.getJMSMessageID()).isEqualTo(letter.messageId());
        assertThat(message.getJMSTimestamp()).isEqualTo(42);
        assertThat(message.getStringProperty("HoldfastReason")).endsWith("Damaged");
    }
}
