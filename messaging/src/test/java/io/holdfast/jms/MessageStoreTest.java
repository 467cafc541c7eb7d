package io.holdfast.jms;

import static io.holdfast.testkit.Samples.xid;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.XAJMSContext;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullAndEmptySource;
import org.junit.jupiter.params.provider.ValueSource;

class MessageStoreTest extends OnContexts {
    private static String body(Optional<Message> found) throws JMSException {
        return found.orElseThrow().getBody(String.class);
    }

    @Test
    void anUpdateKeepsTheIdThePropertiesAndThePlaceWhateverTheBody() throws Exception {
        MessageStore messages = MessageStore.of(start().factory);
        Message first = context().createTextMessage("x".repeat(100_000));
        first.setIntProperty("kept", 7);
        String id = messages.add(QUEUE, first);
        String second = messages.add(QUEUE, "second");
        messages.add(QUEUE, "third");
        JMSConsumer consumer = context().createConsumer(QUEUE, "kept = 7 OR kept IS NULL");
        assertThat(rest(context().createConsumer(QUEUE, "kept = 8"))).isEmpty();

        assertThat(messages.update(id, new byte[200_000])).isTrue();
        assertThat(messages.find(id).orElseThrow().getBody(byte[].class)).hasSize(200_000);
        assertThat(messages.update(id, "first")).isTrue();
        assertThat(messages.delete(second)).isTrue();

        Message received = consumer.receiveNoWait();
        assertThat(List.of(received.getJMSMessageID(), TestNode.show(received), received.getIntProperty("kept")))
                .containsExactly(id, "first", 7);
        assertThat(rest(consumer)).containsExactly("third");
        await().until(() -> count("HF_CHUNK") == 0);
    }

    @ParameterizedTest
    @NullAndEmptySource
    @ValueSource(strings = {"ID:0-1", "' OR 1=1 --", "ID:\0"})
    void anUnknownIdIsAnAnswerAndNoError(String id) {
        MessageStore messages = MessageStore.of(context());

        assertThat(messages.find(id)).isEmpty();
        assertThat(messages.update(id, "x")).isFalse();
        assertThat(messages.delete(id)).isFalse();
    }

