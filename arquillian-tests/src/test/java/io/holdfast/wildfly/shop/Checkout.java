package io.holdfast.wildfly.shop;

import jakarta.annotation.Resource;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.transaction.Transactional;

/** Transactions by CDI. */
@ApplicationScoped
public class Checkout {
    @Inject
    private JMSContext jms;

    @Resource
    private ConnectionFactory factory;

    public void send(String queue, String text) {
        jms.createProducer().send(jms.createQueue(queue), text);
    }

    /** WildFly cannot make the injected context once the commit has begun, for any provider. */
    public void sendByFactory(String queue, String text) {
        try (JMSContext context = factory.createContext()) {
            context.createProducer().send(context.createQueue(queue), text);
        }
    }

    public void publish(String topic, String text) {
        jms.createProducer().send(jms.createTopic(topic), text);
    }

    @Transactional
    public void inTransaction(Runnable work) {
        work.run();
    }

    @Transactional(Transactional.TxType.REQUIRES_NEW)
    public void inNewTransaction(Runnable work) {
        work.run();
    }
}
