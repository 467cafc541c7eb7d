package io.holdfast.jms;

import static io.holdfast.jms.TestNode.QUEUE;
import static io.holdfast.testkit.Samples.xid;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.holdfast.testkit.DatabaseServer;
import io.holdfast.testkit.FaultProxy;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.XAJMSContext;
import java.nio.charset.StandardCharsets;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Takeovers that depend on what the database shows of its sessions, and lets a node do about them. */
@Timeout(120)
abstract class TakeoverContract {
    private static final String ENDLESS = "3600000";

    private final List<TestNode> nodes = new ArrayList<>();
    private final DatabaseServer running;
    private final Map<String, String> store;
    private final FaultProxy proxy;
    private final String clearText;
    private final String endSession;

    TakeoverContract(DatabaseServer running, String clearText, String endSession) {
        this.running = running;
        this.store = running.newStore();
        this.proxy = FaultProxy.to(running.port());
        this.clearText = clearText;
        this.endSession = endSession;
    }

    /** Returns the statements that make the database read-only for Holdfast, or writable again. */
    abstract List<String> readOnly(boolean on, String database);

    String narrowBody() {
        return "ALTER TABLE HF_MESSAGE MODIFY body VARBINARY(1000)";
    }

    @AfterEach
    void closeNodes() {
        proxy.restore();
        nodes.forEach(TestNode::close);
        proxy.close();
    }

    private TestNode start(String... overrides) {
        TestNode node = new TestNode(store, overrides);
        nodes.add(node);
        return node;
    }

    private String proxiedUrl() {
        return store.get("storeUrl").replace(":" + running.port() + "/", ":" + proxy.port() + "/") + clearText;
    }

    private long query(String sql) throws SQLException {
        return TestNode.query(store, sql);
    }

    @ParameterizedTest
    @ValueSource(strings = {"lease", "row-lock"})
    void theEndOfTheMastersSessionsSparesTheWaitForItsLease(String locker) {
        start("storeUrl", proxiedUrl(), "leaseMillis", ENDLESS, "locker", locker)
                .awaitRole("MASTER")
                .send("a");
        TestNode standby = start("locker", locker).awaitRole("STANDBY");

        proxy.cut();

        assertThat(standby.awaitRole("MASTER").drain()).containsExactly("a");
    }

    @Test
    void thatCanBeTurnedOff() {
        start("storeUrl", proxiedUrl(), "leaseMillis", ENDLESS).awaitRole("MASTER");
        TestNode standby = start("fastTakeover", "false").awaitRole("STANDBY");

        proxy.cut();

        await().during(Duration.ofSeconds(2))
                .until(() -> standby.attribute("Role").equals("STANDBY"));
    }

    /** A transaction pooler does this: it ends the session on which the master last renewed, while the master lives. */
    @Test
    void aLiveMasterWhoseSessionKeepsEndingStaysMaster() throws SQLException {
        TestNode master = start("leaseMillis", ENDLESS).awaitRole("MASTER");
        start().awaitRole("STANDBY");

        for (int round = 0; round < 2; round++) {
            long session = query("SELECT holder_session FROM HF_LEASE");
            running.execute(store.get("storeUrl"), endSession.formatted(session));
            await().until(() -> query("SELECT holder_session FROM HF_LEASE") != session);
        }

        assertThat(query("SELECT epoch FROM HF_LEASE")).isOne();
        assertThat(master.attribute("Role")).isEqualTo("MASTER");
    }

    @ParameterizedTest
    @ValueSource(strings = {"lease", "row-lock"})
    void aMasterCutOffInsideATransactionIsTakenOverAndNoOtherSessionIsEnded(String locker) throws Exception {
        TestNode former = start(
                        "storeUrl", proxiedUrl(), "leaseMillis", "2000", "callTimeoutMillis", "60000", "locker", locker)
                .awaitRole("MASTER");
        former.send("a");
        TestNode standby = start("locker", locker).awaitRole("STANDBY");
        try (java.sql.Connection bystander =
                        DriverManager.getConnection(store.get("storeUrl"), running.user(), running.password());
                Statement sql = bystander.createStatement()) {
            bystander.setAutoCommit(false);
            sql.execute("UPDATE HF_LEASE SET inquiries = 1 WHERE id = 3");
            proxy.stallBeforeRequest(
                    packet -> new String(packet, StandardCharsets.ISO_8859_1).contains("INSERT INTO HF_MESSAGE"));
            CompletableFuture<Void> frozenSend = CompletableFuture.runAsync(() -> former.send("frozen"));

            standby.awaitRole("MASTER").send("b");
            assertThat(standby.drain()).containsExactly("a", "b");

            assertThat(bystander.isValid(5)).isTrue();
            proxy.restore();
            frozenSend.get(60, TimeUnit.SECONDS);
        }
        await().until(standby::drain, List.of("frozen")::equals);
        former.awaitRole("STANDBY");
    }

