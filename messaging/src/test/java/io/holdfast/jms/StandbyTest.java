package io.holdfast.jms;

import static io.holdfast.jms.TestNode.QUEUE;
import static io.holdfast.jms.XaProtocolTest.assertXaError;
import static io.holdfast.testkit.Samples.xid;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.store.Store;
import io.holdfast.testkit.Master;
import io.holdfast.testkit.Poster;
import io.holdfast.testkit.Samples;
import io.holdfast.testkit.StoreFixture;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.XAJMSContext;
import java.nio.charset.StandardCharsets;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What works on a node that is not master, through the inbox. */
class StandbyTest extends OnPostgres {
    private static final Queue DLQ = new HoldfastQueue("DLQ");

    private static List<String> numbered(int count) {
        return IntStream.range(0, count).mapToObj(i -> "m" + i).toList();
    }

    private static List<String> take(TestNode master, int count) throws JMSException {
        List<String> taken = new ArrayList<>();
        try (Session session = master.session(Session.AUTO_ACKNOWLEDGE)) {
            MessageConsumer consumer = session.createConsumer(QUEUE);
            while (taken.size() < count) {
                taken.add(TestNode.next(consumer));
            }
        }
        return taken;
    }

    /** Makes the tables, and keeps every node a standby until {@link #freeLease}. */
    private TestNode standbyWithNoMaster(String... overrides) throws SQLException {
        TestNode first = start().awaitRole("MASTER");
        first.close();
        first.update(
                "UPDATE HF_LEASE SET holder = 'absent', holder_process = '1', holder_instance = '1', holder_session = NULL, expires_at = 9e15");
        return start(overrides).awaitRole("STANDBY");
    }

    private static void freeLease(TestNode node) throws SQLException {
        node.update("UPDATE HF_LEASE SET expires_at = 1");
        node.awaitRole("MASTER");
    }

    @Test
    void sendsAndTransactionsArriveOnceAndARollbackNever() throws Exception {
        TestNode master = start().awaitRole("MASTER");
        TestNode standby = start().awaitRole("STANDBY");
        String large = "x".repeat(700_000);

        standby.send("plain", large);
        try (JMSContext context = standby.factory.createContext(JMSContext.SESSION_TRANSACTED)) {
            context.createProducer().send(QUEUE, "rolled back");
            context.rollback();
            context.createProducer().send(QUEUE, "first").send(QUEUE, "second");
            context.commit();
        }

        assertThat(take(master, 4)).containsExactly("plain", large, "first", "second");
        assertThat(master.drain()).isEmpty();
        standby.close();
        assertThat(master.query("SELECT (SELECT COUNT(*) FROM HF_INBOX) + (SELECT COUNT(*) FROM HF_WRITER)"))
                .isZero();
    }

    @Test
    void branchesArePreparedListedAndSettled() throws Exception {
        TestNode master = start().awaitRole("MASTER");
        XAJMSContext context = start().awaitRole("STANDBY").factory.createXAContext();
        XAResource resource = context.getXAResource();
        for (String name : List.of("rolled back", "committed", "one phase")) {
            resource.start(xid(name), XAResource.TMNOFLAGS);
            context.createProducer().send(QUEUE, name);
            resource.end(xid(name), XAResource.TMSUCCESS);
        }
        resource.prepare(xid("rolled back"));
        resource.prepare(xid("committed"));
        assertThat(resource.recover(XAResource.TMSTARTRSCAN)).hasSize(2);
        assertXaError(XAException.XAER_PROTO, () -> resource.commit(xid("committed"), true));
        assertThat(master.drain()).isEmpty();

        resource.rollback(xid("rolled back"));
        resource.commit(xid("committed"), false);
        resource.commit(xid("one phase"), true);

        assertThat(take(master, 2)).containsExactly("committed", "one phase");
        assertThat(resource.recover(XAResource.TMSTARTRSCAN)).isEmpty();
        assertXaError(XAException.XAER_NOTA, () -> resource.commit(xid("rolled back"), false));
    }

    @Test
    void aProducerKeepsItsOrderWhenItsNodeBecomesMaster() throws Exception {
        TestNode node = standbyWithNoMaster();
        List<String> texts = numbered(40);
        node.send(texts.subList(0, 20).toArray(String[]::new));
        node.update("""
                CREATE FUNCTION slowly() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.02); RETURN OLD; END';
                CREATE TRIGGER slow BEFORE DELETE ON HF_INBOX FOR EACH ROW EXECUTE FUNCTION slowly()""");
        // One row that cannot be read makes the drain go row by row, so that a direct send could come between.
        node.update("INSERT INTO HF_INBOX VALUES ('0', 1, 1, 'x')");

        freeLease(node);
        node.send(texts.subList(20, 40).toArray(String[]::new));

        assertThat(node.drain()).isEqualTo(texts);
    }

