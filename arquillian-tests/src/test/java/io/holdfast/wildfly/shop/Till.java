package io.holdfast.wildfly.shop;

import jakarta.ejb.Stateless;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;

/** The first of an order's three transactions. */
@Stateless
public class Till {
    @Inject
    private JMSContext jms;

    public void place(String tag) {
        Steps.write(tag, 1);
        jms.createProducer().send(jms.createQueue("payments"), tag);
    }
}
