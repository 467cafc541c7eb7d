package io.holdfast.wildfly.shop;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** The last of an order's three transactions. */
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destination", propertyValue = "shipments"),
            @ActivationConfigProperty(propertyName = "destinationType", propertyValue = "jakarta.jms.Queue"),
            @ActivationConfigProperty(propertyName = "maxSession", propertyValue = "16")
        })
public class Shipments implements MessageListener {

    @Override
    public void onMessage(Message message) {
        try {
            String tag = message.getBody(String.class);
            Steps.write(tag, 3);
            Orders.SHIPPED.incrementAndGet();
        } catch (JMSException e) {
            throw new EJBException(e);
        }
    }
}
