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

/** Runs pipe for long, and gives the rate and the size of the tables for each part of the time. */
public final class EnduranceBenchmark implements Benchmark {
    private static final Duration AFTERWARDS_PART = Duration.ofSeconds(30);

    @Override
    public Map<String, String> defaults() {
        return Map.of(
                "database",
                "postgresql",
                "contender",
                "holdfast",
                "seconds",
                "1800",
                "parts",
                "10",
                "warmUpSeconds",
                "60",
                "oldSnapshot",
                "false",
                "partsAfterwards",
                "10");
    }

    @Override
    public void run(Options options) throws Exception {
        Product product = options.choices("database", Product.class).get(0);
        try (DatabaseServer server = product.start()) {
            Site site = Site.on(server);
            if (product != Product.POSTGRESQL) {
                // The binary log would take tens of gigabytes.
                server.execute(site.url(), "SET GLOBAL binlog_expire_logs_seconds = 60");
            }
            Contender contender = options.choices("contender", Contender.class).get(0);
            Traffic traffic = new Traffic(() -> contender.start(site));
            Meter meter = traffic.start(Workload.PIPE);
            Duration half = Duration.ofSeconds(options.number("warmUpSeconds")).dividedBy(2);
            report("warm-up", meter.measure(half, half), product, site);
            try (Connection bystander = site.connect();
                    Statement statement = bystander.createStatement()) {
                if (options.flag("oldSnapshot")) {
                    bystander.setAutoCommit(false);
                    bystander.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
                    statement.execute("SELECT COUNT(*) FROM HF_STORE");
                }
                Duration part = Duration.ofSeconds(options.number("seconds")).dividedBy(options.number("parts"));
                for (int done = 1; done <= options.number("parts"); done++) {
                    report(
                            part.multipliedBy(done).toSeconds() + " s",
                            meter.measure(Duration.ZERO, part),
                            product,
                            site);
                }
            }
            for (int done = 1; options.flag("oldSnapshot") && done <= options.number("partsAfterwards"); done++) {
                report(
                        AFTERWARDS_PART.multipliedBy(done).toSeconds() + " s after",
                        meter.measure(Duration.ZERO, AFTERWARDS_PART),
                        product,
                        site);
            }
            traffic.check();
            traffic.stop();
        }
    }

    private static void report(String when, Meter.Reading reading, Product product, Site site) throws SQLException {
        String leftOver = product == Product.POSTGRESQL
                ? String.format(
                        Locale.ROOT,
                        "tables of %,d MB",
                        site.number("SELECT SUM(pg_total_relation_size(relid)) FROM pg_stat_user_tables") / 1_000_000)
                : String.format(
                        Locale.ROOT,
                        "files of %,d MB, a history length of %,d",
                        site.number("SELECT SUM(file_size) FROM information_schema.innodb_%stablespaces"
                                        .formatted(product == Product.MARIADB ? "sys_" : ""))
                                / 1_000_000,
                        site.number(
                                "SELECT count FROM information_schema.innodb_metrics WHERE name = 'trx_rseg_history_len'"));
        System.out.printf(
                Locale.ROOT,
                "%-12s %,7.0f a second, %.1f ms at the 99th percentile, %s%n",
                when,
                reading.perSecond(),
                reading.p99() / 1e3,
                leftOver);
    }
}
