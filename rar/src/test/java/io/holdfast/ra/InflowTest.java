package io.holdfast.ra;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.jms.HoldfastConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.endpoint.MessageEndpoint;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import jakarta.resource.spi.work.Work;
import jakarta.resource.spi.work.WorkEvent;
import jakarta.resource.spi.work.WorkException;
import jakarta.resource.spi.work.WorkManager;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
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
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Delivery to a bean in a server that misbehaves, which a real WildFly cannot be made to do on cue. */
@Timeout(120)
class InflowTest {
    private final HoldfastResourceAdapter adapter = new HoldfastResourceAdapter();
    private final BlockingQueue<Integer> deliveryCounts = new LinkedBlockingQueue<>();
    private final List<Long> attemptsAtNanos = new CopyOnWriteArrayList<>();
    private final AtomicInteger rejections = new AtomicInteger();
    private final AtomicInteger endpointFailures = new AtomicInteger();
    private final AtomicInteger beanFailures = new AtomicInteger();
    private final String url = "jdbc:derby:memory:" + UUID.randomUUID() + ";create=true";
    private Runnable beanWork = () -> {};

    private static <T> T fake(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(InflowTest.class.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private interface Endpoint extends MessageEndpoint, MessageListener {}

    private void deliverOneMessage() throws Exception {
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
        Properties sameNode = new Properties();
        sameNode.putAll(Map.of("storeUrl", url, "nodeName", "test"));
        try (HoldfastConnectionFactory factory = new HoldfastConnectionFactory(sameNode);
                JMSContext context = factory.createContext()) {
            context.createProducer().send(context.createQueue("orders"), "a");
        }
        HoldfastActivationSpec spec = new HoldfastActivationSpec();
        spec.setDestination("orders");
        spec.setMaxSessions("1");
        adapter.endpointActivation(
                fake(MessageEndpointFactory.class, (proxy, method, arguments) -> switch (method.getName()) {
                    case "isDeliveryTransacted" -> false;
                    case "hashCode" -> 1;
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
    void aBeanThatIgnoresTheInterruptDoesNotKeepAStoppingServerMaster() throws Exception {
        Semaphore finish = new Semaphore(0);
        beanWork = finish::acquireUninterruptibly;
        Properties successor = new Properties();
        successor.putAll(Map.of("storeUrl", url, "nodeName", "successor"));
        try (FakeServerState server = new FakeServerState()) {
            deliverOneMessage();
            assertThat(deliveryCounts.take()).isOne();

            server.announceStop();

            try (HoldfastConnectionFactory factory = new HoldfastConnectionFactory(successor);
                    JMSContext context = factory.createContext()) {
                assertThat(context.createConsumer(context.createQueue("orders")).receiveBody(String.class, 30_000))
                        .isEqualTo("a");
            }
        } finally {
            finish.release();
        }
    }
}
