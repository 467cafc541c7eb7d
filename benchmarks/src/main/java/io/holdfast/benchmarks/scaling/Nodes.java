package io.holdfast.benchmarks.scaling;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.holdfast.testkit.Jvm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Some {@link SendingNode} processes on the same stores. */
final class Nodes implements AutoCloseable {
    private final List<Process> processes = new ArrayList<>();

    void start(Map<String, String> settings, Path log) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("nodeName=n" + processes.size()));
        settings.forEach((key, value) -> arguments.add(key + "=" + value));
        processes.add(new ProcessBuilder(Jvm.command(SendingNode.class.getName(), arguments))
                .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .start());
    }

    /** Returns each node's answer. */
    List<Long> ask(String line) throws IOException {
        for (Process process : processes) {
            process.outputWriter(UTF_8).append(line).append('\n').flush();
        }
        List<Long> answers = new ArrayList<>();
        for (Process process : processes) {
            answers.add(Long.parseLong(
                    requireNonNull(process.inputReader(UTF_8).readLine(), "A node has failed; see its log")));
        }
        return answers;
    }

    long total(String line) throws IOException {
        return ask(line).stream().mapToLong(Long::longValue).sum();
    }

    @Override
    public void close() {
        processes.forEach(process -> process.destroyForcibly().onExit().join());
    }
}
