package io.holdfast.internal.cli;

import static java.util.Objects.requireNonNullElseGet;

import io.holdfast.internal.admin.Administration;
import io.holdfast.internal.admin.Refusal;
import io.holdfast.internal.admin.StoreAdmin;
import io.holdfast.internal.console.Access;
import io.holdfast.internal.console.ConsoleServer;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.runtime.HostName;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Serves the console until it is stopped. */
@Command(name = "console", description = "Serves a web page and Prometheus metrics, until Ctrl-C.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ConsoleCommand implements Callable<Integer> {
    private static final int MAX_PORT = 65_535;
    private static final int OPEN_WAIT_SECONDS = 5;
    private static final Pattern ON_THIS_DISK =
            Pattern.compile("(?i)journal:.*|jdbc:(derby|h2|hsqldb|sqlite|axiondb):(?!(\\w+:)?//).*");

    @Mixin
    private Invocation call;

    @Option(names = "--port", paramLabel = "PORT", description = "The default is 8171, and 0 takes any that is free.")
    private int port = 8171;

    @Option(
            names = "--bind",
            paramLabel = "ADDRESS",
            defaultValue = "127.0.0.1",
            description = "The default is 127.0.0.1. Any but a loopback address needs --token-file.")
    private InetAddress address;

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "Holds a token of your own, which is then not printed.")
    private @Nullable Path tokenFile;

    @Option(
            names = "--read-token-file",
            paramLabel = "FILE",
            description = "Holds a second token that can only look, such as Prometheus needs.")
    private @Nullable Path readTokenFile;

    @Option(
            names = "--public-url",
            paramLabel = "URL",
            description = "Where a proxy shows the console, such as https://ops.example/holdfast/.")
    private @Nullable URI publicUrl;

    @Override
    public Integer call() throws IOException {
        checkOptions();
        Output out = call.out();
        try (Administration admin = call.administration()) {
            String token = tokenFile == null ? null : ConsoleTokens.read(tokenFile);
            String readToken = readTokenFile == null ? null : ConsoleTokens.read(readTokenFile);
            if (token != null && token.equals(readToken)) {
                throw Refusal.wrong("The read-only token is the same as the other, and so could change things too.");
            }
            admin.chosen().forEach(store -> open(admin, store, out));
            serve(
                    admin,
                    new Access(
                            address,
                            requireNonNullElseGet(
                                    token,
                                    () -> ConsoleTokens.own(call.terminal().environment(), admin.chosen(), out)),
                            readToken,
                            publicUrl),
                    out);
        }
        return ExitCode.DONE;
    }

    private void checkOptions() {
        if (port < 0 || port > MAX_PORT) {
            throw Refusal.wrong("--port is %s; it must be from 0 to %s.".formatted(port, MAX_PORT));
        }
        if (!address.isLoopbackAddress() && tokenFile == null) {
            throw Refusal.wrong(
                    "Other machines can reach %s, so the console needs a token of your own. Add --token-file."
                            .formatted(address.getHostAddress()));
        }
        if (publicUrl != null
                && (publicUrl.getHost() == null || !publicUrl.toString().matches("(?i)https?://[^?#@]+"))) {
            throw Refusal.wrong("--public-url must start with http:// or https://, and have only a host and a path.");
        }
    }

    /** Opened later, a journal or an embedded database could be seized while its node restarts. A server may be down for now. */
    private static void open(Administration admin, Settings store, Output out) {
        if (ON_THIS_DISK.matcher(store.find(Setting.STORE_URL).orElse("")).matches()) {
            StoreAdmin opened = admin.open(store);
            opened.branches().doubt();
            admin.journalsIn(opened).forEach(admin::open);
            out.warn("No node can open %s while the console runs.".formatted(store.describeStore()));
            return;
        }
        try {
            CompletableFuture.runAsync(() -> admin.open(store), task -> new Thread(task).start())
                    .orTimeout(OPEN_WAIT_SECONDS, TimeUnit.SECONDS)
                    .join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof TimeoutException) {
                out.warn("The console starts without %s, which has not answered yet.".formatted(store.describeStore()));
            } else if (e.getCause() instanceof StoreException failure
                    && failure.kind() == StoreException.Kind.UNAVAILABLE) {
                out.warn("The console starts without its store, and keeps trying. " + failure.getMessage());
            } else {
                throw e.getCause() instanceof RuntimeException cause ? cause : e;
            }
        }
    }

    private void serve(Administration admin, Access access, Output out) throws IOException {
        try (ConsoleServer server = ConsoleServer.start(admin, access, port, out::warn)) {
            // A browser does not send a fragment, so no proxy logs the token.
            String url = baseUrl(server.port())
                    + (publicUrl == null ? "?token=" : "#token=")
                    + (tokenFile == null ? access.token() : "TOKEN");
            out.result(Map.of("url", url, "port", server.port()), "The console is at " + url);
            new CountDownLatch(1).await();
        } catch (BindException e) {
            throw Refusal.wrong("Port %s of %s cannot be used: %s. Choose another with --port or --bind."
                    .formatted(port, address.getHostAddress(), e.getMessage()));
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    private String baseUrl(int boundPort) {
        if (publicUrl != null) {
            return publicUrl.toString().replaceFirst("/*$", "/");
        }
        String host = address.isAnyLocalAddress() ? HostName.get() : address.getHostAddress();
        return "http://%s:%s/".formatted(host.contains(":") ? "[" + host + "]" : host, boundPort);
    }
}
