package io.holdfast.internal.client;

import io.holdfast.internal.context.Contexts;
import io.holdfast.internal.context.Unchecked;
import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.QueueConnection;
import jakarta.jms.TopicConnection;
import jakarta.jms.XAConnection;
import jakarta.jms.XAJMSContext;
import jakarta.jms.XAQueueConnection;
import jakarta.jms.XAQueueConnectionFactory;
import jakarta.jms.XATopicConnection;
import jakarta.jms.XATopicConnectionFactory;
import org.jspecify.annotations.Nullable;

/** A connection factory's many ways to connect, each reduced to one call. */
public abstract class FactoryMethods implements XAQueueConnectionFactory, XATopicConnectionFactory {
    protected FactoryMethods() {}

    protected abstract HoldfastConnection connect(Domain domain, @Nullable String user, @Nullable String password)
            throws JMSException;

    @Override
    public Connection createConnection() throws JMSException {
        return connect(Domain.BOTH, null, null);
    }

    @Override
    public Connection createConnection(@Nullable String user, @Nullable String password) throws JMSException {
        return connect(Domain.BOTH, user, password);
    }

    @Override
    public QueueConnection createQueueConnection() throws JMSException {
        return connect(Domain.QUEUES, null, null);
    }

    @Override
    public QueueConnection createQueueConnection(@Nullable String user, @Nullable String password) throws JMSException {
        return connect(Domain.QUEUES, user, password);
    }

    @Override
    public TopicConnection createTopicConnection() throws JMSException {
        return connect(Domain.TOPICS, null, null);
    }

    @Override
    public TopicConnection createTopicConnection(@Nullable String user, @Nullable String password) throws JMSException {
        return connect(Domain.TOPICS, user, password);
    }

    @Override
    public JMSContext createContext() {
        return createContext(JMSContext.AUTO_ACKNOWLEDGE);
    }

    @Override
    public JMSContext createContext(int sessionMode) {
        return createContext(null, null, sessionMode);
    }

    @Override
    public JMSContext createContext(@Nullable String user, @Nullable String password) {
        return createContext(user, password, JMSContext.AUTO_ACKNOWLEDGE);
    }

    @Override
    public JMSContext createContext(@Nullable String user, @Nullable String password, int sessionMode) {
        return Contexts.open(Unchecked.call(() -> connect(Domain.BOTH, user, password)), sessionMode);
    }

    @Override
    public XAConnection createXAConnection() throws JMSException {
        return connect(Domain.BOTH, null, null);
    }

    @Override
    public XAConnection createXAConnection(@Nullable String user, @Nullable String password) throws JMSException {
        return connect(Domain.BOTH, user, password);
    }

    @Override
    public XAQueueConnection createXAQueueConnection() throws JMSException {
        return connect(Domain.QUEUES, null, null);
    }

    @Override
    public XAQueueConnection createXAQueueConnection(@Nullable String user, @Nullable String password)
            throws JMSException {
        return connect(Domain.QUEUES, user, password);
    }

    @Override
    public XATopicConnection createXATopicConnection() throws JMSException {
        return connect(Domain.TOPICS, null, null);
    }

    @Override
    public XATopicConnection createXATopicConnection(@Nullable String user, @Nullable String password)
            throws JMSException {
        return connect(Domain.TOPICS, user, password);
    }

    @Override
    public XAJMSContext createXAContext() {
        return createXAContext(null, null);
    }

    @Override
    public XAJMSContext createXAContext(@Nullable String user, @Nullable String password) {
        return Contexts.openXa(Unchecked.call(() -> connect(Domain.BOTH, user, password)));
    }
}
