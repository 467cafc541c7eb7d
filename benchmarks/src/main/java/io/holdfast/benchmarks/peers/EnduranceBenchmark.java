package io.holdfast.benchmarks.peers;

import io.holdfast.benchmarks.Benchmark;
import io.holdfast.benchmarks.Options;
import io.holdfast.benchmarks.Product;
import io.holdfast.testkit.DatabaseServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;

/** Runs pipe on PostgreSQL for long, and gives the rate and the size of the tables for each part of the time. */
public final class EnduranceBenchmark implements Benchmark {
    private static final String SIZE = "SELECT SUM(pg_total_relation_size(relid)) FROM pg_stat_user_tables";

    @Override
    public Map<String, String> defaults() {
        return Map.of("seconds", "600", "parts", "10", "warmUpSeconds", "20", "oldSnapshot", "false");
    }

    @Override
    public void run(Options options) throws Exception {
        try (DatabaseServer server = Product.POSTGRESQL.start()) {
            Site site = Site.on(server);
            Traffic traffic = new Traffic(() -> Contender.HOLDFAST.start(site));
            Meter meter = traffic.start(Workload.PIPE);
            Duration half = Duration.ofSeconds(options.number("warmUpSeconds")).dividedBy(2);
            report("warm-up", meter.measure(half, half), site);
            try (Connection bystander = site.connect();
                    Statement statement = bystander.createStatement()) {
                if (options.flag("oldSnapshot")) {
                    statement.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT COUNT(*) FROM pg_class");
                }
                Duration part = Duration.ofSeconds(options.number("seconds")).dividedBy(options.number("parts"));
                for (int done = 1; done <= options.number("parts"); done++) {
                    report(part.multipliedBy(done).toSeconds() + " s", meter.measure(Duration.ZERO, part), site);
                }
            }
            traffic.check();
            traffic.stop();
        }
    }

    private static void report(String when, Meter.Reading reading, Site site) throws SQLException {
        System.out.printf(
                Locale.ROOT,
                "%-8s %,7.0f a second, %.1f ms at the 99th percentile, tables of %,d MiB%n",
                when,
                reading.perSecond(),
                reading.p99() / 1e3,
                site.number(SIZE) >> 20);
    }
}
