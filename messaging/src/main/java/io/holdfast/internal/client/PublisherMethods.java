package io.holdfast.internal.client;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Topic;
import jakarta.jms.TopicPublisher;

/** A publisher's methods are a producer's under older names. */
interface PublisherMethods extends TopicPublisher {
    @Override
    default void publish(Message message) throws JMSException {
        send(message);
    }

    @Override
    default void publish(Message message, int deliveryMode, int priority, long timeToLive) throws JMSException {
        send(message, deliveryMode, priority, timeToLive);
    }

    @Override
    default void publish(Topic topic, Message message) throws JMSException {
        send(topic, message);
    }

    @Override
    default void publish(Topic topic, Message message, int deliveryMode, int priority, long timeToLive)
            throws JMSException {
        send(topic, message, deliveryMode, priority, timeToLive);
    }
}
