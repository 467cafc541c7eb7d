package io.holdfast.wildfly.features;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Answers with the object that it was sent, or with the reason why it cannot read it. */
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destinationLookup", propertyValue = Definitions.REQUESTS)
        })
public class Replier implements MessageListener {
    @Inject
    private JMSContext jms;

    @Override
    public void onMessage(Message message) {
        try {
            jms.createProducer().send(message.getJMSReplyTo(), read(message));
        } catch (JMSException e) {
            throw new EJBException(e);
        }
    }

    private static String read(Message message) {
        try {
            return "parcel of " + message.getBody(Parcel.class).content();
        } catch (JMSException e) {
            return e.getMessage();
        }
    }
}
