package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.testkit.FaultProxy;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.PostgresServer;
import jakarta.jms.JMSContext;
import jakarta.jms.TransactionRolledBackRuntimeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Leases and outages, on table prefixes in one real database. Store {@code s0} is reached through a proxy. */
@FullSuite
class SeveralDatabasesTest extends OnStores {
    private static final List<String> STORES = List.of("s0", "s1", "s2", "s3");

    @AutoClose
    private static PostgresServer server;

    private FaultProxy proxy;

    @BeforeAll
    static void startServer() {
        server = PostgresServer.startOrSkip();
    }

    @BeforeEach
    void createStores() {
        proxy = FaultProxy.to(server.port());
        String url = server.createDatabase();
        settings.putAll(Map.of(
                "storeUser",
                server.user(),
                "storePassword",
                server.password(),
                "leaseMillis",
                "1500",
                "callTimeoutMillis",
                "5000"));
        for (String name : STORES) {
            store(
                    name,
                    name.equals("s0") ? url.replace(":" + server.port() + "/", ":" + proxy.port() + "/") : url,
                    name + ".>");
            settings.put("stores." + name + ".tablePrefix", name + "_");
        }
    }

    @AfterEach
    @Override
    void closeNodes() {
        proxy.restore();
        super.closeNodes();
        proxy.close();
    }

    private static List<String> mastered(TestNode node) {
        Map<String, String> roles = node.roles();
        return STORES.stream()
                .filter(store -> roles.get(store).equals("MASTER"))
                .toList();
    }

    private static void awaitLeases(int count, TestNode... nodes) {
        await().atMost(Duration.ofSeconds(60))
                .pollInterval(Duration.ofMillis(20))
                .until(() -> Stream.of(nodes)
                        .allMatch(node -> mastered(node).size() == count
                                && Set.of("MASTER", "STANDBY")
                                        .containsAll(node.roles().values())));
    }

    @Test
    void byDefaultOneNodeMastersEveryStoreAndSoDoesItsSuccessor() {
        List<TestNode> nodes = new ArrayList<>(List.of(start(), start(), start()));
        for (int round = 0; round < 2; round++) {
            await().atMost(Duration.ofSeconds(60))
                    .until(() -> nodes.stream().anyMatch(node -> mastered(node).equals(STORES)));
            TestNode master = nodes.stream()
                    .max(Comparator.comparing(node -> mastered(node).size()))
                    .orElseThrow();
            nodes.remove(master);
            STORES.forEach(store -> send(nodes.get(0), store + ".q", "from a standby"));
            STORES.forEach(store -> assertThat(next(master, store + ".q")).isEqualTo("from a standby"));
            master.close();
        }
    }

    @Test
    void spreadLeasesFollowTheNodesAndEachNodeSendsToEveryStore() {
        settings.put("spreadLeases", "true");
        TestNode first = start();
        awaitLeases(4, first);
        STORES.forEach(store -> send(first, store + ".in", "1"));
        TestNode second = start();
        awaitLeases(2, first, second);

        for (TestNode node : List.of(first, second)) {
            JMSContext context = node.factory.createContext(JMSContext.SESSION_TRANSACTED);
            for (String own : mastered(node)) {
                assertThat(TestNode.show(
                                context.createConsumer(queue(own + ".in")).receive(TestNode.TIMEOUT_MILLIS)))
                        .isEqualTo("1");
                STORES.forEach(store -> context.createProducer().send(queue(store + ".out"), own));
                context.commit();
            }
        }
        second.close();
        awaitLeases(4, first);
        for (String store : STORES) {
            assertThat(STORES.stream().map(unused -> next(first, store + ".out")))
                    .containsExactlyInAnyOrderElementsOf(STORES);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStoreThatIsDownOrHangsStopsNoOtherEvenAcrossARestart(boolean hangs) {
        settings.put("stores.s0.destinations", "s0.>, DLQ");
        TestNode node = start("maxDeliveries", "1");
        awaitLeases(4, node);
        send(node, "s0.q", "before");
        send(node, "s1.q", "doomed");
        if (hangs) {
            proxy.stall();
        } else {
            proxy.cut();
        }

        JMSContext context = node.factory.createContext(JMSContext.SESSION_TRANSACTED);
        context.createConsumer(queue("s1.q")).receive(TestNode.TIMEOUT_MILLIS);
        context.rollback();
        send(node, "s1.q", "1");
        send(node, "s2.new", "2");
        assertThat(List.of(next(node, "s1.q"), next(node, "s2.new"))).containsExactly("1", "2");
        context.close();
        CompletableFuture<Void> stopped = CompletableFuture.runAsync(node::close);
        TestNode restarted = start();
        send(restarted, "s3.new", "3");
        assertThat(next(restarted, "s3.new")).isEqualTo("3");

        proxy.restore();
        stopped.join();
        assertThat(List.of(next(restarted, "s0.q"), next(restarted, "DLQ"))).containsExactly("before", "doomed");
    }

    @Test
    void aTransactionThatNeedsAStoreWhichIsDownRollsBackInTheOthers() {
        settings.put("stores.s0.destinations", "down");
        TestNode node = start("callTimeoutMillis", "2000");
        await().atMost(Duration.ofSeconds(60)).until(() -> mastered(node).equals(STORES));
        send(node, "s1.in", "request");
        JMSContext context = node.factory.createContext(JMSContext.SESSION_TRANSACTED);
        XAResource resource = node.factory.createXAContext().getXAResource();
        context.createProducer()
                .send(queue("down"), context.createConsumer(queue("s1.in")).receiveBody(String.class));
        proxy.cut();

        assertThatThrownBy(context::commit).isInstanceOf(TransactionRolledBackRuntimeException.class);
        assertThat(next(node, "s1.in")).isEqualTo("request");
        assertThatThrownBy(() -> resource.recover(XAResource.TMSTARTRSCAN))
                .hasFieldOrPropertyWithValue("errorCode", XAException.XAER_RMFAIL)
                .hasMessageContaining("'s0'");
        proxy.restore();
        awaitLeases(4, node);
        awaitNoBranches("s0", "s1");
        assertThat(drain(node, "down")).isEmpty();
    }
}
