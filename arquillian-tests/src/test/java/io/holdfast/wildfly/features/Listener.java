package io.holdfast.wildfly.features;

import jakarta.ejb.EJBException;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Passes each text on to the queue that has the bean's name. */
public abstract class Listener implements MessageListener {
    @Inject
    private JMSContext jms;

    @Override
    public void onMessage(Message message) {
        try {
            jms.createProducer()
                    .send(
                            jms.createQueue(getClass().getSimpleName().replaceFirst("\\$.*", "")),
                            message.getBody(String.class));
        } catch (JMSException e) {
            throw new EJBException(e);
        }
    }
}
