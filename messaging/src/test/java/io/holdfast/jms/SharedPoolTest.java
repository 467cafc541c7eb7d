package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.PostgresServer;
import io.holdfast.testkit.Samples;
import jakarta.jms.JMSContext;
import jakarta.jms.XAJMSContext;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import javax.naming.Context;
import javax.naming.spi.InitialContextFactory;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Holdfast takes its connections from the application's pool, and the application holds all the others. */
@Timeout(120)
@FullSuite
class SharedPoolTest {
    private static final int POOL_SIZE = 20;
    private static final int THREADS = 30;
    static final Map<String, HikariDataSource> POOLS = new ConcurrentHashMap<>();

    @AutoClose
    private static PostgresServer server;

    private final Map<String, String> store = server.newStore();
    private final List<TestNode> nodes = new ArrayList<>();
    private final List<java.sql.Connection> held = new ArrayList<>();

    /** JNDI, with the pools under their names. */
    @SuppressWarnings("JdkObsolete") // The interface asks for a Hashtable.
    public static final class Names implements InitialContextFactory {
        @Override
        public Context getInitialContext(Hashtable<?, ?> environment) {
            return (Context) Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {Context.class},
                    (proxy, method, arguments) ->
                            method.getName().equals("lookup") ? POOLS.get((String) arguments[0]) : null);
        }
    }

    @BeforeAll
    static void startServer() {
        server = PostgresServer.startOrSkip();
        System.setProperty(Context.INITIAL_CONTEXT_FACTORY, Names.class.getName());
    }

    @AfterAll
    static void forgetNames() {
        System.clearProperty(Context.INITIAL_CONTEXT_FACTORY);
    }

    @AfterEach
    void close() throws SQLException {
        for (java.sql.Connection connection : held) {
            connection.close();
        }
        nodes.forEach(TestNode::close);
        POOLS.values().forEach(HikariDataSource::close);
        POOLS.clear();
    }

    private TestNode start(String poolName, String role) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(store.get("storeUrl"));
        pool.setUsername(server.user());
        pool.setPassword(server.password());
        pool.setMaximumPoolSize(POOL_SIZE);
        pool.setMinimumIdle(0);
        POOLS.put(poolName, pool);
        Map<String, String> settings = new HashMap<>(store);
        settings.keySet().removeAll(Set.of("storeUrl", "storeUser", "storePassword"));
        TestNode node = new TestNode(settings, "dataSourceJndiName", poolName, "leaseMillis", "4000");
        nodes.add(node);
        return node.awaitRole(role);
    }

    private static int inUse(String poolName) {
        return POOLS.get(poolName).getHikariPoolMXBean().getActiveConnections();
    }

    private void emptyThePools() throws SQLException {
        for (String name : POOLS.keySet()) {
            while (inUse(name) < POOL_SIZE) {
                held.add(POOLS.get(name).getConnection());
            }
        }
    }

    /** Each thread prepares and commits a branch, sends a large body, and sends twice with one duplicate key. */
    private static void assertAllWork(TestNode sender, TestNode master) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        try {
            List<Callable<Boolean>> work = IntStream.range(0, THREADS)
                    .<Callable<Boolean>>mapToObj(i -> () -> work(sender, "t" + i))
                    .toList();
            for (Future<Boolean> result : threads.invokeAll(work)) {
                result.get();
            }
        } finally {
            threads.shutdown();
        }
        List<String> received = new ArrayList<>();
        await().until(() -> {
            received.addAll(master.drain());
            return received.size() >= 3 * THREADS;
        });
        assertThat(received).hasSize(3 * THREADS).doesNotHaveDuplicates();
    }

    private static boolean work(TestNode node, String name) throws XAException {
        Xid xid = Samples.xid(node.name + name);
        try (XAJMSContext context = node.factory.createXAContext()) {
            context.getXAResource().start(xid, XAResource.TMNOFLAGS);
            context.createProducer().send(TestNode.QUEUE, name + " in a branch");
            context.getXAResource().end(xid, XAResource.TMSUCCESS);
            context.getXAResource().prepare(xid);
            context.getXAResource().commit(xid, false);
        }
        try (JMSContext context = node.factory.createContext()) {
            context.createProducer().send(TestNode.QUEUE, name + "x".repeat(20_000));
            context.createProducer()
                    .setProperty("HoldfastDedupId", node.name + name)
                    .send(TestNode.QUEUE, name + " once")
                    .send(TestNode.QUEUE, name + " once");
        }
        return true;
    }

    @Test
    void bothNodesWorkWithTheConnectionsThatTheyKeep() throws Exception {
        TestNode master = start("first", "MASTER");
        TestNode standby = start("second", "STANDBY");
        emptyThePools();

        assertAllWork(standby, master);
        assertAllWork(master, master);
        assertThat(held).hasSize(2 * (POOL_SIZE - 4));
    }

    @Test
    void aStandbyTakesOverWithThem() throws Exception {
        TestNode former = start("first", "MASTER");
        TestNode next = start("second", "STANDBY");
        emptyThePools();
        former.close();

        assertAllWork(next.awaitRole("MASTER"), next);
    }

    @Test
    void thoseThatDieAreReplacedBeforeTheyAreNeeded() throws Exception {
        TestNode master = start("first", "MASTER");
        TestNode standby = start("second", "STANDBY");
        String others = "FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()";
        assertThat(TestNode.query(store, "SELECT COUNT(pg_terminate_backend(pid)) " + others))
                .isGreaterThanOrEqualTo(8);
        await().atMost(Duration.ofSeconds(30))
                .during(Duration.ofSeconds(2))
                .until(() -> TestNode.query(store, "SELECT COUNT(*) " + others) >= 8
                        && inUse("first") == 4
                        && inUse("second") == 4);
        emptyThePools();

        boolean unchanged = master.attribute("Role").equals("MASTER");
        assertAllWork(unchanged ? standby : master, unchanged ? master : standby);
    }
}
