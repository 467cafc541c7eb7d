package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.testkit.DatabaseServer;
import io.holdfast.testkit.Samples;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.jms.XAJMSContext;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One locked row holds up only its own messages. No call here may take a whole lock wait of the server's. */
@Timeout(120)
abstract class StuckRowContract {
    private static final Queue QUEUE = TestNode.QUEUE;
    private static final Queue INPUT = new HoldfastQueue("input");
    private static final Queue OTHER = new HoldfastQueue("other");

    /** So long that a call which waits out a lock fails the test. */
    private static final String ENDLESS = "600000";

    private final DatabaseServer running;
    private final Map<String, String> store;
    private final List<TestNode> nodes = new ArrayList<>();
    private java.sql.Connection outsider;

    StuckRowContract(DatabaseServer running) {
        this.running = running;
        this.store = new HashMap<>(running.newStore());
        store.putAll(Map.of("leaseMillis", ENDLESS, "callTimeoutMillis", ENDLESS));
    }

    @BeforeEach
    void connect() throws SQLException {
        outsider = DriverManager.getConnection(store.get("storeUrl"), running.user(), running.password());
        outsider.setTransactionIsolation(java.sql.Connection.TRANSACTION_READ_COMMITTED);
        outsider.setAutoCommit(false);
    }

    @AfterEach
    void close() throws SQLException {
        outsider.close();
        nodes.forEach(TestNode::close);
    }

    private TestNode start(String... overrides) {
        TestNode node = new TestNode(store, overrides);
        nodes.add(node);
        return node;
    }

    private void lock(String rows) throws SQLException {
        try (Statement sql = outsider.createStatement()) {
            assertThat(sql.executeQuery("SELECT 1 FROM " + rows + " FOR UPDATE").next())
                    .isTrue();
        }
    }

    private static <T> CompletableFuture<T> inBackground(Callable<T> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        Thread thread = new Thread(() -> {
            try {
                result.complete(work.call());
            } catch (Exception e) {
                result.completeExceptionally(e);
            }
        });
        thread.setDaemon(true);
        thread.start();
        return result;
    }

    /** For long enough that the stuck work is tried again meanwhile. */
    private static void assertFlows(TestNode sender, TestNode receiver) {
        try (JMSContext sending = sender.factory.createContext();
                JMSContext receiving = receiver.factory.createContext()) {
            JMSConsumer consumer = receiving.createConsumer(OTHER);
            await().pollInSameThread()
                    .during(Duration.ofMillis(1500))
                    .atMost(Duration.ofMinutes(1))
                    .until(() -> {
                        sending.createProducer().send(OTHER, "flows");
                        return OnContexts.next(consumer).equals("flows");
                    });
        }
    }

    private static XAResource prepare(TestNode node, boolean receives, String sent) throws XAException {
        XAJMSContext context = node.factory.createXAContext();
        context.getXAResource().start(Samples.xid("tx"), XAResource.TMNOFLAGS);
        if (receives) {
            context.createConsumer(INPUT).receive();
        }
        context.createProducer().send(QUEUE, sent);
        context.getXAResource().end(Samples.xid("tx"), XAResource.TMSUCCESS);
        context.getXAResource().prepare(Samples.xid("tx"));
        return context.getXAResource();
    }

    @Test
    void aMessagesRow() throws Exception {
        TestNode master = start().awaitRole("MASTER");
        master.send("locked");
        lock("HF_MESSAGE");

        CompletableFuture<List<String>> stuck = inBackground(master::drain);
        assertFlows(master, master);
        master.send("same queue");
        assertThat(master.drain()).containsExactly("same queue");

        assertThat(stuck).isNotDone();
        outsider.rollback();
        assertThat(stuck.get()).containsExactly("locked");
    }

    @ParameterizedTest(name = "on a standby: {0}")
    @ValueSource(booleans = {false, true})
    void aBranchsRow(boolean onStandby) throws Exception {
        TestNode master = start().awaitRole("MASTER");
        TestNode node = onStandby ? start().awaitRole("STANDBY") : master;
        XAResource resource = prepare(node, false, "in doubt");
        lock("HF_BRANCH");

        CompletableFuture<Boolean> stuck = inBackground(() -> {
            resource.commit(Samples.xid("tx"), false);
            return true;
        });
        assertFlows(node, master);

        assertThat(stuck).isNotDone();
        outsider.rollback();
        stuck.get();
        await().until(master::drain, List.of("in doubt")::equals);
    }

