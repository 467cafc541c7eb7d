package io.holdfast.sample.orders;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Fulfils orders. The message leaves the queue in the transaction that writes the row; a failure undoes both. */
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destination", propertyValue = OrderDesk.QUEUE),
            @ActivationConfigProperty(propertyName = "destinationType", propertyValue = "jakarta.jms.Queue")
        })
public class Warehouse implements MessageListener {
    @Inject
    private OrderBook book;

    @Inject
    private Deliveries deliveries;

    @Override
    public void onMessage(Message message) {
        try {
            MapMessage order = (MapMessage) message;
            book.addFulfilment(order.getLong("number"), order.getInt("quantity"));
            deliveries.add();
        } catch (JMSException e) {
            throw new EJBException("Cannot read the order", e);
        }
    }
}
