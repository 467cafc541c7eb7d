package io.holdfast.ra;

import static io.holdfast.ra.InflowTest.fake;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.lease.Role;
import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.jms.HoldfastQueue;
import io.holdfast.jms.MessageStore;
import io.holdfast.ra.InflowTest.Endpoint;
import io.holdfast.testkit.Samples;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import jakarta.resource.spi.work.Work;
import jakarta.resource.spi.work.WorkManager;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Beans on servers that are not the master. Each delivery runs in a branch, which commits in two phases. */
@Timeout(120)
class StandbyBeansTest {
    private static final Queue QUEUE = new HoldfastQueue("orders");

    private final String url = "jdbc:derby:memory:" + UUID.randomUUID() + ";create=true";
    private final Deque<HoldfastResourceAdapter> adapters = new ArrayDeque<>();

    /** Holds {@code server:text#count} for each delivery that has committed. */
    private final BlockingQueue<String> committed = new LinkedBlockingQueue<>();

    private HoldfastConnectionFactory master;
    private JMSContext context;

    @BeforeEach
    void startMaster() {
        Properties settings = new Properties();
        settings.putAll(Map.of("storeUrl", url, "nodeName", "master"));
        master = new HoldfastConnectionFactory(settings);
        context = master.createContext();
    }

    @AfterEach
    void stop() {
        adapters.forEach(HoldfastResourceAdapter::stop);
        master.close();
    }

    private interface Bean {
        void onMessage(String text) throws Exception;
    }

    private HoldfastResourceAdapter deploy(String server, HoldfastActivationSpec spec, Bean bean)
            throws ResourceException {
        WorkManager workManager = fake(WorkManager.class, (proxy, method, arguments) -> {
            new Thread((Work) arguments[0]).start();
            return null;
        });
        HoldfastResourceAdapter adapter = new HoldfastResourceAdapter();
        adapters.push(adapter);
        adapter.setStoreUrl(url);
        adapter.setNodeName(server);
        adapter.start(fake(BootstrapContext.class, (proxy, method, arguments) -> workManager));
        await().until(() ->
                adapter.engine().client().node().brokers().all().get(0).status().role() == Role.STANDBY);
        adapter.endpointActivation(
                fake(MessageEndpointFactory.class, (proxy, method, arguments) -> switch (method.getName()) {
                    case "isDeliveryTransacted" -> true;
                    case "hashCode" -> 1;
                    case "getEndpointClass" -> Endpoint.class;
                    case "createEndpoint" -> endpoint(server, (XAResource) arguments[0], bean);
                    default -> throw new AssertionError(method);
                }),
                spec);
        return adapter;
    }

    private Endpoint endpoint(String server, XAResource resource, Bean bean) {
        Xid xid = Samples.xid(UUID.randomUUID().toString());
        List<String> handled = new ArrayList<>();
        return fake(Endpoint.class, (proxy, method, arguments) -> {
            switch (method.getName()) {
                case "beforeDelivery" -> resource.start(xid, XAResource.TMNOFLAGS);
                case "onMessage" -> {
                    Message message = (Message) arguments[0];
                    String text = message.getBody(String.class) + "#" + message.getIntProperty("JMSXDeliveryCount");
                    bean.onMessage(text);
                    handled.add(server + ":" + text);
                }
                case "afterDelivery" -> {
                    if (handled.isEmpty()) {
                        resource.rollback(xid);
                    } else {
                        resource.end(xid, XAResource.TMSUCCESS);
                        resource.prepare(xid);
                        resource.commit(xid, false);
                        committed.addAll(handled);
                    }
                }
                default -> {}
            }
            return null;
        });
    }

    private static HoldfastActivationSpec on(String destination, String type) {
        HoldfastActivationSpec spec = new HoldfastActivationSpec();
        spec.setDestination(destination);
        spec.setDestinationType(type);
        return spec;
    }

