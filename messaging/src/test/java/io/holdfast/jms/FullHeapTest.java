package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.Jvm;
import io.holdfast.testkit.PostgresServer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The application fills the heap while messages flow, in a JVM of its own. */
@Timeout(180)
@FullSuite
class FullHeapTest {
    private static final int ROUNDS = Integer.getInteger("holdfast.test.fullHeapRounds", 2);
    private static final long FULL_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final Queue QUEUE = TestNode.QUEUE;

    private static final AtomicLong confirmed = new AtomicLong(-1);
    private static final BitSet heard = new BitSet(1 << 22);
    private static final BitSet refused = new BitSet(1 << 22);
    private static volatile boolean sending = true;

    @SuppressWarnings("unused") // It is only there to keep the heap full.
    private static volatile Object[] ballast;

    @Test
    void onAJournal(@TempDir Path folder) throws Exception {
        run(TestStores.journal(folder.resolve("journal")), folder);
    }

    @Test
    void onPostgres(@TempDir Path folder) throws Exception {
        try (PostgresServer server = PostgresServer.startOrSkip()) {
            run(server.newStore(), folder);
        }
    }

    private static void run(Map<String, String> store, Path folder) throws Exception {
        List<String> command = Jvm.command(
                FullHeapTest.class.getName(),
                store.entrySet().stream().map(Object::toString).toList());
        command.addAll(1, List.of("-Xmx32m", "-Dholdfast.test.fullHeapRounds=" + ROUNDS));
        Jvm.runToEnd(command, folder);
    }

    public static void main(String[] settings) {
        try {
            check(Stream.of(settings)
                    .map(pair -> pair.split("=", 2))
                    .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
            Runtime.getRuntime().halt(0);
        } catch (Throwable e) {
            ballast = null;
            e.printStackTrace();
            Stream.of(ManagementFactory.getThreadMXBean().dumpAllThreads(true, true))
                    .forEach(System.err::println);
            Runtime.getRuntime().halt(1);
        }
    }

    private static void check(Map<String, String> store) throws InterruptedException {
        TestNode node =
                new TestNode(store, "callTimeoutMillis", "3000", "leaseMillis", "2000", "maxDeliveries", "1000");
        node.factory.createContext().createConsumer(QUEUE).setMessageListener(FullHeapTest::hear);
        Thread sender = new Thread(() -> send(node));
        sender.start();
        // A class whose first use meets a full heap is lost to the JVM for good.
        System.getLogger("test").log(System.Logger.Level.WARNING, "Filling the heap", new Exception("no failure"));
        awaitFlow();
        for (int round = 0; round < ROUNDS; round++) {
            fillHeap();
            awaitFlow();
        }
        sending = false;
        sender.join();
        await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
            synchronized (heard) {
                assertThat(IntStream.rangeClosed(0, confirmed.intValue()).filter(n -> !refused.get(n) && !heard.get(n)))
                        .as("confirmed and not delivered")
                        .isEmpty();
            }
        });
    }

    private static void awaitFlow() {
        int wanted = confirmed.intValue() + 50;
        await().pollInSameThread().atMost(Duration.ofSeconds(40)).until(() -> {
            synchronized (heard) {
                return heard.length() > wanted;
            }
        });
    }

    private static void hear(Message message) {
        try {
            int number = message.getIntProperty("number");
            synchronized (heard) {
                heard.set(number);
            }
        } catch (JMSException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void send(TestNode node) {
        JMSContext context = node.factory.createContext();
        for (int number = 0; sending; number++) {
            try {
                context.createProducer().setProperty("number", number).send(QUEUE, "m");
                confirmed.set(number);
            } catch (RuntimeException | Error e) {
                synchronized (heard) {
                    refused.set(number);
                }
            }
            LockSupport.parkNanos(1_000_000);
        }
    }

    /** Takes whatever others set free, too. */
    private static void fillHeap() {
        long end = System.nanoTime() + FULL_NANOS;
        int size = 1 << 16;
        while (System.nanoTime() - end < 0) {
            try {
                Object[] link = new Object[size];
                link[0] = ballast;
                ballast = link;
            } catch (OutOfMemoryError full) {
                size = Math.max(1, size / 8);
            }
        }
        ballast = null;
    }
}
