package io.holdfast.internal.cli;

import static io.holdfast.internal.cli.Traffic.NEWS;
import static io.holdfast.internal.cli.Traffic.ORDERS;
import static io.holdfast.internal.cli.Traffic.drain;
import static io.holdfast.internal.cli.Traffic.leaveInDoubt;
import static io.holdfast.internal.cli.Traffic.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreProvider;
import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.jms.HoldfastQueue;
import io.holdfast.jms.MessageStore;
import io.holdfast.testkit.Poster;
import io.holdfast.testkit.Samples;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.StreamMessage;
import jakarta.jms.XAJMSContext;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** What the frozen stores hold. Since those never change, neither does what is asserted of them. */
final class SampleStore {
    private static final String NODE = "specimen";
    private static final Queue BODIES = new HoldfastQueue("bodies \u00e9\ud83d\udce6");
    private static final Queue LATER = new HoldfastQueue("later");
    private static final Queue POSTED = new HoldfastQueue("posted");
    private static final Queue PAUSED = new HoldfastQueue("paused");
    private static final Queue DYING = new HoldfastQueue("dying");
    private static final Queue RETURNED = new HoldfastQueue("returned");
    private static final Queue KEYED = new HoldfastQueue("keyed");
    /** With a pair of stores, the second has this and the topic. */
    private static final Queue AWAY = new HoldfastQueue("away");

    private static final String TEXT = "gr\u00fc\u00df \ud83d\udce6";
    private static final String LARGE = "0123456789".repeat(2000);
    private static final String TWO_CHUNKS = "0123456789".repeat(53_000);
    private static final byte[] BYTES = {0, -1, 127, 0};
    private static final Map<String, Object> VALUES = Map.of(
            "flag", true, "tiny", (byte) 1, "small", (short) 2, "whole", 3, "big", 4L, "rough", 5.5f, "fine", 6.5,
            "text", TEXT);
    private static final Duration DELAY = Duration.ofDays(36_500);

    private SampleStore() {}

    static void fill(Cli given) throws JMSException, XAException {
        Cli cli = given.with("nodeName", NODE)
                .with("policies.once.destinations", "dying")
                .with("policies.once.maxDeliveries", "1");
        try (HoldfastConnectionFactory node = cli.startNode(NODE);
                JMSContext context = node.createContext()) {
            sendEveryBody(context);
            context.createProducer()
                    .setDeliveryDelay(DELAY.toMillis())
                    .setTimeToLive(2 * DELAY.toMillis())
                    .send(LATER, "in a century");
            context.createSharedDurableConsumer(NEWS, "all").close();
            context.createSharedDurableConsumer(NEWS, "second", "n = 1").close();
            send(node, NEWS, "first", LARGE);
            send(node, ORDERS, "to commit", "to roll back", "settled");
            leaveInDoubt(node, "commits", LARGE);
            leaveInDoubt(node, "rolls back", "never");
            leaveInDoubt(node, "settled", "by an operator");
            prepareOnBothStores(node);
            send(node, DYING, "dead");
            Traffic.kill(node, 1, own -> own.createConsumer(DYING));
            send(node, RETURNED, "again");
            try (JMSContext failing = node.createContext(JMSContext.SESSION_TRANSACTED)) {
                assertThat(failing.createConsumer(RETURNED).receive(Traffic.TIMEOUT_MILLIS))
                        .isNotNull();
                failing.rollback();
            }
            sendWithKey(context);
            send(node, PAUSED, "held");
            send(node, POSTED, "from the inbox");
        }
        cli.output("pause", "paused");
        moveToTheInbox(cli);
        cli.output("xa", "commit", Samples.xid("settled").toString());
    }

    private static void prepareOnBothStores(HoldfastConnectionFactory node) throws XAException {
        try (XAJMSContext context = node.createXAContext()) {
            XAResource resource = context.getXAResource();
            resource.start(Samples.xid("spans"), XAResource.TMNOFLAGS);
            context.createProducer().send(ORDERS, "here").send(AWAY, "there");
            resource.end(Samples.xid("spans"), XAResource.TMSUCCESS);
            resource.prepare(Samples.xid("spans"));
        }
    }

