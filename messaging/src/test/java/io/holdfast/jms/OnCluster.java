package io.holdfast.jms;

import static io.holdfast.jms.OnContexts.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import jakarta.jms.XAJMSContext;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** Gives each test an empty store, and closes the nodes that the test starts there. */
@Timeout(120)
abstract class OnCluster {
    static final Queue QUEUE = TestNode.QUEUE;
    static final Queue REPLIES = new HoldfastQueue("replies");
    static final Topic TOPIC = OnContexts.TOPIC;

    /** A lease so long that a test which waits for its end fails. */
    static final String ENDLESS = "3600000";

    /** The nodes that start later get what a test adds here. */
    final Map<String, String> store;

    private final Deque<TestNode> nodes = new ArrayDeque<>();

    OnCluster(Map<String, String> store) {
        this.store = new HashMap<>(store);
    }

    /** The newest go first, so that none takes over on its way out. */
    @AfterEach
    void closeNodes() {
        nodes.forEach(TestNode::close);
    }

    TestNode start(String... overrides) {
        TestNode node = new TestNode(store, overrides);
        nodes.push(node);
        return node;
    }

    TestNode master(String... overrides) {
        return start(overrides).awaitRole("MASTER");
    }

    TestNode standby(String... overrides) {
        return start(overrides).awaitRole("STANDBY");
    }

    static JMSContext context(TestNode node) {
        return node.factory.createContext();
    }

    static JMSContext transacted(TestNode node) {
        return node.factory.createContext(JMSContext.SESSION_TRANSACTED);
    }

    static JMSContext client(TestNode node, String id) {
        JMSContext context = context(node);
        context.setClientID(id);
        return context;
    }

    static List<String> numbered(int count) {
        return IntStream.range(0, count).mapToObj(i -> "m" + i).toList();
    }

    static void sendAll(TestNode node, List<String> texts) {
        try (JMSContext context = transacted(node)) {
            texts.forEach(text -> context.createProducer().send(QUEUE, text));
            context.commit();
        }
    }

    static List<String> take(JMSConsumer consumer, int count) {
        return Stream.generate(() -> next(consumer)).limit(count).toList();
    }

    static List<String> take(BlockingQueue<String> heard, int count) throws InterruptedException {
        List<String> texts = new ArrayList<>();
        while (texts.size() < count) {
            String text = heard.poll(TestNode.TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
            assertThat(text).as("what follows %s", texts).isNotNull();
            texts.add(text);
        }
        return texts;
    }

    static List<String> drain(TestNode node, Queue queue) {
        return node.drainMessages(queue).stream().map(TestNode::show).toList();
    }

    /** Drops the delivery counts, for messages that a master which died may have had in its memory. */
    static List<String> uncounted(List<String> shown) {
        return shown.stream().map(text -> text.replaceFirst("#\\d+$", "")).toList();
    }

    /** Receives a message and answers it to {@link #REPLIES}, in a branch that has ended and is not yet prepared. */
    static XAResource answerInBranch(TestNode node, Xid xid) throws XAException {
        XAJMSContext context = node.factory.createXAContext();
        context.getXAResource().start(xid, XAResource.TMNOFLAGS);
        try (JMSConsumer consumer = context.createConsumer(QUEUE)) {
            context.createProducer().send(REPLIES, "re " + next(consumer));
        }
        context.getXAResource().end(xid, XAResource.TMSUCCESS);
        return context.getXAResource();
    }

    /** Receives a message and answers it to {@link #REPLIES}, in a transaction that stays open. */
    static JMSContext answerInTransaction(TestNode node) {
        JMSContext context = transacted(node);
        context.createProducer().send(REPLIES, "re " + next(context.createConsumer(QUEUE)));
        return context;
    }

    static ConditionFactory soon() {
        return await().pollInSameThread()
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofMillis(TestNode.TIMEOUT_MILLIS));
    }
}
