package io.holdfast.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The command {@code console}, on a thread of its own. */
final class RunningConsole implements AutoCloseable {
    private final Thread thread;
    private final StringWriter err = new StringWriter();
    final URI url;
    final int port;

    /** @param home where the console keeps its own token */
    RunningConsole(Cli cli, Path home, String... more) {
        StringWriter out = new StringWriter();
        List<String> arguments = cli.arguments("console", "--json");
        arguments.addAll(List.of(more));
        arguments.addAll(arguments.contains("--port") ? List.of() : List.of("--port", "0"));
        Terminal terminal = new Terminal(
                InputStream.nullInputStream(),
                new PrintWriter(out),
                new PrintWriter(err),
                null,
                Map.of("HOME", home.toString()));
        thread = new Thread(() -> HoldfastCommand.run(terminal, arguments.toArray(String[]::new)));
        thread.start();
        await().atMost(Duration.ofMinutes(1)).until(() -> out.toString().endsWith("\n") || !thread.isAlive());
        assertThat(out.toString()).as(log()).isNotEmpty();
        JsonObject printed = JsonParser.parseString(out.toString()).getAsJsonObject();
        url = URI.create(printed.get("url").getAsString());
        port = printed.get("port").getAsInt();
    }

    String log() {
        return err.toString();
    }

    String token() {
        return url.toString().replaceFirst(".*[?#]token=", "");
    }

    /** By hand, since an HTTP client would not send another Host. */
    String request(String line, String... headers) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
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
