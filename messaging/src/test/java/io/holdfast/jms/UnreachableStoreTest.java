package io.holdfast.jms;

import static io.holdfast.testkit.Samples.xid;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.MultiStoreTransaction;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.multistore.Relocation;
import io.holdfast.internal.node.Branches;
import io.holdfast.internal.routing.Membership;
import io.holdfast.internal.routing.Placement;
import io.holdfast.internal.runtime.NodeHandle;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Register;
import io.holdfast.internal.work.ThreadScheduler;
import io.holdfast.testkit.FullSuite;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.Topic;
import jakarta.jms.TransactionRolledBackRuntimeException;
import jakarta.jms.XAJMSContext;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Relocations, transactions and leases, while some node cannot reach some store. */
@FullSuite
class UnreachableStoreTest extends OnStores {
    private static final Topic TOPIC = new HoldfastTopic("a.t");

    private final GatedStore.Gate gate = new GatedStore.Gate();

    @BeforeEach
    void hurry() {
        settings.put("leaseMillis", "1000");
    }

    @AfterEach
    @Override
    void closeNodes() {
        gate.closed.clear();
        super.closeNodes();
    }

    private void gated(String name, String destinations) {
        store(name, gate.url(TestNode.memoryDerby().get("storeUrl")), destinations);
    }

    private void asOperator(Consumer<Relocation> work) {
        try (NodeHandle share = NodeHandle.open(
                Settings.of(settings).with(Setting.NODE_NAME, "operator"), ThreadScheduler.onDaemonThreads())) {
            work.accept(share.relocation());
        }
    }

    private static TestNode inRole(String role, TestNode node) {
        await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(30))
                .until(() -> node.roles().values().stream().allMatch(role::equals));
        return node;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRelocationOutOfADestinationsOwnJournalIsResumedAndThenLetsTheJournalGo(boolean halfRecorded) {
        journal("own", "q");
        settings.put("stores.own.perDestination", "true");
        gated("b", "");
        try (TestNode node = start()) {
            send(node, "q", "1", "2", "3");
        }
        if (halfRecorded) {
            inStore(
                    "b",
                    store -> store.register()
                            .offer(List.of(new Placement(DestinationName.queue("q"), 2, "b", true).fact())));
        }
        gate.beforeWrite = change -> {
            throw new StoreException(StoreException.Kind.FULL, "disk full");
        };
        assertThatThrownBy(() -> asOperator(work -> work.relocate(DestinationName.queue("q"), "b")))
                .hasMessageContaining("disk full");
        gate.beforeWrite = change -> {};

        asOperator(work ->
                assertThat(work.relocate(DestinationName.queue("q"), "b")).isEqualTo(3));

        List<Register.Fact> facts = inStore("own", store -> store.register().all());
        assertThat(facts).allMatch(fact -> Membership.journalIn(fact).isEmpty());
        assertThat(drain(start(), "q")).containsExactly("1", "2", "3");
    }

