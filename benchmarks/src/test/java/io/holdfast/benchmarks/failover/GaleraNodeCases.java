package io.holdfast.benchmarks.failover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.jms.HoldfastQueue;
import io.holdfast.testkit.GaleraCluster;
import io.holdfast.testkit.GaleraMember;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Queue;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Whole nodes, while members die, return and lose each other. */
abstract class GaleraNodeCases {
    private static final Queue QUEUE = new HoldfastQueue("orders");

    private final GaleraCluster cluster;
    private String database;

    GaleraNodeCases(GaleraCluster cluster) {
        this.cluster = cluster;
    }

    @BeforeEach
    void createDatabase() throws SQLException {
        cluster.mend();
        database = cluster.createDatabase();
    }

    @Test
    void membersDieAndReturnUnderLoadAndEachEndsWithEveryMessage() throws Exception {
        String audited = cluster.member(2).url(database) + "?sessionVariables=wsrep_sync_wait=1";
        try (Cluster nodes = new Cluster(
                cluster.store(audited),
                url(0, 2, 1),
                url(1, 2, 0),
                Duration.ofSeconds(5),
                Path.of("target/logs/galera"))) {
            boolean masterIsA = nodes.awaitSteady().name().equals("a");
            GaleraMember mastersMember = cluster.member(masterIsA ? 0 : 1);
            GaleraMember standbysMember = cluster.member(masterIsA ? 1 : 0);

            assertThat(sessionsOn(mastersMember)).isNotEmpty();
            assertThat(sessionsOn(standbysMember)).isNotEmpty();
            mastersMember.kill();
            nodes.awaitSteady();
            cluster.mend();
            nodes.awaitSteady();

            standbysMember.wipe();
            nodes.awaitSteady();
            cluster.mend();
            nodes.stop();

            List<List<String>> copies = new ArrayList<>();
            for (GaleraMember member : cluster.members()) {
                member.catchUp();
                copies.add(
                        member.run("SELECT CONCAT_WS(' ', seq, message_id, MD5(body)) FROM %s.HF_MESSAGE ORDER BY seq"
                                .formatted(database)));
            }
            Account.Balance balance = nodes.balance();
            System.out.println("Galera: " + balance);

            assertThat(balance.findings()).isEmpty();
            assertThat(balance.checkedForOrder()).isPositive();
            assertThat(copies.get(2)).hasSizeGreaterThanOrEqualTo(balance.confirmed());
            assertThat(copies).containsOnly(copies.get(2));
        }
    }

    @Test
    void withoutQuorumSendsFailClearlyAndLaterResume() throws Exception {
        Properties settings = new Properties();
        settings.putAll(cluster.store(url(0, 1, 2)));
        settings.put("leaseMillis", "2000");
        settings.put("callTimeoutMillis", "2000");
        try (HoldfastConnectionFactory factory = new HoldfastConnectionFactory(settings)) {
            sendWhenServed(factory, "before");

            // The node's own member still takes connections, but the quorum is with the other two.
            cluster.member(0).isolate();
            sendWhenServed(factory, "by the majority");

            cluster.member(1).isolate();
            for (GaleraMember member : cluster.members()) {
                until(() -> member.status("wsrep_cluster_status").equals("non-Primary"));
            }
            await().pollInSameThread()
                    .atMost(Cluster.TIMEOUT)
                    .untilAsserted(() -> assertThatThrownBy(() -> send(factory, "refused"))
                            .isInstanceOf(JMSRuntimeException.class)
                            .hasMessageContaining("has lost its cluster's quorum"));

            cluster.mend();
            sendWhenServed(factory, "after");

            try (JMSContext context = factory.createContext();
                    JMSConsumer consumer = context.createConsumer(QUEUE)) {
                assertThat(Stream.generate(() -> consumer.receiveBody(String.class, Cluster.TIMEOUT.toMillis()))
                                .limit(3))
                        .containsExactly("before", "by the majority", "after");
            }
        }
    }

    private static void sendWhenServed(HoldfastConnectionFactory factory, String text) {
        await().pollInSameThread()
                .atMost(Cluster.TIMEOUT)
                .ignoreException(JMSRuntimeException.class)
                .untilAsserted(() -> send(factory, text));
    }

    /** With a duplicate key, since a try that timed out may have been stored. */
    private static void send(HoldfastConnectionFactory factory, String text) {
        try (JMSContext context = factory.createContext()) {
            context.createProducer().setProperty("HoldfastDedupId", text).send(QUEUE, text);
        }
    }

    private List<String> sessionsOn(GaleraMember member) throws SQLException {
        return member.run("SELECT id FROM information_schema.processlist WHERE db = '%s'".formatted(database));
    }

    private String url(int... members) {
        return GaleraCluster.url(
                database,
                IntStream.of(members).map(index -> cluster.member(index).port()).toArray());
    }

    private static void until(Callable<Boolean> condition) {
        await().pollInSameThread().atMost(Cluster.TIMEOUT).until(condition);
    }
}
