package io.holdfast.benchmarks;

import static java.util.Objects.requireNonNull;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.jms.HoldfastQueue;
import io.holdfast.jms.HoldfastTopic;
import io.holdfast.testkit.DatabaseServer;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Spreads messages over many queues, subscriptions or timers, to show that the cost of each does not grow. */
final class BreadthBenchmark implements DatabaseBenchmark {
    private static final Topic TOPIC = new HoldfastTopic("breadth");
    private static final int SENT_AT_ONCE = 100;
    private static final int CONSUMERS = 8;
    private static final long TIMEOUT_MILLIS = 600_000;

    /** Gives the consumer of one of the places in which messages wait. */
    private interface Places extends BiFunction<JMSContext, Integer, JMSConsumer> {}

    @Override
    public Map<String, String> defaults() {
        return Map.of(
                "databases",
                "postgresql",
                "deliveries",
                "20000",
                "queues",
                "10,1000",
                "subscriptions",
                "10,100",
                "delayed",
                "10000,100000");
    }

    @Override
    public void run(Product product, DatabaseServer server, Options options) {
        int deliveries = options.number("deliveries");
        System.out.printf(
                "The heap is limited to %s MiB%n", Runtime.getRuntime().maxMemory() >> 20);
        queues(server, "warm-up", CONSUMERS, deliveries);
        options.numbers("queues").forEach(queues -> queues(server, queues + " queues", queues, deliveries));
        options.numbers("subscriptions").forEach(subscriptions -> subscriptions(server, subscriptions, deliveries));
        options.numbers("delayed").forEach(delayed -> delayed(server, delayed));
    }

    private static void queues(DatabaseServer server, String name, int queues, int deliveries) {
        Properties settings = newStore(server);
        Numbers numbers = new Numbers();
        long sending = send(settings, numbers, deliveries, number -> queue(number % queues), 0);
        consume(
                name,
                settings,
                sending,
                queues,
                deliveries,
                (context, number) -> context.createConsumer(queue(number)),
                (body, place) -> numbers.consumed(body));
        numbers.expectNoGap();
    }

    private static void subscriptions(DatabaseServer server, int subscriptions, int deliveries) {
        Properties settings = newStore(server);
        Places places = (context, number) -> context.createSharedDurableConsumer(TOPIC, "s" + number);
        try (HoldfastConnectionFactory factory = new HoldfastConnectionFactory(settings);
                JMSContext context = factory.createContext()) {
            IntStream.range(0, subscriptions)
                    .forEach(number -> places.apply(context, number).close());
        }
        Numbers numbers = new Numbers();
        long sending = send(settings, numbers, deliveries / subscriptions, number -> TOPIC, 0);
        consume(
                subscriptions + " subscriptions",
                settings,
                sending,
                subscriptions,
                deliveries,
                places,
                (body, place) -> numbers.consumed(body, place, subscriptions));
        numbers.expectNoGap();
    }

    /** They all fall due while no node runs, so the successor finds them overdue. */
    private static void delayed(DatabaseServer server, int delayed) {
        Properties settings = newStore(server);
        Numbers numbers = new Numbers();
        long sending = send(
                settings,
                numbers,
                delayed,
                number -> queue(0),
                Duration.ofDays(1).toMillis());
        long shift = Duration.ofDays(1).toMillis();
        server.execute(
                settings.getProperty("storeUrl"),
                "UPDATE HF_MESSAGE SET due_at = due_at - " + shift,
                "UPDATE HF_TIMER SET fire_at = fire_at - " + shift);
        consume(
                delayed + " delayed",
                settings,
                sending,
                CONSUMERS,
                delayed,
                (context, number) -> context.createConsumer(queue(0)),
                (body, place) -> numbers.consumed(body));
        numbers.expectNoGap();
    }

    private static Queue queue(int number) {
        return new HoldfastQueue("breadth-" + number);
    }

    private static Properties newStore(DatabaseServer server) {
        Properties settings = new Properties();
        settings.putAll(server.newStore());
        return settings;
    }

    /** Returns how many nanoseconds that took. */
    private static long send(
            Properties settings, Numbers numbers, int messages, IntFunction<Destination> to, long delayMillis) {

        try (HoldfastConnectionFactory factory = new HoldfastConnectionFactory(settings);
                JMSContext context = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
            long start = System.nanoTime();
            for (int sent = 1; sent <= messages; sent++) {

                context.createProducer().setDeliveryDelay(delayMillis).send(to.apply(sent), numbers.nextBody());
                if (sent % SENT_AT_ONCE == 0 || sent == messages) {
                    context.commit();
                }
            }
            return System.nanoTime() - start;
        }
    }

    private static void consume(
            String name,
            Properties settings,
            long sendingNanos,
            int count,
            int deliveries,
            Places places,
            ObjIntConsumer<byte[]> consumed) {
        try (Successor successor = new Successor(settings)) {
            long start = successor.takeOver(context -> places.apply(context, 0), body -> consumed.accept(body, 0));
            long first = System.nanoTime();
            // One has gone from the first place.
            ConcurrentLinkedQueue<Integer> left = new ConcurrentLinkedQueue<>(
                    IntStream.range(0, count).boxed().toList());
            Runnable consumer = () -> {
                try (JMSContext context = successor.factory().createContext()) {
                    for (Integer place; (place = left.poll()) != null; ) {
                        take(places.apply(context, place), deliveries / count - (place == 0 ? 1 : 0), place, consumed);
                    }
                }
            };
            Stream.generate(() -> CompletableFuture.runAsync(consumer, task -> new Thread(task).start()))
                    .limit(CONSUMERS)
                    .toList()
                    .forEach(CompletableFuture::join);
            System.out.printf(
                    Locale.ROOT,
                    "%-20s %,7d deliveries: %4.0f µs each to send, the first after %.2f s, %4.0f µs each to consume, %.1f MiB of heap%n",
                    name,
                    deliveries,
                    sendingNanos / 1e3 / deliveries,
                    (first - start) / 1e9,
                    (System.nanoTime() - first) / 1e3 / deliveries,
                    BacklogBenchmark.liveHeap() / 1048576.0);
        }
    }

    private static void take(JMSConsumer consumer, int messages, int place, ObjIntConsumer<byte[]> consumed) {
        try (consumer) {
            for (int i = 0; i < messages; i++) {
                consumed.accept(
                        requireNonNull(consumer.receiveBody(byte[].class, TIMEOUT_MILLIS), "A message is missing"),
                        place);
            }
        }
    }
}
