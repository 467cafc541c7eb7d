package io.holdfast.jms;

import static io.holdfast.jms.TestNode.QUEUE;
import static io.holdfast.jms.TestNode.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class AcknowledgementTest extends OnNode {

    @Test
    void anAutomaticReceiveIsFinalWhenItReturns() throws Exception {
        node.send("a", "b");

        assertThat(next(node.session(Session.AUTO_ACKNOWLEDGE).createConsumer(QUEUE)))
                .isEqualTo("a");

        assertThat(node.count("HF_MESSAGE")).isOne();
        node = node.restart();
        assertThat(node.drain()).containsExactly("b");
    }

    @Test
    void receivesThatMayBeRepeatedShareCommitsAndAreFinalWhenTheSessionCloses() throws Exception {
        node.send("a", "b", "c", "d");
        // Each write now waits for three messages.
        reconfigure("batchMessages", "3", "batchMillis", "10000", "callTimeoutMillis", "30000");
        Session session = node.session(Session.DUPS_OK_ACKNOWLEDGE);
        MessageConsumer consumer = session.createConsumer(QUEUE);

        assertThat(List.of(next(consumer), next(consumer))).containsExactly("a", "b");
        assertThat(node.count("HF_MESSAGE")).isEqualTo(4);
        assertThat(next(consumer)).isEqualTo("c");
        session.close();

        assertThat(node.count("HF_MESSAGE")).isOne();
    }

    @Test
    void atMost64ReceivesMayBeRepeated() throws Exception {
        node.send(Collections.nCopies(65, "a").toArray(String[]::new));
        // Each write now waits for a full batch, which does not come.
        reconfigure("batchMessages", "1000", "batchMillis", "1000");
        MessageConsumer consumer = node.session(Session.DUPS_OK_ACKNOWLEDGE).createConsumer(QUEUE);

        for (int taken = 0; taken < 65; taken++) {
            assertThat(next(consumer)).isEqualTo("a");
        }

        assertThat(node.count("HF_MESSAGE")).isLessThanOrEqualTo(64);
    }

    @Test
    void acknowledgingCoversAllThatTheSessionHasReceivedAndRecoverRepeatsTheRest() throws JMSException {
        node.send("a", "b", "c", "d");
        Session session = node.session(Session.CLIENT_ACKNOWLEDGE);
        MessageConsumer consumer = session.createConsumer(QUEUE);
        Message first = consumer.receive();
        next(consumer);
        first.acknowledge();
        assertThat(next(consumer)).isEqualTo("c");

        session.recover();

        assertThat(List.of(next(consumer), next(consumer))).containsExactly("c#2", "d");
        session.close();
        assertThatThrownBy(first::acknowledge).isInstanceOf(jakarta.jms.IllegalStateException.class);
        node = node.restart();
        assertThat(node.drain()).containsExactly("c#3", "d#2");
    }

    @Test
    void aLocalTransactionSendsAndReceivesTogetherOrNotAtAll() throws JMSException {
        node.send("a", "b");
        Session session = node.session(Session.SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(QUEUE);
        MessageProducer producer = session.createProducer(QUEUE);
        producer.send(session.createTextMessage("dropped " + next(consumer) + next(consumer)));
        assertThat(node.drain()).isEmpty();

        session.rollback();
        producer.send(session.createTextMessage("from " + next(consumer)));
        session.commit();

        node = node.restart();
        assertThat(node.drain()).containsExactly("b#2", "from a#2");
    }

    @Test
    void sendersThatCommitInAnotherOrderThanTheySentAreAllDelivered() {
        JMSContext early = node.factory.createContext(JMSContext.SESSION_TRANSACTED);
        early.createProducer().send(QUEUE, "sent first");
        node.send("committed first");
        assertThat(node.drain()).containsExactly("committed first");

        early.commit();

        assertThat(node.drain()).containsExactly("sent first");
    }

    @Test
    void aMessageThatAlwaysFailsBacksOffLetsOthersByAndEndsAsADeadLetter() throws JMSException {
        reconfigure("maxDeliveries", "4", "redeliveryDelayMillis", "1000");
        JMSContext context = node.factory.createContext(JMSContext.SESSION_TRANSACTED);
        context.createProducer().setProperty("order", 7).send(QUEUE, "poison").send(QUEUE, "sound");
        context.commit();
        JMSConsumer consumer = context.createConsumer(QUEUE);
        List<String> seen = new ArrayList<>();
        while (seen.size() < 5) {
            seen.add(TestNode.show(consumer.receive(TestNode.TIMEOUT_MILLIS)));
            if (seen.get(seen.size() - 1).startsWith("poison")) {
                context.rollback();
            } else {
                context.commit();
            }
        }

        Message dead = context.createConsumer(context.createQueue("DLQ")).receive(TestNode.TIMEOUT_MILLIS);

        assertThat(seen).containsExactly("poison", "poison#2", "poison#3", "sound", "poison#4");
        assertThat(TestNode.show(dead)).isEqualTo("poison");
        assertThat(dead.getIntProperty("order")).isEqualTo(7);
        assertThat(dead.getStringProperty("HoldfastOrigin")).isEqualTo("orders");
        assertThat(dead.getStringProperty("HoldfastReason")).contains("4 times", "maxDeliveries");
        assertThat(node.drain()).isEmpty();
    }

    @Test
    void aFullTransactionRefusesMoreAndStaysUsable() throws JMSException {
        Session session = node.session(Session.SESSION_TRANSACTED);
        MessageProducer producer = session.createProducer(QUEUE);
        Message message = session.createMessage();
        for (int i = 0; i < 50_000; i++) {
            producer.send(message);
        }

        assertThatThrownBy(() -> producer.send(message))
                .isInstanceOf(ResourceAllocationException.class)
                .hasMessageContaining("50000");

        session.rollback();
        producer.send(session.createTextMessage("next"));
        session.commit();
        assertThat(node.drain()).containsExactly("next");
    }

    @Test
    void eachModeRefusesTheOthersVerbs() throws JMSException {
        assertThatThrownBy(node.session(Session.AUTO_ACKNOWLEDGE)::commit)
                .isInstanceOf(jakarta.jms.IllegalStateException.class);
        assertThatThrownBy(node.session(Session.SESSION_TRANSACTED)::recover)
                .isInstanceOf(jakarta.jms.IllegalStateException.class);
        assertThatThrownBy(() -> node.session(99)).hasMessageContaining("mode 99");
    }
}
