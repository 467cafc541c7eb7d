package io.holdfast.internal.client;

import io.holdfast.internal.message.HoldfastMessage;
import io.holdfast.internal.model.DestinationName;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.Optional;

/**
 * Finds Holdfast's session behind a pool's or a cache's wrapper. JMS has no {@code unwrap}, but every wrapper passes
 * {@code createQueue} on and returns what it gets.
 */
record SessionHandle(HoldfastSession session) implements Queue {
    static final String NAME = DestinationName.TEMPORARY_PREFIX + "session";

    static Optional<HoldfastSession> behind(Session session) throws JMSException {
        if (session instanceof HoldfastSession own) {
            return Optional.of(own);
        }
        // Another provider's session is not asked, since it might make that queue.
        return session.createMessage() instanceof HoldfastMessage
                        && session.createQueue(NAME) instanceof SessionHandle handle
                ? Optional.of(handle.session())
                : Optional.empty();
    }

    @Override
    public String getQueueName() {
        return NAME;
    }
}
