package io.holdfast.wildfly.dropin;

import jakarta.jms.JMSException;
import jakarta.jms.Message;

/** Prints what a bean gets, for the test to find in the server's output. */
public abstract class Recorder {
    public void onMessage(Message message) {
        String body;
        try {
            body = String.valueOf(message.getBody(Object.class));
        } catch (JMSException e) {
            body = e.getMessage();
        }
        System.out.println("Bean " + getClass().getSimpleName() + " got " + body);
    }
}
