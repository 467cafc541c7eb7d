package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.model.StoreException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is flagged as redelivered after a crash: all that was seen, and at most a window of what was not. */
class RedeliveryWindowTest extends OnRiggedStore {
    private static final Queue QUEUE = TestNode.QUEUE;
    private static final int WINDOW = 512;
    private static final int BACKLOG = 1500;

    private JMSContext transacted() {
        return node.factory.createContext(JMSContext.SESSION_TRANSACTED);
    }

    private void sendBacklog(UnaryOperator<JMSProducer> options) {
        try (JMSContext context = transacted()) {
            JMSProducer producer = options.apply(context.createProducer());
            IntStream.range(0, BACKLOG).forEach(i -> producer.send(QUEUE, "unseen"));
            context.commit();
        }
    }

    private void send(String text, UnaryOperator<JMSProducer> options) {
        try (JMSContext context = node.factory.createContext()) {
            options.apply(context.createProducer()).send(QUEUE, text);
        }
    }

    /** Nothing more is written, as after a kill. */
    private void crash() {
        store.fail("write", StoreException.Kind.NOT_MASTER);
        node.close();
        store.mend();
        start();
    }

    private void assertFlagged(String... seen) {
        List<String> flagged =
                node.drain().stream().filter(text -> text.contains("#")).toList();
        assertThat(flagged.stream().filter(text -> !text.startsWith("unseen"))).containsExactlyInAnyOrder(seen);
        assertThat(flagged.size() - seen.length).as("flagged, though unseen").isLessThanOrEqualTo(WINDOW);
    }

    @ParameterizedTest(name = "after a restart: {0}")
    @ValueSource(booleans = {true, false})
    void afterAReceiveOfAHigherPriority(boolean restart) {
        start();
        sendBacklog(producer -> producer);
        send("urgent", producer -> producer.setPriority(9));
        if (restart) {
            start();
        }

        assertThat(OnContexts.next(transacted().createConsumer(QUEUE))).isEqualTo("urgent");
        crash();

        assertFlagged("urgent#2");
    }

    @Test
    void afterAReceiveBySelector() {
        start();
        sendBacklog(producer -> producer);
        send("chosen", producer -> producer.setProperty("chosen", true));

        assertThat(OnContexts.next(transacted().createConsumer(QUEUE, "chosen")))
                .isEqualTo("chosen");
        crash();

        assertFlagged("chosen#2");
    }

    @Test
    void afterASelectorHasKeptUpWithItsOwnMessages() {
        start();
        JMSConsumer consumer = transacted().createConsumer(QUEUE, "chosen");
        send("first", producer -> producer.setProperty("chosen", true));
        assertThat(OnContexts.next(consumer)).isEqualTo("first");

        sendBacklog(producer -> producer);
        send("second", producer -> producer.setProperty("chosen", true));
        assertThat(OnContexts.next(consumer)).isEqualTo("second");
        crash();

        assertFlagged("first#2", "second#2");
    }

    @Test
    void afterAReceivePastAnotherConsumersGroup() {
        start();
        send("owned", producer -> producer.setProperty("JMSXGroupID", "busy"));
        sendBacklog(producer -> producer.setProperty("JMSXGroupID", "busy"));
        node.send("free");

        assertThat(OnContexts.next(transacted().createConsumer(QUEUE))).isEqualTo("owned");
        assertThat(OnContexts.next(transacted().createConsumer(QUEUE))).isEqualTo("free");
        crash();

        assertFlagged("owned#2", "free#2");
    }

    @Test
    void afterAReceivePastMessagesThatATransactionHasTakenById() throws JMSException {
        start();
        sendBacklog(producer -> producer);
        MessageStore messages = MessageStore.of(transacted());
        List<String> ids = new ArrayList<>();
        try (JMSContext context = transacted()) {
            for (Enumeration<?> all = context.createBrowser(QUEUE).getEnumeration(); all.hasMoreElements(); ) {
                ids.add(((Message) all.nextElement()).getJMSMessageID());
            }
        }
        ids.forEach(messages::delete);
        node.send("last");

        assertThat(OnContexts.next(transacted().createConsumer(QUEUE))).isEqualTo("last");
        crash();

        assertFlagged("last#2");
    }

    @Test
    void afterABacklogsVeryCommitWhileAConsumerKeptUp() {
        start().send("first");
        assertThat(OnContexts.next(transacted().createConsumer(QUEUE))).isEqualTo("first");
        store.rig("write", (call, arguments) -> {
            store.fail("write", StoreException.Kind.NOT_MASTER);
            return call.call();
        });

        sendBacklog(producer -> producer);
        crash();

        assertFlagged("first#2");
    }

    @Test
    void aMessageThatWasCountedForAConsumerThatNeverSawItIsNotFlaggedAfterACleanStop() throws JMSException {
        start();
        sendBacklog(producer -> producer);
        send("x".repeat(40_000), producer -> producer.setPriority(9));
        RiggedStore.Gate body = store.hold("read");
        MessageConsumer leaving = node.session(Session.AUTO_ACKNOWLEDGE).createConsumer(QUEUE);
        leaving.setMessageListener(message -> {});
        body.awaitCall();

        leaving.close();
        body.open();

        assertThat(start().drain()).hasSize(BACKLOG + 1).noneMatch(text -> text.contains("#"));
    }
}
