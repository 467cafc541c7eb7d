package io.holdfast.internal.cli;

import static io.holdfast.internal.cli.Traffic.ORDERS;
import static io.holdfast.internal.cli.Traffic.kill;
import static io.holdfast.internal.cli.Traffic.leaveInDoubt;
import static io.holdfast.internal.cli.Traffic.send;
import static io.holdfast.internal.cli.Traffic.subscribe;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.Manual;
import io.holdfast.testkit.Promtool;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class ConsoleTest {
    private final Cli cli = Cli.onDerby();

    @TempDir
    Path folder;

    @Test
    void itAnswersOnlyItsOwnPageWithTheToken() throws IOException {
        try (RunningConsole console = new RunningConsole(cli, folder)) {
            String host = "Host: " + console.url.getAuthority();
            String token = "Authorization: Bearer " + console.token();

            assertThat(console.url.getHost()).isEqualTo("127.0.0.1");
            for (String line : List.of(
                    "GET /",
                    "GET /metrics",
                    "GET /api/overview",
                    "GET /api/messages?key=Qa",
                    "POST /api/retry?key=QDLQ")) {
                assertThat(console.request(line, host)).startsWith("HTTP/1.1 401");
                assertThat(console.request(line, host, token + "0")).startsWith("HTTP/1.1 401");
                assertThat(console.request(line, "Host: localhost.example", token))
                        .startsWith("HTTP/1.1 403");
                assertThat(console.request(line, host, token, "Origin: http://localhost.example"))
                        .startsWith("HTTP/1.1 403");
                assertThat(console.request(line, host, token, "Origin: null")).startsWith("HTTP/1.1 403");
            }
            assertThat(console.request("GET /?token=" + console.token(), host))
                    .startsWith("HTTP/1.1 200")
                    .contains("default-src 'none'")
                    .doesNotContainPattern("(src|href)=\"(?!data:)");
            assertThat(console.asked("GET /api/retry?key=QDLQ")).startsWith("HTTP/1.1 404");
            assertThat(console.asked("POST /api/count?key=Qa&selector=n+%3E")).startsWith("HTTP/1.1 400");
            assertThat(cli.attempt("console", "--port", "" + console.url.getPort())
                            .err())
                    .contains("Choose another with --port");
        }
    }

    @Test
    void metricsHaveTheStoresFiguresAndTheMastersCounts() throws Exception {
        Path file = Files.writeString(folder.resolve("token"), "0123456789abcdef\n");
        try (HoldfastConnectionFactory node = cli.startNode("shop-1");
                RunningConsole console = new RunningConsole(cli, folder, "--token-file", file.toString())) {
            send(node, ORDERS, "a", "b", "c");
            assertThat(node.createContext().createConsumer(ORDERS).receiveNoWait())
                    .isNotNull();
            leaveInDoubt(node, "tx", "reply");
            subscribe(node, "say \"hi\"\n");

            await().untilAsserted(() -> {
                String body = console.request(
                                "GET /metrics", "Host: localhost", "Authorization: Bearer 0123456789abcdef")
                        .split("\r\n\r\n", 2)[1];
                assertThat(Pattern.compile("# TYPE holdfast_(\\w+)")
                                .matcher(body)
                                .results()
                                .map(name -> name.group(1)))
                        .containsExactlyInAnyOrderElementsOf(Pattern.compile("`((?:store|node|destination)_\\w+)`")
                                .matcher(Manual.text("docs/operations/monitoring.md"))
                                .results()
                                .map(name -> name.group(1))
                                .toList());
                assertThat(body.lines())
                        .allMatch(
                                line -> line.matches(
                                        "# (HELP|TYPE) holdfast_\\w+ .+|holdfast_\\w+\\{(\\w+=\"([^\"\\\\]|\\\\[\"\\\\])*\",?)+} [\\d.]+"))
                        .contains(
                                "holdfast_node_master{store=\"\",node=\"shop-1\"} 1",
                                "holdfast_store_takeovers_total{store=\"\"} 1",
                                "holdfast_store_branches_in_doubt{store=\"\"} 1",
                                "holdfast_destination_depth{store=\"\",queue=\"orders\"} 2",
                                "holdfast_destination_arrived_total{store=\"\",queue=\"orders\"} 3",
                                "holdfast_destination_left_total{store=\"\",queue=\"orders\"} 1")
                        .doesNotContain(
                                "holdfast_store_commit_seconds{store=\"\"} 0",
                                "holdfast_store_batch_size{store=\"\"} 0");
            });
            assertThat(console.token()).isEqualTo("TOKEN");
        }
    }

    @Test
    void withNoMasterOnlyARetryTakesTheLeaseAndItGivesItBack() throws IOException {
        try (HoldfastConnectionFactory node = cli.with("maxDeliveries", "1").startNode("shop-1")) {
            send(node, ORDERS, "a");
            kill(node, 1, context -> context.createConsumer(ORDERS));
        }
        try (RunningConsole console = new RunningConsole(cli, folder)) {
            assertThat(console.asked("GET /metrics")).contains("holdfast_store_takeovers_total{store=\"\"} 1\n");

            assertThat(console.asked("POST /api/retry?key=QDLQ")).contains("\"done\":1");

            assertThat(console.asked("GET /metrics"))
                    .contains("holdfast_store_has_master{store=\"\"} 0\n", "queue=\"orders\"} 1\n");
        }
    }

    @Test
    void anotherAddressNeedsATokenOfTheOperatorsOwn() {
        Cli.Result result = cli.attempt("console", "--bind", "0.0.0.0");

        assertThat(result.exitCode()).isEqualTo(ExitCode.WRONG_INPUT);
        assertThat(result.err()).contains("Add --token-file");
    }

    @Test
    void itListensAtTheAddressGiven() throws IOException {
        try (RunningConsole console = new RunningConsole(cli, folder, "--bind", "127.0.0.2");
                InputStream page = console.url.toURL().openStream()) {
            assertThat(console.url.getHost()).isEqualTo("127.0.0.2");
            assertThat(new String(page.readAllBytes(), StandardCharsets.UTF_8)).contains("<title>Holdfast</title>");
        }
    }

    @Test
    void aProxysNameIsAcceptedOnlyIfGiven() throws IOException {
        try (RunningConsole console = new RunningConsole(cli, folder, "--public-url", "https://ops.example/holdfast")) {
            String token = "Authorization: Bearer " + console.token();

            assertThat(console.url).hasHost("ops.example").hasPath("/holdfast/");
            for (String host : List.of("ops.example", "127.0.0.1:8171")) {
                assertThat(console.request(
                                "GET /holdfast/metrics", "Host: " + host, "Origin: https://ops.example", token))
                        .startsWith("HTTP/1.1 200");
            }
            assertThat(console.request("GET /metrics", "Host: other.example", token))
                    .startsWith("HTTP/1.1 403");
            assertThat(console.request("GET /metrics", "Host: ops.example", "Origin: https://other.example", token))
                    .startsWith("HTTP/1.1 403");
        }
    }

    @Test
    void itsOwnTokenIsKeptWhereOnlyItsUserCanReadIt() throws IOException {
        try (RunningConsole console = new RunningConsole(cli, folder);
                Stream<Path> kept = Files.list(folder.resolve(".holdfast"))) {
            assertThat(kept).singleElement().satisfies(file -> {
                assertThat(file).hasContent(console.token());
                assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                        .isEqualTo("rw-------");
            });
        }
    }

    @Test
    void withNoNodeADeletionKeepsTheLeaseOnlyUntilItsOneConfirmation() throws IOException {
        cli.output("send", "orders", "--text", "a", "--count", "2");
        try (RunningConsole console = new RunningConsole(cli, folder)) {
            String ticket = console.asked("POST /api/count?key=Qorders")
                    .replaceFirst("(?s).*\"ticket\":\"([^\"]+)\",\"messages\":2.*", "$1");

            assertThat(console.asked("POST /api/delete?ticket=" + ticket)).contains("\"done\":2");
            assertThat(console.asked("POST /api/delete?ticket=" + ticket)).startsWith("HTTP/1.1 400");
            assertThat(console.asked("GET /metrics")).contains("holdfast_store_has_master{store=\"\"} 0\n");
        }
    }

    @Test
    @FullSuite
    void promtoolAcceptsTheMetrics() throws IOException, InterruptedException {
        Promtool promtool = Promtool.findOrSkip();
        try (HoldfastConnectionFactory node = cli.startNode("shop-1");
                RunningConsole console = new RunningConsole(cli, folder)) {
            send(node, ORDERS, "a");
            subscribe(node, "say \"hi\"\n");
            String metrics = console.asked("GET /metrics").split("\r\n\r\n", 2)[1];

            assertThat(metrics).contains("holdfast_destination_depth");
            assertThat(promtool.run(Files.writeString(folder.resolve("metrics"), metrics), "check", "metrics"))
                    .isEmpty();
        }
    }
}
