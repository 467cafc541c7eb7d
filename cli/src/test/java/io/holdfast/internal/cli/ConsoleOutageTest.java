package io.holdfast.internal.cli;

import static io.holdfast.internal.cli.Traffic.ORDERS;
import static io.holdfast.internal.cli.Traffic.send;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.jms.HoldfastQueue;
import io.holdfast.testkit.FaultProxy;
import io.holdfast.testkit.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the page and the metrics say while the master, the database or the console is away. */
class ConsoleOutageTest extends PageCase {
    /** A master for a test to kill. */
    static final class Master {
        private Master() {}

        public static void main(String[] settings) throws IOException {
            Cli cli = new Cli(Stream.of(settings)
                    .map(one -> one.split("=", 2))
                    .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
            try (HoldfastConnectionFactory node = cli.startNode("doomed")) {
                Traffic.send(node, ORDERS, "a");
                System.in.readAllBytes();
            }
        }
    }

    /** With a lease that outlasts the test, so that the console cannot be waiting for that to run out. */
    private Process startMaster() throws IOException {
        List<String> settings = cli.with("leaseMillis", "600000").settings().entrySet().stream()
                .map(Object::toString)
                .toList();
        Process process = new ProcessBuilder(Jvm.command(Master.class.getName(), settings))
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("master.log").toFile())
                .start();
        closing(() -> process.destroyForcibly().waitFor());
        return process;
    }

    private RunningConsole openConsoleBehind(FaultProxy proxy) {
        String url = cli.settings().get("storeUrl").replace(":" + server.port(), ":" + proxy.port());
        RunningConsole console = closing(new RunningConsole(cli.with("storeUrl", url), folder));
        browser.open(console.url);
        return console;
    }

    /** The time is printed and not asserted, since it depends on the machine. */
    private static void awaitHealth(String text) {
        long start = System.nanoTime();
        browser.awaitText("#health", text);
        System.out.printf("The page said '%s' after %.1f s%n", text, (System.nanoTime() - start) / 1e9);
    }

    @Test
    void aMasterThatIsKilledIsNoLongerShown() throws IOException {
        Process master = startMaster();
        RunningConsole console = openConsole();
        browser.awaitText("#health", "doomed is master");

        master.destroyForcibly();

        awaitHealth("No master");
        assertThat(browser.text(".nodes")).doesNotContain("doomed");
        assertThat(console.asked("GET /metrics"))
                .contains("holdfast_store_has_master{store=\"\"} 0\n")
                .doesNotContain("doomed");
    }

    @Test
    void aMasterThatIsFrozenIsShownAsNotAnswering() throws IOException, InterruptedException {
        Process master = startMaster();
        RunningConsole console = openConsole();
        browser.awaitText("#queue-rows", "orders", "none");

        assertThat(new ProcessBuilder("sh", "-c", "kill -STOP " + master.pid())
                        .start()
                        .waitFor())
                .isZero();

        awaitHealth("doomed does not answer");
        assertThat(browser.text("#queue-rows")).doesNotContain("none");
        assertThat(console.asked("GET /metrics")).contains("holdfast_store_master_answers{store=\"\"} 0\n");
    }

    @Test
    void aStallShowsWithItsAgeWhereverThePageIsScrolledAndThenEnds() throws IOException {
        HoldfastConnectionFactory node = startNode("shop-1");
        IntStream.range(0, 40).forEach(n -> send(node, new HoldfastQueue("queue-" + n), "a"));
        FaultProxy proxy = closing(FaultProxy.to(server.port()));
        RunningConsole console = openConsoleBehind(proxy);
        browser.awaitText("#dead-note", "There are none.");
        browser.awaitText("#queue-rows", "queue-39");
        browser.run("scrollTo(0, document.body.scrollHeight)");

        proxy.stall();

        awaitHealth("Master unknown");
        int seconds = Integer.getInteger("holdfast.test.stallSeconds", 6);
        browser.awaitThat(() -> assertThat(
                        Integer.valueOf(browser.text("#stale").replaceFirst(".*What is shown is (\\d+) s old.", "$1")))
                .isGreaterThanOrEqualTo(seconds));
        assertThat(browser.isInSight("#stale p")).isTrue();
        assertThat(browser.isInSight("#dead")).isFalse();
        assertThat(browser.text("main")).doesNotContain("There are none").contains("Unknown. There were none");
        assertThat(console.asked("GET /metrics"))
                .contains("holdfast_store_up{store=\"\"} 0\n")
                .doesNotContain("has_master", "depth");
        browser.photograph("console-stall");
        send(node, ORDERS, "meanwhile");

        proxy.restore();

        awaitHealth("shop-1 is master");
        browser.awaitText("#queue-rows", "orders");
        assertThat(browser.text("#stale")).isEmpty();
        assertThat(console.asked("GET /metrics"))
                .contains("holdfast_store_has_master{store=\"\"} 1\n", "depth{store=\"\",queue=\"orders\"} 1\n");
    }

    @Test
    void theConsoleStartsWithoutItsDatabaseAndCallsNothingEmpty() throws IOException {
        send(startNode("shop-1"), ORDERS, "a");
        FaultProxy proxy = closing(FaultProxy.to(server.port()));
        proxy.cut();

        RunningConsole console = openConsoleBehind(proxy);

        browser.awaitText("#stale", "The store cannot be read. Nothing is known of it yet.");
        assertThat(List.of(browser.text("#dead-note"), browser.text("#doubt-note"), browser.text("#queue-note")))
                .allMatch(note -> note.startsWith("Unknown"));
        assertThat(browser.text("#nav")).contains("Dead letters (?)");
        assertThat(console.log()).contains("The console starts without its store");
        browser.photograph("console-down");
        browser.assertAccessible();

        proxy.restore();

        awaitHealth("shop-1 is master");
        browser.awaitText("#queue-rows", "orders");
    }

    @Test
    void anOpenPageOutlivesARestartOfTheConsole() throws IOException {
        startNode("shop-1");
        RunningConsole first = openConsole();
        browser.awaitText("#health", "shop-1 is master");

        first.close();
        browser.awaitText("#stale", "The console does not answer. What is shown is");
        assertThat(browser.text("#health")).isEqualTo("Master unknown");
        RunningConsole second = closing(new RunningConsole(cli, folder, "--port", "" + first.port));
        browser.awaitText("#health", "shop-1 is master");

        second.close();
        Path file = Files.writeString(folder.resolve("token"), "another+token+0123456789");
        closing(new RunningConsole(cli, folder, "--port", "" + first.port, "--token-file", file.toString()));
        browser.awaitText("#sign-in", "The console needs its token.");
        browser.driver.navigate().refresh();
        browser.awaitText("#sign-in", "The console needs its token.");
        browser.assertAccessible();
        browser.type("#token", "another+token+0123456789");
        browser.awaitText("#health", "shop-1 is master");
    }
}
