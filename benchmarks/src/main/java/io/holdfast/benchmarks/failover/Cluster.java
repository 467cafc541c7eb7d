package io.holdfast.benchmarks.failover;

import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import io.holdfast.benchmarks.Product;
import io.holdfast.testkit.DatabaseServer;
import io.holdfast.testkit.FaultProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Node processes under load on new stores. The master is the one that has the store of the inputs. */
final class Cluster implements AutoCloseable {
    static final Duration TIMEOUT = Duration.ofSeconds(90);

    private final @Nullable DatabaseServer database;
    private final Stores stores;
    private final Shape shape;
    private final List<Member> members = new ArrayList<>();
    private final Account account = new Account();
    private final List<Watch> watches = new CopyOnWriteArrayList<>();

    /** The drivers keep their default settings unless the statements must be {@code readable} for the proxies. */
    record Shape(int nodes, boolean readable, Duration lease, Map<String, String> moreSettings) {
        boolean standbysConsume() {
            return !moreSettings.containsKey("journalDirectory")
                    && !"false".equals(moreSettings.get("standbyConsumes"));
        }

        boolean oneCommit() {
            return moreSettings.containsKey(NodeProgram.ONE_COMMIT);
        }
    }

    private record Watch(BiPredicate<Member, Event> wanted, CompletableFuture<Long> nanoTime) {}

    /** Returns that many nodes with drivers whose statements the proxies can read, so that a fault can be aimed at one. */
    static Cluster readable(Product product, DatabaseServer database, int nodes, Duration lease, Path logs)
            throws IOException {
        return new Cluster(
                product, database, Stores.one(database.newStore()), new Shape(nodes, true, lease, Map.of()), logs);
    }

    /** Each node has a proxy of its own to the database, and a log in the folder. */
    Cluster(Product product, DatabaseServer database, Stores stores, Shape shape, Path logs) throws IOException {
        this.database = database;
        this.shape = shape;
        this.stores = stores;
        if (shape.oneCommit()) {
            Audit.createRelayedTable(stores);
        }
        for (int i = 0; i < shape.nodes(); i++) {
            String name = Character.toString('a' + i);
            FaultProxy proxy = FaultProxy.to(database.port());
            UnaryOperator<String> proxied = url -> url.replace(":" + database.port() + "/", ":" + proxy.port() + "/")
                    + (shape.readable() ? product.clearText() : "");
            start(name, proxied, proxy, logs.resolve(product + "-" + name + ".log"));
        }
    }

    /** Two nodes on a database cluster, which each reaches by a URL of its own and with no proxy. The audit uses the store's. */
    Cluster(Map<String, String> store, String urlOfA, String urlOfB, Duration lease, Path logs) throws IOException {
        this.database = null;
        this.shape = new Shape(2, false, lease, Map.of());
        this.stores = Stores.one(store);
        start("a", url -> urlOfA, null, logs.resolve("a.log"));
        start("b", url -> urlOfB, null, logs.resolve("b.log"));
    }

    private void start(String name, UnaryOperator<String> urls, @Nullable FaultProxy proxy, Path log)
            throws IOException {
        Map<String, String> settings = stores.settings(urls);
        settings.put("leaseMillis", Long.toString(shape.lease().toMillis()));
        // Faults are no reason to give a message up.
        settings.put("maxDeliveries", "1000");
        settings.put("policies.ordered.destinations", Route.ORDERED + ".in");
        settings.put("policies.ordered.exclusive", "true");
        settings.putAll(shape.moreSettings());
        Files.createDirectories(log.getParent());
        Files.deleteIfExists(log);
        Member member = new Member(name, settings, proxy, log.toAbsolutePath(), this::hear);
        members.add(member);
        member.start();
    }

    private void hear(Member member, Event event) {
        long now = System.nanoTime();
        account.hear(event);
        watches.removeIf(
                watch -> watch.wanted().test(member, event) && watch.nanoTime().complete(now));
    }

    /** Completes with the time of the member's next event of that type. */
    CompletableFuture<Long> next(Event.Type type, Member member) {
        return next((from, event) -> from.equals(member) && event.type() == type);
    }

    CompletableFuture<Long> next(BiPredicate<Member, Event> wanted) {
        Watch watch = new Watch(wanted, new CompletableFuture<>());
        watches.add(watch);
        return watch.nanoTime().orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    }

    DatabaseServer database() {
        return requireNonNull(database);
    }

    Shape shape() {
        return shape;
    }

    List<Member> members() {
        return List.copyOf(members);
    }

    List<Member> others(Member one) {
        return members.stream().filter(member -> !member.equals(one)).toList();
    }

    /** Returns the master once the others are standbys, every kind of send works on each node and is relayed, and each node relays. */
    Member awaitSteady() {
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(10))
                .atMost(TIMEOUT)
                .until(() -> members.stream()
                        .anyMatch(one ->
                                one.has("MASTER") && others(one).stream().allMatch(other -> other.has("STANDBY"))));
        List<CompletableFuture<Long>> signs = new ArrayList<>();
        for (String producer : Load.PRODUCERS) {
            Predicate<Event> its = event -> event.subject().contains("-" + producer);
            members.forEach(member -> signs.add(
                    next((from, event) -> from.equals(member) && event.type() == Event.Type.SENT && its.test(event))));
            signs.add(next((from, event) -> event.type() == Event.Type.CONSUMED && its.test(event)));
        }
        if (shape.standbysConsume()) {
            members.forEach(member -> signs.add(next(Event.Type.CONSUMED, member)));
        }
        signs.forEach(CompletableFuture::join);
        return members.stream().filter(one -> one.has("MASTER")).findFirst().orElseGet(this::awaitSteady);
    }

    /** Throws if the nodes' events already show a broken promise. */
    void throwFindings() {
        account.throwFindings();
    }

    /** Stops the nodes, and accounts for every message. */
    Account.Balance audit() throws Exception {
        stop();
        return balance();
    }

    /** Stops the nodes once they have relayed all that was sent. */
    void stop() throws Exception {
        awaitSteady();
        windDown();
        Audit.awaitAllRelayed(stores);
        windDown();
        for (Member member : members) {
            member.signal("TERM");
            member.awaitExit();
        }
    }

    /** Empties the store of a cluster that has stopped. */
    Account.Balance balance() throws Exception {
        Audit.of(stores, account, shape.oneCommit());
        return account.close();
    }

    private void windDown() throws IOException {
        for (Member member : members) {
            CompletableFuture<Long> idle = next(Event.Type.IDLE, member);
            member.windDown();
            idle.join();
        }
    }

    @Override
    public void close() {
        members.forEach(Member::close);
    }
}
