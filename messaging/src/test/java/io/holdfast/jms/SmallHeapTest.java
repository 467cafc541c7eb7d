package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.Jvm;
import io.holdfast.testkit.Samples;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Queue;
import jakarta.jms.XAJMSContext;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.ThrowingConsumer;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a node keeps in memory, each time in a JVM of its own that is smaller than the messages. */
@Timeout(180)
@FullSuite
class SmallHeapTest {
    private static final String HEAP = "-Xmx128m";
    private static final int QUEUES = 1000;
    private static final int EACH = 20;
    private static final String BODY = "x".repeat(16_000);

    enum Scenario {
        CONSUMERS_COME_TO_MANY_QUEUES(SmallHeapTest::consumersCome),
        CONSUMERS_WAIT_ON_MANY_QUEUES(SmallHeapTest::consumersWait),
        MANY_SELECTORS(SmallHeapTest::selectors),
        MANY_STORES(SmallHeapTest::stores),
        MESSAGES_BACK_OFF_IN_MANY_QUEUES(SmallHeapTest::backingOff),
        AN_EPOCH_ENDS(SmallHeapTest::epochEnds);

        @SuppressWarnings("ImmutableEnumChecker") // A method reference has no state.
        final ThrowingConsumer<Path> work;

        Scenario(ThrowingConsumer<Path> work) {
            this.work = work;
        }
    }

    public static void main(String[] args) {
        try {
            Scenario.valueOf(args[0]).work.accept(Path.of(args[1]));
        } catch (Throwable e) {
            e.printStackTrace();
            System.exit(1);
        }
        System.exit(0);
    }

    @ParameterizedTest
    @EnumSource
    void fits(Scenario scenario, @TempDir Path folder) throws Exception {
        List<String> command = Jvm.command(SmallHeapTest.class.getName(), List.of(scenario.name(), folder.toString()));
        command.addAll(1, List.of(HEAP, "-XX:+ExitOnOutOfMemoryError"));
        Jvm.runToEnd(command, folder);
    }

    private static TestNode onJournal(Path folder, String... overrides) {
        return new TestNode(Map.of("storeUrl", "journal:" + folder.resolve("journal"), "sync", "false"), overrides);
    }

    private static Queue queue(int number) {
        return new HoldfastQueue("q" + number);
    }

    private static void fill(TestNode node, int queues, int each) {
        try (JMSContext context = node.factory.createContext(JMSContext.SESSION_TRANSACTED)) {
            for (int q = 0; q < queues; q++) {
                for (int i = 0; i < each; i++) {
                    context.createProducer().setProperty("i", i).send(queue(q), BODY);
                }
                context.commit();
            }
        }
    }

    /** Takes one message from each consumer in turn, so that all of them hold memory at once. */
    private static void drainInTurn(JMSContext context, List<JMSConsumer> consumers, int each) throws JMSException {
        for (int i = 0; i < each; i++) {
            for (JMSConsumer consumer : consumers) {
                assertThat(consumer.receiveNoWait().getIntProperty("i")).isEqualTo(i);
                context.commit();
            }
        }
        assertThat(consumers).allMatch(consumer -> consumer.receiveNoWait() == null);
    }

    private static List<JMSConsumer> consumers(JMSContext context, int queues) {
        return IntStream.range(0, queues)
                .mapToObj(q -> context.createConsumer(queue(q)))
                .toList();
    }

    private static void consumersCome(Path folder) throws JMSException {
        TestNode node = onJournal(folder);
        fill(node, QUEUES, EACH);
        JMSContext context = node.factory.createContext(JMSContext.SESSION_TRANSACTED);
        drainInTurn(context, consumers(context, QUEUES), EACH);
    }

    private static void consumersWait(Path folder) throws InterruptedException {
        TestNode node = onJournal(folder);
        CompletableFuture<Void> sent = new CompletableFuture<>();
        CountDownLatch inOrder = new CountDownLatch(QUEUES * EACH);
        JMSContext first = node.factory.createContext();
        for (int q = 0; q < QUEUES; q++) {
            AtomicInteger next = new AtomicInteger();
            first.createContext(JMSContext.AUTO_ACKNOWLEDGE)
                    .createConsumer(queue(q))
                    .setMessageListener(message -> {
                        sent.join();
                        try {
                            if (message.getIntProperty("i") == next.getAndIncrement()) {
                                inOrder.countDown();
                            }
                        } catch (JMSException e) {
                            throw new AssertionError(e);
                        }
                    });
        }
        fill(node, QUEUES, EACH);
        sent.complete(null);
        assertThat(inOrder.await(2, TimeUnit.MINUTES)).isTrue();
    }

