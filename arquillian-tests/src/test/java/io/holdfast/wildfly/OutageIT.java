package io.holdfast.wildfly;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.PostgresServer;
import jakarta.jms.JMSContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Stops the database under busy beans, and reads the server's log. {@code -Dholdfast.test.outageSeconds=N} makes the outage longer. */
@FullSuite
class OutageIT {
    private static final int BACKLOG = 2000;
    private static final int SESSIONS = 32;

    private static final String SUMMARY = "has been without its store";

    @ParameterizedTest(name = "joined: {0}, the store has a DataSource: {1}")
    @CsvSource({"false, false", "true, true"})
    void anOutageIsAFewLinesAndCostsNoMessage(boolean joined, boolean pooled) throws Exception {
        try (PostgresServer database = PostgresServer.startOrSkip();
                Shop shop = new Shop(
                        Installation.stock("outage-" + joined, Ports.anyFree()),
                        database,
                        database.user(),
                        url -> url)) {
            if (pooled) {
                shop.installation.run(Scripts.named("shop-pooled-store"), Map.of());
            }
            shop.deployOrders();
            List<String> options = new ArrayList<>(shop.installation.javaOptions());
            options.addAll(List.of(
                    "-Dshop.maxDeliveries=1000",
                    "-DRecoveryEnvironmentBean.periodicRecoveryPeriod=10",
                    "-DRecoveryEnvironmentBean.recoveryBackoffPeriod=1",
                    "-DJTAEnvironmentBean.orphanSafetyInterval=1000"));
            shop.startWith(options, joined ? Shop.PLAIN : Shop.XA, joined ? Shop.PLAIN : "");
            shop.place("first", 1);
            sendPayments(shop);
            Deadlines.until(
                    () -> assertThat(shop.tables.count("steps WHERE step = 2")).isGreaterThan(100));
            int before = shop.output().length();

            database.stop();
            long endsAt =
                    System.nanoTime() + TimeUnit.SECONDS.toNanos(Integer.getInteger("holdfast.test.outageSeconds", 0));
            Deadlines.until(() -> assertThat(shop.output().contains(SUMMARY) && System.nanoTime() - endsAt > 0)
                    .isTrue());
            String log = shop.output().substring(before);
            database.start();

            Deadlines.until(() -> assertThat(shop.output()).contains("has its store back"));
            System.out.printf(
                    "joined %s, pooled %s: %s lines%n",
                    joined, pooled, log.lines().count());

            assertThat(shop.output()
                            .substring(before)
                            .lines()
                            .filter(line -> line.contains("[io.holdfast.lease]") && !line.contains(SUMMARY)))
                    .zipSatisfy(
                            List.of("has lost touch with its store", "is no longer master", "has its store back"),
                            (line, words) -> assertThat(line).contains(words));
            assertThat(log.lines().filter(line -> line.contains("[io.holdfast]")))
                    .as("one line at most for each delivery that was under way")
                    .allMatch(line -> line.matches(
                            ".*Delivery \\d+ of message ID:.*, sent to queue://(payments|shipments), has failed.*"))
                    .hasSizeLessThanOrEqualTo(2 * SESSIONS);
            assertThat(log).doesNotContain("XaErrors");
            assertThat(log.lines().filter(line -> line.contains("WFLYEJB0034")))
                    .as("the container's stack traces, also for those deliveries alone")
                    .hasSizeLessThanOrEqualTo(2 * SESSIONS);
            Deadlines.until(
                    () -> assertThat(shop.tables.count("steps WHERE step = 3")).isEqualTo(BACKLOG + 1));
        }
    }

    private static void sendPayments(Shop shop) {
        try (HoldfastConnectionFactory node = shop.node(false);
                JMSContext context = node.createContext(JMSContext.SESSION_TRANSACTED)) {
            IntStream.range(0, BACKLOG)
                    .forEach(number ->
                            context.createProducer().send(context.createQueue("payments"), "order-" + number));
            context.commit();
        }
    }
}
