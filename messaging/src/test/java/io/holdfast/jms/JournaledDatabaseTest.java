package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.store.Store;
import io.holdfast.testkit.Manual;
import io.holdfast.testkit.Master;
import io.holdfast.testkit.Samples;
import io.holdfast.testkit.StoreFixture;
import jakarta.jms.JMSConsumer;
import jakarta.jms.ResourceAllocationRuntimeException;
import jakarta.jms.Session;
import jakarta.jms.XAJMSContext;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Nodes with {@code journalDirectory}, on PostgreSQL. */
class JournaledDatabaseTest extends OnPostgres {
    @TempDir
    Path folder;

    private TestNode journaled(String name) {
        return start(
                "nodeName",
                name,
                "journalDirectory",
                folder.resolve(name).toString(),
                "segmentBytes",
                "1MiB",
                "checkpointMillis",
                "3600000",
                "leaseMillis",
                "1000");
    }

    @Test
    void whatWasConfirmedSurvivesAKill() throws Exception {
        Map<String, String> settings = new HashMap<>(store);
        settings.put("journalDirectory", folder.resolve("journal").toString());

        CrashTest.crashAndCheck(settings, "1000", folder);
    }

    @Test
    void aCleanStopFlushesAndClearsTheMarkSoThatAnyNodeTakesOver() throws Exception {
        TestNode master = journaled("a").awaitRole("MASTER");
        TestNode plain = start().awaitRole("STANDBY");
        plain.send("from the standby");
        await().until(() -> master.count("HF_MESSAGE") == 1);
        master.send("journaled");
        prepare(master, "in doubt");
        assertThat(master.count("HF_MESSAGE") + master.count("HF_BRANCH")).isOne();
        assertThat(master.count("HF_LEASE WHERE journal_node = 'a'")).isOne();

        master.close();

        plain.awaitRole("MASTER").factory.createXAContext().getXAResource().commit(Samples.xid("in doubt"), false);
        assertThat(plain.drain()).containsExactly("from the standby", "journaled", "in doubt");
        assertThat(plain.count("HF_LEASE WHERE journal_node IS NULL")).isOne();
    }

    @Test
    void aNodeWithoutTheJournalRefusesToTakeOverAndSaysWhy() throws Exception {
        Map<String, String> settings = new HashMap<>(store);
        settings.put("journalDirectory", folder.resolve("a").toString());
        try (StoreFixture crashing = new StoreFixture(settings)) {
            Store first = crashing.open();
            Master master = Master.takeOver(first, "a");
            first.leaseRow().extend(master.lease(), Duration.ZERO);
        }

        try (RecordedLog log = new RecordedLog()) {
            TestNode other = journaled("b");
            await().until(() ->
                    log.everything().contains("will not take over, since node 'a' has writes in its journalDirectory"));
            other.send("waits in the inbox");
            XAResource resource = other.factory.createXAContext().getXAResource();
            assertThatThrownBy(() -> resource.recover(XAResource.TMSTARTRSCAN))
                    .isInstanceOfSatisfying(
                            XAException.class, e -> assertThat(e.errorCode).isEqualTo(XAException.XAER_RMFAIL));

            journaled("a").awaitRole("MASTER").close();

            assertThat(TestNode.next(other.session(Session.AUTO_ACKNOWLEDGE).createConsumer(TestNode.QUEUE)))
                    .isEqualTo("waits in the inbox");
        }
    }

    @Test
    void theManualsStatementGivesUpALostJournalAndKeepsWhatTheDatabaseHas() throws Exception {
        TestNode before = start().awaitRole("MASTER");
        before.send("in the database");
        before.close();
        Map<String, String> settings = new HashMap<>(store);
        settings.put("journalDirectory", folder.resolve("lost").toString());
        try (StoreFixture crashing = new StoreFixture(settings)) {
            Store first = crashing.open();
            Master master = Master.takeOver(first, "a");
            master.add(Samples.ORDERS, Samples.message("in the journal"));
            first.leaseRow().extend(master.lease(), Duration.ZERO);
        }
        assertThat(before.count("HF_LEASE WHERE journal_node = 'a'")).isOne();

        before.update(Manual.blockUnder("docs/operations/journal.md", "A journal in front of a database"));

        assertThat(journaled("a").awaitRole("MASTER").drain()).containsExactly("in the database");
    }

    @Test
    void aStandbyIsShownTheBranchesInTheMastersJournalAndCanSettleThem() throws Exception {
        TestNode master = journaled("a").awaitRole("MASTER");
        XAResource standby =
                start().awaitRole("STANDBY").factory.createXAContext().getXAResource();

        prepare(master, "committed");
        standby.commit(Samples.xid("committed"), false);
        prepare(master, "listed");

        assertThat(standby.recover(XAResource.TMSTARTRSCAN)).containsExactly(Samples.xid("listed"));
        assertThatThrownBy(() -> standby.commit(Samples.xid("committed"), false))
                .isInstanceOfSatisfying(
                        XAException.class, e -> assertThat(e.errorCode).isEqualTo(XAException.XAER_NOTA));
        master.factory.createXAContext().getXAResource().rollback(Samples.xid("listed"));
        assertThat(master.drain()).containsExactly("committed");
    }

    private static void prepare(TestNode node, String text) throws XAException {
        XAJMSContext xa = node.factory.createXAContext();
        xa.getXAResource().start(Samples.xid(text), XAResource.TMNOFLAGS);
        xa.createProducer().send(TestNode.QUEUE, text);
        xa.getXAResource().end(Samples.xid(text), XAResource.TMSUCCESS);
        xa.getXAResource().prepare(Samples.xid(text));
    }

    @Test
    void whileTheDatabaseRefusesCheckpointsProducersAreRefusedAndConsumersGoOn() throws Exception {
        TestNode node = journaled("a").awaitRole("MASTER");
        node.update("ALTER TABLE HF_MESSAGE ADD CONSTRAINT no_room CHECK (seq < 0)");
        AtomicInteger sent = new AtomicInteger();

        assertThatThrownBy(() -> {
                    for (; sent.get() < 2000; sent.incrementAndGet()) {
                        node.send(".".repeat(15_000));
                    }
                })
                .isInstanceOf(ResourceAllocationRuntimeException.class)
                .hasMessageContaining("no_room");

        XAResource standby = start("callTimeoutMillis", "1000")
                .awaitRole("STANDBY")
                .factory
                .createXAContext()
                .getXAResource();
        assertThatThrownBy(() -> standby.recover(XAResource.TMSTARTRSCAN)).isInstanceOf(XAException.class);
        JMSConsumer consumer = node.factory.createContext().createConsumer(TestNode.QUEUE);
        IntStream.range(0, sent.get())
                .forEach(i -> assertThat(consumer.receiveNoWait()).isNotNull());
        node.send("taken");
    }

    @Test
    void aMasterThatIsCutOffFreesASharedFolderForTheStandby() throws Exception {
        String[] shared = {
            "journalDirectory",
            folder.toString(),
            "segmentBytes",
            "1MiB",
            "leaseMillis",
            "1000",
            "callTimeoutMillis",
            "3000"
        };
        TestNode master = start(Stream.concat(Stream.of(shared), Stream.of("storeUrl", proxiedUrl()))
                        .toArray(String[]::new))
                .awaitRole("MASTER");
        TestNode standby = start(shared).awaitRole("STANDBY");
        master.send("in the journal");

        proxy.stall();

        assertThat(standby.awaitRole("MASTER").drain()).containsExactly("in the journal");
    }
}
