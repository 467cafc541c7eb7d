package io.holdfast.benchmarks.scaling;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import io.holdfast.benchmarks.DatabaseBenchmark;
import io.holdfast.benchmarks.Options;
import io.holdfast.benchmarks.Product;
import io.holdfast.testkit.DatabaseServer;
import io.holdfast.testkit.FaultProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Commits a second with 1, 2 and 4 stores and nodes, and the same number of producers on each store. */
public final class ScalingBenchmark implements DatabaseBenchmark {
    private record Shape(int stores, int nodes, Sending sending) {}

    private static final List<Shape> SHAPES = List.of(
            new Shape(1, 1, Sending.OWN_STORE),
            new Shape(2, 1, Sending.OWN_STORE),
            new Shape(4, 1, Sending.OWN_STORE),
            new Shape(2, 2, Sending.OWN_STORE),
            new Shape(4, 4, Sending.OWN_STORE),
            new Shape(2, 2, Sending.NEXT_STORE),
            new Shape(2, 1, Sending.BOTH_STORES));
    private static final Duration TIMEOUT = Duration.ofMinutes(2);
    private static final Pattern COMMIT = Pattern.compile("(?i)COMMIT(\\x00|$)");
    private static final Path LOG = Path.of("logs", "scaling.log");

    @Override
    public Map<String, String> defaults() {
        return Map.of("databases", "postgresql", "producers", "8", "latencyMillis", "5", "seconds", "4", "rounds", "3");
    }

    @Override
    public void run(Product product, DatabaseServer server, Options options) throws Exception {
        Files.createDirectories(LOG.getParent());
        System.out.println("no added latency");
        measureAll(server, url -> url, options);
        try (FaultProxy proxy = FaultProxy.to(server.port())) {
            proxy.delayRequests(
                    packet -> COMMIT.matcher(new String(packet, ISO_8859_1)).find(),
                    Duration.ofMillis(options.number("latencyMillis")));
            System.out.printf("%s ms added to each commit%n", options.number("latencyMillis"));
            measureAll(
                    server,
                    url -> url.replace(":" + server.port() + "/", ":" + proxy.port() + "/") + product.clearText(),
                    options);
        }
    }

    private static void measureAll(DatabaseServer server, UnaryOperator<String> urls, Options options)
            throws Exception {
        // Interleaved, since a shared machine's speed drifts.
        double[][] byShape = new double[SHAPES.size()][options.number("rounds")];
        for (int round = 0; round < options.number("rounds"); round++) {
            for (int i = 0; i < SHAPES.size(); i++) {
                byShape[i][round] = measure(SHAPES.get(i), server, urls, options);
            }
        }
        double one = 0;
        for (int i = 0; i < SHAPES.size(); i++) {
            Shape shape = SHAPES.get(i);
            double[] rates = byShape[i];
            Arrays.sort(rates);
            double median = rates[rates.length / 2];
            one = one == 0 ? median : one;
            System.out.printf(
                    "%s stores, %s nodes, %-11s %6.0f commits a second (%.0f to %.0f), %.2f times one store%n",
                    shape.stores(),
                    shape.nodes(),
                    shape.sending(),
                    median,
                    rates[0],
                    rates[rates.length - 1],
                    median / one);
        }
    }

    /** On new processes and a new database. */
    private static double measure(Shape shape, DatabaseServer server, UnaryOperator<String> urls, Options options)
            throws Exception {
        Map<String, String> database = server.newStore();
        Map<String, String> settings = new HashMap<>(Map.of(
                "storeUser",
                server.user(),
                "storePassword",
                server.password(),
                "spreadLeases",
                "true",
                "leaseMillis",
                "3000"));
        for (int store = 0; store < shape.stores(); store++) {
            String prefix = "stores.s" + store + ".";
            settings.put(prefix + "storeUrl", urls.apply(requireNonNull(database.get("storeUrl"))));
            settings.put(prefix + "tablePrefix", "S" + store + "_");
            settings.put(prefix + "destinations", "s" + store);
        }
        try (Nodes nodes = new Nodes()) {
            for (int node = 0; node < shape.nodes(); node++) {
                nodes.start(settings, LOG);
            }
            await().pollInSameThread()
                    .atMost(TIMEOUT)
                    .until(() -> nodes.ask(SendingNode.LEASES).stream()
                            .allMatch(count -> count == shape.stores() / shape.nodes()));
            nodes.ask("%s %s %s %s"
                    .formatted(SendingNode.SEND, shape.sending(), shape.stores(), options.number("producers")));
            Duration round = Duration.ofSeconds(options.number("seconds"));
            // The warm-up.
            rate(nodes, round);
            double rate = rate(nodes, round);
            long confirmed = nodes.total(SendingNode.FINISH) * shape.sending().messagesPerCommit();
            long ids = nodes.total(SendingNode.IDS);
            await("each confirmed message in its store")
                    .pollInSameThread()
                    .atMost(TIMEOUT)
                    .until(() -> stored(database, shape.stores()), all -> all.equals(new Stored(confirmed, ids)));
            return rate;
        }
    }

    private static double rate(Nodes nodes, Duration time) throws IOException, InterruptedException {
        long before = nodes.total(SendingNode.COMMITS);
        long start = System.nanoTime();
        Thread.sleep(time.toMillis());
        long commits = nodes.total(SendingNode.COMMITS) - before;
        return commits * 1e9 / (System.nanoTime() - start);
    }

    private record Stored(long messages, long sumOfIdHashes) {}

    private static Stored stored(Map<String, String> database, int stores) throws SQLException {
        String query = IntStream.range(0, stores)
                .mapToObj("SELECT message_id FROM S%s_MESSAGE"::formatted)
                .collect(Collectors.joining(" UNION ALL "));
        try (java.sql.Connection connection = DriverManager.getConnection(
                        database.get("storeUrl"), database.get("storeUser"), database.get("storePassword"));
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            long messages = 0;
            long hashes = 0;
            for (; row.next(); messages++) {
                hashes += SendingNode.hashOf(row.getString(1));
            }
            return new Stored(messages, hashes);
        }
    }
}
