package io.holdfast.internal.cli;

import static org.awaitility.Awaitility.await;

import com.google.gson.JsonParser;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;

/** The command {@code console}, on a thread of its own. */
final class RunningConsole implements AutoCloseable {
    private final Thread thread;
    final URI url;

    RunningConsole(Cli cli, String... more) {
        StringWriter out = new StringWriter();
        List<String> arguments = cli.arguments("console", "--port", "0", "--json");
        arguments.addAll(List.of(more));
        thread = new Thread(() -> Cli.run(
                new PrintWriter(out),
                new PrintWriter(System.err, true, StandardCharsets.UTF_8),
                arguments.toArray(String[]::new)));
        thread.start();
        await().atMost(Duration.ofMinutes(1)).until(() -> out.toString().endsWith("\n"));
        url = URI.create(JsonParser.parseString(out.toString())
                .getAsJsonObject()
                .get("url")
                .getAsString());
    }

    String token() {
        return url.getQuery().substring("token=".length());
    }

    /** By hand, since an HTTP client would not send another Host. */
    String request(String line, String... headers) throws IOException {
        try (Socket socket = new Socket(url.getHost(), url.getPort())) {
            socket.getOutputStream()
                    .write((line + " HTTP/1.0\r\n" + String.join("\r\n", headers) + "\r\n\r\n")
                            .getBytes(StandardCharsets.UTF_8));
            return new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    String asked(String line) throws IOException {
        return request(line, "Host: " + url.getAuthority(), "Authorization: Bearer " + token());
    }

    @Override
    public void close() {
        thread.interrupt();
        await().until(() -> !thread.isAlive());
    }
}