    /** Each selector wants every message, and so would hold a copy of its own. */
    private static void selectors(Path folder) throws JMSException {
        TestNode node = onJournal(folder, "maxDeliveries", "10000", "redeliveryDelayMillis", "0");
        fill(node, 1, EACH);
        JMSContext context = node.factory.createContext(JMSContext.SESSION_TRANSACTED);
        for (int n = 1; n <= QUEUES; n++) {
            assertThat(context.createConsumer(queue(0), "i > -" + n)
                            .receiveNoWait()
                            .getIntProperty("i"))
                    .isZero();
            context.rollback();
        }
    }

    private static void stores(Path folder) throws JMSException {
        int stores = 6;
        int queues = 8 * stores;
        Map<String, String> settings = new HashMap<>(Map.of(
                "sync", "false", "segmentBytes", "4MiB", "memoryLimit", "24MiB", "tempDirectory", folder.toString()));
        for (int s = 0; s < stores; s++) {
            settings.put("stores.s" + s + ".storeUrl", "journal:" + folder.resolve("s" + s));
            settings.put(
                    "stores.s" + s + ".destinations",
                    IntStream.range(8 * s, 8 * s + 8).mapToObj(q -> "q" + q).collect(Collectors.joining(",")) + ",loose"
                            + s);
        }
        TestNode node = new TestNode(settings);
        fill(node, queues, 200);
        JMSContext context = node.factory.createContext(JMSContext.SESSION_TRANSACTED);
        drainInTurn(context, consumers(context, queues), 200);

        JMSProducer nonPersistent =
                node.factory.createContext().createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
        for (int s = 0; s < stores; s++) {
            Queue queue = new HoldfastQueue("loose" + s);
            IntStream.range(0, 1500).forEach(i -> nonPersistent.send(queue, BODY));
        }
    }

    private static void backingOff(Path folder) {
        TestNode node = onJournal(folder, "immediateRedeliveries", "0", "redeliveryDelayMillis", "3600000");
        fill(node, 20, 500);
        JMSContext context = node.factory.createContext(JMSContext.SESSION_TRANSACTED);
        for (JMSConsumer consumer : consumers(context, 20)) {
            assertThat(OnContexts.rest(consumer).size()).isEqualTo(500);
            context.rollback();
        }
    }

    private static long heapInUse() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    private static void epochEnds(Path folder) throws SQLException, XAException {
        TestNode node = new TestNode(TestNode.memoryDerby(), "leaseMillis", "1500").awaitRole("MASTER");
        JMSContext context = node.factory.createContext();
        JMSConsumer idle = context.createConsumer(queue(0));
        assertThat(idle.receiveNoWait()).isNull();
        context.createProducer().send(queue(1), "received in the epoch that ends");
        JMSContext unfinished = node.factory.createContext(JMSContext.SESSION_TRANSACTED);
        assertThat(unfinished.createConsumer(queue(1)).receiveNoWait()).isNotNull();
        long before = heapInUse();
        XAJMSContext inDoubt = node.factory.createXAContext();
        Xid xid = Samples.xid("in doubt");
        inDoubt.getXAResource().start(xid, XAResource.TMNOFLAGS);
        JMSProducer prepared = inDoubt.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
        IntStream.range(0, 500).forEach(i -> prepared.send(queue(0), BODY));
        inDoubt.getXAResource().end(xid, XAResource.TMSUCCESS);
        inDoubt.getXAResource().prepare(xid);
        JMSProducer nonPersistent = context.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
        IntStream.range(0, 3000).forEach(i -> nonPersistent.send(queue(0), BODY));
        assertThat(heapInUse() - before).isGreaterThan(40L << 20);

        node.update("UPDATE HF_LEASE SET epoch = epoch + 1");

        await().atMost(Duration.ofSeconds(20)).until(() -> heapInUse() - before < 3L << 20);
        assertThat(idle.receiveNoWait()).isNull();
        unfinished.close();
    }
}
