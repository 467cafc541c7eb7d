package io.holdfast.wildfly.probe;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** A subscriber that is not durable. It writes a row with its server's name for each message. */
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destination", propertyValue = "notices"),
            @ActivationConfigProperty(propertyName = "destinationType", propertyValue = "jakarta.jms.Topic")
        })
public class Subscriber implements MessageListener {
    @Inject
    private Ledger ledger;

    @Override
    public void onMessage(Message message) {
        try {
            ledger.write(message.getBody(String.class), System.getProperty("jboss.tx.node.id"));
        } catch (JMSException e) {
            throw new EJBException(e);
        }
    }
}
