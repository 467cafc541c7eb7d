package io.holdfast.benchmarks;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.jms.HoldfastQueue;
import io.holdfast.testkit.DatabaseServer;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Has a standby take over backlogs of several depths, to show what does not grow with the depth. */
public final class BacklogBenchmark implements DatabaseBenchmark {
    static final Queue QUEUE = new HoldfastQueue("backlog");

    private static final int SENT_AT_ONCE = 2000;
    static final int CONSUMERS = 8;

    @Override
    public Map<String, String> defaults() {
        return Map.of(
                "databases",
                "postgresql,mysql",
                "depths",
                "10000,100000,1000000",
                "delayed",
                "100000",
                "consumed",
                "8000",
                "rounds",
                "5");
    }

    private record Backlog(String name, Properties settings, Numbers numbers, List<Reading> readings) {}

    private record Reading(double firstSeconds, double rate, double heapMiB) {}

    /** The backlogs take turns, after one round of warm-up, and are topped up so that their depth stays. */
    @Override
    public void run(Product product, DatabaseServer server, Options options) {
        List<Integer> depths = options.numbers("depths");
        int delayed = options.number("delayed");
        int consumed = options.number("consumed") / CONSUMERS * CONSUMERS;
        List<Backlog> backlogs = new ArrayList<>();
        depths.forEach(depth -> backlogs.add(create(server, depth + " waiting", depth, 0)));
        backlogs.add(create(server, depths.get(0) + " behind " + delayed + " delayed", depths.get(0), delayed));
        System.out.printf(
                "The heap is limited to %s MiB%n", Runtime.getRuntime().maxMemory() >> 20);
        for (int round = 0; round <= options.number("rounds"); round++) {
            for (Backlog backlog : backlogs) {
                server.execute(backlog.settings().getProperty("storeUrl"), settling(product));
                backlog.readings().add(measure(backlog.settings(), backlog.numbers(), consumed));
                fill(backlog.settings(), backlog.numbers(), consumed + 1, 0);
            }
        }
        for (Backlog backlog : backlogs) {
            System.out.printf(
                    "%-30s first message after %s s, then %s a second, with %s MiB of heap%n",
                    backlog.name(),
                    summary(backlog, Reading::firstSeconds, "%.2f"),
                    summary(backlog, Reading::rate, "%.0f"),
                    summary(backlog, Reading::heapMiB, "%.1f"));
        }
    }

    /** Finishes the database's work on the fill, which would otherwise be charged to the consumers. */
    private static String[] settling(Product product) {
        return product == Product.POSTGRESQL
                ? new String[] {"VACUUM ANALYZE", "CHECKPOINT"}
                : new String[] {"FLUSH TABLES HF_MESSAGE, HF_TIMER FOR EXPORT", "UNLOCK TABLES"};
    }

    private static String summary(Backlog backlog, ToDoubleFunction<Reading> figure, String format) {
        double[] sorted =
                backlog.readings().stream().skip(1).mapToDouble(figure).sorted().toArray();
        return (format + " (" + format + " to " + format + ")")
                .formatted(sorted[sorted.length / 2], sorted[0], sorted[sorted.length - 1]);
    }

    private static Backlog create(DatabaseServer server, String name, int waiting, int delayed) {
        Properties settings = new Properties();
        settings.putAll(server.newStore());
        Numbers numbers = new Numbers();
        fill(settings, numbers, waiting, delayed);
        return new Backlog(name, settings, numbers, new ArrayList<>());
    }

    static void fill(Properties settings, Numbers numbers, int waiting, int delayed) {
        Numbers neverDue = new Numbers();
        try (HoldfastConnectionFactory factory = new HoldfastConnectionFactory(settings);
                JMSContext context = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
            for (int sent = 1; sent <= delayed + waiting; sent++) {

                context.createProducer()
                        .setDeliveryDelay(sent <= delayed ? Duration.ofDays(1).toMillis() : 0)
                        .send(QUEUE, (sent <= delayed ? neverDue : numbers).nextBody());
                if (sent % SENT_AT_ONCE == 0) {
                    context.commit();
                }
            }
            context.commit();
        }
    }

    private static Reading measure(Properties settings, Numbers numbers, int consumed) {
        long heapBefore = liveHeap();
        try (Successor successor = new Successor(settings)) {
            long start = successor.takeOver(QUEUE, numbers);
            HoldfastConnectionFactory factory = successor.factory();
            long first = System.nanoTime();
            Stream.generate(() -> CompletableFuture.runAsync(
                            () -> consume(factory, numbers, consumed / CONSUMERS), task -> new Thread(task).start()))
                    .limit(CONSUMERS)
                    .toList()
                    .forEach(CompletableFuture::join);
            double seconds = (System.nanoTime() - first) / 1e9;
            numbers.expectNoGap();
            return new Reading((first - start) / 1e9, consumed / seconds, (liveHeap() - heapBefore) / 1048576.0);
        }
    }

    private static void consume(HoldfastConnectionFactory factory, Numbers numbers, int messages) {
        try (JMSContext context = factory.createContext(JMSContext.SESSION_TRANSACTED);
                JMSConsumer consumer = context.createConsumer(QUEUE)) {
            for (int i = 0; i < messages; i++) {
                numbers.consumed(consumer.receiveBodyNoWait(byte[].class));
                context.commit();
            }
        }
    }

    public static long liveHeap() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
