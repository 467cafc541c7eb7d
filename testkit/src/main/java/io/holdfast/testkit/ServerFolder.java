package io.holdfast.testkit;

import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Assumptions;

/** A server's temporary folder and port, and the programs that are run there. */
final class ServerFolder {
    static final boolean ROOT = "root".equals(System.getProperty("user.name"));
    static final Duration TIMEOUT = Duration.ofMinutes(2);

    private final Path folder;
    private final int port = ServerPorts.claim();

    ServerFolder(String name) {
        try {
            this.folder = Files.createTempDirectory("holdfast-" + name + "-");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Aborts the calling test, or fails it if the system property {@code holdfast.test.failOnSkip} is true. */
    static Path skip(String reason) {
        if (Boolean.getBoolean("holdfast.test.failOnSkip")) {
            return Assertions.fail(reason);
        }
        // Surefire counts an aborted test but does not print why.
        System.err.println("SKIPPED: " + reason);
        return Assumptions.abort(reason);
    }

    /** A folder named by the system property is the only candidate: another version must not stand in unnoticed. */
    static Optional<Path> findPrograms(String property, List<Path> usualFolders, Predicate<Path> holdsThem) {
        String chosen = System.getProperty(property, "");
        return (chosen.isBlank() ? Stream.concat(onPath(), usualFolders.stream()) : Stream.of(Path.of(chosen)))
                .filter(holdsThem)
                .map(Path::toAbsolutePath)
                .findFirst();
    }

    static Stream<Path> onPath() {
        return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .filter(entry -> !entry.isBlank())
                .map(Path::of);
    }

    /** Returns the program itself, or skips the calling test. */
    static Path findOrSkip(String program, String property, Path... usualFolders) {
        return findPrograms(property, List.of(usualFolders), folder -> Files.isExecutable(folder.resolve(program)))
                .orElseGet(() ->
                        skip("%s was not found; install it, or name its folder with -D%s".formatted(program, property)))
                .resolve(program);
    }

    /** For a server that cannot run as root, and then borrows that account. */
    static void handOver(Path file, String account) {
        try {
            if (ROOT) {
                Files.setOwner(
                        file,
                        file.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(account));
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot give %s to the account %s".formatted(file, account), e);
        }
    }

    Path folder() {
        return folder;
    }

    int port() {
        return port;
    }

    Path log() {
        return folder.resolve("server.log");
    }

    Path write(String name, String text) {
        try {
            return Files.writeString(folder.resolve(name), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns what the program printed. */
    String run(List<String> command) {
        Process process = launch(command);
        if (process.onExit()
                        .completeOnTimeout(process, TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                        .join()
                        .isAlive()
                || process.exitValue() != 0) {
            process.destroyForcibly();
            throw failure(command);
        }
        return read(output());
    }

    /** Returns once the server takes a connection. */
    Process serve(List<String> command, Callable<Connection> connect) {
        Process process = launch(command);
        awaitReady(process, () -> {
            connect.call().close();
            return true;
        });
        return process;
    }

    /** Kills the server, and throws with its log, if it does not get there. */
    void awaitReady(Process server, Callable<Boolean> ready) {
        List<String> command = List.of("The server in", folder.toString());
        try {
            await().pollInSameThread()
                    .pollInterval(Duration.ofMillis(50))
                    .atMost(TIMEOUT)
                    .ignoreExceptionsMatching(e -> e instanceof SQLException || e instanceof IOException)
                    .until(() -> {
                        if (!server.isAlive()) {
                            throw failure(command);
                        }
                        return ready.call();
                    });
        } catch (RuntimeException e) {
            kill(server);
            throw e instanceof ConditionTimeoutException ? failure(command) : e;
        }
    }

    /** Kills its children too. */
    static void kill(@Nullable Process process) {
        if (process != null && process.isAlive()) {
            killTree(process.toHandle());
            process.onExit().join();
        }
    }

    static void killTree(ProcessHandle root) {
        // Listed first: once the root is dead they are no longer its descendants.
        List<ProcessHandle> descendants = root.descendants().toList();
        root.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }

    Process launch(List<String> command) {
        try {
            return new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(output().toFile())
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot run " + String.join(" ", command), e);
        }
    }

    private Path output() {
        return folder.resolve("command.log");
    }

    private IllegalStateException failure(List<String> command) {
        return new IllegalStateException(
                "%s failed:%n%s%s".formatted(String.join(" ", command), read(output()), read(log())));
    }

    static String read(Path log) {
        try {
            return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
        } catch (IOException e) {
            return "";
        }
    }

    boolean isDeleted() {
        return !Files.exists(folder);
    }

    void delete() {
        delete(folder);
    }

    static void delete(Path folder) {
        if (!Files.exists(folder)) {
            return;
        }
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot delete " + folder, e);
        }
    }
}
