package io.holdfast.jms;

import static io.holdfast.testkit.Samples.xid;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.admin.Administration;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.transfer.Export;
import io.holdfast.internal.transfer.Import;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Consumers on a standby, with several stores, with a journal in front of the database, and during an export. */
abstract class ClusterStoreContract extends OnCluster {
    @TempDir
    Path folder;

    ClusterStoreContract(Map<String, String> store) {
        super(store);
    }

    private TestNode startAs(String role) {
        TestNode node = start();
        soon().until(() -> node.roles().values().stream().allMatch(role::equals));
        return node;
    }

    @Test
    void aTransactionOnAStandbyReceivesFromTwoStoresTogetherOrNotAtAll() throws XAException {
        store.putAll(Map.of("stores.b.tablePrefix", "B_", "stores.b.destinations", "replies"));
        TestNode master = startAs("MASTER");
        TestNode standby = startAs("STANDBY");
        master.send("a", "b");

        XAResource branch = answerInBranch(standby, xid("tx"));
        branch.prepare(xid("tx"));
        branch.commit(xid("tx"), false);
        JMSContext context = transacted(standby);
        List<JMSConsumer> both = List.of(context.createConsumer(QUEUE), context.createConsumer(REPLIES));
        assertThat(both).map(OnContexts::next).containsExactly("b", "re a");
        context.rollback();
        assertThat(both).map(OnContexts::next).containsExactly("b#2", "re a#2");
        context.createProducer().send(REPLIES, "last");
        context.commit();

        assertThat(drain(standby, REPLIES)).containsExactly("last");
        soon().until(() -> master.count("HF_MESSAGE") + master.count("B_MESSAGE") == 0);
    }

    @Test
    void aStandbyConsumesWhatIsOnlyInTheMastersJournalSoFar() throws Exception {
        TestNode master =
                master("journalDirectory", folder.toString(), "segmentBytes", "1MiB", "checkpointMillis", ENDLESS);
        TestNode standby = standby();
        master.send("a", "b", "c");
        assertThat(master.count("HF_MESSAGE")).isZero();

        answerInTransaction(standby).rollback();
        answerInTransaction(standby).commit();
        XAResource branch = answerInBranch(standby, xid("tx"));
        branch.prepare(xid("tx"));
        branch.commit(xid("tx"), false);

        assertThat(drain(standby, REPLIES)).containsExactly("re a#2", "re b");
        master.close();
        assertThat(standby.awaitRole("MASTER").drain()).containsExactly("c");
        assertThat(standby.count("HF_MESSAGE")).isZero();
    }

    /** With no master, the standby's commit and prepare stay in the inbox. */
    @Test
    void anExportLeavesOutWhatWasConsumedAndFlagsWhatIsOut() throws Exception {
        TestNode former = master();
        TestNode client = standby("canBeMaster", "false");
        former.send("consumed", "in doubt", "out", "waiting");
        JMSContext consuming = answerInTransaction(client);
        XAResource branch = answerInBranch(client, xid("tx"));
        answerInTransaction(client);
        former.close();
        consuming.commit();
        branch.prepare(xid("tx"));
        assertThat(client.count("HF_MESSAGE")).isEqualTo(4);

        try (TestNode node = new TestNode(exportAndImport())) {
            assertThat(node.drain()).containsExactly("out#2", "waiting");
            assertThat(drain(node, REPLIES)).containsExactly("re consumed");
            node.factory.createXAContext().getXAResource().rollback(xid("tx"));
            assertThat(node.drain()).containsExactly("in doubt#2");
        }
    }

    @Test
    void anExportHasTheRowsThatNoMasterHasSentYet() throws Exception {
        TestNode former = master();
        TestNode client = standby("canBeMaster", "false");
        former.send("stored");
        former.close();
        client.update(SqlSendContract.insert("inserted"));

        try (TestNode node = new TestNode(exportAndImport())) {
            assertThat(node.drain()).containsExactly("stored", "inserted");
        }
    }

    /** Returns the settings of the journal that took the import. */
    private Map<String, String> exportAndImport() throws Exception {
        Path file = folder.resolve("export");
        Export.run(Settings.of(store), file, messages -> {});
        Map<String, String> target = TestStores.journal(folder.resolve("target"));
        Settings settings = Settings.of(target);
        try (Administration admin = new Administration(settings, settings.ofEachStore())) {
            Import.run(admin, file, messages -> {});
        }
        return target;
    }
}