    @Test
    void aTransactionSeesItsOwnWorkAndARollbackUndoesItUncounted() throws Exception {
        MessageStore outside = MessageStore.of(context());
        String changed = outside.add(QUEUE, "old");
        String deleted = outside.add(QUEUE, "doomed");
        JMSContext context = transacted();
        MessageStore inside = MessageStore.of(context);

        String added = inside.add(QUEUE, "draft");
        inside.update(added, "new");
        inside.update(changed, "once");
        inside.update(changed, "twice");
        inside.delete(deleted);

        assertThat(List.of(body(inside.find(added)), body(inside.find(changed))))
                .containsExactly("new", "twice");
        assertThat(inside.find(deleted)).isEmpty();
        assertThat(outside.find(added)).isEmpty();
        assertThat(body(outside.find(changed))).isEqualTo("old");
        assertThatThrownBy(() -> outside.delete(changed)).hasMessageContaining("another transaction is changing it");
        context.rollback();
        assertThat(node.drain()).containsExactly("old", "doomed");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anUpdateInDoubtOutlivesItsMasterAndCannotBeChanged(boolean restart) throws Exception {
        String id = MessageStore.of(context()).add(QUEUE, "old");
        node.send("next");
        XAJMSContext xa = node.factory.createXAContext();
        xa.getXAResource().start(xid("tx"), XAResource.TMNOFLAGS);
        MessageStore.of(xa).update(id, "new");
        xa.getXAResource().end(xid("tx"), XAResource.TMSUCCESS);
        xa.getXAResource().prepare(xid("tx"));
        if (restart) {
            start();
        }

        assertThatThrownBy(() -> MessageStore.of(context()).delete(id))
                .isInstanceOf(IllegalStateRuntimeException.class)
                .hasMessageContaining("in doubt");
        node.factory.createXAContext().getXAResource().commit(xid("tx"), false);

        assertThat(node.drain()).containsExactly("new", "next");
    }

    @Test
    void aMessageThatIsBeingDeliveredCanBeReadButNotChanged() throws Exception {
        MessageStore messages = MessageStore.of(context());
        String id = messages.add(QUEUE, "out");
        JMSContext receiving = transacted();
        next(receiving.createConsumer(QUEUE));

        assertThatThrownBy(() -> MessageStore.of(receiving).delete(id)).hasMessageContaining("being delivered");
        assertThatThrownBy(() -> messages.update(id, "x"))
                .isInstanceOf(IllegalStateRuntimeException.class)
                .hasMessageContaining("being delivered");
        assertThat(body(messages.find(id))).isEqualTo("out");
    }

    @Test
    void aDelayedMessageCanBeCancelled() throws Exception {
        Message message = context().createTextMessage("reminder");
        context().createProducer().setDeliveryDelay(3_600_000).send(QUEUE, message);

        assertThat(MessageStore.of(context()).delete(message.getJMSMessageID())).isTrue();

        assertThat(count("HF_MESSAGE") + count("HF_TIMER")).isZero();
    }

    @Test
    void pagesCoverEveryMatchingMessageOnceInTheOrderOfDelivery() {
        JMSContext context = transacted();
        context.createProducer().setProperty("n", 0).setDeliveryDelay(3_600_000).send(QUEUE, "delayed");
        IntStream.range(0, 700)
                .forEach(n -> context.createProducer()
                        .setProperty("n", n)
                        .setPriority(n < 600 ? 4 : 9)
                        .send(QUEUE, "m" + n));
        context.commit();
        MessageStore messages = MessageStore.of(context());

        List<String> seen = new ArrayList<>();
        String next = null;
        do {
            MessageStore.Page page = messages.browse(QUEUE, "n <> 5", next, 99);
            assertThat(page.messages())
                    .hasSizeBetween(1, 99)
                    .map(TestNode::show)
                    .allMatch(seen::add);
            next = page.next().orElse(null);
        } while (next != null);

        assertThat(seen)
                .isEqualTo(Stream.concat(
                                IntStream.concat(IntStream.range(600, 700), IntStream.range(0, 600))
                                        .filter(n -> n != 5)
                                        .mapToObj(n -> "m" + n),
                                Stream.of("delayed"))
                        .toList());
        assertThatThrownBy(() -> messages.browse(QUEUE, null, "x", 1)).hasMessageContaining("earlier page");
        assertThatThrownBy(() -> messages.browse(QUEUE, null, null, 0)).hasMessageContaining("from 1 to 10000");
    }

    @Test
    void anUpdateKeepsTheDeliveryCount() {
        String id = MessageStore.of(context()).add(QUEUE, "old");
        JMSContext context = transacted();
        next(context.createConsumer(QUEUE));
        context.rollback();

        MessageStore.of(context()).update(id, "new");

        assertThat(start().drain()).containsExactly("new#2");
    }

    @Test
    @Tag(TestStores.SQL)
    void whatWasSentWithinCanBeDeletedAsSoonAsItHasCommitted() throws Exception {
        MessageStore messages = MessageStore.of(context());
        try (java.sql.Connection connection = DriverManager.getConnection(store.get("storeUrl"))) {
            connection.setAutoCommit(false);
            for (int i = 0; i < 5; i++) {
                String id = messages.sendWithin(connection, QUEUE, "pay");
                connection.commit();
                assertThat(messages.delete(id)).isTrue();
            }
        }
    }

    @Test
    void aFactorysStoreLeavesItsClientIdToTheApplication() {
        JMSConsumer consumer = start("clientId", "app").factory.createContext().createConsumer(QUEUE);

        MessageStore.of(node.factory).add(QUEUE, "a");

        assertThat(rest(consumer)).containsExactly("a");
    }
}
