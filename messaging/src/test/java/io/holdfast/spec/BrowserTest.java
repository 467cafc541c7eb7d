package io.holdfast.spec;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.DeliveryMode;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.InvalidSelectorRuntimeException;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.NoSuchElementException;
import org.junit.jupiter.api.Test;

class BrowserTest extends OnSharedNode {
    private final JMSContext context = factory.createContext();

    private static List<String> browse(QueueBrowser browser) throws JMSException {
        Enumeration<?> messages = browser.getEnumeration();
        return Collections.list(messages).stream()
                .map(message -> show((Message) message))
                .toList();
    }

    @Test
    void showsWhatAConsumerWouldGetInThatOrderAndTakesNothing() throws JMSException {
        context.createProducer().send(queue, "a");
        context.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT).send(queue, "b");
        context.createProducer().setDeliveryDelay(3_600_000).send(queue, "delayed");
        factory.createContext(JMSContext.SESSION_TRANSACTED).createProducer().send(queue, "uncommitted");
        context.createProducer().setPriority(9).send(queue, "urgent");
        context.createProducer().send(queue, "c");
        QueueBrowser browser = context.createBrowser(queue);

        assertThat(browse(browser)).containsExactly("urgent", "a", "b", "c").isEqualTo(browse(browser));
        assertThat(drain(queue)).containsExactly("urgent", "a", "b", "c");
        assertThat(browse(browser)).isEmpty();
        assertAllThrow(
                NoSuchElementException.class, () -> browser.getEnumeration().nextElement());
    }

    @Test
    void aSelectorNarrowsItEvenOnATemporaryQueue() throws JMSException {
        Queue temporary = context.createTemporaryQueue();
        context.createProducer().send(temporary, "a").setJMSType("wanted").send(temporary, "b");
        QueueBrowser browser = context.createBrowser(temporary, "JMSType = 'wanted'");

        assertThat(browse(browser)).containsExactly("b");
        assertThat(browser.getQueue()).isEqualTo(temporary);
        assertThat(browser.getMessageSelector()).isEqualTo("JMSType = 'wanted'");
        assertThat(context.createBrowser(queue, "").getMessageSelector()).isNull();
    }

    @Test
    void badArgumentsAreRefused() throws JMSException {
        Session session = session(Session.AUTO_ACKNOWLEDGE);

        assertAllThrow(
                InvalidDestinationException.class,
                () -> session.createBrowser(null),
                () -> session.createBrowser(null, "n = 1"));
        assertAllThrow(InvalidSelectorException.class, () -> session.createBrowser(queue, "n ="));
        assertAllThrow(InvalidDestinationRuntimeException.class, () -> context.createBrowser(null));
        assertAllThrow(InvalidSelectorRuntimeException.class, () -> context.createBrowser(queue, "n ="));
    }
}
