package io.holdfast.internal.cli;

import static io.holdfast.internal.cli.Traffic.NEWS;
import static io.holdfast.internal.cli.Traffic.ORDERS;
import static io.holdfast.internal.cli.Traffic.TIMEOUT_MILLIS;
import static io.holdfast.internal.cli.Traffic.drain;
import static io.holdfast.internal.cli.Traffic.leaveInDoubt;
import static io.holdfast.internal.cli.Traffic.numbers;
import static io.holdfast.internal.cli.Traffic.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.request.AdminReply;
import io.holdfast.internal.request.AdminRequest;
import io.holdfast.internal.request.AdminTask;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreProvider;
import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.jms.HoldfastQueue;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.MySqlServer;
import io.holdfast.testkit.Poster;
import io.holdfast.testkit.PostgresServer;
import io.holdfast.testkit.Samples;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The commands that only read, and what all commands have in common. */
@Timeout(120)
@FullSuite
class InspectionTest {
    private static final String HOSTILE = "\u001b[2J\u009b0m\u0007";

    private final Cli cli = Cli.onDerby();

    @TempDir
    Path folder;

    @Test
    void queuesShowDepthAgeDelayedAndInDoubt() throws XAException {
        long start = System.currentTimeMillis();
        try (HoldfastConnectionFactory node = cli.startNode("shop-1")) {
            send(node, ORDERS, "a", "b", "c");
            long sent = System.currentTimeMillis();
            node.createContext().createProducer().setDeliveryDelay(3_600_000).send(ORDERS, "later");
            leaveInDoubt(node, "tx", "reply");
            long asked = System.currentTimeMillis();

            JsonObject orders = cli.json("queues").getAsJsonArray().get(0).getAsJsonObject();

            assertThat(orders.get("oldestAgeMillis").getAsLong())
                    .isBetween(asked - sent, System.currentTimeMillis() - start);
            assertThat(cli.output("queues"))
                    .containsPattern(
                            "QUEUE +DEPTH +OLDEST +DELAYED +IN DOUBT +PAUSED\\Rorders +4 +0h 0.m ..s +1 +1 +no");
            assertThat(cli.column("state", "browse", "orders"))
                    .containsExactly("in doubt", "waiting", "waiting", "delayed");
        }
    }

    @Test
    void statusNamesTheNodesAndTheLimits() {
        try (HoldfastConnectionFactory master = cli.startNode("shop-1");
                HoldfastConnectionFactory standby = cli.startNode("shop-2")) {
            send(master, ORDERS, "a");
            send(standby, ORDERS, "b");
            await().untilAsserted(() -> assertThat(
                            cli.with("storeLimit", "5GiB").output("status"))
                    .containsPattern("Master: +shop-1\\REpoch: +1\\RLease left: \\d+ ms\\RLive nodes: shop-1, shop-2")
                    .contains("storeLimit=5GiB", "orders: 2 messages"));
        }
    }

    @Test
    void aLoginThatMayOnlyReadGetsAllOfStatusButTheConsumers() {
        try (PostgresServer server = PostgresServer.startOrSkip()) {
            Cli owner = new Cli(server.newStore());
            try (HoldfastConnectionFactory master = owner.startNode("shop-1")) {
                send(master, ORDERS, "a");
                server.execute(
                        owner.settings().get("storeUrl"),
                        "CREATE USER reader PASSWORD '" + server.password() + "'",
                        "GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader");

                assertThat(owner.with("storeUser", "reader").output("status"))
                        .containsPattern("Master: +shop-1")
                        .containsPattern("Consumers: +not shown")
                        .contains("orders: 1 message");
            }
        }
    }

    @Test
    @FullSuite
    void aLoginThatCannotSeeTheMastersSessionStillSeesTheMaster() throws SQLException {
        try (MySqlServer server = MySqlServer.startMySqlOrSkip()) {
            Cli owner = new Cli(server.newStore());
            try (HoldfastConnectionFactory master = owner.startNode("shop-1");
                    Connection connection = DriverManager.getConnection(
                            owner.settings().get("storeUrl"), server.user(), server.password());
                    Statement statement = connection.createStatement()) {
                send(master, ORDERS, "a");
                statement.execute("CREATE USER reader@'127.0.0.1' IDENTIFIED BY '" + server.password() + "'");
                statement.execute("GRANT SELECT ON " + connection.getCatalog() + ".* TO reader@'127.0.0.1'");

                assertThat(owner.with("storeUser", "reader").output("status")).containsPattern("Master: +shop-1");
            }
        }
    }

