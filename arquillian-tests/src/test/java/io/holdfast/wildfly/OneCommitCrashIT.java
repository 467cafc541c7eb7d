package io.holdfast.wildfly;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testkit.DatabaseServer;
import io.holdfast.testkit.FaultProxy;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.MySqlServer;
import io.holdfast.testkit.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Kills a server under load, and loses its transaction log each time. {@code -Dholdfast.test.kills=N} says how often. */
@FullSuite
class OneCommitCrashIT {
    private static final int KILLS = Integer.getInteger("holdfast.test.kills", 2);
    private static final int MOST_KILLS_OF_THE_CONTROL = 50;
    private static final int CUSTOMERS = 8;
    private static final int CUTS_IN_A_ROUND = 4;
    private static final Predicate<byte[]> COMMIT =
            packet -> new String(packet, ISO_8859_1).matches("(?si).*\\bcommit\\b.*");

    @AutoClose("shutdownNow")
    private final ExecutorService customers = Executors.newFixedThreadPool(CUSTOMERS);

    private final Set<String> confirmed = ConcurrentHashMap.newKeySet();

    @ParameterizedTest(name = "{0}, joined: {1}")
    @CsvSource({"postgresql, true", "mysql, true", "postgresql, false"})
    void rowsAndMessagesAgreeOnlyInOneCommit(String product, boolean joined) throws Exception {
        // The proxy must be able to read each COMMIT.
        String readable =
                product.equals("mysql") ? "sslMode=DISABLED&allowPublicKeyRetrieval=true" : "prepareThreshold=0";
        try (DatabaseServer database =
                        product.equals("mysql") ? MySqlServer.startMySqlOrSkip() : PostgresServer.startOrSkip();
                FaultProxy proxy = FaultProxy.to(database.port());
                Shop shop = new Shop(
                        Installation.stock("crash-" + product + "-" + joined, Ports.anyFree()),
                        database,
                        database.user(),
                        url -> url.replace(":" + database.port(), ":" + proxy.port())
                                + (url.contains("?") ? "&" : "?")
                                + readable)) {
            shop.deployOrders();
            start(shop, joined);
            int kills = 0;
            do {
                loadAndKill(shop, proxy, "round" + ++kills);
                deleteTransactionLog(shop);
                start(shop, joined);
                Deadlines.until(() -> assertThat(shop.waiting()).isZero());
            } while (shop.unfinishedOrders() == 0 && kills < (joined ? KILLS : MOST_KILLS_OF_THE_CONTROL));

            System.out.printf(
                    "%s, joined %s: %s kills, %s orders, %s confirmed, %s not in agreement%n",
                    product,
                    joined,
                    kills,
                    shop.tables.count("steps WHERE step = 1"),
                    confirmed.size(),
                    shop.unfinishedOrders());
            assertThat(shop.unfinishedOrders() == 0)
                    .as("rows and messages agree")
                    .isEqualTo(joined);
            assertThat(shop.tables.column("SELECT tag FROM steps")).containsAll(confirmed);
        }
    }

    private static void start(Shop shop, boolean joined) throws Exception {
        shop.start(Shop.PLAIN, joined ? Shop.PLAIN : "", "-Dshop.maxDeliveries=1000");
    }

    private void loadAndKill(Shop shop, FaultProxy proxy, String round) throws Exception {
        AtomicBoolean killed = new AtomicBoolean();
        AtomicInteger numbers = new AtomicInteger();
        Callable<Void> customer = () -> {
            while (!killed.get()) {
                String tag = round + "-" + numbers.incrementAndGet();
                try {
                    shop.place(tag, 1);
                    confirmed.add(tag + "-0");
                } catch (IOException unconfirmed) {
                    System.getLogger(getClass().getName())
                            .log(System.Logger.Level.DEBUG, "An order is unconfirmed", unconfirmed);
                }
            }
            return null;
        };
        List<Future<Void>> running = Stream.generate(() -> customers.submit(customer))
                .limit(CUSTOMERS)
                .toList();
        try {
            for (int cut = 0; cut < CUTS_IN_A_ROUND; cut++) {
                AtomicBoolean struck = new AtomicBoolean();
                Predicate<byte[]> nextCommit = COMMIT.and(packet -> !struck.getAndSet(true));
                if (cut % 2 == 0) {
                    proxy.cutAfterRequest(nextCommit);
                } else {
                    proxy.cutBeforeRequest(nextCommit);
                }
                long shipped = shop.shipped();
                Deadlines.until(() -> assertThat(struck.get() && shop.shipped() > shipped + 20)
                        .isTrue());
            }
            shop.kill();
        } finally {
            killed.set(true);
        }
        for (Future<Void> one : running) {
            one.get();
        }
    }

    private static void deleteTransactionLog(Shop shop) throws IOException {
        try (Stream<Path> files = Files.walk(shop.transactionLog())) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }
}