    private static void sendWithKey(JMSContext context) {
        context.createProducer().setProperty("HoldfastDedupId", "once").send(KEYED, "keyed");
    }

    private static List<String> dedupKeys(Cli cli) {
        try (Store store = firstStore(cli)) {
            return store.dedupKeys("", 10).stream().map(Change.DedupKey::key).toList();
        }
    }

    static Store firstStore(Cli cli) {
        Store store = StoreProvider.storeFor(
                Settings.of(cli.with("nodeName", NODE).settings()).ofEachStore().get(0));
        store.openAndUpgrade();
        return store;
    }

    private static void sendEveryBody(JMSContext context) throws JMSException {
        Message plain = context.createMessage();
        plain.setJMSCorrelationID("correlation");
        plain.setJMSType("type");
        plain.setJMSReplyTo(NEWS);
        plain.setStringProperty("JMSXGroupID", "group");
        for (String name : VALUES.keySet()) {
            plain.setObjectProperty(name, VALUES.get(name));
        }
        StreamMessage stream = context.createStreamMessage();
        stream.writeChar('c');
        stream.writeObject(BYTES);
        context.createProducer()
                .send(BODIES, TEXT)
                .send(BODIES, TWO_CHUNKS)
                .send(BODIES, BYTES)
                .send(BODIES, VALUES)
                .send(BODIES, (Serializable) new ArrayList<>(List.of(TEXT, 7)))
                .send(BODIES, stream)
                .setPriority(9)
                .send(BODIES, plain);
    }

    /** As if a standby had sent it, and no master had run since. */
    private static void moveToTheInbox(Cli cli) {
        DestinationName queue = DestinationName.queue("posted");
        Envelope message;
        try (Store store = firstStore(cli)) {
            message = store.page(queue, Message.DEFAULT_PRIORITY, 0, Long.MAX_VALUE, 1)
                    .get(0)
                    .envelope();
        }
        cli.output("purge", "posted", "--yes");
        try (Store store = firstStore(cli)) {
            new Poster("standby").post(store, InboxChange.of(new InboxEntry.Send(Samples.adds(queue, message))));
        }
    }

    /** Takes everything out, and so also shows that nothing else is there. */
    static void assertIsWhole(Cli cli) throws JMSException, XAException {
        List<String> keys = dedupKeys(cli);
        try (HoldfastConnectionFactory node = cli.startNode(NODE);
                JMSContext context = node.createContext()) {
            assertEveryBody(context.createConsumer(BODIES));
            assertDelayed(node);
            assertThat(context.createConsumer(POSTED).receiveBody(String.class, Traffic.TIMEOUT_MILLIS))
                    .isEqualTo("from the inbox");
            assertBranches(node);
            assertFailedDeliveries(node, context);
            assertThat(drain(node, KEYED)).containsExactly("keyed");
            // The key's window may have ended since, so what shows that it is understood is that a send makes no other.
            sendWithKey(context);
            sendWithKey(context);
            assertThat(drain(node, KEYED)).hasSizeLessThan(2);

            send(node, NEWS, "third", "fourth");
            assertThat(drain(node, "all")).containsExactly("first", LARGE, "third", "fourth");
            assertThat(drain(node, own -> own.createSharedDurableConsumer(NEWS, "second", "n = 1")))
                    .containsExactly(LARGE, "fourth");
            assertThat(drain(node, PAUSED)).isEmpty();
        }
        assertThat(dedupKeys(cli)).hasSize(1).isEqualTo(keys);
        cli.output("retry");
        assertThat(cli.output("receive", "dying").strip()).isEqualTo("dead");
        cli.output("resume", "paused");
        assertThat(cli.output("receive", "paused").strip()).isEqualTo("held");
        assertThat(cli.column("depth", "queues")).containsOnly("0");
        assertThat(cli.column("depth", "subscriptions")).containsExactly("0", "0");
        assertThat(cli.column("xid", "xa", "list")).isEmpty();
    }

