package io.holdfast.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import jakarta.jms.Connection;
import jakarta.jms.IllegalStateException;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.QueueBrowser;
import jakarta.jms.QueueReceiver;
import jakarta.jms.QueueSender;
import jakarta.jms.QueueSession;
import jakarta.jms.Session;
import jakarta.jms.TopicPublisher;
import jakarta.jms.TopicSession;
import jakarta.jms.TopicSubscriber;
import jakarta.jms.XAQueueConnection;
import jakarta.jms.XATopicConnection;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What closing ends, and what is refused afterwards. */
class ClosingTest extends OnSharedNode {
    /** Calls every method of the interfaces but close, with zeros and nulls. */
    private static void assertRefusesAll(Object closed, String exception, Class<?>... faces) {
        List<Method> methods = Stream.of(faces)
                .flatMap(face -> Stream.of(face.getMethods()))
                .filter(method -> !Set.of("close", "run").contains(method.getName()))
                .toList();
        assertThat(methods).isNotEmpty().allSatisfy(method -> {
            Object[] zeros = Stream.of(method.getParameterTypes())
                    .map(type -> Array.get(Array.newInstance(type, 1), 0))
                    .toArray();
            assertThat(catchThrowable(() -> method.invoke(closed, zeros)))
                    .cause()
                    .extracting(cause -> cause.getClass().getName())
                    .isEqualTo("jakarta.jms." + exception);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"itself", "session", "connection"})
    void whatIsClosedRefusesEverythingButAnotherClose(String through) throws Exception {
        Connection connection = factory.createConnection();
        Session session = connection.createSession(Session.SESSION_TRANSACTED);
        MessageProducer producer = session.createProducer(queue);
        MessageConsumer consumer = session.createConsumer(topic);
        QueueBrowser browser = session.createBrowser(queue);
        List<AutoCloseable> parts = List.of(producer, consumer, browser);

        for (AutoCloseable part : parts) {
            Map.of("itself", part, "session", session, "connection", connection)
                    .get(through)
                    .close();
        }

        assertRefusesAll(producer, "IllegalStateException", QueueSender.class, TopicPublisher.class);
        assertRefusesAll(consumer, "IllegalStateException", QueueReceiver.class, TopicSubscriber.class);
        assertRefusesAll(browser, "IllegalStateException", QueueBrowser.class);
        for (AutoCloseable part : parts) {
            part.close();
        }
        connection.close();
        session.close();
        assertRefusesAll(session, "IllegalStateException", QueueSession.class, TopicSession.class);
        assertRefusesAll(connection, "IllegalStateException", XAQueueConnection.class, XATopicConnection.class);
    }

    @Test
    void aClosedContextRefusesEverythingButAnotherClose() {
        JMSContext context = factory.createContext();
        JMSConsumer consumer = context.createConsumer(queue);
        JMSProducer producer = context.createProducer();

        context.close();
        context.close();
        consumer.close();

        assertRefusesAll(context, "IllegalStateRuntimeException", JMSContext.class);
        assertRefusesAll(consumer, "IllegalStateRuntimeException", JMSConsumer.class);
        assertAllThrow(IllegalStateRuntimeException.class, () -> producer.send(queue, "a"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"consumer", "session", "connection"})
    void aBlockedReceiveReturnsNull(String closed) throws Exception {
        Connection connection = factory.createConnection();
        Session session = connection.createSession();
        MessageConsumer consumer = session.createConsumer(topic);
        connection.start();
        Future<Message> waiting = blockedIn(consumer::receive);

        Map.<String, AutoCloseable>of("consumer", consumer, "session", session, "connection", connection)
                .get(closed)
                .close();

        assertThat(waiting.get()).isNull();
    }

    @Test
    void closingAcknowledgesNothingAndLeavesMessagesReadable() {
        send(queue, "a");
        JMSContext context = factory.createContext(JMSContext.CLIENT_ACKNOWLEDGE);
        Message message = context.createConsumer(queue).receiveNoWait();

        context.close();

        assertAllThrow(IllegalStateException.class, message::acknowledge);
        assertThat(show(message)).isEqualTo("a");
        assertThat(drain(queue)).containsExactly("a#2");
    }

    @Test
    void closingAConsumerWaitsForItsListener() throws Exception {
        JMSConsumer consumer = factory.createContext().createConsumer(queue);
        Semaphore proceed = new Semaphore(0);
        consumer.setMessageListener(message -> {
            hear(message);
            proceed.acquireUninterruptibly();
        });
        send(queue, "a", "b");
        assertThat(nextHeard(1)).containsExactly("a");

        Future<Object> closing = blockedIn(Executors.callable(consumer::close));
        proceed.release(2);
        closing.get();

        assertThat(drain(queue)).containsExactly("b");
    }
}
