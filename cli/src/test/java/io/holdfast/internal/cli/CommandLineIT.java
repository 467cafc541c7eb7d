package io.holdfast.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.jms.HoldfastQueue;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.MySqlServer;
import io.holdfast.testkit.PostgresServer;
import jakarta.jms.JMSContext;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the packaged jar, as a user does. */
@Timeout(120)
@FullSuite
class CommandLineIT {
    /** On a busy machine, making a database takes longer than a call waits by default. */
    private static final String MAKING_DERBY_MILLIS = "60000";

    @TempDir
    Path folder;

    private record Result(int exitCode, String out, String err) {}

    private Result holdfast(String... args) throws Exception {

        Path err = folder.resolve("err");
        Process process = new ProcessBuilder(Cli.packaged(List.of(args)))
                .directory(folder.toFile())
                .redirectError(err.toFile())
                .start();
        String out = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        return new Result(process.waitFor(), out, Files.readString(err));
    }

    @Test
    void sendsShowsAndReceivesOnEmbeddedDerby() throws Exception {
        String store = "storeUrl=jdbc:derby:db;create=true";

        assertThat(holdfast("--set", store, "send", "orders", "--text", "hello", "--count", "3"))
                .isEqualTo(new Result(0, "Sent 3 messages to orders\n", ""));
        assertThat(holdfast("status", "--set", store).out())
                .containsPattern("Dialect: +derby")
                .containsPattern("Master: +none")
                .contains("orders: 3 messages");
        assertThat(holdfast("--set", store, "receive", "orders", "--count", "1", "--set", "nodeName=x"))
                .isEqualTo(new Result(0, "hello\n", ""));
        assertThat(holdfast("receive", "orders", "--set", store)).isEqualTo(new Result(0, "hello\nhello\n", ""));
        assertThat(folder.resolve("derby.log")).doesNotExist();
    }

    @Test
    void besideTheMasterOfAJournalStatusNamesItAndTheRestWaitsUntilItHasStopped() throws Exception {
        Properties settings = new Properties();
        settings.putAll(Map.of("storeUrl", "journal:" + folder.resolve("data"), "nodeName", "shop-1"));
        try (HoldfastConnectionFactory owner = new HoldfastConnectionFactory(settings)) {
            JMSContext context = owner.createContext();
            context.createProducer().send(context.createQueue("orders"), "hello");

            assertThat(holdfast("status", "--set", "storeUrl=journal:data").out())
                    .containsPattern("Master: +shop-1");
            Result refused = holdfast("send", "orders", "--text", "x", "--set", "storeUrl=journal:data");
            assertThat(refused.exitCode()).isEqualTo(3);
            assertThat(refused.err()).contains("shop-1");
        }
        assertThat(holdfast("receive", "orders", "--set", "storeUrl=journal:data"))
                .isEqualTo(new Result(0, "hello\n", ""));
    }

    @Test
    void namesAnEmbeddedDatabaseThatAnotherProcessHasOpen() throws Exception {
        Properties settings = new Properties();
        settings.setProperty("storeUrl", "jdbc:derby:" + folder.resolve("db") + ";create=true");
        settings.setProperty("callTimeoutMillis", MAKING_DERBY_MILLIS);
        try (HoldfastConnectionFactory owner = new HoldfastConnectionFactory(settings)) {
            owner.createConnection().close();

            Result status = holdfast("status", "--set", "storeUrl=jdbc:derby:db");

            assertThat(status.exitCode()).isOne();
            assertThat(status.err()).hasLineCount(1).contains("open in another process");
        }
        assertThat(holdfast("status", "--set", "storeUrl=jdbc:derby:db").exitCode())
                .isZero();
    }

    @Test
    void statusSendAndReceiveWorkBesideALiveMaster() throws Exception {
        try (PostgresServer server = PostgresServer.startOrSkip()) {
            Properties settings = new Properties();
            settings.putAll(Map.of(
                    "storeUrl",
                    server.createDatabase(),
                    "storeUser",
                    server.user(),
                    "storePassword",
                    server.password()));
            try (var file = Files.newBufferedWriter(folder.resolve("store.properties"))) {
                settings.store(file, null);
            }
            settings.setProperty("nodeName", "shop-1");
            try (HoldfastConnectionFactory master = new HoldfastConnectionFactory(settings)) {
                master.createContext().createProducer().send(new HoldfastQueue("orders"), "taken");

                master.createContext().createProducer().send(new HoldfastQueue("orders"), "kept");

                assertThat(holdfast("receive", "orders", "--count", "1", "--config", "store.properties"))
                        .isEqualTo(new Result(0, "taken\n", ""));
                assertThat(holdfast("send", "orders", "--text", "posted", "--config", "store.properties"))
                        .isEqualTo(new Result(0, "Sent 1 message to orders\n", ""));
                assertThat(holdfast("status", "--config", "store.properties").out())
                        .containsPattern("Master: +shop-1\nEpoch: +1\n")
                        .containsPattern("Node: +shop-1: release \\S+, can be master");
            }
            assertThat(holdfast("--config", "store.properties", "receive", "orders"))
                    .isEqualTo(new Result(0, "kept\nposted\n", ""));

            Result wrong =
                    holdfast("--config", "store.properties", "--set", "storepassword=s3cret", "receive", "orders");
            assertThat(wrong.exitCode()).isEqualTo(2);
            assertThat(wrong.err()).hasLineCount(1).contains("storePassword").doesNotContain("s3cret");
        }
    }

    @Test
    void checksADatabaseWhoseDriverIsNotBundled() throws Exception {
        String store = "storeUrl=jdbc:h2:" + folder.resolve("db");
        Path jar = Path.of(Class.forName("org.h2.Driver")
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());

        assertThat(holdfast("check-db", "--set", store).err()).hasLineCount(1).contains("No JDBC driver", "--driver");
        assertChecksOut("h2", holdfast("check-db", "--set", store, "--driver", jar.toString()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "mariadb"})
    void checksAServerWithABundledDriver(String dialect) throws Exception {
        try (MySqlServer server =
                dialect.equals("mysql") ? MySqlServer.startMySqlOrSkip() : MySqlServer.startMariaDbOrSkip()) {
            List<String> args = new ArrayList<>(List.of("check-db"));
            server.newStore().forEach((key, value) -> args.addAll(List.of("--set", key + "=" + value)));

            assertChecksOut(dialect, holdfast(args.toArray(String[]::new)));
        }
    }

    @Test
    void checksSqliteWithTheBundledDriver() throws Exception {
        assertChecksOut("sqlite", holdfast("check-db", "--set", "storeUrl=jdbc:sqlite:db"));
    }

    private static void assertChecksOut(String dialect, Result result) {
        assertThat(result.exitCode()).as(result.toString()).isZero();
        assertThat(result.out()).containsPattern("dialect: +" + dialect + "\n");
        assertThat(result.err()).isEmpty();
    }
}
