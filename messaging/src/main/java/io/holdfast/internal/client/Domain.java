package io.holdfast.internal.client;

import jakarta.jms.JMSException;
import java.util.Locale;

/** Which interface a connection or a session was asked for by. Each of the two older ones lacks the other's methods. */
public enum Domain {
    BOTH,
    QUEUES,
    TOPICS;

    void require(Domain needed) throws JMSException {
        if (this != BOTH && this != needed) {
            throw JmsErrors.illegalState("This method is for %s, and the object was made for %s"
                    .formatted(needed, this)
                    .toLowerCase(Locale.ROOT));
        }
    }
}
