package io.holdfast.jms;

import static io.holdfast.jms.OnContexts.next;
import static io.holdfast.jms.OnContexts.rest;
import static io.holdfast.testkit.Samples.xid;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.testkit.DatabaseServer;
import io.holdfast.testkit.FaultProxy;
import jakarta.jms.Destination;
import jakarta.jms.InvalidClientIDRuntimeException;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Consumers on several nodes, while real processes are killed or frozen and the database goes away. */
abstract class NodeFaultContract extends OnCluster {
    private static final String SHORT = "4000";

    private final DatabaseServer running;
    private final String clearText;
    private final List<ChildNode> children = new ArrayList<>();

    @TempDir
    Path folder;

    /** @param clearText the end of a URL with which a proxy can read each statement */
    NodeFaultContract(DatabaseServer running, String clearText) {
        super(running.newStore());
        this.running = running;
        this.clearText = clearText;
    }

    @AfterEach
    void killChildren() {
        children.forEach(ChildNode::close);
    }

    private ChildNode child(String role, String... overrides) throws IOException {
        ChildNode child = new ChildNode(store, folder, overrides);
        children.add(child);
        child.tell("await " + role);
        return child;
    }

    private static void awaitNothingLeft(TestNode node) {
        soon().until(() ->
                node.count("HF_MESSAGE") + node.count("HF_GRANT WHERE seq > 0") + node.count("HF_BRANCH") == 0);
    }

    @Test
    void aKilledConsumersMessagesGoToOthersFlaggedAndInTheirGroupsOrderWithNoWaitForItsLease() throws Exception {
        store.put("leaseMillis", ENDLESS);
        TestNode master = master();
        context(master)
                .createProducer()
                .setProperty("JMSXGroupID", "g")
                .send(QUEUE, "a")
                .send(QUEUE, "b");
        ChildNode victim = child("STANDBY");
        assertThat(victim.ask("answer")).isEqualTo("a");
        JMSConsumer other = context(standby()).createConsumer(QUEUE);
        assertThat(rest(other)).isEmpty();

        victim.signal("KILL");

        assertThat(take(other, 2)).containsExactly("a#2", "b");
        awaitNothingLeft(master);
    }

    @Test
    void aKilledExclusiveConsumerThatHeldNothingLeavesItsQueueWhenItsLeaseEnds() throws Exception {
        store.put("exclusive", "true");
        TestNode master = master();
        master.send("a", "b");
        ChildNode victim = child("STANDBY", "leaseMillis", SHORT);
        assertThat(victim.ask("answer")).isEqualTo("a");
        victim.tell("commit");
        assertThat(master.drain()).isEmpty();

        victim.signal("KILL");

        assertThat(next(context(standby()).createConsumer(QUEUE))).isEqualTo("b");
    }

    /** The victim holds a message, so it has shown only moments before that it lives. */
    @ParameterizedTest(name = "the id is claimed on the master: {0}")
    @ValueSource(booleans = {false, true})
    void aKilledNodesClientIdIsFreeForItsRestartAndItsTemporaryQueueIsGone(boolean onMaster) throws Exception {
        store.put("leaseMillis", ENDLESS);
        TestNode master = master();
        ChildNode victim = child("STANDBY", "nodeName", "app");
        victim.tell("client app");
        victim.tell("ask");
        master.send("a");
        assertThat(victim.ask("answer")).isEqualTo("a");
        Destination temporary = master.drainMessages(REPLIES).get(0).getJMSReplyTo();
        assertThatThrownBy(() -> client(master, "app")).isInstanceOf(InvalidClientIDRuntimeException.class);

        victim.close();

        assertThat(client(onMaster ? master : standby("nodeName", "app"), "app").getClientID())
                .isEqualTo("app");
        assertThatThrownBy(() -> context(master).createProducer().send(temporary, "late"))
                .isInstanceOf(InvalidDestinationRuntimeException.class);
    }

    @Test
    void aConsumerThatWasFrozenPastItsLeaseCannotCommitWhatAnotherHasGot() throws Exception {
        TestNode master = master();
        TestNode standby = standby();
        master.send("a");
        ChildNode sleeper = child("STANDBY", "leaseMillis", SHORT);
        assertThat(sleeper.ask("answer")).isEqualTo("a");

        sleeper.signal("STOP");
        JMSContext other = answerInTransaction(standby);
        sleeper.signal("CONT");

        assertThat(sleeper.ask("commit")).isEqualTo("TransactionRolledBackRuntimeException");
        other.commit();
        master.send("b");
        assertThat(sleeper.ask("answer")).isEqualTo("b");
        sleeper.tell("commit");
        assertThat(drain(master, REPLIES)).containsExactly("re a#2", "child's re b");
        awaitNothingLeft(master);
    }

    @ParameterizedTest
    @ValueSource(strings = {"KILL", "STOP"})
    void transactionsOnOtherNodesCommitBeforeAndAfterALostMasterIsReplaced(String signal) throws Exception {
        ChildNode former = child("MASTER", "leaseMillis", SHORT);
        TestNode client = standby("canBeMaster", "false");
        client.send("a", "b", "c", "d");
        JMSContext early = answerInTransaction(client);
        XAResource branch = answerInBranch(client, xid("tx"));
        JMSContext late = answerInTransaction(client);

        former.signal(signal);
        early.commit();
        branch.prepare(xid("tx"));
        branch.commit(xid("tx"), false);
        TestNode master = master();
        if (signal.equals("STOP")) {
            former.signal("CONT");
            former.tell("await STANDBY");
        }

        assertThat(uncounted(master.drain())).containsExactly("d");
        late.commit();
        assertThat(uncounted(drain(client, REPLIES))).containsExactly("re a", "re b", "re c");
        awaitNothingLeft(master);
    }

