package io.holdfast.internal.client;

import io.holdfast.internal.xa.HoldfastXAResource;
import jakarta.jms.JMSException;
import jakarta.jms.QueueSession;
import jakarta.jms.Session;
import jakarta.jms.TopicSession;
import jakarta.jms.XAQueueSession;
import jakarta.jms.XATopicSession;
import java.util.function.Supplier;

/** A session whose work belongs to the Branch that its XAResource is enlisted in. */
final class HoldfastXaSession extends HoldfastSession implements XAQueueSession, XATopicSession {
    private final HoldfastXAResource xaResource;

    HoldfastXaSession(
            HoldfastConnection connection, Domain domain, HoldfastXAResource xaResource, Supplier<SessionMode> modes) {
        super(connection, domain, modes);
        this.xaResource = xaResource;
    }

    @Override
    public HoldfastXAResource getXAResource() {
        return xaResource;
    }

    @Override
    public Session getSession() throws JMSException {
        return getQueueSession();
    }

    @Override
    public QueueSession getQueueSession() throws JMSException {
        checkOpen();
        return this;
    }

    @Override
    public TopicSession getTopicSession() throws JMSException {
        checkOpen();
        return this;
    }
}
