package io.holdfast.benchmarks.failover;

import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import io.holdfast.benchmarks.Benchmark;
import io.holdfast.benchmarks.Options;
import io.holdfast.internal.settings.Setting;
import io.holdfast.testkit.PatroniCluster;
import io.holdfast.testkit.PatroniMember;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Kills the primary of a Patroni cluster under load, first with a synchronous standby and then with one that lags. */
public final class PatroniBenchmark implements Benchmark {
    private static final Duration LEASE =
            Duration.ofMillis(Long.parseLong(Setting.LEASE_MILLIS.defaultValue().orElseThrow()));
    private static final String DATABASE = "queues";
    private static final String REPORT = "has lost commits";
    private static final int LAG_BATCHES = 100;

    @Override
    public Map<String, String> defaults() {
        return Map.of("rounds", "3");
    }

    @Override
    public void run(Options options) throws Exception {
        System.out.println("-- synchronous standby");
        try (PatroniCluster cluster = PatroniCluster.startOrSkip(true);
                Cluster nodes = nodesOn(cluster, "synchronous")) {
            loseNothing(cluster, nodes, options.number("rounds"));
        }
        System.out.println("-- asynchronous standby");
        try (PatroniCluster cluster = PatroniCluster.startOrSkip(false);
                Cluster nodes = nodesOn(cluster, "asynchronous")) {
            loseTheTail(cluster, nodes);
        }
    }

    private static Cluster nodesOn(PatroniCluster cluster, String name) throws SQLException, IOException {
        Map<String, String> store = cluster.newStore(DATABASE);
        String url = requireNonNull(store.get("storeUrl"));
        return new Cluster(store, url, url, LEASE, Path.of("logs", "patroni-" + name));
    }

    private static void loseNothing(PatroniCluster cluster, Cluster nodes, int rounds) throws Exception {
        for (int round = 0; round < rounds; round++) {
            nodes.awaitSteady();
            failOver(cluster, nodes);
            // On the survivor alone, before the dead member is brought back.
            nodes.awaitSteady();
            cluster.mend();
        }
        System.out.println(nodes.audit().orThrow());
        for (Member member : nodes.members()) {
            if (!reports(member).isEmpty()) {
                throw new IllegalStateException("A loss was reported where there was none: " + reports(member));
            }
        }
    }

    /** There is no audit, since no promise holds once commits are lost. */
    private static void loseTheTail(PatroniCluster cluster, Cluster nodes) throws Exception {
        Member master = nodes.awaitSteady();
        PatroniMember primary = cluster.primary();
        PatroniMember standby = cluster.standby();
        await().pollInSameThread()
                .atMost(Cluster.TIMEOUT)
                .ignoreExceptionsInstanceOf(SQLException.class)
                .until(() -> lastBatch(standby) > 0);
        primary.holdBackStandby();
        await().pollInSameThread()
                .atMost(Cluster.TIMEOUT)
                .until(() -> lastBatch(primary) - lastBatch(standby) >= LAG_BATCHES);
        System.out.printf("the standby stays at batch %s%n", lastBatch(standby));

        failOver(cluster, nodes);

        await("a report of the lost tail in " + master.log())
                .pollInSameThread()
                .atMost(Cluster.TIMEOUT)
                .until(() -> !reports(master).isEmpty());
        for (Member member : nodes.members()) {
            String role = member.equals(master) ? "master" : "standby";
            reports(member).forEach(line -> System.out.printf("the %s logged: %s%n", role, line));
        }
    }

    private static void failOver(PatroniCluster cluster, Cluster nodes) {
        PatroniMember victim = cluster.primary();
        long killedAt = System.nanoTime();
        victim.kill();
        cluster.primary();
        long promotedAt = System.nanoTime();
        long servedAt =
                nodes.next((from, event) -> event.type() == Event.Type.CONSUMED).join();
        System.out.printf(
                "promoted after %5s ms, a message consumed %4s ms later%n",
                TimeUnit.NANOSECONDS.toMillis(promotedAt - killedAt),
                TimeUnit.NANOSECONDS.toMillis(servedAt - promotedAt));
    }

    private static long lastBatch(PatroniMember member) throws SQLException {
        return Long.parseLong(member.run(DATABASE, "SELECT COALESCE(MAX(last_batch), 0) FROM HF_LEASE")
                .get(0));
    }

    private static List<String> reports(Member member) throws IOException {
        return Files.readAllLines(member.log()).stream()
                .filter(line -> line.contains(REPORT))
                .toList();
    }
}
