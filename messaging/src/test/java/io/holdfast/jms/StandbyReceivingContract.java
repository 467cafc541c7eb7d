package io.holdfast.jms;

import static io.holdfast.jms.OnContexts.next;
import static io.holdfast.jms.OnContexts.rest;
import static io.holdfast.testkit.Samples.xid;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.testkit.Samples;
import jakarta.jms.DeliveryMode;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A consumer on a standby gets from a queue what a consumer on the master would. */
abstract class StandbyReceivingContract extends OnCluster {
    private static final Queue DLQ = new HoldfastQueue("DLQ");
    private static final Queue EXPIRED = new HoldfastQueue("expired");

    private TestNode master;
    private TestNode standby;

    StandbyReceivingContract(Map<String, String> store) {
        super(store);
    }

    @BeforeEach
    void startPair() {
        store.putAll(Map.of("maxDeliveries", "4", "expiryQueue", "expired"));
        master = master();
        standby = standby();
    }

    @ParameterizedTest
    @ValueSource(ints = {JMSContext.AUTO_ACKNOWLEDGE, JMSContext.DUPS_OK_ACKNOWLEDGE})
    void anAutomaticReceiveIsFinal(int mode) {
        master.send("a", "b");

        assertThat(next(standby.factory.createContext(mode).createConsumer(QUEUE)))
                .isEqualTo("a");
        standby.close();

        assertThat(master.drain()).containsExactly("b");
        soon().until(() -> master.count("HF_MESSAGE") == 0);
    }

    @Test
    void acknowledgingCoversAllThatWasReceivedAndRecoverAndCloseRepeatTheRest() {
        master.send("a", "b", "c", "d");
        JMSContext context = standby.factory.createContext(JMSContext.CLIENT_ACKNOWLEDGE);
        JMSConsumer consumer = context.createConsumer(QUEUE);

        assertThat(take(consumer, 2)).containsExactly("a", "b");
        context.acknowledge();
        assertThat(next(consumer)).isEqualTo("c");
        context.recover();
        assertThat(take(consumer, 2)).containsExactly("c#2", "d");
        context.close();

        assertThat(take(context(master).createConsumer(QUEUE), 2)).containsExactly("c#3", "d#2");
        assertThat(master.drain()).isEmpty();
    }

    @Test
    void aLocalTransactionReceivesAndSendsTogetherOrNotAtAll() {
        master.send("a");

        JMSContext first = answerInTransaction(standby);
        assertThat(master.drain()).isEmpty();
        first.rollback();
        answerInTransaction(standby).commit();

        assertThat(drain(master, REPLIES)).containsExactly("re a#2");
        soon().until(() -> master.count("HF_MESSAGE") == 0);
    }

    @Test
    void aBranchEndsInOnePhaseOrTwoAndHidesItsMessageWhileInDoubt() throws XAException {
        master.send("a", "b");
        answerInBranch(standby, xid("unprepared")).rollback(xid("unprepared"));
        XAResource resource = answerInBranch(standby, xid("rolled back"));
        resource.prepare(xid("rolled back"));
        answerInBranch(standby, xid("one phase")).commit(xid("one phase"), true);

        assertThat(resource.recover(XAResource.TMSTARTRSCAN)).containsExactly(xid("rolled back"));
        assertThat(master.drain()).isEmpty();
        assertThat(standby.drain()).isEmpty();
        resource.rollback(xid("rolled back"));
        resource = answerInBranch(standby, xid("committed"));
        resource.prepare(xid("committed"));
        resource.commit(xid("committed"), false);

        assertThat(drain(standby, REPLIES)).containsExactly("re b", "re a#3");
        assertThat(resource.recover(XAResource.TMSTARTRSCAN)).isEmpty();
        soon().until(() -> master.count("HF_MESSAGE") == 0);
    }

    @Test
    void aListenerHearsInOrderAndGetsAgainWhatItFailedOn() throws InterruptedException {
        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        context(standby).createConsumer(QUEUE).setMessageListener(message -> {
            String text = TestNode.show(message);
            heard.add(text);
            if (text.equals("m20")) {
                throw new IllegalArgumentException("The listener fails on purpose");
            }
        });

        sendAll(master, numbered(40));

        List<String> expected = new ArrayList<>(numbered(40));
        expected.add(21, "m20#2");
        assertThat(take(heard, 41)).isEqualTo(expected);
    }

    @Test
    void aBrowserShowsBothKindsOfMessageInTheOrderOfDeliveryAndTakesNone() throws JMSException {
        JMSContext context = context(standby);
        context(master)
                .createProducer()
                .setDeliveryMode(DeliveryMode.NON_PERSISTENT)
                .send(QUEUE, "in memory");
        context.createProducer().setProperty("n", 1).send(QUEUE, "stored");
        context.createProducer().setProperty("n", 1).setPriority(9).send(QUEUE, "urgent");

        assertThat(browse(context.createBrowser(QUEUE))).containsExactly("urgent", "in memory", "stored");
        assertThat(browse(context.createBrowser(QUEUE, "n = 1"))).containsExactly("urgent", "stored");
        assertThat(standby.drain()).containsExactly("urgent", "in memory", "stored");
    }

    private static List<String> browse(QueueBrowser browser) throws JMSException {
        List<String> texts = new ArrayList<>();
        for (Enumeration<?> each = browser.getEnumeration(); each.hasMoreElements(); ) {
            texts.add(((Message) each.nextElement()).getBody(String.class));
        }
        return texts;
    }

