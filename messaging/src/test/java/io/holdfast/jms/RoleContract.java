package io.holdfast.jms;

import static io.holdfast.jms.OnContexts.next;
import static io.holdfast.testkit.Samples.xid;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The settings that limit a node's part, and consumers whose master changes. */
abstract class RoleContract extends OnCluster {
    RoleContract(Map<String, String> store) {
        super(store);
    }

    @Test
    void aNodeThatCannotBeMasterLeavesAFreeLeaseAloneAndConsumesOnceThereIsAMaster() throws Exception {
        TestNode client = standby("canBeMaster", "false", "leaseMillis", "500");
        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        context(client).createConsumer(QUEUE).setMessageListener(message -> heard.add(TestNode.show(message)));
        client.send("a");

        soon().during(Duration.ofSeconds(1)).until(() -> client.query("SELECT MAX(epoch) FROM HF_LEASE") == 0);
        assertThat(heard).isEmpty();
        master();

        assertThat(take(heard, 1)).containsExactly("a");
        assertThat(client.attribute("Takeovers")).isEqualTo(0L);
    }

    @Test
    void aStandbyThatDoesNotConsumeSendsRefusesByTheMastersNameAndReceivesOnceItIsMaster() throws SQLException {
        TestNode master = master();
        TestNode standby = standby("standbyConsumes", "false");
        String id = MessageStore.of(master.factory).add(QUEUE, "a");
        JMSContext context = context(standby);
        context.createSharedDurableConsumer(TOPIC, "s").close();
        JMSConsumer waiting = context.createConsumer(QUEUE);
        standby.send("b");

        assertThat(waiting.receiveNoWait()).isNull();
        assertThat(waiting.receive(100)).isNull();
        for (Runnable call : List.<Runnable>of(
                context::createTemporaryQueue,
                context::createTemporaryTopic,
                () -> context.createConsumer(TOPIC),
                () -> context.createSharedConsumer(TOPIC, "s"),
                () -> context.createSharedDurableConsumer(TOPIC, "s", "other = 1"),
                () -> context.unsubscribe("s"),
                () -> MessageStore.of(context).delete(id))) {
            assertThatThrownBy(call::run)
                    .hasMessageContaining(master.name)
                    .hasFieldOrPropertyWithValue("errorCode", "NOT_MASTER");
        }
        assertThat(master.count("HF_GRANT")).isZero();
        master.close();

        assertThat(take(waiting, 2)).containsExactly("a", "b");
    }

    @Test
    void workOnAStandbyEndsWhileThereIsNoMasterAndTheNextMasterRepeatsNone() throws XAException {
        TestNode former = master();
        TestNode client = standby("canBeMaster", "false");
        former.send("a", "b", "c", "d");
        JMSContext committed = answerInTransaction(client);
        XAResource branch = answerInBranch(client, xid("tx"));
        JMSContext rolledBack = answerInTransaction(client);

        former.close();
        committed.commit();
        branch.prepare(xid("tx"));
        branch.commit(xid("tx"), false);
        rolledBack.rollback();
        TestNode master = master();

        assertThat(take(context(client).createConsumer(QUEUE), 2)).containsExactly("c#2", "d");
        assertThat(drain(master, REPLIES)).containsExactly("re a", "re b");
        soon().until(() -> master.count("HF_MESSAGE") == 0);
    }

    @ParameterizedTest(name = "commits: {0}")
    @ValueSource(booleans = {true, false})
    void aTransactionSpansItsOwnNodesTakeover(boolean commits) {
        TestNode former = master();
        TestNode node = standby();
        former.send("a", "b", "c");
        JMSContext context = transacted(node);
        JMSConsumer consumer = context.createConsumer(QUEUE);
        assertThat(next(consumer)).isEqualTo("a");

        former.close();
        node.awaitRole("MASTER");
        assertThat(next(consumer)).isEqualTo("b");
        settle(context, commits);

        assertThat(node.drain()).isEqualTo(commits ? List.of("c") : List.of("a#2", "b#2", "c"));
        soon().until(() -> node.count("HF_MESSAGE") + node.count("HF_GRANT") == 0);
    }

    @Test
    void aTimedReceiveWhoseTimeIsUpBeforeItAsksReturnsNullWhileThereIsNoMaster() throws Exception {
        MessageConsumer consumer = standby("canBeMaster", "false", "callTimeoutMillis", "10000")
                .session(Session.AUTO_ACKNOWLEDGE)
                .createConsumer(QUEUE);
        FutureTask<Message> receive = new FutureTask<>(() -> consumer.receive(1));
        Thread receiver = new Thread(receive);

        // The consumer's monitor holds the call up after its time has begun to run.
        synchronized (consumer) {
            receiver.start();
            soon().during(Duration.ofMillis(20)).until(() -> receiver.getState() == Thread.State.BLOCKED);
        }

        assertThat(receive.get()).isNull();
    }

    private static void settle(JMSContext context, boolean commits) {
        if (commits) {
            context.commit();
        } else {
            context.rollback();
        }
    }

    @ParameterizedTest(name = "commits: {0}")
    @ValueSource(booleans = {true, false})
    void aLargeGrantThatAMasterHasInheritedLeavesNoChunks(boolean commits) throws SQLException {
        TestNode former = master();
        TestNode client = standby("canBeMaster", "false");
        context(former)
                .createProducer()
                .setDeliveryMode(DeliveryMode.NON_PERSISTENT)
                .send(QUEUE, "x".repeat(100_000));
        JMSContext context = transacted(client);
        assertThat(next(context.createConsumer(QUEUE))).hasSize(100_000);
        former.close();
        TestNode master = master();
        assertThat(master.count("HF_CHUNK")).isPositive();

        settle(context, commits);

        soon().until(() -> master.count("HF_GRANT") + master.count("HF_CHUNK") == 0);
    }

    @ParameterizedTest(name = "commits: {0}")
    @ValueSource(booleans = {true, false})
    void aDamagedGrantStopsNoTakeoverAndItsMessageIsConsumedOnce(boolean commits) throws SQLException {
        TestNode former = master();
        TestNode client = standby("canBeMaster", "false");
        former.send("a", "b");
        JMSContext context = answerInTransaction(client);
        former.close();
        client.update("UPDATE HF_GRANT SET content = ?", new byte[] {127, 1, 2, 3, 4});

        TestNode master = master();
        assertThat(master.drain()).containsExactly("b");
        settle(context, commits);

        assertThat(next(context(master).createConsumer(commits ? REPLIES : QUEUE)))
                .isEqualTo(commits ? "re a" : "a#2");
        soon().until(() -> master.count("HF_MESSAGE") + master.count("HF_GRANT") == 0);
    }
}
