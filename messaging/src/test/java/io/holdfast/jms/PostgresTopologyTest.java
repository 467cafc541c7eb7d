package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.testkit.PgBouncer;
import io.holdfast.testkit.PostgresServer;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** What may stand between the nodes and one PostgreSQL server. */
class PostgresTopologyTest extends OnPostgres {
    @Test
    void behindATransactionPoolerTheMasterStaysMasterThoughItsSessionIsAlwaysGone() throws Exception {
        try (PgBouncer pooler = PgBouncer.startOrSkip(server)) {
            String url = pooler.before(store.get("storeUrl"));
            TestNode master = start("storeUrl", url, "leaseMillis", "3000").awaitRole("MASTER");
            TestNode standby = start("storeUrl", url, "leaseMillis", "3000").awaitRole("STANDBY");

            Set<Long> sessions = new HashSet<>();
            await().atMost(Duration.ofSeconds(60)).until(() -> {
                sessions.add(TestNode.query(store, "SELECT holder_session FROM HF_LEASE"));
                return sessions.size() > 6;
            });
            standby.send("posted");
            await().until(master::drain, List.of("posted")::equals);
            assertThat(TestNode.query(store, "SELECT epoch FROM HF_LEASE")).isOne();

            master.send("kept");
            master.close();
            assertThat(standby.awaitRole("MASTER").drain()).containsExactly("kept");
            standby.close();
        }
    }

    @Test
    void whenTheDatabaseFailsOverToASynchronousReplicaEverySendArrivesOnceAndInOrder() throws Exception {
        try (PostgresServer primary = PostgresServer.startOrSkip();
                PostgresServer replica = primary.startSynchronousReplica()) {
            store = primary.newStore();
            String url = store.get("storeUrl")
                            .replace(":" + primary.port(), ":%d,127.0.0.1:%d".formatted(primary.port(), replica.port()))
                    + "?targetServerType=primary";
            String[] patient = {
                "storeUrl", url, "callTimeoutMillis", "60000", "fastTakeover", "false", "leaseMillis", "60000"
            };
            TestNode master = start(patient).awaitRole("MASTER");
            TestNode standby = start(patient).awaitRole("STANDBY");
            Sender direct = new Sender(master, "direct");
            Sender posting = new Sender(standby, "posted");
            direct.awaitMore();
            posting.awaitMore();

            primary.stop();
            replica.promote();

            direct.awaitMore();
            posting.awaitMore();
            List<String> sentDirectly = direct.finish();
            List<String> posted = posting.finish();
            await().until(() -> master.query("SELECT COUNT(*) FROM HF_INBOX") == 0);
            List<String> received = master.drain();
            assertThat(received).filteredOn(text -> text.startsWith("direct")).isEqualTo(sentDirectly);
            assertThat(received).filteredOn(text -> text.startsWith("posted")).isEqualTo(posted);
            nodes.forEach(TestNode::close);
        }
    }

    /** Sends without a pause. Any failure is the test's. */
    private static final class Sender {
        private final List<String> confirmed = new CopyOnWriteArrayList<>();
        private final CompletableFuture<Void> ended;
        private volatile boolean finishing;

        Sender(TestNode node, String name) {
            ended = CompletableFuture.runAsync(
                    () -> {
                        while (!finishing) {
                            String text = name + confirmed.size();
                            node.send(text);
                            confirmed.add(text);
                        }
                    },
                    task -> new Thread(task).start());
        }

        void awaitMore() {
            int wanted = confirmed.size() + 50;
            await().atMost(Duration.ofSeconds(60)).until(() -> confirmed.size() >= wanted || ended.isDone());
        }

        List<String> finish() {
            finishing = true;
            ended.join();
            return confirmed;
        }
    }
}