    @Test
    void aRowThatADecisionInTheInboxNeeds() throws Exception {
        TestNode master = start().awaitRole("MASTER");
        TestNode standby = start().awaitRole("STANDBY");
        master.factory.createContext().createProducer().send(INPUT, "in");
        prepare(master, true, "first");
        lock("HF_MESSAGE");

        standby.factory.createXAContext().getXAResource().commit(Samples.xid("tx"), false);
        standby.send("second");
        assertFlows(standby, master);
        master.send("from another node");
        assertThat(master.drain()).containsExactly("from another node");

        master.close();
        standby.awaitRole("MASTER").send("third");
        assertFlows(standby, standby);
        assertThat(standby.drain()).isEmpty();

        outsider.rollback();
        await().until(() -> standby.count("HF_INBOX") == 0);
        assertThat(standby.drain()).containsExactly("first", "second", "third");
    }

    @ParameterizedTest(name = "its consumer commits: {0}")
    @ValueSource(booleans = {false, true})
    void aGrantsRow(boolean commits) throws Exception {
        TestNode master = start().awaitRole("MASTER");
        TestNode standby = start().awaitRole("STANDBY");
        master.send("locked");
        JMSContext context = OnCluster.answerInTransaction(standby);
        lock("HF_GRANT WHERE seq > 0");

        CompletableFuture<Boolean> ending = inBackground(() -> {
            if (commits) {
                context.commit();
            } else {
                context.rollback();
            }
            return true;
        });
        assertFlows(master, standby);
        standby.send("same queue");
        assertThat(standby.drain()).containsExactly("same queue");
        assertThat(OnCluster.drain(master, OnCluster.REPLIES)).isEmpty();
        outsider.rollback();
        ending.get();

        JMSConsumer consumer = standby.factory.createContext().createConsumer(commits ? OnCluster.REPLIES : QUEUE);
        assertThat(OnContexts.next(consumer)).isEqualTo(commits ? "re locked" : "locked#2");
        await().until(() -> master.count("HF_MESSAGE") == 0);
    }

    @Test
    void theRowOfAMessageThatFallsDue() throws Exception {
        TestNode master = start().awaitRole("MASTER");
        JMSContext context = master.factory.createContext();
        context.createProducer().setDeliveryDelay(1500).send(QUEUE, "locked");
        lock("HF_MESSAGE WHERE priority < 0");

        context.createProducer().setDeliveryDelay(1500).send(QUEUE, "with it");
        JMSConsumer consumer = context.createConsumer(QUEUE);
        assertThat(OnContexts.next(consumer)).isEqualTo("with it");
        context.createProducer().setDeliveryDelay(100).send(QUEUE, "later");
        assertThat(OnContexts.next(consumer)).isEqualTo("later");

        outsider.rollback();
        assertThat(OnContexts.next(consumer)).isEqualTo("locked");
    }

    @Test
    void theRowsOfAMessageAndItsQueueAtATakeover() throws Exception {
        TestNode former = start("fastTakeover", "false").awaitRole("MASTER");
        JMSConsumer waiting =
                former.factory.createContext(JMSContext.SESSION_TRANSACTED).createConsumer(QUEUE);
        assertThat(waiting.receiveNoWait()).isNull();
        former.send("locked", "free");
        assertThat(List.of(OnContexts.next(waiting), OnContexts.next(waiting))).containsExactly("locked", "free");
        lock("HF_MESSAGE WHERE destination_id = 1 AND priority = 4 AND seq = 1");
        lock("HF_DESTINATION");

        former.update("UPDATE HF_LEASE SET expires_at = 1");
        TestNode master = start().awaitRole("MASTER");
        assertFlows(master, master);
        JMSConsumer consumer = master.factory.createContext().createConsumer(QUEUE);
        assertThat(OnContexts.next(consumer)).isEqualTo("free#2");

        outsider.rollback();
        assertThat(OnContexts.next(consumer)).isEqualTo("locked#2");
        master.send("new");
        assertThat(OnContexts.next(consumer)).isEqualTo("new");
    }
}
