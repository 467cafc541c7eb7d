package io.holdfast.jms;

import static io.holdfast.jms.TestNode.QUEUE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.testkit.Samples;
import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What goes into a queue comes out of it, after a restart too. */
class MessagesTest extends OnNode {

    @Test
    void allFiveBodyTypesSurviveARestart() throws JMSException {
        Session session = node.session(Session.AUTO_ACKNOWLEDGE);
        BytesMessage bytes = session.createBytesMessage();
        bytes.writeBytes(new byte[] {0, -1, 2});
        MapMessage map = session.createMapMessage();
        map.setLong("cents", 1999);
        StreamMessage stream = session.createStreamMessage();
        stream.writeString("first");
        stream.writeDouble(2.5);
        MessageProducer producer = session.createProducer(QUEUE);
        for (Message message : List.of(
                session.createTextMessage("h\u00e9llo \ud83d\udce6\0"),
                bytes,
                map,
                stream,
                session.createObjectMessage(new ArrayList<>(List.of(1, 2))),
                session.createMessage())) {
            producer.send(message);
        }

        node = node.restart();
        List<Message> received = node.drainMessages(QUEUE);

        assertThat(received).hasSize(6);
        assertThat(((TextMessage) received.get(0)).getText()).isEqualTo("h\u00e9llo \ud83d\udce6\0");
        assertThat(((BytesMessage) received.get(1)).getBody(byte[].class)).containsExactly(0, -1, 2);
        assertThat(((MapMessage) received.get(2)).getLong("cents")).isEqualTo(1999);
        assertThat(((StreamMessage) received.get(3)).readString()).isEqualTo("first");
        assertThat(((StreamMessage) received.get(3)).readDouble()).isEqualTo(2.5);
        assertThat(((ObjectMessage) received.get(4)).getObject()).isEqualTo(List.of(1, 2));
        assertThat(received.get(5).getBody(Object.class)).isNull();
    }

    @Test
    @Tag(TestStores.SQL)
    void headersAndPropertiesSurviveARestartAndAreReadableBySql() throws Exception {
        JMSContext context = node.factory.createContext();
        TextMessage sent = context.createTextMessage("order");
        long before = System.currentTimeMillis();
        context.createProducer()
                .setPriority(7)
                .setTimeToLive(3_600_000)
                .setJMSCorrelationID("c-1")
                .setJMSType("Order")
                .setJMSReplyTo(context.createQueue("replies"))
                .setProperty("JMSXGroupID", "customer-9")
                .setProperty("cents", 1999L)
                .send(QUEUE, sent);
        assertThat(
                        node.query(
                                "SELECT expires_at FROM HF_MESSAGE WHERE priority = 7 AND group_key = 'customer-9' AND branch_key IS NULL"))
                .isEqualTo(sent.getJMSExpiration());

        node = node.restart();
        Message received = node.drainMessages(QUEUE).get(0);

        assertThat(received.getJMSMessageID()).startsWith("ID:").isEqualTo(sent.getJMSMessageID());
        assertThat(received.getJMSTimestamp()).isBetween(before, System.currentTimeMillis());
        assertThat(received.getJMSExpiration()).isEqualTo(received.getJMSTimestamp() + 3_600_000);
        assertThat(received.getJMSPriority()).isEqualTo(7);
        assertThat(received.getJMSDeliveryMode()).isEqualTo(DeliveryMode.PERSISTENT);
        assertThat(received.getJMSDestination()).isEqualTo(QUEUE);
        assertThat(received.getJMSReplyTo()).isEqualTo(new HoldfastQueue("replies"));
        assertThat(received.getJMSCorrelationID()).isEqualTo("c-1");
        assertThat(received.getJMSType()).isEqualTo("Order");
        assertThat(received.getObjectProperty("cents")).isEqualTo(1999L);
        assertThat(received.getJMSRedelivered()).isFalse();
    }

    @Test
    void largeBodiesArriveWholeAndGiveTheirSpaceBack() throws Exception {
        byte[] body = Samples.randomBytes(64 << 20).array();
        JMSContext context = node.factory.createContext(JMSContext.SESSION_TRANSACTED);
        assertThatThrownBy(() -> context.createProducer().send(QUEUE, new byte[body.length + 1]))
                .hasMessageContaining("maxMessageBytes");
        context.createProducer().send(QUEUE, body);
        context.rollback();
        context.createProducer().send(QUEUE, body);
        context.commit();
        assertThat(node.count("HF_CHUNK")).isPositive();

        List<Message> received = node.drainMessages(QUEUE);

        assertThat(received).hasSize(1);
        assertThat(received.get(0).getBody(byte[].class)).isEqualTo(body);
        await().atMost(Duration.ofSeconds(30)).until(() -> node.count("HF_CHUNK") == 0);
    }

    @Test
    void whatIsOverALimitIsRefusedByName() throws JMSException {
        reconfigure("maxMessageBytes", "2000");
        JMSContext context = node.factory.createContext();

        assertThatThrownBy(() -> context.createProducer().send(QUEUE, new byte[2001]))
                .hasMessageContaining("maxMessageBytes is 2000");
        context.createProducer()
                .send(new HoldfastQueue("fits"), new byte[2000])
                .send(new HoldfastQueue("fits"), "x".repeat(2000));
        assertThatThrownBy(() -> context.createProducer()
                        .setProperty("p", "x".repeat(300_000))
                        .send(QUEUE, "x"))
                .hasMessageContainingAll("properties", "limit");
        assertThatThrownBy(() -> context.createQueue("q".repeat(1001))).hasMessageContaining("limit is 1000");
        assertThatThrownBy(() -> context.createQueue(" "))
                .isInstanceOf(jakarta.jms.InvalidDestinationRuntimeException.class);
        assertThatThrownBy(() -> context.createQueue("\ud83d")).hasMessageContaining("surrogate");
        assertThat(node.drain()).isEmpty();
    }

    @Test
    void receiveBodyLeavesAMessageOfTheWrongTypeUntouched() {
        node.send("text");
        JMSConsumer consumer = node.factory.createContext().createConsumer(QUEUE);

        assertThatThrownBy(() -> consumer.receiveBodyNoWait(byte[].class))
                .isInstanceOf(jakarta.jms.MessageFormatRuntimeException.class);

        assertThat(node.drain()).containsExactly("text");
    }

    @Test
    @Tag(TestStores.SQL)
    void aDamagedMessageIsSetAsideAndTheRestFlows() throws Exception {
        node.send("first", "damaged", "last");
        node.update("UPDATE HF_MESSAGE SET body = CAST(X'01020304050607' AS BLOB) WHERE seq = 2");

        assertThat(node.drain()).containsExactly("first", "last");

        await().until(() -> node.query("SELECT COUNT(*) FROM HF_MESSAGE WHERE destination_id = 2") == 1);
        assertThatThrownBy(() -> node.drainMessages(new HoldfastQueue("DLQ"))).hasMessageContaining("damaged");
        assertThat(node.count("HF_MESSAGE")).isOne();
    }
}
