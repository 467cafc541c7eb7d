package io.holdfast.internal.cli;

import io.holdfast.internal.admin.Administration;
import io.holdfast.internal.admin.Refusal;
import io.holdfast.internal.console.ConsoleServer;
import io.holdfast.internal.settings.SecretFile;
import java.io.IOException;
import java.net.BindException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Serves the console until it is stopped. */
final class ConsoleCommand {
    private static final int TOKEN_BYTES = 24;
    private static final int MAX_PORT = 65_535;

    private ConsoleCommand() {}

    @Command(name = "console", description = "Serves a web page and Prometheus metrics on 127.0.0.1, until Ctrl-C.")
    static void console(
            @Mixin Invocation call,
            @Option(
                            names = "--port",
                            paramLabel = "PORT",
                            defaultValue = "8171",
                            description = "The default is 8171, and 0 takes any that is free.")
                    int port,
            @Option(
                            names = "--token-file",
                            paramLabel = "FILE",
                            description =
                                    "Holds a token of your own, such as Prometheus needs, which is then not printed.")
                    @Nullable
                    Path tokenFile)
            throws IOException {
        try (Administration admin = call.administration()) {
            serve(admin, port, tokenFile, call.out());
        }
    }

    private static void serve(Administration admin, int port, @Nullable Path tokenFile, Output out) throws IOException {
        if (port < 0 || port > MAX_PORT) {
            throw Refusal.wrong("--port is %s; it must be from 0 to %s.".formatted(port, MAX_PORT));
        }
        String token = tokenFile == null ? newToken() : SecretFile.read(tokenFile);
        if (!token.matches("[\\w.~+/=-]{16,200}")) {
            throw Refusal.wrong("A token must have 16 to 200 letters, digits or any of -._~+/=");
        }
        // Open every store now. Opened later, a journal or an embedded database could be seized while its node
        // restarts.
        admin.each(store -> {
            store.branches().doubt();
            if (!store.store().servesStandbys() || store.store().open().singleProcess()) {
                out.warn("No node can open %s while the console runs."
                        .formatted(store.settings().describeStore()));
            }
        });
        try (ConsoleServer server = ConsoleServer.start(admin, port, token)) {
            String url = "http://127.0.0.1:%s/?token=%s".formatted(server.port(), tokenFile == null ? token : "TOKEN");
            out.result(Map.of("url", url), "The console is at " + url);
            new CountDownLatch(1).await();
        } catch (BindException e) {
            throw Refusal.wrong(
                    "Port %s cannot be used: %s. Choose another with --port.".formatted(port, e.getMessage()));
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    private static String newToken() {
        byte[] bytes = new byte[TOKEN_BYTES];
        new SecureRandom().nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }
}
