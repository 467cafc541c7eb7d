package io.holdfast.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.Jvm;
import io.holdfast.testkit.PostgresServer;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the commands do with tables that release 1.0.0 has written. */
@FullSuite
@Timeout(300)
class FormatOneTest {
    private static final int BACKLOG = 1_000_000;

    @TempDir
    Path folder;

    private Path thaw(String kind) throws IOException {
        return FrozenStores.thaw(FrozenStores.FOLDER.resolve("1.0.0").resolve(kind + ".zip"), folder);
    }

    private static long number(Cli cli, String query) throws SQLException {
        Map<String, String> settings = cli.settings();
        try (Connection connection = DriverManager.getConnection(
                        settings.get("storeUrl"), settings.get("storeUser"), settings.get("storePassword"));
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            assertThat(row.next()).isTrue();
            return row.getLong(1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"status", "queues", "export", "console", "pause"})
    void aCommandThatIsNoNodeLeavesThemAloneAndSaysWhatToDo(String command) throws Exception {
        Cli cli = FrozenStores.at("sqlite", thaw("sqlite"));

        Cli.Result result = switch (command) {
            case "export" -> cli.attempt(command, folder.resolve("export").toString());
            case "pause" -> cli.attempt(command, "orders");
            default -> cli.attempt(command);
        };

        assertThat(result.exitCode()).isNotZero();
        assertThat(result.out() + result.err()).contains("format 1", "command line of 1.0.0", "start a node");
        assertThat(number(cli, "SELECT format_version FROM HF_STORE")).isOne();
        assertThat(number(cli, "SELECT COUNT(*) FROM sqlite_master WHERE name = 'HF_GRANT'"))
                .isZero();
    }

    @Test
    void aDbaRunsThePrintedUpgradeAndANodeFinishesIt() throws Exception {
        Cli cli = FrozenStores.at("sqlite", thaw("sqlite")).with("createTablesOnStartup", "false");
        assertThat(cli.attempt("receive", "posted").err()).contains("holdfast schema --upgrade");

        try (Connection connection = DriverManager.getConnection(cli.settings().get("storeUrl"));
                Statement statement = connection.createStatement()) {
            statement.executeUpdate(cli.output("schema", "--upgrade"));
        }

        SampleStore.assertIsWhole(cli);
    }

    @Test
    void aMillionMessagesAreUpgradedInASmallHeap() throws Exception {
        try (PostgresServer server = PostgresServer.startOrSkip()) {
            Cli cli = new Cli(server.newStore());
            String url = cli.settings().get("storeUrl");
            server.execute(url, Files.readString(thaw("postgresql")));
            server.execute(url, """
                    INSERT INTO HF_MESSAGE (destination_id, priority, seq, message_id, sent_at, due_at, expires_at,
                                            delivery_count, body_length, headers, body)
                    SELECT destination_id, priority, last_seq + n, 'ID:' || lpad(CAST(n AS text), 7, '0'), sent_at, 0, 0,
                           0, body_length, headers, body
                      FROM HF_MESSAGE JOIN HF_DESTINATION d ON d.id = destination_id, HF_LEASE, generate_series(1, %s) n
                     WHERE name_utf8 = 'returned'""".formatted(BACKLOG), "UPDATE HF_LEASE SET last_seq = last_seq + " + BACKLOG);
            List<String> command =
                    Jvm.command(Main.class.getName(), cli.arguments("receive", "returned", "--count", "3"));
            command.addAll(1, List.of("-Xmx32m", "-XX:+ExitOnOutOfMemoryError"));

            Process node = new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(node.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

            assertThat(node.waitFor()).as(output).isZero();
            assertThat(output).contains("upgraded to format 2");
            assertThat(output.lines()).endsWith("again", "again", "again");
            assertThat(
                            number(
                                    cli,
                                    "SELECT COUNT(*) FROM HF_MESSAGE JOIN HF_DESTINATION d ON d.id = destination_id WHERE name_utf8 = 'returned'"))
                    .isEqualTo(BACKLOG + 1 - 3);
        }
    }
}
