package io.holdfast.benchmarks.failover;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.awaitility.Awaitility.await;

import io.holdfast.testkit.DatabaseServer;
import io.holdfast.testkit.FaultProxy;
import java.io.IOException;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** How each Fault is done to one member. Where the proxy cannot read statements, a fault that is meant for a transaction or a commit strikes at a random request. */
record FaultInjector(Cluster cluster, Member victim, boolean isMaster, Random random) {
    private static final int BLIND_CUTS = 10;
    private static final int BLIND_RANGE = 30;

    Duration end(String signal) throws IOException, InterruptedException {
        CompletableFuture<Duration> served = timeSurvivor();
        victim.signal(signal);
        victim.awaitExit();
        Duration taken = served.join();
        victim.start();
        return taken;
    }

    Duration killWith(Member second) throws IOException, InterruptedException {
        long start = System.nanoTime();
        second.signal("KILL");
        victim.signal("KILL");
        second.awaitExit();
        victim.awaitExit();
        CompletableFuture<Duration> served =
                since(start, cluster.next((from, event) -> event.type() == Event.Type.CONSUMED));
        second.start();
        victim.start();
        return served.join();
    }

    Duration freeze() throws IOException, InterruptedException {
        if (!isMaster && cluster.shape().standbysConsume()) {
            cluster.next(Event.Type.DELIVERED, victim).join();
        }
        CompletableFuture<Duration> served = timeSurvivor();
        victim.signal("STOP");
        Duration taken = outlast(served);
        victim.signal("CONT");
        return taken;
    }

    /** The proxy holds the transaction open until the signal has landed, and then passes on what was sent. */
    Duration freezeInTransaction() throws IOException, InterruptedException {
        stallInTransaction();
        CompletableFuture<Duration> served = timeSurvivor();
        victim.signal("STOP");
        victim.proxy().restore();
        Duration taken = outlast(served);
        victim.signal("CONT");
        return taken;
    }

    /** A standby stays away for two leases, so that it loses its messages. The others must still be at work then. */
    private Duration outlast(CompletableFuture<Duration> served) {
        if (!isMaster) {
            Load.pause(cluster.shape().lease().multipliedBy(2));
            nextElsewhere(Event.Type.SENT).join();
            nextElsewhere(Event.Type.CONSUMED).join();
        }
        return served.join();
    }

    Duration isolate(Consumer<FaultProxy> how) {
        CompletableFuture<Duration> served = timeSurvivor();
        how.accept(victim.proxy());
        Duration taken = outlast(served);
        victim.proxy().restore();
        return taken;
    }

    Duration partitionInTransaction() {
        stallInTransaction();
        return isolate(FaultProxy::stall);
    }

    /** Times from the last connection that the database refuses. */
    Duration restartDatabase(boolean outlastLease) {
        DatabaseServer database = cluster.database();
        String url = database.createDatabase();
        CompletableFuture<Long> gaveUp = cluster.next(Event.Type.ROLE, victim);
        database.stop();
        if (outlastLease) {
            gaveUp.join();
        }
        CompletableFuture<Void> started = CompletableFuture.runAsync(database::start, task -> new Thread(task).start());
        long backAt = awaitConnection(url);
        Duration taken = since(backAt, cluster.next((from, event) -> event.type() == Event.Type.DELIVERED))
                .join();
        started.join();
        return taken;
    }

    /** Returns when the last try that failed began, which is before the database was back. */
    private long awaitConnection(String url) {
        DatabaseServer database = cluster.database();
        AtomicLong failedAt = new AtomicLong(System.nanoTime());
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(20))
                .atMost(Cluster.TIMEOUT)
                .until(() -> {
                    long triedAt = System.nanoTime();
                    try {
                        DriverManager.getConnection(url, database.user(), database.password())
                                .close();
                        return true;
                    } catch (SQLException down) {
                        failedAt.set(triedAt);
                        return false;
                    }
                });
        return failedAt.get();
    }

    Duration cutAtCommit(BiConsumer<FaultProxy, Predicate<byte[]>> cut) {
        if (cluster.shape().readable()) {
            spring(cut, commit());
        } else {
            for (int i = 0; i < BLIND_CUTS; i++) {
                spring(cut, anyRequest());
            }
        }
        return since(System.nanoTime(), cluster.next((from, event) -> event.type() == Event.Type.DELIVERED))
                .join();
    }

    private void stallInTransaction() {
        spring(FaultProxy::stallBeforeRequest, cluster.shape().readable() ? this::isWrite : anyRequest());
    }

    /** Sets a trap, and returns when a packet has sprung it. */
    private void spring(BiConsumer<FaultProxy, Predicate<byte[]>> trap, Predicate<byte[]> wanted) {
        CompletableFuture<Boolean> sprung = new CompletableFuture<>();
        trap.accept(victim.proxy(), packet -> wanted.test(packet) && sprung.complete(true));
        sprung.orTimeout(Cluster.TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
    }

    /** The victim sends this statement only inside a transaction that stores or consumes messages. */
    private boolean isWrite(byte[] packet) {
        return holds(packet, isMaster ? "INSERT INTO HF_MESSAGE" : "INSERT INTO HF_INBOX");
    }

    /** The proxy tests a packet on its link's own thread, which so tells the writing link from the others. */
    private Predicate<byte[]> commit() {
        Set<Thread> writing = new HashSet<>();
        return packet -> {
            if (isWrite(packet)) {
                writing.add(Thread.currentThread());
            }
            return writing.contains(Thread.currentThread()) && holds(packet, "COMMIT");
        };
    }

    private Predicate<byte[]> anyRequest() {
        AtomicInteger left = new AtomicInteger(random.nextInt(BLIND_RANGE));
        return packet -> left.getAndDecrement() <= 0;
    }

    /** A standby may deliver what it already has, so after a master's fault only a delivery by its successor counts. */
    private CompletableFuture<Duration> timeSurvivor() {
        return since(
                System.nanoTime(),
                cluster.next((from, event) -> !from.equals(victim)
                        && event.type() == Event.Type.DELIVERED
                        && (!isMaster || from.isMaster())));
    }

    private CompletableFuture<Long> nextElsewhere(Event.Type type) {
        return cluster.next((from, event) -> !from.equals(victim) && event.type() == type);
    }

    private static CompletableFuture<Duration> since(long startNanos, CompletableFuture<Long> end) {
        return end.thenApply(endNanos -> Duration.ofNanos(endNanos - startNanos));
    }

    private static boolean holds(byte[] packet, String sql) {
        return new String(packet, ISO_8859_1).toUpperCase(Locale.ROOT).contains(sql);
    }
}