    @Test
    void aStoreThatReplacesAnotherNeverTakesWhatWasRelocatedFromThat() {
        journal("a", "a.>");
        gated("b", "b.>");
        try (TestNode node = start()) {
            send(node, "a.q", "kept");
        }
        asOperator(work -> {
            work.relocate(DestinationName.queue("a.q"), "b");
            work.retire("a", (place, moved) -> {});
        });
        remove("a");
        journal("c", "a.>");

        gate.closed.add("n/b");
        try (TestNode node = start("nodeName", "n", "callTimeoutMillis", "1000")) {
            assertThatThrownBy(() -> send(node, "a.q", "refused")).hasMessageContainingAll("A new store", "store 'b'");
        }
        try (TestNode node = start()) {
            send(node, "a.new", "x");
        }
        try (TestNode node = start("nodeName", "n", "callTimeoutMillis", "1000")) {
            send(node, "a.newer", "x");
            assertThatThrownBy(() -> send(node, "a.q", "refused")).hasMessageContaining("store 'b'");
        }

        assertThat(drain(start(), "a.q")).containsExactly("kept");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aNodeThatWasCutOffDuringARelocationRefusesToGoOn(boolean neverReachedB) {
        gated("a", "a.>");
        gated("b", "b.>");
        try (TestNode earlier = start()) {
            send(earlier, "b.q", "x");
        }
        if (neverReachedB) {
            gate.closed.add("n/b");
        }
        TestNode node = start("nodeName", "n");
        JMSContext context = node.factory.createContext();
        context.createSharedDurableConsumer(TOPIC, "s").close();
        gate.closed.addAll(List.of("n/a", "n/b"));
        inRole("UNAVAILABLE", node);
        asOperator(work -> work.relocate(DestinationName.topic("a.t"), "b"));

        gate.closed.clear();

        inRole("MISCONFIGURED", node);
        assertThatThrownBy(() -> context.createProducer().send(TOPIC, "x")).hasMessageContaining("Restart it");
    }

    @Test
    void aNodeThatCannotBeMasterAlsoRefusesToGoOnAfterARelocation() {
        gated("a", "a.>");
        gated("b", "b.>");
        try (TestNode earlier = start()) {
            send(earlier, "a.q", "kept");
        }
        TestNode node = inRole("STANDBY", start("nodeName", "n", "canBeMaster", "false"));
        send(node, "a.q", "posted");
        gate.closed.addAll(List.of("n/a", "n/b"));
        inRole("UNAVAILABLE", node);
        for (String store : List.of("a", "b")) {
            await().atMost(Duration.ofSeconds(30))
                    .until(() -> inStore(store, open -> open.nodeList().live()), List::isEmpty);
        }
        asOperator(work -> work.relocate(DestinationName.queue("a.q"), "b"));

        gate.closed.clear();

        inRole("MISCONFIGURED", node);
        assertThatThrownBy(() -> send(node, "a.q", "stranded")).hasMessageContaining("Restart it");
        assertThat(drain(start(), "a.q")).containsExactly("kept", "posted");
    }

    @Test
    void aPublishThatWasFrozenDuringARelocationIsNotConfirmedAndNotLost() throws Exception {
        gated("a", "a.>");
        gated("b", "b.>");
        try (TestNode earlier = start()) {
            earlier.factory
                    .createContext()
                    .createSharedDurableConsumer(TOPIC, "s")
                    .close();
        }
        TestNode frozen = inRole("STANDBY", start("nodeName", "n", "canBeMaster", "false"));
        gate.beforePost = () -> {
            gate.beforePost = () -> {};
            gate.closed.addAll(List.of("n/a", "n/b"));
            for (String store : List.of("a", "b")) {
                await().atMost(Duration.ofSeconds(30))
                        .until(() -> inStore(store, open -> open.nodeList().live()), List::isEmpty);
            }
            asOperator(work -> work.relocate(DestinationName.topic("a.t"), "b"));
            gate.closed.clear();
        };

        assertThatThrownBy(() -> frozen.factory.createContext().createProducer().send(TOPIC, "late"))
                .hasMessageContainingAll("perhaps to the wrong store", "Restart it");

        frozen.close();
        Message letter =
                start().factory.createContext().createConsumer(queue("DLQ")).receive(TestNode.TIMEOUT_MILLIS);
        assertThat(letter.getBody(String.class)).isEqualTo("late");
        assertThat(letter.getStringProperty("HoldfastOrigin")).isEqualTo("a.t");
        assertThat(letter.getStringProperty("HoldfastReason")).contains("relocated");
    }

    @Test
    void aNodeThatStartsJustBeforeTheMoveIsRecordedStopsTheRelocation() {
        gated("a", "a.>");
        gated("b", "b.>");
        try (TestNode earlier = start()) {
            send(earlier, "a.q", "kept");
        }
        AtomicReference<TestNode> late = new AtomicReference<>();
        gate.beforeOffer = facts -> {
            if (facts.stream().anyMatch(fact -> fact.toString().contains("a.q"))) {
                gate.beforeOffer = later -> {};
                late.set(inRole("STANDBY", start("nodeName", "n", "canBeMaster", "false")));
                send(late.get(), "a.q", "posted");
                await().until(() -> inStore("a", open -> open.nodeList().live()).stream()
                        .anyMatch(entry -> entry.nodeName().equals("n")));
            }
        };

        assertThatThrownBy(() -> asOperator(work -> work.relocate(DestinationName.queue("a.q"), "b")))
                .hasMessageContaining("Node 'n' is running");

        late.get().close();
        asOperator(work -> work.relocate(DestinationName.queue("a.q"), "b"));
        assertThat(drain(start(), "a.q")).containsExactly("kept", "posted");
    }

    @Test
    void duplicateKeysMoveWithTheirDestination() {
        gated("a", "");
        journal("b", "b.>");
        Consumer<TestNode> pay = node -> node.factory
                .createContext()
                .createProducer()
                .setProperty("HoldfastDedupId", "pay-1")
                .send(queue("q"), "pay");
        try (TestNode node = start()) {
            pay.accept(node);
        }
        asOperator(work -> work.relocate(DestinationName.queue("q"), "b"));

        TestNode node = start();
        pay.accept(node);

        assertThat(drain(node, "q")).containsExactly("pay");
    }

    @Test
    void aLaterSendDoesNotPassAConfirmedPartWhoseStoreWasDown() {
        derby("a", "a.>");
        gated("b", "b.>");
        TestNode node = inRole("MASTER", start("nodeName", "n", "callTimeoutMillis", "2000", "leaseMillis", "30000"));
        gate.beforeWrite = change -> {
            if (!change.branches().settlements().isEmpty()) {
                gate.beforeWrite = later -> {};
                gate.closed.add("n/b");
            }
        };
        JMSContext context = node.factory.createContext(JMSContext.SESSION_TRANSACTED);
        context.createProducer().send(queue("a.q"), "x").send(queue("b.q"), "1");
        context.commit();
        assertThat(queuesIn("b")).isEmpty();

        gate.closed.clear();
        context.createProducer().send(queue("b.q"), "2");
        context.commit();

        assertThat(drain(node, "b.q")).containsExactly("1", "2");
    }

    @Test
    void aNodeWhoseIntentWasEndedWhileItWasSlowRollsBack() {
        derby("a", "a.>");
        gated("b", "b.>");
        TestNode node = inRole("MASTER", start("nodeName", "n", "leaseMillis", "30000"));
        JMSContext context = node.factory.createContext(JMSContext.SESSION_TRANSACTED);
        context.createProducer().send(queue("a.q"), "x").send(queue("b.q"), "x");
        try (NodeHandle same = NodeHandle.open(
                Settings.of(settings).with(Setting.NODE_NAME, "n").with(Setting.LEASE_MILLIS, "30000"),
                ThreadScheduler.onDaemonThreads())) {
            Branches decider = same.node().brokers().all().get(0).branches();
            gate.beforeWrite = change -> change.branches()
                    .prepares()
                    .forEach(part -> decider.settle(part.multiStore().idOf(MultiStoreTransaction.Step.INTENT), false)
                            .join());

            assertThatThrownBy(context::commit).isInstanceOf(TransactionRolledBackRuntimeException.class);
        }

        awaitNoBranches("a", "b");
        assertThat(List.of(drain(node, "a.q"), drain(node, "b.q"))).allMatch(List::isEmpty);
    }

    private static XAResource prepare(TestNode node, String queue) throws XAException {
        XAJMSContext context = node.factory.createXAContext();
        context.getXAResource().start(xid(queue), XAResource.TMNOFLAGS);
        context.createProducer().send(queue(queue), "x");
        context.getXAResource().end(xid(queue), XAResource.TMSUCCESS);
        context.getXAResource().prepare(xid(queue));
        return context.getXAResource();
    }

    @Test
    void aNodeWithoutTheJournalsRecoversUnlessItMayHaveABranchThere() throws XAException {
        journal("j", "j");
        gated("db", "");
        try (TestNode first = start("nodeName", "first")) {
            prepare(first, "j");
        }
        TestNode second = inRole("MASTER", start("nodeName", "second"));
        XAResource standby = prepare(inRole("STANDBY", start("nodeName", "first")), "q");

        assertThatThrownBy(() -> standby.recover(XAResource.TMSTARTRSCAN))
                .hasFieldOrPropertyWithValue("errorCode", XAException.XAER_RMFAIL);
        second.factory.createXAContext().getXAResource().commit(xid("j"), false);

        await().ignoreException(XAException.class)
                .untilAsserted(() ->
                        assertThat(standby.recover(XAResource.TMSTARTRSCAN)).containsExactly(xid("q")));
    }

    @Test
    void aJournalTakesBranchesAfterARestartWithItsDatabaseDown() throws XAException {
        journal("j", "j");
        gated("db", "");
        try (TestNode node = start("nodeName", "n")) {
            prepare(node, "j").commit(xid("j"), false);
        }
        gate.closed.add("n/db");

        TestNode node = start("nodeName", "n");
        prepare(node, "j").commit(xid("j"), false);

        assertThat(drain(node, "j")).containsExactly("x", "x");
    }

    @Test
    void aJournalTakesBranchesWhileTheFirstJournalIsDown() throws XAException, IOException {
        journal("j1", "j1");
        journal("j2", "j2");
        gated("db", "");
        try (TestNode node = start()) {
            send(node, "j2", "before");
        }
        store("j1", "journal:" + Files.createFile(folder.resolve("no-folder")), "j1");

        TestNode node = start();
        prepare(node, "j2").commit(xid("j2"), false);

        assertThat(drain(node, "j2")).containsExactly("before", "x");
    }

    @Test
    void aStoreThatBringsARelocatedDestinationAlongIsNamedUntilTheyAreTogether() {
        try (TestNode alone = start("storeUrl", "journal:" + folder.resolve("c"))) {
            send(alone, "a.q", "brought");
        }
        journal("a", "a.>");
        journal("b", "b.>");
        try (TestNode node = start()) {
            send(node, "a.q", "moved");
        }
        asOperator(work -> work.relocate(DestinationName.queue("a.q"), "b"));
        journal("c", "c.>");

        try (TestNode node = start()) {
            send(node, "c.q", "x");
            assertThatThrownBy(() -> send(node, "a.q", "x")).hasMessageContaining("is on record in both");
        }
        asOperator(work -> work.relocate(DestinationName.queue("a.q"), "b"));

        assertThat(drain(start(), "a.q")).containsExactly("moved", "brought");
    }
}