    @Test
    void aSelectorChoosesAndTheUrgentGoFirst() {
        JMSProducer producer = context(master).createProducer();
        producer.setProperty("colour", "red").send(QUEUE, "red");
        producer.setProperty("colour", "blue").send(QUEUE, "blue");
        producer.setPriority(9).send(QUEUE, "urgent blue");

        assertThat(rest(context(standby).createConsumer(QUEUE, "colour = 'blue'")))
                .containsExactly("urgent blue", "blue");
        assertThat(standby.drain()).containsExactly("red");
    }

    @Test
    void aDelayedMessageComesWhenDueAndAnExpiredOneOnlyToTheExpiryQueue() throws JMSException {
        JMSContext context = context(standby);
        context.createProducer().setDeliveryDelay(3_600_000).send(QUEUE, "not yet");
        context.createProducer().setTimeToLive(1).send(QUEUE, "expired");
        context.createProducer().setDeliveryDelay(300).send(QUEUE, "due");
        JMSConsumer consumer = context.createConsumer(QUEUE);

        Message message = consumer.receive(TestNode.TIMEOUT_MILLIS);

        assertThat(System.currentTimeMillis()).isGreaterThanOrEqualTo(message.getJMSDeliveryTime());
        assertThat(TestNode.show(message)).isEqualTo("due");
        assertThat(consumer.receive(50)).isNull();
        assertThat(next(context.createConsumer(EXPIRED))).isEqualTo("expired");
    }

    @Test
    void aMessageThatAlwaysFailsIsCountedAcrossNodesAndEndsAsADeadLetter() throws JMSException {
        master.send("poison");
        List<String> seen = new ArrayList<>();

        for (TestNode node : List.of(standby, master, standby, standby)) {
            try (JMSContext context = transacted(node)) {
                seen.add(next(context.createConsumer(QUEUE)));
            }
        }

        assertThat(seen).containsExactly("poison", "poison#2", "poison#3", "poison#4");
        Message dead = context(standby).createConsumer(DLQ).receive(TestNode.TIMEOUT_MILLIS);
        assertThat(TestNode.show(dead)).isEqualTo("poison");
        assertThat(dead.getStringProperty("HoldfastOrigin")).isEqualTo("orders");
        assertThat(standby.drain()).isEmpty();
    }

    @Test
    void bodiesOfAnySizeAndEitherModeArriveWholeAndLeaveNothingBehind() throws JMSException {
        JMSContext context = transacted(standby);
        JMSConsumer consumer = context.createConsumer(QUEUE);

        for (TestNode sender : List.of(master, standby)) {
            for (int mode : new int[] {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT}) {
                for (int size : new int[] {1, 20_000, 700_000}) {
                    byte[] body = Samples.randomBytes(size).array();
                    context(sender)
                            .createProducer()
                            .setDeliveryMode(mode)
                            .setProperty("size", size)
                            .send(QUEUE, body);

                    Message message = consumer.receive(TestNode.TIMEOUT_MILLIS);
                    assertThat(message.getBody(byte[].class)).isEqualTo(body);
                    assertThat(List.of(message.getJMSDeliveryMode(), message.getIntProperty("size")))
                            .containsExactly(mode, size);
                    context.commit();
                }
            }
        }

        soon().until(() -> master.count("HF_MESSAGE") + master.count("HF_CHUNK") == 0);
    }

    @Test
    void aMessageThatIsNotPersistentComesBackAfterARollback() {
        context(master)
                .createProducer()
                .setDeliveryMode(DeliveryMode.NON_PERSISTENT)
                .send(QUEUE, "a");

        answerInTransaction(standby).rollback();
        answerInTransaction(standby).commit();

        assertThat(drain(master, REPLIES)).containsExactly("re a#2");
        assertThat(master.drain()).isEmpty();
    }

    @Test
    void receiveNoWaitGetsWhatASendOnAnyNodeHasReturnedFor() {
        List<TestNode> all = List.of(master, standby, standby());
        for (TestNode receiver : all) {
            JMSConsumer consumer = context(receiver).createConsumer(QUEUE);
            for (TestNode sender : all) {
                for (int mode : new int[] {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT}) {
                    context(sender).createProducer().setDeliveryMode(mode).send(QUEUE, "a");

                    assertThat(rest(consumer))
                            .as("from node %d to node %d in mode %d", all.indexOf(sender), all.indexOf(receiver), mode)
                            .containsExactly("a");
                }
            }
        }
    }

    @Test
    void messagesAreChangedByIdAloneOrInATransactionUnlessAConsumerHasThem() throws JMSException {
        MessageStore messages = MessageStore.of(standby.factory);
        String out = messages.add(QUEUE, "out");
        String changed = messages.add(QUEUE, "old");
        String deleted = messages.add(QUEUE, "doomed");
        String kept = messages.add(QUEUE, "kept");
        JMSContext holding = answerInTransaction(standby());

        assertThat(messages.update(changed, "new")).isTrue();
        assertThat(messages.find(changed).orElseThrow().getBody(String.class)).isEqualTo("new");
        assertThat(messages.delete(deleted)).isTrue();
        assertThat(messages.find(deleted)).isEmpty();
        assertThat(messages.delete(deleted)).isFalse();
        assertThatThrownBy(() -> messages.delete(out)).hasMessageContaining("being delivered");
        JMSContext context = transacted(standby);
        assertThat(MessageStore.of(context).delete(kept)).isTrue();
        assertThatThrownBy(() -> MessageStore.of(master.factory).delete(kept))
                .isInstanceOf(IllegalStateRuntimeException.class);
        context.rollback();
        holding.commit();

        assertThat(messages.browse(QUEUE, null, null, 10).messages())
                .map(TestNode::show)
                .containsExactly("new", "kept");
        assertThat(standby.drain()).containsExactly("new", "kept");
    }
}
