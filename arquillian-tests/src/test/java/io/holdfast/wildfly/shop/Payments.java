package io.holdfast.wildfly.shop;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** The second of an order's three transactions. It fails for the tag "poison". */
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destination", propertyValue = "payments"),
            @ActivationConfigProperty(propertyName = "destinationType", propertyValue = "jakarta.jms.Queue"),
            @ActivationConfigProperty(propertyName = "maxSession", propertyValue = "16")
        })
public class Payments implements MessageListener {
    @Inject
    private JMSContext jms;

    @Override
    public void onMessage(Message message) {
        try {
            String tag = message.getBody(String.class);
            Steps.write(tag, 2);
            jms.createProducer().send(jms.createQueue("shipments"), tag);
            if (tag.equals("poison")) {
                throw new IllegalStateException("Failing as asked");
            }
        } catch (JMSException e) {
            throw new EJBException(e);
        }
    }
}
