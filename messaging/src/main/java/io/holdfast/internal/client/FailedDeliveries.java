package io.holdfast.internal.client;

import io.holdfast.internal.message.Thrown;
import io.holdfast.internal.text.Text;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.lang.System.Logger.Level;
import java.util.function.Supplier;

/** Logs the exception of a listener or a bean, with the message that it was given. */
public final class FailedDeliveries {
    private static final System.Logger LOG = System.getLogger("io.holdfast");

    private FailedDeliveries() {}

    /** Names the message, before the application can change it by sending it on. */
    public static Supplier<String> titleOf(Message message) {
        try {
            String id = message.getJMSMessageID();
            Destination destination = message.getJMSDestination();
            Object count = message.getObjectProperty("JMSXDeliveryCount");
            return () -> "Delivery %s of message %s, sent to %s,".formatted(count, id, destination);
        } catch (JMSException e) {
            return () -> "The delivery of a message";
        }
    }

    /** For a failure whose stack the container logs. */
    public static void log(Supplier<String> title, Throwable failure) {
        LOG.log(Level.WARNING, lineOf(title, failure));
    }

    static void logWithStack(Supplier<String> title, Throwable failure) {
        LOG.log(Level.WARNING, lineOf(title, failure), failure);
    }

    private static String lineOf(Supplier<String> title, Throwable failure) {
        Thrown thrown = Thrown.of(failure);
        return Text.printable("%s has failed: %s: %s".formatted(title.get(), thrown.type(), thrown.message()));
    }
}
