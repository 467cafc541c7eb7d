package io.holdfast.wildfly.shop;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Writes a row for each message of a topic. */
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destination", propertyValue = "news"),
            @ActivationConfigProperty(propertyName = "destinationType", propertyValue = "jakarta.jms.Topic"),
            @ActivationConfigProperty(propertyName = "subscriptionDurability", propertyValue = "Durable")
        })
public class Archive implements MessageListener {

    @Override
    public void onMessage(Message message) {
        try {
            Steps.write(message.getBody(String.class), 1);
            if (!message.getJMSRedelivered()) {
                throw new IllegalStateException("Failing once");
            }
        } catch (JMSException e) {
            throw new EJBException(e);
        }
    }
}
