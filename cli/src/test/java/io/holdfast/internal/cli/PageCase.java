package io.holdfast.internal.cli;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.PostgresServer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The console's page in a real browser, on a new store in PostgreSQL for each test. */
@Timeout(300)
@FullSuite
abstract class PageCase {
    @TempDir
    static Path profile;

    @AutoClose
    static PostgresServer server;

    @AutoClose
    static Browser browser;

    final Cli cli = new Cli(server.newStore()).with("maxDeliveries", "1");

    @TempDir
    Path folder;

    private final Deque<AutoCloseable> started = new ArrayDeque<>();

    @BeforeAll
    static void start() {

        browser = new Browser(profile);
        server = PostgresServer.startOrSkip();
    }

    @AfterEach
    void stopWhatWasStarted() throws Exception {
        for (AutoCloseable one : started) {
            one.close();
        }
    }

    <T extends AutoCloseable> T closing(T one) {
        started.push(one);
        return one;
    }

    HoldfastConnectionFactory startNode(String name) {
        return closing(cli.startNode(name));
    }

    RunningConsole openConsole(String... options) {
        RunningConsole console = closing(new RunningConsole(cli, folder, options));
        browser.open(console.url);
        return console;
    }

    void openQueue(String name) {
        browser.click("#nav", "Queues");
        browser.click("#queue-rows", name);
        browser.awaitText("#browsed", name);
    }
}
