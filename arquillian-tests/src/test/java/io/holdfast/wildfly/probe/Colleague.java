package io.holdfast.wildfly.probe;

import jakarta.annotation.Resource;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.transaction.TransactionManager;

/** Writes a row with its server's name and answers, in one transaction. Each server has one session. */
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destination", propertyValue = "shared"),
            @ActivationConfigProperty(propertyName = "destinationType", propertyValue = "jakarta.jms.Queue"),
            @ActivationConfigProperty(propertyName = "maxSessions", propertyValue = "1")
        })
public class Colleague implements MessageListener {
    @Inject
    private JMSContext jms;

    @Inject
    private Ledger ledger;

    @Resource(lookup = "java:/TransactionManager")
    private TransactionManager transactions;

    /** A tag that begins with "held" stops between the two phases of its commit. */
    @Override
    public void onMessage(Message message) {
        try {
            String tag = message.getBody(String.class);
            Runnable row = () -> ledger.write(tag, System.getProperty("jboss.tx.node.id"));
            Runnable answer = () -> jms.createProducer().send(jms.createQueue("shared-answers"), tag);
            if (tag.startsWith("held")) {
                Hang.arrange(transactions, Ending.HANG_BEFORE_DECISION, tag, row, answer);
            } else {
                row.run();
                answer.run();
            }
        } catch (JMSException e) {
            throw new EJBException(e);
        }
    }
}
