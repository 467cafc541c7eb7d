package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import jakarta.jms.CompletionListener;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The database refuses one message among many that are written together, and halving finds it. */
class OneRefusedMessageTest extends OnRiggedStore {
    private static final int MESSAGES = 200;
    private static final int REFUSED = 150;
    private static final int MOST_WRITES = 30;

    private final AtomicInteger writes = new AtomicInteger();

    @BeforeEach
    void refuseTheHighestPriorityInTheQueue() throws SQLException {
        start().awaitRole("MASTER").send("first");
        assertThat(node.drain()).containsExactly("first");
        TestNode.update(store.derby, "ALTER TABLE HF_MESSAGE ADD CHECK (destination_id <> 1 OR priority <> 9)");
    }

    private void countWrites() {
        store.rig("write", (call, arguments) -> {
            writes.incrementAndGet();
            return call.call();
        });
    }

    private static int priorityOf(int number) {
        return number == REFUSED ? 9 : 4;
    }

    private void assertThatTheOthersCameInOrderAfterFewWrites() {
        assertThat(writes).hasValueLessThan(MOST_WRITES);
        assertThat(node.drain())
                .isEqualTo(IntStream.range(0, MESSAGES)
                        .filter(number -> number != REFUSED)
                        .mapToObj(Integer::toString)
                        .toList());
    }

    @Test
    void amongRowsOfTheInbox() throws SQLException {
        countWrites();

        TestNode.update(
                store.derby,
                IntStream.range(0, MESSAGES)
                        .mapToObj(number -> "('orders', '%s', %s)".formatted(number, priorityOf(number)))
                        .collect(Collectors.joining(
                                ", ", "INSERT INTO HF_SEND (destination, body, priority) VALUES ", "")));

        await().until(() -> query("SELECT COUNT(*) FROM HF_SEND") == 0);
        assertThatTheOthersCameInOrderAfterFewWrites();
        assertThat(node.drainMessages(new HoldfastQueue("DLQ")))
                .map(TestNode::show)
                .containsExactly(Integer.toString(REFUSED));
    }

    @Test
    void amongAsynchronousSends() throws JMSException {
        List<String> failed = new CopyOnWriteArrayList<>();
        CompletionListener listener = new CompletionListener() {
            @Override
            public void onCompletion(Message message) {}

            @Override
            public void onException(Message message, Exception exception) {
                failed.add(assertDoesNotThrow(() -> message.getBody(String.class)));
            }
        };
        Session session = node.session(Session.AUTO_ACKNOWLEDGE);
        MessageProducer producer = session.createProducer(TestNode.QUEUE);
        // The first write is held, so that the others go together.
        RiggedStore.Gate gate = store.hold("write");
        for (int number = 0; number < MESSAGES; number++) {
            Message message = session.createTextMessage(Integer.toString(number));
            producer.send(message, DeliveryMode.PERSISTENT, priorityOf(number), 0, listener);
            if (number == 0) {
                gate.awaitCall();
            }
        }
        countWrites();

        gate.open();
        session.close();

        assertThat(failed).containsExactly(Integer.toString(REFUSED));
        assertThatTheOthersCameInOrderAfterFewWrites();
    }
}
