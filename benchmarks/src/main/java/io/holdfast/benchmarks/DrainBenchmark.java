package io.holdfast.benchmarks;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.testkit.DatabaseServer;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Consumes a deep backlog to its end, straight after it was sent, and gives rate and heap for each part of the way. */
final class DrainBenchmark implements DatabaseBenchmark {
    @Override
    public Map<String, String> defaults() {
        return Map.of("databases", "postgresql,mysql", "deep", "500000", "parts", "10");
    }

    @Override
    public void run(Product product, DatabaseServer server, Options options) {
        Properties settings = new Properties();
        settings.putAll(server.newStore());
        Numbers numbers = new Numbers();
        BacklogBenchmark.fill(settings, numbers, options.number("deep"), 0);
        int each = options.number("deep") / options.number("parts") / BacklogBenchmark.CONSUMERS;
        long heapBefore = BacklogBenchmark.liveHeap();
        try (HoldfastConnectionFactory factory = new HoldfastConnectionFactory(settings)) {
            List<Runnable> consumers = Stream.generate(() -> consumer(factory, numbers, each))
                    .limit(BacklogBenchmark.CONSUMERS)
                    .toList();
            int part = each * consumers.size();
            for (int left = options.number("deep"); left >= part; left -= part) {
                long start = System.nanoTime();
                consumers.stream()
                        .map(consumer -> CompletableFuture.runAsync(consumer, task -> new Thread(task).start()))
                        .toList()
                        .forEach(CompletableFuture::join);
                System.out.printf(
                        "%7s waiting: %5.0f a second, with %.1f MiB of heap%n",
                        left,
                        part / ((System.nanoTime() - start) / 1e9),
                        (BacklogBenchmark.liveHeap() - heapBefore) / 1048576.0);
                numbers.expectNoGap();
            }
        }
    }

    /** It stays open between its runs, so that the heap holds what has been read ahead. */
    private static Runnable consumer(HoldfastConnectionFactory factory, Numbers numbers, int messages) {
        JMSContext context = factory.createContext(JMSContext.SESSION_TRANSACTED);
        JMSConsumer consumer = context.createConsumer(BacklogBenchmark.QUEUE);
        return () -> {
            for (int i = 0; i < messages; i++) {
                numbers.consumed(consumer.receiveBodyNoWait(byte[].class));
                context.commit();
            }
        };
    }
}