    @Test
    void browseAndShowTakeNeitherAMessageNorTheLease() {
        try (HoldfastConnectionFactory node = cli.startNode("shop-1")) {
            send(node, ORDERS, numbers(300));
            node.createContext()
                    .createProducer()
                    .setPriority(9)
                    .setJMSCorrelationID("c-1")
                    .send(ORDERS, "urgent\nnews");
            node.createContext()
                    .createSharedDurableConsumer(NEWS, "audit", "n > 0")
                    .close();
            send(node, NEWS, "no", "yes");
        }

        assertThat(cli.column("body", "browse", "orders", "--limit", "2")).containsExactly("urgent\nnews", "0");
        assertThat(cli.column("body", "browse", "orders", "--selector", "n > 297"))
                .containsExactly("298", "299");
        assertThat(cli.column("body", "browse", "audit", "--subscription")).containsExactly("yes");
        assertThat(cli.output("subscriptions")).containsPattern("audit +news +1 .* n > 0");
        assertThat(cli.output("show", cli.column("id", "browse", "orders").get(0)))
                .contains("queue 'orders'", "JMSCorrelationID = c-1")
                .containsPattern("urgent\\Rnews");
        assertThat(cli.attempt("show", "ID:nothing'").exitCode()).isEqualTo(ExitCode.NOT_FOUND);
        assertThat(cli.attempt("browse", "orders", "--selector", "n >").exitCode())
                .isEqualTo(ExitCode.WRONG_INPUT);
        cli.output("export", folder.resolve("export").toString());
        assertThat(cli.output("status")).containsPattern("Epoch: +1\\R").contains("orders: 301 messages");
    }

    @Test
    void noControlCharacterReachesTheTerminal() {
        try (HoldfastConnectionFactory node = cli.startNode("shop-1")) {
            node.createContext()
                    .createProducer()
                    .setProperty("p", HOSTILE)
                    .setJMSType(HOSTILE)
                    .send(new HoldfastQueue(HOSTILE), HOSTILE);
        }
        String id = cli.column("id", "browse", HOSTILE).get(0);

        for (List<String> command : List.of(
                List.of("status"),
                List.of("queues"),
                List.of("browse", HOSTILE),
                List.of("show", id),
                List.of("pause", HOSTILE),
                List.of("purge", HOSTILE),
                List.of("browse", HOSTILE + "x"))) {
            for (String form : List.of("--json", "--stack-trace")) {
                Cli.Result result = cli.attempt(
                        Stream.concat(command.stream(), Stream.of(form)).toArray(String[]::new));
                assertThat(result.out() + result.err())
                        .as("%s", command)
                        .isNotEmpty()
                        .doesNotContainPattern("[\\p{Cc}&&[^\\r\\n]]");
            }
        }
        assertThat(cli.column("body", "show", id)).containsExactly(HOSTILE);
    }

    @Test
    void everyCommandHasHelpAndIsCompleted() {
        String script = cli.output("completion");
        List<String> commands = cli.output("--help")
                .lines()
                .dropWhile(line -> !line.equals("Commands:"))
                .takeWhile(line -> !line.isEmpty())
                .filter(line -> line.matches("  \\w.*"))
                .map(line -> line.strip().split(" ", 2)[0])
                .toList();

        assertThat(commands).hasSize(26).allSatisfy(command -> {
            assertThat(cli.output(command, "--help")).contains("Usage: holdfast " + command, "--json", "Exit codes:");
            assertThat(script).contains("_picocli_holdfast_" + command.replace("-", ""));
        });
    }

    @Test
    void resultsAndErrorsAreJsonOnRequest() {
        String file = folder.resolve("export").toString();
        for (String line : List.of(
                "send q --text a --count 3",
                "status",
                "queues",
                "subscriptions",
                "browse q",
                "xa list",
                "receive q --count 1",
                "pause q",
                "resume q",
                "move q r",
                "retry r --id ID:0",
                "delete r --id ID:0",
                "purge r --yes",
                "remove r --yes",
                "schema",
                "export " + file,
                "completion")) {
            assertThat(cli.json(line.split(" ", line.startsWith("export") ? 2 : -1))
                            .isJsonPrimitive())
                    .as(line)
                    .isFalse();
        }
        assertThat(new Cli(Map.of("storeUrl", "jdbc:sqlite:" + folder.resolve("db"))).column("subject", "check-db"))
                .contains("fencing");
        assertThat(Cli.onDerby().json("import", file).toString()).contains("\"messages\":0");
        for (String line : List.of("--json browse absent", "browse --json")) {
            Cli.Result result = cli.attempt(line.split(" "));
            assertThat(JsonParser.parseString(result.err())
                            .getAsJsonObject()
                            .get("exitCode")
                            .getAsInt())
                    .isEqualTo(result.exitCode())
                    .isPositive();
        }
    }

