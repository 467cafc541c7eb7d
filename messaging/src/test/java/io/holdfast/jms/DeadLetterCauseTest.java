package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.message.Thrown;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.jms.Queue;
import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a dead letter and the log say of a failed delivery, on the master and on a standby. */
@Timeout(120)
class DeadLetterCauseTest {
    private static final Queue ORDERS = new HoldfastQueue("orders");

    private final String url = "jdbc:derby:memory:" + UUID.randomUUID() + ";create=true";

    @AutoClose
    private final HoldfastConnectionFactory master = start("first");

    @AutoClose
    private final HoldfastConnectionFactory standby = start("second");

    private HoldfastConnectionFactory start(String name) {
        Properties settings = new Properties();
        settings.putAll(Map.of("storeUrl", url, "nodeName", name, "maxDeliveries", "2"));
        HoldfastConnectionFactory node = new HoldfastConnectionFactory(settings);
        node.createContext().close();
        return node;
    }

    private Message nextDeadLetter() {
        try (JMSContext context = master.createContext()) {
            return context.createConsumer(context.createQueue("DLQ")).receive(30_000);
        }
    }

    private Message deadLetterOf(HoldfastConnectionFactory node, MessageListener listener) {
        try (JMSContext context = node.createContext()) {
            context.createProducer().send(ORDERS, "poison");
            context.createConsumer(ORDERS).setMessageListener(listener);
            return nextDeadLetter();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"first", "second"})
    void theLastExceptionIsNamedWithItsNodeAndTime(String node) throws JMSException {
        AtomicInteger attempts = new AtomicInteger();
        long before = System.currentTimeMillis();
        try (RecordedLog log = new RecordedLog()) {
            Message letter = deadLetterOf(node.equals("first") ? master : standby, message -> {
                throw new IllegalStateException("attempt " + attempts.incrementAndGet(), new IOException("disk"));
            });

            assertThat(letter.getStringProperty("HoldfastException")).isEqualTo("java.lang.IllegalStateException");
            assertThat(letter.getStringProperty("HoldfastExceptionMessage")).isEqualTo("attempt 2");
            assertThat(letter.getStringProperty("HoldfastStack"))
                    .startsWith("at io.holdfast.jms.DeadLetterCauseTest.")
                    .contains("\nCaused by: java.io.IOException: disk\n");
            assertThat(letter.getStringProperty("HoldfastFailedOn")).isEqualTo(node);
            assertThat(letter.getLongProperty("HoldfastFailedAt")).isBetween(before, System.currentTimeMillis());
            assertThat(log.everything())
                    .contains("Delivery 2 of message %s, sent to queue://orders, has failed"
                            .formatted(letter.getJMSMessageID()));
        }
    }

    @Test
    void anExceptionThatCannotGiveItsMessageIsStillNamed() throws JMSException {
        Message letter = deadLetterOf(master, message -> {
            throw new IllegalArgumentException() {
                private static final long serialVersionUID = 1;

                @Override
                public String getMessage() {
                    throw new IllegalStateException();
                }
            };
        });

        assertThat(letter.getStringProperty("HoldfastExceptionMessage")).contains("getMessage threw");
    }

    @Test
    void aHugeOrCircularExceptionIsCut() {
        RuntimeException outer = new RuntimeException("x" + "\uD83D\uDE00".repeat(500_000));
        outer.initCause(new RuntimeException("y".repeat(500_000), outer));
        outer.setStackTrace(Collections.nCopies(1000, new StackTraceElement("c".repeat(1000), "m", null, 1))
                .toArray(StackTraceElement[]::new));

        Thrown thrown = Thrown.of(outer);

        assertThat(thrown.message()).hasSize(1000).endsWith("\uDE00?");
        assertThat(thrown.stack()).hasSizeLessThanOrEqualTo(3000);
    }

    @Test
    void aLetterThatDiesAgainByARollbackHasNoOldException() throws JMSException {
        Message first = deadLetterOf(master, message -> {
            throw new IllegalStateException("old");
        });
        try (JMSContext context = standby.createContext(JMSContext.SESSION_TRANSACTED)) {
            context.createProducer().send(ORDERS, first);
            context.commit();
            JMSConsumer consumer = context.createConsumer(ORDERS);
            for (int attempt = 0; attempt < 2; attempt++) {
                assertThat(consumer.receive(30_000)).isNotNull();
                context.rollback();
            }
        }

        Message second = nextDeadLetter();
        assertThat(second.getStringProperty("HoldfastFailedOn")).isEqualTo("second");
        assertThat(second.propertyExists("HoldfastException")).isFalse();
    }
}