    @Test
    void aRowThatSomebodyElseHasLockedFailsOnlyItsOwnReceive() throws Exception {
        TestNode node = start("callTimeoutMillis", "2000").awaitRole("MASTER");
        node.send("a");
        try (java.sql.Connection other =
                        DriverManager.getConnection(store.get("storeUrl"), running.user(), running.password());
                Statement sql = other.createStatement()) {
            other.setTransactionIsolation(java.sql.Connection.TRANSACTION_READ_COMMITTED);
            other.setAutoCommit(false);
            sql.execute("UPDATE HF_MESSAGE SET sent_at = 1");
            assertThatThrownBy(node::drain).hasMessageContaining("callTimeoutMillis");

            await().pollInSameThread()
                    .atMost(Duration.ofSeconds(30))
                    .ignoreExceptionsInstanceOf(JMSRuntimeException.class)
                    .until(() -> {
                        node.factory.createContext().createProducer().send(new HoldfastQueue("other"), "b");
                        return true;
                    });
        }
    }

    @Test
    void aStandbyCutOffInsideADecisionDoesNotKeepTheMasterFromSettlingThatBranch() throws Exception {
        TestNode master = start().awaitRole("MASTER");
        XAJMSContext context = start("storeUrl", proxiedUrl(), "leaseMillis", "1000")
                .awaitRole("STANDBY")
                .factory
                .createXAContext();
        context.getXAResource().start(xid("tx"), XAResource.TMNOFLAGS);
        context.createProducer().send(QUEUE, "a");
        context.getXAResource().end(xid("tx"), XAResource.TMSUCCESS);
        context.getXAResource().prepare(xid("tx"));
        CompletableFuture<Void> stalled = new CompletableFuture<>();
        proxy.stallBeforeRequest(
                packet -> new String(packet, StandardCharsets.ISO_8859_1).contains("INSERT INTO HF_INBOX")
                        && stalled.complete(null));
        CompletableFuture<Throwable> cutOff = CompletableFuture.supplyAsync(
                () -> catchThrowable(() -> context.getXAResource().commit(xid("tx"), false)));
        stalled.get();

        master.factory.createXAContext().getXAResource().commit(xid("tx"), false);

        proxy.restore();
        assertThat(cutOff.get()).isInstanceOf(XAException.class);
        assertThat(master.drain()).containsExactly("a");
        assertThat(query("SELECT COUNT(*) FROM HF_INBOX")).isZero();
    }

    @Test
    void aReadOnlySpellFailsCallsInBoundedTimeAndPasses() {
        TestNode node = start("storeUrl", proxiedUrl(), "leaseMillis", "1000", "callTimeoutMillis", "1500")
                .awaitRole("MASTER");
        node.send("before");
        JMSContext context = node.factory.createContext();

        switchTo(true);
        try {
            node.awaitRole("UNAVAILABLE");
            assertThatThrownBy(() -> context.createProducer().send(QUEUE, "during"))
                    .hasFieldOrPropertyWithValue("errorCode", "UNAVAILABLE");
        } finally {
            switchTo(false);
        }

        node.awaitRole("MASTER").send("after");
        assertThat(node.drain()).containsExactly("before", "after");
    }

    private void switchTo(boolean readOnly) {
        String url = store.get("storeUrl");
        running.execute(url, readOnly(readOnly, url.replaceFirst(".*/", "")).toArray(String[]::new));
        proxy.cut();
        proxy.restore();
    }

    @Test
    void aMessageTooBigForItsColumnFailsAloneAndOnce() throws Exception {
        TestNode node = start().awaitRole("MASTER");
        node.update(narrowBody());
        List<CompletableFuture<Void>> sends = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            String text = i == 4 ? "x".repeat(2000) : "m" + i;
            sends.add(CompletableFuture.runAsync(() -> node.send(text), task -> new Thread(task).start()));
        }

        assertThatThrownBy(sends.remove(4)::join).cause().hasFieldOrPropertyWithValue("errorCode", "REJECTED");
        sends.forEach(CompletableFuture::join);
        assertThat(node.drain()).hasSize(7);
    }
}
