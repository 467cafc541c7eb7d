package io.holdfast.ra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.node.Broker;
import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.PostgresServer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.endpoint.MessageEndpoint;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import jakarta.resource.spi.work.Work;
import jakarta.resource.spi.work.WorkEvent;
import jakarta.resource.spi.work.WorkException;
import jakarta.resource.spi.work.WorkManager;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Delivery to a bean in a server that misbehaves, which a real WildFly cannot be made to do on cue. */
@Timeout(120)
@FullSuite
class InflowTest {
    private final HoldfastResourceAdapter adapter = new HoldfastResourceAdapter();
    private final BlockingQueue<Integer> deliveryCounts = new LinkedBlockingQueue<>();
    private final List<Long> attemptsAtNanos = new CopyOnWriteArrayList<>();
    private final AtomicInteger rejections = new AtomicInteger();
    private final AtomicInteger endpointFailures = new AtomicInteger();
    private final AtomicInteger beanFailures = new AtomicInteger();
    private final String url = "jdbc:derby:memory:" + UUID.randomUUID() + ";create=true";
    private Runnable beanWork = () -> {};

    static <T> T fake(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(InflowTest.class.getClassLoader(), new Class<?>[] {type}, handler));
    }

    interface Endpoint extends MessageEndpoint, MessageListener {}

    private void startAdapter() {
        WorkManager workManager = fake(WorkManager.class, (proxy, method, arguments) -> {
            Work work = (Work) arguments[0];
            if (arguments.length > 1 && rejections.getAndDecrement() > 0) {
                ((jakarta.resource.spi.work.WorkListener) arguments[3])
                        .workRejected(new WorkEvent(proxy, WorkEvent.WORK_REJECTED, work, new WorkException("full")));
            } else {
                new Thread(work).start();
            }
            return null;
        });
        adapter.setStoreUrl(url);
        adapter.setNodeName("test");
        adapter.start(fake(BootstrapContext.class, (proxy, method, arguments) -> workManager));
    }

    private HoldfastConnectionFactory node(String name) {
        Properties settings = new Properties();
        settings.putAll(Map.of("storeUrl", url, "nodeName", name));
        return new HoldfastConnectionFactory(settings);
    }

    private void deliverOneMessage() throws Exception {
        startAdapter();
        try (HoldfastConnectionFactory factory = node("test");
                JMSContext context = factory.createContext()) {
            context.createProducer().send(context.createQueue("orders"), "a");
        }
        HoldfastActivationSpec spec = new HoldfastActivationSpec();
        spec.setDestination("orders");
        spec.setMaxSessions("1");
        activate(spec);
    }

    private void activate(HoldfastActivationSpec spec) throws ResourceException {
        adapter.endpointActivation(
                fake(MessageEndpointFactory.class, (proxy, method, arguments) -> switch (method.getName()) {
                    case "isDeliveryTransacted" -> false;
                    case "hashCode" -> 1;
                    case "getEndpointClass" -> Endpoint.class;
                    case "createEndpoint" -> createEndpoint();
                    default -> throw new AssertionError(method);
                }),
                spec);
    }

    private Endpoint createEndpoint() {
        attemptsAtNanos.add(System.nanoTime());
        if (endpointFailures.getAndDecrement() > 0) {
            throw new NoClassDefFoundError("the bean");
        }
        return fake(Endpoint.class, (proxy, method, arguments) -> {
            if (method.getName().equals("onMessage")) {
                deliveryCounts.add(((Message) arguments[0]).getIntProperty("JMSXDeliveryCount"));
                beanWork.run();
                if (beanFailures.getAndDecrement() > 0) {
                    throw new StackOverflowError();
                }
            }
            return null;
        });
    }

    @AfterEach
    void stop() {
        adapter.stop();
    }

    @Test
    void workThatIsAcceptedAndThenRejectedIsTriedAgainUncounted() throws Exception {
        rejections.set(1);

        deliverOneMessage();

        assertThat(deliveryCounts.take()).isOne();
    }

    @Test
    void aBeanThatCannotBeMadeIsTriedAgainAfterAPauseUncounted() throws Exception {
        endpointFailures.set(1);

        deliverOneMessage();

        assertThat(deliveryCounts.take()).isOne();
        assertThat(Duration.ofNanos(attemptsAtNanos.get(1) - attemptsAtNanos.get(0)))
                .isGreaterThanOrEqualTo(Duration.ofSeconds(1));
    }

    @Test
    void aBeanThatThrowsAnErrorGetsTheMessageAgain() throws Exception {
        beanFailures.set(1);

        deliverOneMessage();

        assertThat(List.of(deliveryCounts.take(), deliveryCounts.take())).containsExactly(1, 2);
    }

    @Test
    void aDeliveryThatAFullHeapCutsShortComesAgain() throws Exception {
        beanFailures.set(1);
        AtomicInteger refusals = new AtomicInteger();
        Logger log = Logger.getLogger("io.holdfast");
        log.setFilter(entry -> {
            if (entry.getMessage().startsWith("Delivery ") && refusals.incrementAndGet() <= 2) {
                throw new OutOfMemoryError("scripted");
            }
            return true;
        });
        try {
            deliverOneMessage();

            await().dontCatchUncaughtExceptions()
                    .untilAsserted(() -> assertThat(deliveryCounts).containsExactly(1, 2));
            assertThat(refusals).hasValue(2);
        } finally {
            log.setFilter(null);
        }
    }

    private static HoldfastActivationSpec subscriber() {
        HoldfastActivationSpec spec = new HoldfastActivationSpec();
        spec.setDestination("news");
        spec.setDestinationType("jakarta.jms.Topic");
        return spec;
    }

    @Test
    void aSubscriberOnAStandbyThatDoesNotConsumeSaysSoOnceAndIsServedWhenItsNodeIsMaster() throws Exception {
        adapter.setStandbyConsumes("false");
        List<String> lines = new CopyOnWriteArrayList<>();
        Logger log = Logger.getLogger("io.holdfast");
        log.setFilter(entry -> lines.add(entry.getLevel() + " " + entry.getMessage()));
        try {
            try (HoldfastConnectionFactory master = node("first")) {
                master.createContext().close();
                startAdapter();
                activate(subscriber());
                await().until(() -> lines.stream().anyMatch(line -> line.contains("waits until")));
            }
            await().until(() -> adapter.engine()
                    .client()
                    .node()
                    .brokers()
                    .all()
                    .get(0)
                    .master()
                    .isPresent());
            try (HoldfastConnectionFactory factory = node("test");
                    JMSContext context = factory.createContext()) {
                context.createProducer().send(context.createTopic("news"), "a");
            }

            assertThat(deliveryCounts.take()).isOne();
            assertThat(lines.stream().filter(line -> line.contains("Delivery from")))
                    .singleElement()
                    .asString()
                    .contains("INFO", "first");
        } finally {
            log.setFilter(null);
        }
    }

    @Test
    void aSecondBeanOnASubscriptionThatIsNotSharedIsRefused() throws Exception {
        startAdapter();
        List<HoldfastActivationSpec> specs = List.of(subscriber(), subscriber());
        for (HoldfastActivationSpec spec : specs) {
            spec.setSubscriptionDurability("Durable");
            spec.setClientId("client");
            spec.setSubscriptionName("taken");
        }
        activate(specs.get(0));

        assertThatThrownBy(() -> activate(specs.get(1)))
                .isInstanceOf(InvalidPropertyException.class)
                .hasMessageContainingAll("taken", "in use");
    }

    @Test
    void aBeanThatIgnoresTheInterruptDoesNotKeepAStoppingServerMaster() throws Exception {
        Semaphore finish = new Semaphore(0);
        beanWork = finish::acquireUninterruptibly;
        HoldfastResourceAdapter extra = new HoldfastResourceAdapter();
        try (FakeServerState server = new FakeServerState()) {
            deliverOneMessage();
            extra.start(fake(
                    BootstrapContext.class,
                    (proxy, method, arguments) -> fake(WorkManager.class, (manager, call, work) -> null)));
            assertThat(deliveryCounts.take()).isOne();

            server.announceStop();

            try (HoldfastConnectionFactory factory = node("successor");
                    JMSContext context = factory.createContext()) {
                assertThat(context.createConsumer(context.createQueue("orders")).receiveBody(String.class, 30_000))
                        .isEqualTo("a");
            }
        } finally {
            finish.release();
            extra.stop();
        }
    }

    @Test
    void whereOnlyMastersConsumeABeanRunsWhereItsStoreIsAndFollowsTheLease(@TempDir Path folder) throws Exception {
        Path file = Files.writeString(
                folder.resolve("stores.properties"),
                "leaseMillis=1000\nstandbyConsumes=false\nstores.b.tablePrefix=B_\nstores.b.destinations=b\n");
        adapter.setConfigFile(file.toString());
        adapter.setSpreadLeases("true");
        startAdapter();
        Properties settings = new Properties();
        settings.putAll(Map.of("storeUrl", url, "nodeName", "other", "spreadLeases", "true", "configFile", file));
        for (String queue : List.of("a", "b")) {
            HoldfastActivationSpec spec = new HoldfastActivationSpec();
            spec.setDestination(queue);
            activate(spec);
        }
        List<Broker> stores = adapter.engine().client().node().brokers().all();

        try (HoldfastConnectionFactory other = new HoldfastConnectionFactory(settings);
                JMSContext context = other.createContext()) {
            await().atMost(Duration.ofMinutes(1))
                    .until(
                            () -> stores.stream()
                                    .map(store -> store.status().master())
                                    .sorted()
                                    .toList(),
                            List.of("other", "test")::equals);
            Stream.of("a", "b").forEach(queue -> context.createProducer().send(context.createQueue(queue), "x"));

            assertThat(deliveryCounts.take()).isOne();
            String othersQueue = stores.get(0).master().isPresent() ? "b" : "a";
            assertThat(context.createConsumer(context.createQueue(othersQueue)).receiveBody(String.class, 30_000))
                    .isEqualTo("x");
            context.createProducer().send(context.createQueue(othersQueue), "y");
        }

        assertThat(deliveryCounts.take()).isOne();
    }

    @Test
    void aBeanRunsWhileAnotherBeansStoreIsDownAndThatOneFollowsItsStore(@TempDir Path folder) throws Exception {
        try (PostgresServer server = PostgresServer.startOrSkip()) {
            Path file = Files.write(
                    folder.resolve("stores.properties"),
                    List.of(
                            "stores.b.storeUrl=" + server.createDatabase(),
                            "stores.b.storeUser=" + server.user(),
                            "stores.b.storePassword=" + server.password(),
                            "stores.b.destinations=b"));
            Properties settings = new Properties();
            settings.putAll(Map.of("storeUrl", url, "nodeName", "test", "configFile", file));
            try (HoldfastConnectionFactory earlier = new HoldfastConnectionFactory(settings);
                    JMSContext context = earlier.createContext()) {
                Stream.of("a", "b").forEach(queue -> context.createProducer().send(context.createQueue(queue), "x"));
            }
            server.stop();

            adapter.setConfigFile(file.toString());
            startAdapter();
            for (String queue : List.of("b", "a")) {
                HoldfastActivationSpec spec = new HoldfastActivationSpec();
                spec.setDestination(queue);
                activate(spec);
            }

            assertThat(deliveryCounts.take()).isOne();
            server.start();
            assertThat(deliveryCounts.take()).isOne();
            adapter.stop();
        }
    }
}