    @ParameterizedTest(name = "the commit arrived: {0}")
    @ValueSource(booleans = {true, false})
    void aPostWhoseCommitIsCutOffIsStoredOnce(boolean arrived) throws Exception {
        TestNode master = start().awaitRole("MASTER");
        TestNode standby =
                start("storeUrl", proxiedUrl(), "leaseMillis", "3600000").awaitRole("STANDBY");
        standby.send("a");
        Predicate<byte[]> commit = OutageTest.commitAfter("INSERT INTO HF_INBOX");
        if (arrived) {
            proxy.cutAfterRequest(commit);
        } else {
            proxy.cutBeforeRequest(commit);
        }

        standby.send("b", "c");

        assertThat(master.query("SELECT inquiries FROM HF_WRITER"))
                .as("outcomes read from the store")
                .isOne();
        assertThat(take(master, 3)).containsExactly("a", "b", "c");
    }

    @ParameterizedTest(name = "after {0} posts")
    @ValueSource(ints = {0, 1})
    void aPostWhoseCounterIsDroppedBeforeItsOutcomeIsKnownIsNotRepeated(int earlier) throws Exception {
        TestNode master = start().awaitRole("MASTER");
        TestNode standby = start("storeUrl", proxiedUrl(), "leaseMillis", "3600000", "callTimeoutMillis", "1000")
                .awaitRole("STANDBY");
        List<String> expected = new ArrayList<>(numbered(earlier));
        expected.forEach(standby::send);
        // As if another node cleared up, just as this one came back from a day's silence.
        master.update("""
                CREATE FUNCTION clear_up() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN DELETE FROM HF_WRITER WHERE inquiries > 0; RETURN NULL; END';
                CREATE TRIGGER dropped AFTER UPDATE ON HF_WRITER FOR EACH ROW EXECUTE FUNCTION clear_up()""");
        proxy.cutAfterRequest(OutageTest.commitAfter("INSERT INTO HF_INBOX"));

        assertThatThrownBy(() -> standby.send("in doubt")).hasMessageContaining("may or may not");
        standby.send("last");

        expected.addAll(List.of("in doubt", "last"));
        assertThat(take(master, expected.size())).isEqualTo(expected);
    }

    @Test
    void aWriterWhoseCounterIsHeldOrLostIsReplacedInOrder() throws Exception {
        TestNode node = standbyWithNoMaster("callTimeoutMillis", "1000");
        node.send("a");
        node.update("DELETE FROM HF_WRITER");
        node.send("b");
        try (java.sql.Connection orphan =
                        DriverManager.getConnection(store.get("storeUrl"), server.user(), server.password());
                Statement sql = orphan.createStatement()) {
            orphan.setAutoCommit(false);
            sql.execute("UPDATE HF_WRITER SET inquiries = 1");

            await().pollInSameThread()
                    .atMost(Duration.ofMinutes(1))
                    .ignoreExceptionsInstanceOf(JMSRuntimeException.class)
                    .until(() -> {
                        node.send("c");
                        return true;
                    });
        }

        freeLease(node);
        node.send("d");
        assertThat(node.drain()).containsExactly("a", "b", "c", "d");
    }

    @Test
    void aRowThatCannotBeReadOrAppliedIsDeadLetteredAndTheRestFlows() throws Exception {
        TestNode node = standbyWithNoMaster();
        node.send("damaged", "of a later format", "too long for the column", "fine");
        node.update("""
                UPDATE HF_INBOX SET content = set_byte(content, 40, get_byte(content, 40) # 1) WHERE post_no = 1;
                UPDATE HF_INBOX SET content = set_byte(content, 0, 9) WHERE post_no = 2;
                INSERT INTO HF_DESTINATION VALUES (1, '%s', 'Q', 'orders', 0);
                ALTER TABLE HF_MESSAGE ADD CONSTRAINT narrow CHECK (destination_id <> 1 OR body_length < 24)""".formatted(DestinationName.queue("orders").digest()));

        freeLease(node);

        assertThat(take(node, 1)).containsExactly("fine");
        List<Message> dead = node.drainMessages(DLQ);
        assertThat(dead).hasSize(3);
        assertThat(dead.get(0).getStringProperty("HoldfastReason")).contains("checksum");
        assertThat(new String(dead.get(0).getBody(byte[].class), StandardCharsets.ISO_8859_1))
                .contains("damaged");
        assertThat(dead.get(1).getStringProperty("HoldfastReason")).contains("format 9");
        assertThat(dead.get(2).getBody(String.class)).isEqualTo("too long for the column");
        assertThat(dead.get(2).getStringProperty("HoldfastOrigin")).isEqualTo("orders");
        assertThat(node.query("SELECT COUNT(*) FROM HF_INBOX")).isZero();
    }