    @ParameterizedTest
    @ValueSource(strings = {"KILL", "STOP"})
    void busyConsumersRepeatNothingAndNoCommitFailsWhenTheMasterIsLost(String signal) throws Exception {
        ChildNode former = child("MASTER", "leaseMillis", SHORT);
        List<TestNode> others = List.of(standby(), standby());
        List<String> texts = numbered(400);
        sendAll(others.get(0), texts);
        BlockingQueue<String> outcomes = new LinkedBlockingQueue<>();
        for (TestNode node : others) {
            JMSContext context = transacted(node);
            context.createConsumer(QUEUE).setMessageListener(message -> {
                String text = TestNode.show(message);
                context.createProducer().send(REPLIES, text);
                Throwable failure = catchThrowable(context::commit);
                outcomes.add(failure == null ? text : failure.toString());
            });
        }
        List<String> committed = new ArrayList<>(take(outcomes, 100));

        former.signal(signal);
        committed.addAll(take(outcomes, 300));

        assertThat(uncounted(committed)).containsExactlyInAnyOrderElementsOf(texts);
        assertThat(uncounted(drain(others.get(0), REPLIES))).containsExactlyInAnyOrderElementsOf(texts);
        awaitNothingLeft(others.get(0));
        assertThat(outcomes).isEmpty();
    }

    @ParameterizedTest(name = "commits: {0}")
    @ValueSource(booleans = {true, false})
    void aThirdNodeSettlesABranchWhoseNodeAndMasterHaveDied(boolean commits) throws Exception {
        ChildNode former = child("MASTER", "leaseMillis", SHORT);
        ChildNode preparer = child("STANDBY", "canBeMaster", "false", "leaseMillis", SHORT);
        TestNode client = standby("canBeMaster", "false");
        client.send("a", "b");
        preparer.tell("prepare tx");

        former.close();
        preparer.close();
        TestNode master = master();

        soon().until(() -> master.count("HF_GRANT WHERE seq > 0") == 0);
        assertThat(uncounted(client.drain())).containsExactly("b");
        assertThat(drain(master, REPLIES)).isEmpty();
        XAResource resource =
                (commits ? client : master).factory.createXAContext().getXAResource();
        assertThat(resource.recover(XAResource.TMSTARTRSCAN)).containsExactly(xid("tx"));
        if (commits) {
            resource.commit(xid("tx"), false);
        } else {
            resource.rollback(xid("tx"));
        }

        assertThat(drain(client, REPLIES)).isEqualTo(commits ? List.of("re a") : List.of());
        assertThat(client.drain()).isEqualTo(commits ? List.of() : List.of("a#2"));
        awaitNothingLeft(master);
    }

    /** A link has a thread of its own in the proxy, so the COMMIT of another link does not match. */
    private static Predicate<byte[]> commitOfMark() {
        Set<Thread> marking = new HashSet<>();
        return packet -> {
            String text = new String(packet, StandardCharsets.ISO_8859_1);
            if (text.contains("UPDATE HF_GRANT")) {
                marking.add(Thread.currentThread());
            }
            return marking.contains(Thread.currentThread())
                    && (text.toUpperCase(Locale.ROOT).contains("COMMIT") || packet.length < 60);
        };
    }

    @ParameterizedTest(name = "the commit arrived: {0}")
    @ValueSource(booleans = {true, false})
    void aConsumersCommitThatIsCutOffTakesEffectOnce(boolean arrived) throws SQLException {
        TestNode master = master();
        master.send("a", "b");
        try (FaultProxy proxy = FaultProxy.to(running.port());
                TestNode standby = standby(
                        "storeUrl",
                        store.get("storeUrl").replace(":" + running.port() + "/", ":" + proxy.port() + "/")
                                + clearText)) {
            JMSContext context = answerInTransaction(standby);
            if (arrived) {
                proxy.cutAfterRequest(commitOfMark());
            } else {
                proxy.cutBeforeRequest(commitOfMark());
            }

            context.commit();

            assertThat(master.query("SELECT SUM(inquiries) FROM HF_WRITER"))
                    .as("outcomes read from the store")
                    .isOne();
            assertThat(standby.drain()).containsExactly("b");
            assertThat(drain(standby, REPLIES)).containsExactly("re a");
            awaitNothingLeft(master);
        }
    }

    @Test
    void standbysConsumeAgainAfterTheDatabaseWasAwayForLongerThanTheLease() throws Exception {
        store.put("leaseMillis", SHORT);
        TestNode master = master();
        TestNode listening = standby("canBeMaster", "false");
        TestNode working = standby("canBeMaster", "false");
        master.send("held");
        JMSContext open = answerInTransaction(working);
        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        client(listening, "app").createConsumer(QUEUE).setMessageListener(message -> heard.add(TestNode.show(message)));
        JMSConsumer subscriber = context(working).createConsumer(TOPIC);

        running.stop();
        try {
            Stream.of(master, listening, working).forEach(node -> node.awaitRole("UNAVAILABLE"));
        } finally {
            running.start();
        }
        master.awaitRole("MASTER");
        Stream.of(listening, working).forEach(node -> node.awaitRole("STANDBY"));

        open.rollback();
        assertThat(take(heard, 1)).containsExactly("held#2");
        working.send("after");
        assertThat(take(heard, 1)).containsExactly("after");
        assertThat(rest(subscriber)).isEmpty();
        context(listening).createProducer().send(TOPIC, "news");
        assertThat(next(subscriber)).isEqualTo("news");
        assertThatThrownBy(() -> client(working, "app")).isInstanceOf(InvalidClientIDRuntimeException.class);
        awaitNothingLeft(master);
    }
}