    private List<String> nextCommitted(int count) throws InterruptedException {
        List<String> all = new ArrayList<>();
        while (all.size() < count) {
            String next = committed.poll(30, TimeUnit.SECONDS);
            assertThat(next).as("what follows %s", all).isNotNull();
            all.add(next);
        }
        return all;
    }

    @Test
    void aBeanThatFailsGetsItsMessageAgainAndItsCommitIsFinal() throws Exception {
        deploy("one", on("orders", "Queue"), text -> assertThat(text).isNotEqualTo("a#1"));

        context.createProducer().send(QUEUE, "a");

        assertThat(nextCommitted(1)).containsExactly("one:a#2");
        await().until(
                        () -> MessageStore.of(context)
                                .browse(QUEUE, null, null, 1)
                                .messages(),
                        List::isEmpty);
    }

    @Test
    void theSessionsOfTwoServersWorkAtOnce() throws Exception {
        CyclicBarrier allBusy = new CyclicBarrier(4);
        for (String server : List.of("one", "two")) {
            HoldfastActivationSpec spec = on("orders", "Queue");
            spec.setMaxSessions("2");
            deploy(server, spec, text -> allBusy.await(30, TimeUnit.SECONDS));
        }

        IntStream.range(0, 4).forEach(i -> context.createProducer().send(QUEUE, "a"));

        assertThat(nextCommitted(4)).containsExactlyInAnyOrder("one:a#1", "one:a#1", "two:a#1", "two:a#1");
    }

    @Test
    void anExclusiveBeanRunsOnOneServerInOrderAndThenOnTheNext() throws Exception {
        HoldfastActivationSpec spec = on("orders", "Queue");
        spec.setExclusive("true");
        HoldfastResourceAdapter first = deploy("one", spec, text -> {});
        context.createProducer().send(QUEUE, "first");
        assertThat(nextCommitted(1)).containsExactly("one:first#1");
        deploy("two", spec, text -> {});

        assertRunsInOrderOn("one");
        first.stop();

        assertRunsInOrderOn("two");
    }

    private void assertRunsInOrderOn(String server) throws InterruptedException {
        IntStream.range(0, 20).forEach(i -> context.createProducer().send(QUEUE, "m" + i));
        assertThat(nextCommitted(20))
                .isEqualTo(IntStream.range(0, 20)
                        .mapToObj(i -> server + ":m" + i + "#1")
                        .toList());
    }

    /** An activation waits only a moment for the master, which writes a row for each subscriber that it knows. */
    private void awaitSubscribers(int count) {
        await().until(() -> {
            try (Connection connection = DriverManager.getConnection(url);
                    Statement sql = connection.createStatement();
                    ResultSet rows = sql.executeQuery("SELECT COUNT(*) FROM HF_GRANT")) {
                return rows.next() && rows.getInt(1) == count;
            }
        });
    }

    @Test
    void aSubscriberOnEachServerHearsEveryMessage() throws Exception {
        deploy("one", on("news", "Topic"), text -> {});
        deploy("two", on("news", "Topic"), text -> {});

        awaitSubscribers(2);
        context.createProducer().send(context.createTopic("news"), "a");

        assertThat(nextCommitted(2)).containsExactlyInAnyOrder("one:a#1", "two:a#1");
    }

    @Test
    void aDurableBeanOnTwoServersHasOneSubscription() throws Exception {
        HoldfastActivationSpec spec = on("news", "Topic");
        spec.setSubscriptionDurability("Durable");
        spec.setClientId("app");
        spec.setSubscriptionName("s");
        spec.setMaxSessions("1");
        CyclicBarrier bothBusy = new CyclicBarrier(2);
        deploy("one", spec, text -> bothBusy.await(30, TimeUnit.SECONDS));
        deploy("two", spec, text -> bothBusy.await(30, TimeUnit.SECONDS));

        awaitSubscribers(2);
        context.createProducer().send(context.createTopic("news"), "a").send(context.createTopic("news"), "b");

        assertThat(nextCommitted(2)).map(delivery -> delivery.split(":", 2)[1]).containsExactlyInAnyOrder("a#1", "b#1");
    }
}