    @Test
    void aStackTraceComesOnlyOnRequest() {
        assertThat(cli.attempt("browse", "absent").err()).hasLineCount(1);
        assertThat(cli.attempt("browse", "absent", "--stack-trace").err()).contains("at io.holdfast");
    }

    @Test
    void aPasswordComesFromTheEnvironmentOrAFile() throws IOException {
        Cli locked = new Cli(Map.of("storeUrl", "jdbc:h2:" + folder.resolve("db"), "storeUser", "shop"));
        locked.with("storePassword", "s3cret \u00e4").output("status");
        Path file = Files.writeString(folder.resolve("password"), "\uFEFFs3cret \u00e4\r\n");

        assertThat(locked.attempt("status").exitCode()).isNotZero();
        assertThat(locked.attempt(null, Map.of("HOLDFAST_PASSWORD", "s3cret \u00e4"), "status")
                        .exitCode())
                .isZero();
        assertThat(locked.attempt(
                                null, Map.of("HOLDFAST_PASSWORD", "old"), "status", "--password-file", file.toString())
                        .exitCode())
                .isZero();
        assertThat(locked.attempt(
                                "status",
                                "--password-file",
                                Files.writeString(file, "s3cret \n").toString())
                        .err())
                .contains("ends with a space")
                .doesNotContain("s3cret");
        assertThat(GivenSettings.read(
                                null,
                                Map.of("HOLDFAST_PASSWORD_EU", "x"),
                                null,
                                Set.of("stores.eu.storeUrl=jdbc:h2:mem:"))
                        .ofEachStore()
                        .get(0)
                        .text(Setting.STORE_PASSWORD))
                .isEqualTo("x");
    }

    @Test
    void progressIsToldOnlyOfLongWork() {
        AtomicLong nanos = new AtomicLong();
        List<String> told = new ArrayList<>();
        Progress progress = new Progress(told::add, nanos::get);

        for (int second = 1; second <= 5; second++) {
            nanos.set(TimeUnit.SECONDS.toNanos(second));
            progress.accept(100L * second);
        }

        assertThat(told).containsExactly("200 messages so far", "400 messages so far");
    }

    @Test
    void handoverNeedsAnotherNodeAndFlagsNothingAsRedelivered() throws JMSException {
        assertThat(cli.attempt("handover").err()).contains("No node is master");
        try (HoldfastConnectionFactory first = cli.startNode("shop-1")) {
            send(first, ORDERS, "a", "b");
            assertThat(first.createContext().createConsumer(ORDERS).receiveBodyNoWait(String.class))
                    .isEqualTo("a");
            assertThat(cli.attempt("handover").err()).contains("No other node that can be master is running");
            try (HoldfastConnectionFactory second = cli.startNode("shop-2")) {
                await().until(() -> cli.output("status").contains("shop-2"));

                assertThat(cli.output("handover")).contains("Node 'shop-2' is now master", "epoch 2");

                assertThat(second.createContext()
                                .createConsumer(ORDERS)
                                .receive(TIMEOUT_MILLIS)
                                .getJMSRedelivered())
                        .isFalse();
                assertThat(cli.column("master", "handover")).containsExactly("shop-1");
            }
        }
    }

    @Test
    void anOrderThatIsLateOrWasForAnotherMasterIsIgnored() {
        try (HoldfastConnectionFactory node = cli.startNode("shop-1");
                Store store = StoreProvider.storeFor(Settings.of(cli.settings()))) {
            send(node, ORDERS, "kept");
            store.open();
            AdminTask purge = new AdminTask(AdminTask.Verb.DELETE, Samples.ORDERS, "", "", 0, Long.MAX_VALUE, "");
            new Poster("0")
                    .post(
                            store,
                            InboxChange.merge(List.of(
                                    InboxChange.of(new AdminRequest("late", 1, 1, purge).toEntry()),
                                    InboxChange.of(new AdminRequest("other", 7, Long.MAX_VALUE, purge).toEntry()))));

            assertThat(cli.attempt("purge", "orders").err()).contains("This deletes 1 message ");

            assertThat(Stream.of("late", "other")
                            .flatMap(id -> AdminReply.find(store.register(), purge.verb(), id).stream()))
                    .isEmpty();
            assertThat(drain(node, ORDERS)).containsExactly("kept");
        }
    }
}
