package io.holdfast.wildfly;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.wildfly.core.launcher.StandaloneCommandBuilder;

/** A running server that ends with this JVM. In the test suites Arquillian does this job. */
final class ServerProcess implements AutoCloseable {
    private static final long STOP_TIMEOUT_SECONDS = 30;

    private final Process process;
    private final Path output;

    private ServerProcess(Process process, Path output) {
        this.process = process;
        this.output = output;
    }

    /** Returns at once, while WildFly boots. */
    static ServerProcess launch(Installation installation, List<String> javaOptions) throws IOException {
        return launch(
                StandaloneCommandBuilder.of(installation.home())
                        .addJavaOptions(installation.javaOptions())
                        .addJavaOptions(javaOptions)
                        .build(),
                installation.home());
    }

    static ServerProcess launch(List<String> command, Path folder) throws IOException {
        Path output = folder.resolve("console.log");
        ServerProcess server = new ServerProcess(
                new ProcessBuilder(command)
                        .directory(folder.toFile())
                        .redirectErrorStream(true)
                        .redirectOutput(output.toFile())
                        .start(),
                output);
        Runtime.getRuntime().addShutdownHook(new Thread(server::close, "stop-server"));
        return server;
    }

    String output() throws IOException {
        return new String(Files.readAllBytes(output), UTF_8);
    }

    void kill() throws InterruptedException {
        process.destroyForcibly().waitFor();
    }

    boolean isAlive() {
        return process.isAlive();
    }

    void awaitExit() throws InterruptedException {
        process.waitFor();
    }

    /** Stops the server cleanly if it can, and returns once it is gone. */
    @Override
    public void close() {
        process.destroy();
        try {
            if (!process.waitFor(STOP_TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
                process.destroyForcibly().waitFor();
            }
        } catch (InterruptedException e) {
            process.destroyForcibly();
            Thread.currentThread().interrupt();
        }
    }
}