    @Test
    void twoNodesWithOneNameHaveOneMasterAndAWarning() {
        try (RecordedLog log = new RecordedLog()) {
            TestNode first = start("nodeName", "twin", "leaseMillis", "2000").awaitRole("MASTER");
            // Another URL, or the two factories would share one node.
            TestNode second = start("nodeName", "twin", "leaseMillis", "2000", "storeUrl", proxiedUrl());
            second.send("a");

            await().until(first::drain, List.of("a")::equals);
            await().untilAsserted(() -> assertThat(log.everything()).contains("also called 'twin'", "is a standby"));
        }
    }

    @Test
    void aBranchOfAnotherServerWithThisOnesIdentifierIsHiddenWhileItLivesAndBlocksRecoveryOnceItDoesNot()
            throws Exception {
        Xid twins = narayanaXid(com.arjuna.ats.arjuna.coordinator.TxControl.getXANodeName());
        Xid strangers = narayanaXid("stranger");
        TestNode twin = start("leaseMillis", "2000").awaitRole("MASTER");
        XAJMSContext context = twin.factory.createXAContext();
        for (Xid xid : List.of(twins, strangers)) {
            context.getXAResource().start(xid, XAResource.TMNOFLAGS);
            context.createProducer().send(QUEUE, "a");
            context.getXAResource().end(xid, XAResource.TMSUCCESS);
            context.getXAResource().prepare(xid);
        }
        XAResource resource =
                start().awaitRole("STANDBY").factory.createXAContext().getXAResource();
        assertThat(context.getXAResource().recover(XAResource.TMSTARTRSCAN))
                .containsExactlyInAnyOrder(twins, strangers);

        try (RecordedLog log = new RecordedLog()) {
            Xid[] shown = await().ignoreException(XAException.class)
                    .until(() -> resource.recover(XAResource.TMSTARTRSCAN), Objects::nonNull);
            assertThat(shown).containsExactly(strangers);
            assertThat(log.errors()).singleElement().asString().contains(twin.name, "node-identifier");
        }

        twin.close();
        assertXaError(XAException.XAER_RMFAIL, () -> resource.recover(XAResource.TMSTARTRSCAN));
    }

    @Test
    void aNodeUnderANewNameIsNotGivenAShortListWhileItsLastRunStillLooksLive() throws Exception {
        Xid own = narayanaXid(com.arjuna.ats.arjuna.coordinator.TxControl.getXANodeName());
        try (StoreFixture lastRun = new StoreFixture(store)) {
            Store direct = lastRun.open();
            direct.nodeList().announce(Master.holder("node-a"), Master.TERM);
            new Poster("w")
                    .post(
                            direct,
                            InboxChange.prepare(Samples.branch(BranchId.of(own), List.of(), Samples.message("a"))));
        }
        TestNode renamed = start().awaitRole("MASTER");
        await().until(() -> renamed.query("SELECT COUNT(*) FROM HF_MEMBER") == 2);

        assertThatThrownBy(
                        () -> renamed.factory.createXAContext().getXAResource().recover(XAResource.TMSTARTRSCAN))
                .hasFieldOrPropertyWithValue("errorCode", XAException.XAER_RMFAIL)
                .hasMessageContainingAll("node-a", "nodeName");
    }

    /** Made by Narayana itself, so that a change to its layout shows here. */
    private static Xid narayanaXid(String identifier) {
        String own = com.arjuna.ats.arjuna.coordinator.TxControl.getXANodeName();
        com.arjuna.ats.arjuna.coordinator.TxControl.setXANodeName(identifier);
        try {
            return BranchId.of(new com.arjuna.ats.jta.xa.XidImple(new com.arjuna.ats.arjuna.common.Uid(), true, null));
        } finally {
            com.arjuna.ats.arjuna.coordinator.TxControl.setXANodeName(own);
        }
    }
}
