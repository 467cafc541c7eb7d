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

/**
 * Writes a row and answers on the queue TAG-answers. It notes each try under TAG-tries. A tag that is the name of an
 * {@link Ending} that hangs, up to any hyphen, ends the first try that way.
 */
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destination", propertyValue = "work"),
            @ActivationConfigProperty(propertyName = "destinationType", propertyValue = "jakarta.jms.Queue"),
            @ActivationConfigProperty(propertyName = "acknowledgeMode", propertyValue = "Auto-acknowledge")
        })
public class Worker implements MessageListener {
    @Inject
    private JMSContext jms;

    @Inject
    private Ledger ledger;

    @Resource(lookup = "java:/TransactionManager")
    private TransactionManager transactions;

    @Override
    public void onMessage(Message message) {
        try {
            work(message);
        } catch (JMSException e) {
            throw new EJBException(e);
        }
    }

    private void work(Message message) throws JMSException {
        String tag = message.getBody(String.class);
        int count = message.getIntProperty("JMSXDeliveryCount");
        ledger.writeWhateverHappens(tag + "-tries", count + (message.getJMSRedelivered() ? " redelivered" : " fresh"));
        Runnable row = () -> ledger.write(tag, "handled");
        Runnable answer = () -> jms.createProducer().send(jms.createQueue(tag + "-answers"), tag);
        if (tag.startsWith("HANG") && count == 1) {
            Hang.arrange(transactions, Ending.valueOf(tag.replaceFirst("-.*", "")), tag, row, answer);
            return;
        }
        row.run();
        answer.run();
        if (tag.equals("fail-always") || (tag.equals("fail-once") && count == 1)) {
            throw new IllegalStateException("Failing as asked: " + tag);
        }
    }
}
