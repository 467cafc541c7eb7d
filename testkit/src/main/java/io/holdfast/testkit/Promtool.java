package io.holdfast.testkit;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Prometheus's checker of rules and metrics. */
public record Promtool(Path program) {
    /** Skips the calling test where it is not installed. */
    public static Promtool findOrSkip() {
        return new Promtool(ServerFolder.findOrSkip(
                "promtool",
                "holdfast.test.promtoolBin",
                Path.of(System.getProperty("user.home"), ".cache/holdfast/prometheus/usr/bin")));
    }

    /** Returns what it has printed, and throws if it has found a fault. */
    public String run(Path input, String... arguments) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(Stream.concat(Stream.of(program.toString()), Stream.of(arguments))
                        .toList())
                .redirectInput(input.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.waitFor() != 0) {
            throw new AssertionError(output);
        }
        return output;
    }
}
