package io.holdfast.jms;

import static io.holdfast.jms.TestNode.QUEUE;
import static io.holdfast.jms.XaProtocolTest.assertXaError;
import static io.holdfast.testkit.Samples.xid;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import jakarta.jms.JMSException;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import jakarta.jms.XAJMSContext;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;

/** Two nodes on one PostgreSQL. */
class FailoverTest extends OnPostgres {
    /** Only a release, or the test, ends this node's lease, and it does not look at the row meanwhile. */
    private TestNode startUnwatchful() {
        return start("leaseMillis", "3600000", "fastTakeover", "false");
    }

    private TestNode deposeBehindItsBack(TestNode master) throws SQLException {
        master.update("UPDATE HF_LEASE SET expires_at = 1");
        TestNode successor = start().awaitRole("MASTER");
        assertThat(master.attribute("Role"))
                .as("what the deposed node still believes")
                .isEqualTo("MASTER");
        return successor;
    }

    @Test
    void nodesThatStartTogetherOnAnEmptyDatabaseElectOneMaster() throws JMSException {
        List<TestNode> pair = List.of(start(), start());

        for (TestNode node : pair) {
            node.factory.createConnection().close();
        }

        assertThat(pair).extracting(node -> node.attribute("Role")).containsExactlyInAnyOrder("MASTER", "STANDBY");
        assertThat(pair.get(0).attribute("Master")).isEqualTo(pair.get(1).attribute("Master"));
    }

    @Test
    void theStandbyTakesOverWhenTheMasterStopsAndItsWaitingConsumerGoesOn() throws Exception {
        TestNode master = startUnwatchful();
        master.send("a", "b", "c");
        assertThat(TestNode.next(master.session(Session.AUTO_ACKNOWLEDGE).createConsumer(QUEUE)))
                .isEqualTo("a");
        TestNode standby = start("standbyConsumes", "false").awaitRole("STANDBY");
        assertThat(standby.drain()).isEmpty();
        standby.send("posted");
        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        standby.factory
                .createContext()
                .createConsumer(QUEUE)
                .setMessageListener(message -> heard.add(TestNode.show(message)));

        master.close();

        assertThat(List.of(heard.take(), heard.take(), heard.take())).containsExactly("b", "c", "posted");
        standby.send("d");
        assertThat(heard.take()).isEqualTo("d");
        assertThat(standby.attribute("Epoch")).isEqualTo(2L);
    }

    @Test
    void aDeposedMastersSendIsRefusedByTheFenceAndGoesThroughTheInbox() throws SQLException {
        // A standby that consumes would post a report too.
        TestNode former = start("leaseMillis", "3600000", "fastTakeover", "false", "standbyConsumes", "false")
                .awaitRole("MASTER");
        TestNode successor = deposeBehindItsBack(former);

        former.send("late");

        former.awaitRole("STANDBY");
        assertThat(former.query("SELECT last_batch FROM HF_WRITER"))
                .as("batches posted")
                .isOne();
        await().until(successor::drain, List.of("late")::equals);
    }

    @Test
    void aMessageThatBothNodesDeliveredIsConfirmedOnce() throws Exception {
        TestNode former = startUnwatchful();
        former.send("payment");
        Session stale = former.session(Session.SESSION_TRANSACTED);
        stale.createProducer(QUEUE).send(stale.createTextMessage("paid " + TestNode.next(stale.createConsumer(QUEUE))));
        TestNode successor = deposeBehindItsBack(former);
        Session fresh = successor.session(Session.SESSION_TRANSACTED);
        assertThat(TestNode.next(fresh.createConsumer(QUEUE))).isEqualTo("payment#2");

        assertThatThrownBy(stale::commit).isInstanceOf(TransactionRolledBackException.class);
        fresh.commit();

        assertThat(successor.query("SELECT COUNT(*) FROM HF_MESSAGE")).isZero();
    }

