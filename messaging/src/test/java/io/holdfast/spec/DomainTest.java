package io.holdfast.spec;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueRequestor;
import jakarta.jms.QueueSession;
import jakarta.jms.Session;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicRequestor;
import jakarta.jms.TopicSession;
import org.junit.jupiter.api.Test;

/** The Queue and Topic interfaces, and the requestors that are built on them. */
class DomainTest extends OnSharedNode {
    @Test
    void queueInterfacesRefuseWhatIsForTopics() throws JMSException {
        QueueConnection connection = factory.createQueueConnection();
        connection.setClientID(name);
        QueueSession session = connection.createQueueSession(false, Session.AUTO_ACKNOWLEDGE);

        assertAllThrow(
                IllegalStateException.class,
                () -> session.createDurableSubscriber(topic, name),
                () -> session.createDurableSubscriber(topic, name, null, false),
                () -> session.createDurableConsumer(topic, name),
                () -> session.createSharedConsumer(topic, name),
                () -> session.createSharedDurableConsumer(topic, name),
                session::createTemporaryTopic,
                () -> session.createTopic(name),
                () -> session.unsubscribe(name),
                () -> connection.createDurableConnectionConsumer(topic, name, null, null, 1),
                () -> connection.createSharedConnectionConsumer(topic, name, null, null, 1),
                () -> connection.createSharedDurableConnectionConsumer(topic, name, null, null, 1));
    }

    @Test
    void aTopicSessionRefusesWhatIsForQueues() throws JMSException {
        TopicSession session = factory.createTopicConnection().createTopicSession(false, Session.AUTO_ACKNOWLEDGE);

        assertAllThrow(
                IllegalStateException.class,
                () -> session.createBrowser(queue),
                () -> session.createBrowser(queue, "n = 1"),
                () -> session.createQueue(name),
                session::createTemporaryQueue);
    }

    @Test
    void aQueueRequestorGetsItsReply() throws JMSException {
        answer(queue);
        QueueConnection connection = factory.createQueueConnection();
        QueueSession session = connection.createQueueSession(false, Session.AUTO_ACKNOWLEDGE);
        QueueRequestor requestor = new QueueRequestor(session, queue);
        connection.start();

        assertThat(show(requestor.request(session.createTextMessage("a")))).isEqualTo("re: a");
        requestor.close();
        assertAllThrow(IllegalStateException.class, session::createMessage);
    }

    @Test
    void aTopicRequestorGetsItsReply() throws JMSException {
        answer(topic);
        TopicConnection connection = factory.createTopicConnection();
        TopicSession session = connection.createTopicSession(false, Session.AUTO_ACKNOWLEDGE);
        TopicRequestor requestor = new TopicRequestor(session, topic);
        connection.start();

        assertThat(show(requestor.request(session.createTextMessage("a")))).isEqualTo("re: a");
        requestor.close();
        assertAllThrow(IllegalStateException.class, session::createMessage);
    }

    private void answer(Destination requests) {
        JMSContext server = factory.createContext();
        server.createConsumer(requests).setMessageListener(request -> {
            try {
                server.createProducer().send(request.getJMSReplyTo(), "re: " + show(request));
            } catch (JMSException e) {
                throw new AssertionError(e);
            }
        });
    }

    @Test
    void sendersAndPublishersNameADestinationOnceOrEachTime() throws JMSException {
        QueueSession queues = factory.createQueueConnection().createQueueSession(false, Session.AUTO_ACKNOWLEDGE);
        TopicSession topics = factory.createTopicConnection().createTopicSession(false, Session.AUTO_ACKNOWLEDGE);
        JMSConsumer subscriber = factory.createContext().createConsumer(topic);
        Message message = queues.createTextMessage("a");

        queues.createSender(null).send(queue, message, DeliveryMode.PERSISTENT, 4, 0);
        topics.createPublisher(null).publish(topic, message, DeliveryMode.PERSISTENT, 4, 0);
        assertAllThrow(
                UnsupportedOperationException.class,
                () -> queues.createSender(null).send(message),
                () -> queues.createSender(queue).send(queue, message),
                () -> topics.createPublisher(null).publish(message),
                () -> topics.createPublisher(topic).publish(topic, message));

        assertThat(drain(queue)).containsExactly("a");
        assertThat(drain(subscriber)).containsExactly("a");
        assertThat(queues.createSender(queue).getQueue()).isEqualTo(queue);
        assertThat(queues.createReceiver(queue).getQueue()).isEqualTo(queue);
        assertThat(topics.createPublisher(topic).getTopic()).isEqualTo(topic);
    }
}
