package io.holdfast.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import io.holdfast.jms.HoldfastConnectionFactory;
import jakarta.jms.JMSException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.Stream;

/** Runs commands in this JVM, on one set of settings. */
record Cli(Map<String, String> settings) {
    record Result(int exitCode, String out, String err) {}

    static Cli onDerby() {
        return new Cli(Map.of("storeUrl", "jdbc:derby:memory:" + UUID.randomUUID() + ";create=true"));
    }

    static Cli onJournal(Path folder) {
        return new Cli(Map.of("storeUrl", "journal:" + folder, "segmentBytes", "1MiB"));
    }

    static int run(PrintWriter out, PrintWriter err, String... args) {
        return HoldfastCommand.run(new Terminal(InputStream.nullInputStream(), out, err, null, Map.of()), args);
    }

    /** Returns the command that runs the jar, which only an integration test has. */
    static List<String> packaged(List<String> args) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-jar",
                Path.of("target/holdfast-cli.jar").toAbsolutePath().toString()));
        command.addAll(args);
        return command;
    }

    List<String> arguments(String... args) {
        List<String> all = new ArrayList<>();
        settings.forEach((key, value) -> all.addAll(List.of("--set", key + "=" + value)));
        all.addAll(List.of(args));
        return all;
    }

    Result attempt(String... args) {
        return attempt(null, Map.of(), args);
    }

    Result attempt(Reader keyboard, Map<String, String> environment, String... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int code = HoldfastCommand.run(
                new Terminal(
                        InputStream.nullInputStream(),
                        new PrintWriter(out),
                        new PrintWriter(err),
                        keyboard,
                        environment),
                arguments(args).toArray(String[]::new));
        return new Result(code, out.toString(), err.toString());
    }

    String output(String... args) {
        Result result = attempt(args);
        assertThat(result.exitCode()).as(result.toString()).isZero();
        return result.out();
    }

    JsonElement json(String... args) {
        return JsonParser.parseString(
                output(Stream.concat(Stream.of(args), Stream.of("--json")).toArray(String[]::new)));
    }

    /** Returns one field of each item that the command lists. */
    List<String> column(String field, String... args) {
        return json(args).getAsJsonArray().asList().stream()
                .map(item -> item.getAsJsonObject().get(field).getAsString())
                .toList();
    }

    Cli with(String key, String value) {
        Map<String, String> more = new HashMap<>(settings);
        more.put(key, value);
        return new Cli(more);
    }

    /** Starts a node on the same store, and waits until it has its role. */
    HoldfastConnectionFactory startNode(String name) {
        Properties properties = new Properties();
        properties.putAll(with("nodeName", name).settings());
        HoldfastConnectionFactory factory = new HoldfastConnectionFactory(properties);
        try {
            factory.createConnection().close();
        } catch (JMSException e) {
            factory.close();
            throw new AssertionError(e);
        }
        return factory;
    }
}
