package io.holdfast.wildfly;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testkit.PostgresServer;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.wildfly.core.launcher.StandaloneCommandBuilder;

/**
 * The sample's orders a second, from the request to the bean's commit, on Holdfast and on the built-in Artemis. It runs
 * only when it is named: see docs/performance.md.
 */
class SampleRateBenchmark {
    private static final int CUSTOMERS = 16;
    private static final int ROUNDS = 3;
    private static final Duration WARM_UP = Duration.ofMinutes(2);
    private static final Duration ROUND = Duration.ofSeconds(15);
    private static final Duration TIMEOUT = Duration.ofMinutes(5);

    @AutoClose
    private final PostgresServer postgres = PostgresServer.startOrSkip();

    @AutoClose("shutdownNow")
    private final ExecutorService customers = Executors.newFixedThreadPool(CUSTOMERS);

    private record Contender(String name, ServerProcess server, Sample sample, List<Double> rates)
            implements AutoCloseable {
        @Override
        public void close() {
            server.close();
        }
    }

    @Test
    void ordersAreFulfilledOnceOnEither() throws Exception {
        try (Contender holdfast = start("holdfast");
                Contender artemis = start("artemis")) {
            List<Contender> both = List.of(holdfast, artemis);
            for (Contender contender : both) {
                rate(contender, WARM_UP);
            }
            for (int round = 0; round < ROUNDS; round++) {
                for (Contender contender : both) {
                    contender.rates().add(rate(contender, ROUND));
                }
            }
            for (Contender contender : both) {
                Sample.Counts counts = contender.sample().counts();
                assertThat(counts).isEqualTo(new Sample.Counts(counts.placed(), counts.placed(), 0));
                List<Double> rates = contender.rates().stream().sorted().toList();
                System.out.printf(
                        Locale.ROOT,
                        "%-8s %.0f orders a second, from %.0f to %.0f%n",
                        contender.name(),
                        rates.get(ROUNDS / 2),
                        rates.get(0),
                        rates.get(ROUNDS - 1));
            }
        }
    }

    /** Holdfast is installed in both, since the sample names its MessageStore. Beside Artemis it stays idle. */
    private Contender start(String name) throws Exception {
        Installation installation = Installation.stock("rate-" + name, Ports.anyFree());
        Files.copy(
                installation.standaloneXml().resolveSibling("standalone-full.xml"),
                installation.standaloneXml(),
                StandardCopyOption.REPLACE_EXISTING);
        installation.run(Build.installer(), Map.of("holdfast.keepArtemis", "true"));

        Scripts.addPostgresDataSources(installation, postgres);
        if (name.equals("artemis")) {
            installation.run(
                    Scripts.named("artemis-on-postgresql"),
                    Map.of(
                            "artemis.url", postgres.createDatabase(),
                            "db.user", postgres.user(),
                            "db.password", postgres.password()));
        }
        installation.deployAtBoot(Build.sample());
        List<String> options = new ArrayList<>(installation.javaOptions());
        options.removeAll(Installation.QUICK_START);
        ServerProcess server = ServerProcess.launch(
                StandaloneCommandBuilder.of(installation.home())
                        .addJavaOptions(options)
                        .build(),
                installation.home());
        Sample sample = Sample.on(installation);
        assertThat(Condition.await(TIMEOUT, () -> sample.hasRole("MASTER")))
                .as(server.output())
                .isTrue();
        return new Contender(name, server, sample, new ArrayList<>());
    }

    /** Places orders for that long, and counts the time until the last has been fulfilled. */
    private double rate(Contender contender, Duration time) throws Exception {
        long before = contender.sample().counts().placed();
        long start = System.nanoTime();
        Callable<Integer> customer = () -> {
            int placed = 0;
            while (System.nanoTime() - start < time.toNanos()) {
                contender.sample().placeNumber(placed++);
            }
            return placed;
        };
        long placed = 0;
        for (Future<Integer> one : customers.invokeAll(Collections.nCopies(CUSTOMERS, customer))) {
            placed += one.get();
        }
        long all = before + placed;
        assertThat(Condition.await(TIMEOUT, () -> contender.sample().counts().fulfilled() >= all))
                .isTrue();
        return placed * 1e9 / (System.nanoTime() - start);
    }
}
