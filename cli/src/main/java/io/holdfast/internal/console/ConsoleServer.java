package io.holdfast.internal.console;

import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.holdfast.internal.admin.Administration;
import io.holdfast.internal.admin.MessageSearch;
import io.holdfast.internal.admin.Refusal;
import io.holdfast.internal.console.Access.Right;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Serves the page, its API and the metrics. A route is the end of a path, so that a proxy may put anything before it. */
public final class ConsoleServer implements AutoCloseable {
    private static final int THREADS = 24;

    /** Fewer than the threads, so that requests which hang on the database leave room for the overview. */
    private static final int MAX_AT_STORE = 12;

    private static final Duration PAGE_WAIT = Duration.ofMillis(500);
    private static final Duration SCRAPE_WAIT = Duration.ofMillis(2500);
    private static final int SHOWN_BODY_BYTES = 1 << 20;
    private static final Pattern ROUTE = Pattern.compile(".*/(api/\\w+|metrics)");

    private record Response(int status, String type, String body) {
        static Response json(Object value) {
            return new Response(200, "application/json", Json.of(value));
        }

        static Response error(int status, String reason) {
            return new Response(status, "application/json", Json.of(Map.of("error", reason)));
        }
    }

    private final HttpServer server;
    private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    private final Semaphore atStore = new Semaphore(MAX_AT_STORE);
    private final Page page;
    private final Access access;
    private final Watches watches;
    private final Actions actions;

    private ConsoleServer(HttpServer server, Page page, Access access, Administration admin, Consumer<String> log) {
        this.server = server;
        this.page = page;
        this.access = access;
        this.watches = new Watches(admin);
        this.actions = new Actions(admin, watches, log);
    }

    /** Starts to listen. The log gets a line for each change. */
    public static ConsoleServer start(Administration admin, Access access, int port, Consumer<String> log)
            throws IOException {
        Page page = Page.load();
        // A request that never ends would otherwise keep its thread.
        System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "10");
        HttpServer server = HttpServer.create(new InetSocketAddress(access.address(), port), 0);
        ConsoleServer console = new ConsoleServer(server, page, access, admin, log);
        server.createContext("/", console::serve);
        server.setExecutor(console.threads);
        server.start();
        return console;
    }

    public int port() {
        return server.getAddress().getPort();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            Response response = respond(exchange);
            byte[] body = response.body().getBytes(StandardCharsets.UTF_8);
            Headers headers = exchange.getResponseHeaders();
            headers.set("Content-Type", response.type() + "; charset=utf-8");
            headers.set("Content-Security-Policy", page.policy());
            headers.set("X-Content-Type-Options", "nosniff");
            headers.set("Referrer-Policy", "strict-origin");
            headers.set("Cache-Control", "no-store");
            if (response.status() == 401) {
                headers.set("WWW-Authenticate", "Bearer");
            }
            boolean bodiless = exchange.getRequestMethod().equals("HEAD");
            exchange.sendResponseHeaders(response.status(), bodiless ? -1 : body.length);
            if (!bodiless) {
                exchange.getResponseBody().write(body);
            }
        }
    }

    private Response respond(HttpExchange exchange) {
        if (!access.isOwnPage(exchange.getRequestHeaders())) {
            return Response.error(
                    403, "The console answers only its own page. Behind a proxy, start it with --public-url.");
        }
        try {
            Parameters asked = Parameters.of(exchange.getRequestURI());
            Matcher route = ROUTE.matcher(exchange.getRequestURI().getPath());
            if (!route.matches() && exchange.getRequestMethod().equals("GET")) {
                // The page holds no data, and asks for a token if it has none that works.
                int status = access.rightOf(asked.text("token")) == Right.NONE ? 401 : 200;
                return new Response(status, "text/html", page.html());
            }
            Right right = access.rightOf(
                    requireNonNullElse(exchange.getRequestHeaders().getFirst("Authorization"), "")
                            .replaceFirst("(?i)^Bearer ", ""));
            if (right == Right.NONE) {
                return Response.error(401, "This needs the console's token.");
            }
            String name = route.matches() ? route.group(1) : "";
            if (exchange.getRequestMethod().equals("POST") && name.startsWith("api/")) {
                return right == Right.CHANGE
                        ? fromStore(() -> actions.perform(name.substring("api/".length()), asked, clientOf(exchange)))
                        : Response.error(403, "This token can only look.");
            }
            return read(exchange.getRequestMethod() + " " + name, asked, right);
        } catch (Refusal e) {
            return Response.error(e.reason() == Refusal.Reason.NOT_FOUND ? 404 : 400, String.valueOf(e.getMessage()));
        } catch (RuntimeException e) {
            return Response.error(503, requireNonNullElse(e.getMessage(), e.toString()));
        }
    }

    private Response read(String route, Parameters asked, Right right) {
        return switch (route) {
            case "GET metrics" ->
                new Response(200, "text/plain; version=0.0.4", Metrics.of(watches.read(SCRAPE_WAIT, false)));
            case "GET api/overview" ->
                Response.json(Overview.of(watches.read(PAGE_WAIT, true), asked, right == Right.CHANGE));
            case "GET api/messages" ->
                fromStore(() -> search(asked)
                        .step(
                                asked.text("key").isEmpty() ? null : asked.destination(),
                                asked.text("text"),
                                asked.text("cursor")));
            case "GET api/message" ->
                fromStore(() -> search(asked)
                        .one(asked.destination(), asked.choice(), SHOWN_BODY_BYTES)
                        .orElseThrow(() -> Refusal.notFound("That message is no longer there.")));
            default -> Response.error(404, "There is no such page.");
        };
    }

    private MessageSearch search(Parameters asked) {
        return watches.named(asked.text("store")).store().search();
    }

    private Response fromStore(Supplier<Object> work) {
        if (!atStore.tryAcquire()) {
            return Response.error(503, MAX_AT_STORE + " requests are waiting for the store already. Nothing was done.");
        }
        try {
            return Response.json(work.get());
        } finally {
            atStore.release();
        }
    }

    private static String clientOf(HttpExchange exchange) {
        String forwarded = exchange.getRequestHeaders().getFirst("X-Forwarded-For");
        return exchange.getRemoteAddress().getAddress().getHostAddress()
                + (forwarded == null ? "" : " (for %.100s)".formatted(forwarded));
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
        actions.close();
        watches.close();
    }
}