    @Test
    void aReceiveCannotBePreparedUnderALaterEpochOfTheSameNode() throws Exception {
        TestNode node = startUnwatchful();
        node.send("payment");
        XAJMSContext context = node.factory.createXAContext();
        context.getXAResource().start(xid("tx"), XAResource.TMNOFLAGS);
        assertThat(context.createConsumer(QUEUE).receiveNoWait()).isNotNull();
        context.getXAResource().end(xid("tx"), XAResource.TMSUCCESS);
        deposeBehindItsBack(node).close();
        node.send("finds the fence");
        await().until(() -> node.attribute("Epoch").equals(3L));

        assertXaError(XAException.XA_RBROLLBACK, () -> context.getXAResource().prepare(xid("tx")));

        node.send("last");
        assertThat(node.drain()).containsExactly("payment#2", "finds the fence", "last");
    }

    @Test
    void aMasterCutOffFromTheDatabaseIsReplacedAndReturnsAsAStandby() {
        TestNode former = start("storeUrl", proxiedUrl(), "leaseMillis", "2000");
        former.send("a");
        TestNode standby = start().awaitRole("STANDBY");

        proxy.cut();
        standby.awaitRole("MASTER");
        proxy.restore();

        former.awaitRole("STANDBY");
        assertThat(former.attribute("Master")).isEqualTo(standby.name);
        assertThat(standby.drain()).containsExactly("a");
    }

    @Test
    void aMasterFrozenWithTheLeaseRowIsEndedByItsSuccessorWhereNoTimeOutWouldFreeIt() throws Exception {
        TestNode former = start(
                        "storeUrl",
                        proxiedUrl(),
                        "leaseMillis",
                        "3600000",
                        "fastTakeover",
                        "false",
                        "callTimeoutMillis",
                        "600000")
                .awaitRole("MASTER");
        former.update("UPDATE HF_LEASE SET expires_at = 1");
        proxy.stallBeforeRequest(
                packet -> new String(packet, StandardCharsets.ISO_8859_1).contains("INSERT INTO HF_MESSAGE"));
        CompletableFuture<Void> frozenSend = CompletableFuture.runAsync(() -> former.send("frozen"));
        await().until(() -> TestNode.query(
                        store,
                        "SELECT COUNT(*) FROM pg_locks WHERE relation = CAST('HF_DESTINATION' AS regclass) AND mode = 'RowExclusiveLock'")
                == 1);

        TestNode successor = start().awaitRole("MASTER");

        proxy.restore();
        frozenSend.get();
        await().until(successor::drain, List.of("frozen")::equals);
    }

    @Test
    void aBatchThatOutlastsTheLeaseDoesNotCostAHealthyMasterItsRole() throws Exception {
        TestNode master = start("leaseMillis", "1000").awaitRole("MASTER");
        start().awaitRole("STANDBY");
        master.update("""
                CREATE FUNCTION slowly() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(2); RETURN NEW; END';
                CREATE TRIGGER slow BEFORE INSERT ON HF_MESSAGE FOR EACH ROW EXECUTE FUNCTION slowly()""");

        master.send("a", "b");

        assertThat(master.drain()).containsExactly("a", "b");
        assertThat(master.query("SELECT epoch FROM HF_LEASE")).isOne();
    }

    @Test
    void aPreparedBranchIsHeldByTheSuccessorAndSettledByItsOwnNodeAsAStandby() throws Exception {
        TestNode former = startUnwatchful();
        former.send("request");
        XAJMSContext context = former.factory.createXAContext();
        context.getXAResource().start(xid("tx"), XAResource.TMNOFLAGS);
        context.createProducer()
                .send(QUEUE, "reply to " + context.createConsumer(QUEUE).receiveBodyNoWait(String.class));
        context.getXAResource().end(xid("tx"), XAResource.TMSUCCESS);
        context.getXAResource().prepare(xid("tx"));
        TestNode successor = deposeBehindItsBack(former);
        XAResource onSuccessor = successor.factory.createXAContext().getXAResource();

        former.send("finds the fence");
        former.awaitRole("STANDBY");
        assertThat(context.getXAResource().recover(XAResource.TMSTARTRSCAN)).containsExactly(xid("tx"));
        assertThat(onSuccessor.isSameRM(context.getXAResource())).isFalse();
        await().until(successor::drain, List.of("finds the fence")::equals);

        context.getXAResource().commit(xid("tx"), false);

        assertXaError(XAException.XAER_NOTA, () -> onSuccessor.commit(xid("tx"), false));
        await().until(successor::drain, List.of("reply to request")::equals);
        assertThat(successor.query("SELECT COUNT(*) FROM HF_MESSAGE")).isZero();
    }
}
