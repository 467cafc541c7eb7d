package io.holdfast.wildfly.shop;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;
import jakarta.transaction.Transactional;

/** Transactions by CDI. */
@ApplicationScoped
public class Checkout {
    @Inject
    private JMSContext jms;

    public void send(String queue, String text) {
        jms.createProducer().send(jms.createQueue(queue), text);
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
