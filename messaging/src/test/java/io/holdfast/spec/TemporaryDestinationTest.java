package io.holdfast.spec;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test runs for a temporary queue and a temporary topic. */
class TemporaryDestinationTest extends OnSharedNode {
    private final JMSContext owner = factory.createContext();

    private Destination create(boolean isQueue) {
        return isQueue ? owner.createTemporaryQueue() : owner.createTemporaryTopic();
    }

    private static void delete(Destination destination) throws JMSException {
        if (destination instanceof TemporaryQueue temporary) {
            temporary.delete();
        } else {
            ((TemporaryTopic) destination).delete();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anyoneSendsButOnlyItsConnectionReadsAndItGoesWithThatConnection(boolean isQueue) {
        Destination temporary = create(isQueue);
        JMSContext sibling = owner.createContext(JMSContext.AUTO_ACKNOWLEDGE);
        owner.close();
        JMSConsumer consumer = sibling.createConsumer(temporary);
        send(temporary, "a");

        assertAllThrow(
                InvalidDestinationRuntimeException.class,
                () -> factory.createContext().createConsumer(temporary));
        assertThat(drain(consumer)).containsExactly("a");
        sibling.close();
        assertAllThrow(InvalidDestinationRuntimeException.class, () -> send(temporary, "b"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void itCanBeDeletedOnceItHasNoConsumer(boolean isQueue) throws JMSException {
        Destination temporary = create(isQueue);
        JMSConsumer consumer = owner.createConsumer(temporary);
        Session stranger = session(Session.AUTO_ACKNOWLEDGE);
        MessageProducer producer = stranger.createProducer(temporary);
        assertAllThrow(JMSException.class, () -> delete(temporary));
        consumer.close();

        delete(temporary);

        assertAllThrow(InvalidDestinationRuntimeException.class, () -> owner.createConsumer(temporary));
        assertAllThrow(
                InvalidDestinationException.class,
                () -> producer.send(stranger.createMessage()),
                () -> stranger.createProducer(temporary));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void itIsStillTemporaryAndTheSameInAHeader(boolean isQueue) throws JMSException {
        Destination temporary = create(isQueue);
        owner.createProducer().setJMSReplyTo(temporary).send(queue, "a");

        assertThat(owner.createConsumer(queue).receiveNoWait().getJMSReplyTo())
                .isEqualTo(temporary)
                .isNotEqualTo(create(isQueue))
                .isInstanceOf(isQueue ? TemporaryQueue.class : TemporaryTopic.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRequesterThatLeavesDoesNotSpoilTheTransactionThatAnswersIt(boolean isQueue) {
        Destination temporary = create(isQueue);
        send(queue, "request");
        try (JMSContext server = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
            assertThat(drain(server.createConsumer(queue))).containsExactly("request");
            server.createProducer().send(temporary, "reply");
            owner.close();
            server.commit();
        }

        assertThat(drain(queue)).isEmpty();
    }
}
