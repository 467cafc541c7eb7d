package io.holdfast.benchmarks;

import static java.util.Objects.requireNonNull;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.jms.HoldfastQueue;
import io.holdfast.testkit.DatabaseServer;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Starts a node and consumers on backlogs of two depths, to show what does not grow with the depth. */
final class BacklogBenchmark implements DatabaseBenchmark {
    private static final Queue QUEUE = new HoldfastQueue("backlog");
    private static final int BODY_BYTES = 1024;
    private static final int SENT_AT_ONCE = 2000;
    private static final int CONSUMERS = 8;

    @Override
    public Map<String, String> defaults() {
        return Map.of("databases", "postgresql,mysql", "shallow", "20000", "deep", "500000", "consumed", "10000");
    }

    @Override
    public void run(Product product, DatabaseServer server, Options options) {
        int consumed = options.number("consumed");
        measure("warm-up", fill(server, options.number("shallow"), 0), consumed);
        measure(options.number("shallow") + " waiting", fill(server, options.number("shallow"), 0), consumed);
        measure(options.number("deep") + " waiting", fill(server, options.number("deep"), 0), consumed);
        measure(
                options.number("shallow") + " behind " + options.number("deep") + " delayed",
                fill(server, options.number("shallow"), options.number("deep")),
                consumed);
    }

    private static Properties fill(DatabaseServer server, int waiting, int delayed) {
        Properties settings = new Properties();
        settings.putAll(server.newStore());
        Random random = new Random(1);
        byte[] body = new byte[BODY_BYTES];
        try (HoldfastConnectionFactory factory = new HoldfastConnectionFactory(settings);
                JMSContext context = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
            for (int sent = 1; sent <= delayed + waiting; sent++) {
                random.nextBytes(body);
                context.createProducer()
                        .setDeliveryDelay(sent <= delayed ? Duration.ofDays(1).toMillis() : 0)
                        .send(QUEUE, body);
                if (sent % SENT_AT_ONCE == 0) {
                    context.commit();
                }
            }
            context.commit();
        }
        return settings;
    }

    private static void measure(String backlog, Properties settings, int consumed) {
        long heapBefore = liveHeap();
        long start = System.nanoTime();
        try (HoldfastConnectionFactory factory = new HoldfastConnectionFactory(settings)) {
            consume(factory, 1);
            long first = System.nanoTime();
            Stream.generate(() -> CompletableFuture.runAsync(
                            () -> consume(factory, consumed / CONSUMERS), task -> new Thread(task).start()))
                    .limit(CONSUMERS)
                    .toList()
                    .forEach(CompletableFuture::join);
            double seconds = (System.nanoTime() - first) / 1e9;
            System.out.printf(
                    "%-30s first message after %4d ms, then %6.0f a second, with %.1f MiB of heap%n",
                    backlog,
                    TimeUnit.NANOSECONDS.toMillis(first - start),
                    consumed / seconds,
                    (liveHeap() - heapBefore) / 1048576.0);
        }
    }

    private static void consume(HoldfastConnectionFactory factory, int messages) {
        try (JMSContext context = factory.createContext(JMSContext.SESSION_TRANSACTED);
                JMSConsumer consumer = context.createConsumer(QUEUE)) {
            for (int i = 0; i < messages; i++) {
                requireNonNull(consumer.receiveNoWait(), "The backlog has run out");
                context.commit();
            }
        }
    }

    private static long liveHeap() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
