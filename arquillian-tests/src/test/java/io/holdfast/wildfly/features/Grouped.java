package io.holdfast.wildfly.features;

import jakarta.annotation.Resource;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.ejb.MessageDrivenContext;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.jms.QueueConnectionFactory;

/** Notes each try on the queue of its group, and rolls back the first try of every fifth message. */
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destination", propertyValue = "grouped"),
            @ActivationConfigProperty(propertyName = "maxSessions", propertyValue = "8")
        })
public class Grouped implements MessageListener {
    @Resource(lookup = Definitions.UNTRANSACTED)
    private QueueConnectionFactory untransacted;

    @Resource
    private MessageDrivenContext context;

    @Override
    public void onMessage(Message message) {
        try (JMSContext jms = untransacted.createContext()) {
            int number = message.getBody(Integer.class);
            jms.createProducer()
                    .send(jms.createQueue(message.getStringProperty("JMSXGroupID")), Integer.toString(number));
            if (number % 5 == 0 && !message.getJMSRedelivered()) {
                context.setRollbackOnly();
            }
        } catch (JMSException e) {
            throw new EJBException(e);
        }
    }
}
