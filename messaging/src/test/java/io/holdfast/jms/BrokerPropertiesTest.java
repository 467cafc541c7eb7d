package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import java.io.InputStream;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Message properties by which applications instruct ActiveMQ Classic and Artemis. */
class BrokerPropertiesTest {
    private static final long HOUR = 3_600_000;

    @AutoClose
    private final TestNode node = new TestNode(TestNode.memoryDerby());

    private final JMSContext context = node.factory.createContext();

    private Message send(JMSProducer producer, String property, Object value) throws JMSException {
        Message message = context.createTextMessage("text");
        message.setObjectProperty(property, value);
        producer.send(TestNode.QUEUE, message);
        return message;
    }

    private long delayOf(JMSProducer producer, String property, Object value) throws JMSException {
        Message sent = send(producer, property, value);
        return sent.getJMSDeliveryTime() - sent.getJMSTimestamp();
    }

    @Test
    void aMessageForLaterWaits() throws JMSException {
        JMSProducer producer = context.createProducer();
        long due = System.currentTimeMillis() + HOUR;

        assertThat(delayOf(producer, "AMQ_SCHEDULED_DELAY", HOUR)).isEqualTo(HOUR);
        assertThat(delayOf(producer, "AMQ_SCHEDULED_DELAY", "3600000")).isEqualTo(HOUR);
        assertThat(send(producer, "_AMQ_SCHED_DELIVERY", due).getJMSDeliveryTime())
                .isEqualTo(due);
        assertThat(delayOf(context.createProducer().setDeliveryDelay(2 * HOUR), "_AMQ_SCHED_DELIVERY", due))
                .isEqualTo(2 * HOUR);
        assertThat(node.drain()).isEmpty();

        assertThat(delayOf(producer, "_AMQ_SCHED_DELIVERY", Long.MIN_VALUE)).isZero();
        assertThat(node.drain()).containsExactly("text");
    }

    @Test
    void aForwardedMessageDoesNotWaitAgainAndTheSendersKeepsItsProperty() throws JMSException {
        Message sent = send(context.createProducer(), "AMQ_SCHEDULED_DELAY", 50);

        Message received = context.createConsumer(TestNode.QUEUE).receive(TestNode.TIMEOUT_MILLIS);

        assertThat(received.getJMSDeliveryTime()).isEqualTo(sent.getJMSTimestamp() + 50);
        assertThat(received.propertyExists("AMQ_SCHEDULED_DELAY")).isFalse();
        assertThat(sent.getIntProperty("AMQ_SCHEDULED_DELAY")).isEqualTo(50);
    }

    @Test
    void aDuplicateIdIsADuplicateKey() throws JMSException {
        for (String id : List.of("a", "a", "b")) {
            send(context.createProducer(), "_AMQ_DUPL_ID", id);
        }

        assertThat(node.drain()).hasSize(2);
    }

    @Test
    void aGroupIdKeepsTheGroupWithOneConsumer() throws JMSException {
        send(context.createProducer(), "_AMQ_GROUP_ID", "g");
        send(context.createProducer(), "JMSXGroupID", "g");

        assertThat(context.createConsumer(TestNode.QUEUE).receiveNoWait().getStringProperty("JMSXGroupID"))
                .isEqualTo("g");
        assertThat(node.drain()).isEmpty();
    }

    @Test
    void classicsPropertiesForHeadersSetThose() throws JMSException {
        send(
                context.createProducer().setProperty("JMSType", "invoice").setProperty("AMQ_SCHEDULED_REPEAT", 0),
                "JMSCorrelationID",
                "c");

        assertThat(context.createConsumer(TestNode.QUEUE, "JMSType = 'invoice' AND JMSCorrelationID = 'c'")
                        .receiveNoWait())
                .isNotNull();
    }

    @ParameterizedTest
    @CsvSource({
        "AMQ_SCHEDULED_PERIOD, 10", "AMQ_SCHEDULED_REPEAT, 3", "AMQ_SCHEDULED_CRON, 0 * * * *",
                "AMQ_SCHEDULER_ACTION, REMOVEALL", "_AMQ_LVQ_NAME, 0",
        "JMSReplyTo, replies", "AMQ_SCHEDULED_DELAY, -1", "AMQ_SCHEDULED_DELAY, soon", "_AMQ_SCHED_DELIVERY, noon",
                "ActiveMQ.Retain, true"
    })
    void whatCannotBeHonouredIsRefusedByName(String property, String value) {
        assertThatThrownBy(() -> send(context.createProducer(), property, value))
                .hasMessageContaining(property);

        assertThat(node.drain()).isEmpty();
    }

    @Test
    void aStreamForTheBodyIsRefusedByName() {
        assertThatThrownBy(() -> send(context.createProducer(), "JMS_AMQ_InputStream", InputStream.nullInputStream()))
                .hasMessageContaining("JMS_AMQ_InputStream");
    }
}
