package io.holdfast.wildfly.dropin;

import io.opentelemetry.api.trace.Span;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Prints the span that it runs in, and the context that the message carries. */
@MessageDriven(activationConfig = @ActivationConfigProperty(propertyName = "destination", propertyValue = "traced"))
public class OnTraced implements MessageListener {
    @Override
    public void onMessage(Message message) {
        try {
            System.out.println("Carried " + message.getStringProperty("traceparent") + " into " + Span.current());
        } catch (JMSException e) {
            throw new IllegalStateException(e);
        }
    }
}