    private static void assertEveryBody(JMSConsumer consumer) throws JMSException {
        Message plain = consumer.receiveNoWait();
        assertThat(plain.getJMSPriority()).isEqualTo(9);
        assertThat(plain.getJMSDestination()).isEqualTo(BODIES);
        assertThat(plain.getJMSCorrelationID()).isEqualTo("correlation");
        assertThat(plain.getJMSType()).isEqualTo("type");
        assertThat(plain.getJMSReplyTo()).isEqualTo(NEWS);
        assertThat(plain.getStringProperty("JMSXGroupID")).isEqualTo("group");
        for (String name : VALUES.keySet()) {
            assertThat(plain.getObjectProperty(name)).isEqualTo(VALUES.get(name));
        }
        assertThat(consumer.receiveBodyNoWait(String.class)).isEqualTo(TEXT);
        assertThat(consumer.receiveBodyNoWait(String.class)).isEqualTo(TWO_CHUNKS);
        assertThat(consumer.receiveBodyNoWait(byte[].class)).isEqualTo(BYTES);
        assertThat((Object) consumer.receiveBodyNoWait(Map.class)).isEqualTo(VALUES);
        assertThat(consumer.receiveBodyNoWait(Serializable.class)).isEqualTo(List.of(TEXT, 7));
        StreamMessage stream = (StreamMessage) consumer.receiveNoWait();
        assertThat(stream.readChar()).isEqualTo('c');
        assertThat(stream.readObject()).isEqualTo(BYTES);
    }

    private static void assertFailedDeliveries(HoldfastConnectionFactory node, JMSContext context) throws JMSException {
        Message returned = context.createConsumer(RETURNED).receiveNoWait();
        assertThat(returned.getBody(String.class)).isEqualTo("again");
        assertThat(returned.getIntProperty("JMSXDeliveryCount")).isEqualTo(2);
        Message dead = MessageStore.of(node)
                .browse(Traffic.DLQ, null, null, 1)
                .messages()
                .get(0);
        for (String name : List.of("HoldfastOrigin", "HoldfastOriginKey", "HoldfastOriginalId", "HoldfastReason")) {
            assertThat(dead.getStringProperty(name)).as(name).isNotBlank();
        }
    }

    private static void assertDelayed(HoldfastConnectionFactory node) throws JMSException {
        assertThat(drain(node, LATER)).isEmpty();
        MessageStore store = MessageStore.of(node);
        Message delayed = store.browse(LATER, null, null, 1).messages().get(0);
        assertThat(delayed.getBody(String.class)).isEqualTo("in a century");
        assertThat(delayed.getJMSDeliveryTime() - delayed.getJMSTimestamp()).isEqualTo(DELAY.toMillis());
        assertThat(delayed.getJMSExpiration() - delayed.getJMSTimestamp()).isEqualTo(2 * DELAY.toMillis());
        assertThat(store.delete(delayed.getJMSMessageID())).isTrue();
    }

    private static void assertBranches(HoldfastConnectionFactory node) throws XAException {
        XAResource resource = node.createXAContext().getXAResource();
        assertThat(resource.recover(XAResource.TMSTARTRSCAN))
                .extracting(Xid::getGlobalTransactionId)
                .containsExactlyInAnyOrder(
                        Samples.xid("commits").getGlobalTransactionId(),
                        Samples.xid("rolls back").getGlobalTransactionId(),
                        Samples.xid("spans").getGlobalTransactionId(),
                        Samples.xid("settled").getGlobalTransactionId());
        assertThat(await().until(() -> drain(node, ORDERS), texts -> !texts.isEmpty()))
                .containsExactly("by an operator");

        resource.commit(Samples.xid("commits"), false);
        resource.rollback(Samples.xid("rolls back"));
        assertThatThrownBy(() -> resource.rollback(Samples.xid("settled")))
                .isInstanceOfSatisfying(
                        XAException.class, e -> assertThat(e.errorCode).isEqualTo(XAException.XA_HEURCOM));
        resource.forget(Samples.xid("settled"));
        assertThat(drain(node, ORDERS)).containsExactly("to roll back", LARGE);
        assertThat(drain(node, AWAY)).isEmpty();
        resource.commit(Samples.xid("spans"), false);
        assertThat(await().until(() -> drain(node, AWAY), texts -> !texts.isEmpty()))
                .containsExactly("there");
        assertThat(await().until(() -> drain(node, ORDERS), texts -> !texts.isEmpty()))
                .containsExactly("here");
    }
}
