package io.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.testkit.PostgresServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** The shop's orders a second, with Holdfast and with an outbox table that is written by hand. It runs only when it is named. */
class OutboxBenchmark {
    private static final int CUSTOMERS = 16;
    private static final int CONSUMERS = 16;
    private static final int ROUNDS = 3;
    private static final Duration WARM_UP = Duration.ofSeconds(Integer.getInteger("warmUpSeconds", 20));
    private static final Duration ROUND = Duration.ofSeconds(10);

    /** Keeps the backlog short, so that the rate is one that can be kept up. */
    private static final int MOST_UNDER_WAY = 2000;

    @AutoClose
    private final PostgresServer postgres = PostgresServer.startOrSkip();

    @AutoClose("shutdownNow")
    private final ExecutorService threads = Executors.newCachedThreadPool();

    private final List<ConfigurableApplicationContext> applications = new ArrayList<>();

    /** @param poll handles some messages of a step and says whether there were any, or is null if nothing polls */
    private record Contender(
            String name,
            JdbcTemplate database,
            Consumer<String> place,
            AtomicLong shipped,
            IntPredicate poll,
            int pollers) {}

    @AfterEach
    void stop() {
        applications.forEach(ConfigurableApplicationContext::close);
    }

    @Test
    void everyOrderIsShippedOnce() throws Exception {
        postgres.execute(postgres.createDatabase(), "ALTER SYSTEM SET max_connections = 400");
        postgres.stop();
        postgres.start();
        List<Contender> contenders = List.of(holdfast(), outbox(1, CONSUMERS), outbox(1, 4), outbox(100, 2));
        Map<Contender, List<Double>> rates = new LinkedHashMap<>();
        for (int round = 0; round <= ROUNDS; round++) {
            for (Contender contender : contenders) {
                rates.computeIfAbsent(contender, unused -> new ArrayList<>())
                        .add(rate(contender, round == 0 ? WARM_UP : ROUND));
            }
        }
        rates.forEach((contender, all) -> {
            assertThat(
                            contender
                                    .database()
                                    .queryForList(
                                            "SELECT tag FROM steps GROUP BY tag HAVING COUNT(*) <> 3 OR COUNT(DISTINCT step) <> 3 LIMIT 10"))
                    .isEmpty();
            List<Double> sorted = all.stream().skip(1).sorted().toList();
            System.out.printf(
                    Locale.ROOT,
                    "%s: %.0f orders a second, from %.0f to %.0f%n",
                    contender.name(),
                    sorted.get(ROUNDS / 2),
                    sorted.get(0),
                    sorted.get(ROUNDS - 1));
        });
    }

    private ConfigurableApplicationContext start(String... more) {
        List<String> properties = new ArrayList<>(Shop.on(postgres, postgres.createDatabase(), more));
        properties.add("spring.datasource.hikari.maximum-pool-size=52");
        // The outbox has no observations either.
        properties.add("management.observations.enable.jms=false");
        applications.add(Shop.start(false, properties));
        return applications.get(applications.size() - 1);
    }

    private Contender holdfast() {
        ConfigurableApplicationContext shop = start("shop.consumers=" + CONSUMERS + "-" + CONSUMERS);
        return new Contender(
                "Holdfast",
                shop.getBean(JdbcTemplate.class),
                tag -> Shop.place(shop, tag),
                shop.getBean(Shop.Listeners.class).shipped,
                null,
                0);
    }

    /** One statement claims and deletes, through an index, and the table is vacuumed eagerly. */
    private Contender outbox(int batch, int pollers) {
        ConfigurableApplicationContext shop = start();
        JdbcTemplate database = shop.getBean(JdbcTemplate.class);
        TransactionTemplate transactions = Shop.transactions(shop);
        database.execute("""
                CREATE TABLE outbox (step INTEGER, id BIGSERIAL, body TEXT, PRIMARY KEY (step, id))
                WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000, autovacuum_vacuum_cost_delay = 0)""");
        BiConsumer<String, Integer> take = (tag, step) -> {
            database.update("INSERT INTO steps VALUES (?, ?)", tag, step);
            if (step < 3) {
                database.update("INSERT INTO outbox (step, body) VALUES (?, ?)", step + 1, tag);
            }
        };
        AtomicLong shipped = new AtomicLong();
        IntPredicate poll = step -> {
            int taken = transactions.execute(status -> {
                List<String> tags = database.queryForList("""
                        DELETE FROM outbox WHERE step = %s AND id = ANY (ARRAY(
                        SELECT id FROM outbox WHERE step = %1$s ORDER BY id LIMIT %s FOR UPDATE SKIP LOCKED)) RETURNING body""".formatted(step, batch), String.class);
                tags.forEach(tag -> take.accept(tag, step));
                return tags.size();
            });
            shipped.addAndGet(step == 3 ? taken : 0);
            return taken > 0;
        };
        String name = "Outbox, %s to a transaction, %s pollers for each step".formatted(batch, pollers);
        return new Contender(
                name,
                database,
                tag -> transactions.executeWithoutResult(status -> take.accept(tag, 1)),
                shipped,
                poll,
                pollers);
    }

    /** Places orders for that long, and counts the time until the last has been shipped. */
    private double rate(Contender contender, Duration time) throws Exception {
        contender.database().execute("VACUUM ANALYZE");
        AtomicBoolean done = new AtomicBoolean();
        List<Future<?>> polling = new ArrayList<>();
        for (int poller = 0; poller < 2 * contender.pollers(); poller++) {
            int step = 2 + poller % 2;
            polling.add(threads.submit(() -> {
                while (!done.get()) {
                    LockSupport.parkNanos(contender.poll().test(step) ? 0 : TimeUnit.MILLISECONDS.toNanos(20));
                }
            }));
        }
        long before = contender.shipped().get();
        AtomicLong placed = new AtomicLong(before);
        long start = System.nanoTime();
        Runnable customer = () -> {
            while (System.nanoTime() - start < time.toNanos()) {
                if (placed.get() - contender.shipped().get() < MOST_UNDER_WAY) {
                    placed.incrementAndGet();
                    contender.place().accept(UUID.randomUUID().toString());
                } else {
                    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
                }
            }
        };
        for (Future<Object> one : threads.invokeAll(Collections.nCopies(CUSTOMERS, Executors.callable(customer)))) {
            one.get();
        }
        await().atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofMillis(10))
                .until(() -> contender.shipped().get() >= placed.get());
        double rate = (placed.get() - before) * 1e9 / (System.nanoTime() - start);
        done.set(true);
        for (Future<?> poller : polling) {
            poller.get();
        }
        return rate;
    }
}
