package io.holdfast.wildfly;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testkit.PostgresServer;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Orders a second, where each order takes three transactions. It runs only when it is named: see docs/performance.md. */
class OrderRateBenchmark {
    private static final int CUSTOMERS = 16;
    private static final int ORDERS_IN_A_REQUEST = 20;
    private static final int ROUNDS = 3;
    private static final Duration WARM_UP = Duration.ofSeconds(Integer.getInteger("warmUpSeconds", 60));
    private static final Duration ROUND = Duration.ofSeconds(10);

    private enum Provider {
        ONE_COMMIT,
        HOLDFAST_XA,
        ARTEMIS_FILES,
        ARTEMIS_DATABASE
    }

    @AutoClose
    private final PostgresServer postgres = PostgresServer.startOrSkip();

    @AutoClose("shutdownNow")
    private final ExecutorService customers = Executors.newFixedThreadPool(CUSTOMERS);

    private final Map<Provider, Shop> shops = new EnumMap<>(Provider.class);

    @AfterEach
    void stop() {
        shops.values().forEach(Shop::close);
    }

    @Test
    void everyOrderIsShippedOnce() throws Exception {
        postgres.execute(postgres.createDatabase(), "ALTER SYSTEM SET max_connections = 400");
        postgres.stop();
        postgres.start();
        for (Provider provider : Provider.values()) {
            if (provider.name().matches(System.getProperty("providers", ".*"))) {
                rate(start(provider), WARM_UP);
            }
        }
        Map<Provider, List<Double>> rates = new EnumMap<>(Provider.class);
        for (int round = 0; round < ROUNDS; round++) {
            for (Provider provider : shops.keySet()) {
                rates.computeIfAbsent(provider, unused -> new ArrayList<>()).add(rate(shops.get(provider), ROUND));
            }
        }
        for (Provider provider : shops.keySet()) {
            assertThat(shops.get(provider).unfinishedOrders()).isZero();
            List<Double> sorted = rates.get(provider).stream().sorted().toList();
            System.out.printf(
                    Locale.ROOT,
                    "%-16s %.0f orders a second, from %.0f to %.0f%n",
                    provider,
                    sorted.get(ROUNDS / 2),
                    sorted.get(0),
                    sorted.get(ROUNDS - 1));
        }
    }

    private Shop start(Provider provider) throws Exception {
        Installation installation = Installation.stock("rate-" + provider, Ports.anyFree());
        Files.copy(
                installation.standaloneXml().resolveSibling("standalone-full.xml"),
                installation.standaloneXml(),
                StandardCopyOption.REPLACE_EXISTING);
        Shop shop = new Shop(installation, postgres, postgres.user(), url -> url);
        shops.put(provider, shop);
        if (provider == Provider.ARTEMIS_DATABASE) {
            installation.run(
                    Scripts.named("artemis-on-postgresql"),
                    Map.of(
                            "artemis.url",
                            postgres.createDatabase(),
                            "db.user",
                            postgres.user(),
                            "db.password",
                            postgres.password()));
        }
        if (provider.name().startsWith("ARTEMIS")) {
            installation.run(Scripts.named("shop-on-artemis"));
        }
        shop.deployOrders();
        List<String> options = new ArrayList<>(installation.javaOptions());
        options.removeAll(Installation.QUICK_START);
        boolean joined = provider == Provider.ONE_COMMIT;
        shop.startWith(options, joined ? Shop.PLAIN : Shop.XA, joined ? Shop.PLAIN : "");
        return shop;
    }

    /** Places orders for that long, and counts the time until the last has been shipped. */
    private double rate(Shop shop, Duration time) throws Exception {
        long before = shop.shipped();
        long start = System.nanoTime();
        Callable<Integer> customer = () -> {
            int placed = 0;
            for (; System.nanoTime() - start < time.toNanos(); placed += ORDERS_IN_A_REQUEST) {
                shop.place(UUID.randomUUID().toString(), ORDERS_IN_A_REQUEST);
            }
            return placed;
        };
        long placed = 0;
        for (Future<Integer> one : customers.invokeAll(Collections.nCopies(CUSTOMERS, customer))) {
            placed += one.get();
        }
        long all = before + placed;
        assertThat(Condition.await(Duration.ofMinutes(5), () -> shop.shipped() >= all))
                .isTrue();
        return placed * 1e9 / (System.nanoTime() - start);
    }
}
