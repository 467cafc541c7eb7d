package io.holdfast.wildfly.payara;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJB;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import java.sql.SQLException;

@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "resourceAdapter", propertyValue = "holdfast"),
            @ActivationConfigProperty(propertyName = "destination", propertyValue = "orders")
        })
public class Clerk implements MessageListener {
    @EJB
    private Desk desk;

    @Override
    public void onMessage(Message message) {
        try {
            String text = message.getBody(String.class);
            desk.note("handled", text);
            if (text.equals("fails-once") && !message.getJMSRedelivered()) {
                throw new EJBException("As asked");
            }
        } catch (JMSException | SQLException e) {
            throw new EJBException(e);
        }
    }
}
