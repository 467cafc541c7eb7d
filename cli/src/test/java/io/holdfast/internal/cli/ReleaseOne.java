package io.holdfast.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testkit.Jvm;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Assumptions;

/** A node of the real release 1.0.0 in a JVM of its own. Its classes are built from the released commit. */
final class ReleaseOne implements AutoCloseable {
    private static final String COMMIT = "6b639888b5d86148d716bca2cdabf13833296317";
    private static final Path BUILD = Path.of("target", "release-1.0.0").toAbsolutePath();
    private static final Path CLASSES = BUILD.resolve("classes");
    private static final List<String> MODULES =
            List.of("store-core", "store-dialects", "store-jdbc", "store-journal", "messaging");
    private static final String LIBRARY = "(jakarta.jms|jspecify|h2|derby|postgresql|mysql|mariadb).*\\.jar";
    private static final int WAIT_SECONDS = 60;

    private final Process process;
    private final Path log;
    private final PrintWriter input;
    private final Thread reader = new Thread(this::readOutput);
    private final BlockingQueue<String> answers = new LinkedBlockingQueue<>();
    private final List<String> sent = new CopyOnWriteArrayList<>();

    /** Returns at once. The first {@link #answer} says that the node has its role. */
    ReleaseOne(Map<String, String> settings, Path log) throws IOException {
        List<String> command = Jvm.command(
                ReleaseOneMain.class.getName(),
                settings.entrySet().stream()
                        .map(setting -> setting.getKey() + "=" + setting.getValue())
                        .toList());
        command.set(command.indexOf("-cp") + 1, CLASSES + File.pathSeparator + libraries());
        this.log = log;
        this.process = new ProcessBuilder(command)
                .directory(log.getParent().toFile())
                .redirectError(log.toFile())
                .start();
        this.input = new PrintWriter(process.getOutputStream(), true, StandardCharsets.UTF_8);
        reader.start();
    }

    static void buildOrSkip() throws IOException, InterruptedException {
        Path built = BUILD.resolve("built");
        if (Files.notExists(built)) {
            compile(archiveOrSkip());
            Files.createFile(built);
        }
        String main = ReleaseOneMain.class.getName().replace('.', '/') + ".class";
        try (InputStream bytes = ReleaseOneMain.class.getResourceAsStream("/" + main)) {
            write(CLASSES.resolve(main), bytes.readAllBytes());
        }
    }

    private static Path archiveOrSkip() throws IOException, InterruptedException {
        Path zip = Files.createDirectories(BUILD).resolve("sources.zip");
        Optional<String> root = git("rev-parse", "--show-toplevel");
        if (root.isPresent()
                && git("-C", root.get(), "archive", "--output", zip.toString(), COMMIT)
                        .isPresent()) {
            return zip;
        }
        String reason = "The tests beside release 1.0.0 need git, and a clone that has commit " + COMMIT;
        // A shallow clone lacks the commit by design.
        if (Boolean.getBoolean("holdfast.test.failOnSkip")
                && !git("rev-parse", "--is-shallow-repository").equals(Optional.of("true"))) {
            return Assertions.fail(reason);
        }
        // Surefire counts an aborted test but does not print why.
        System.err.println("SKIPPED: " + reason);
        return Assumptions.abort(reason);
    }

    /** Returns nothing if git is missing or fails. */
    private static Optional<String> git(String... args) throws InterruptedException {
        try {
            Process git = new ProcessBuilder(
                            Stream.concat(Stream.of("git"), Stream.of(args)).toList())
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            String output = new String(git.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
            return git.waitFor() == 0 ? Optional.of(output) : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static void compile(Path zip) throws IOException {
        List<String> arguments = new ArrayList<>(
                List.of("-proc:none", "-nowarn", "-encoding", "UTF-8", "-cp", libraries(), "-d", CLASSES.toString()));
        Map<String, String> resources = new HashMap<>();
        try (FileSystem archive = FileSystems.newFileSystem(zip);
                Stream<Path> files = Files.walk(archive.getPath("/"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                String[] parts = file.toString().substring(1).split("/src/main/(java|resources)/", 2);
                if (parts.length < 2 || !MODULES.contains(parts[0])) {
                    continue;
                }
                if (parts[1].endsWith(".java")) {
                    Path source = BUILD.resolve(parts[0]).resolve(parts[1]);
                    write(source, Files.readAllBytes(file));
                    arguments.add(source.toString());
                } else {
                    // Two modules list providers of one service.
                    resources.merge(parts[1], Files.readString(file), String::concat);
                }
            }
        }
        for (Map.Entry<String, String> resource : resources.entrySet()) {
            write(CLASSES.resolve(resource.getKey()), resource.getValue().getBytes(StandardCharsets.UTF_8));
        }
        assertThat(ToolProvider.findFirst("javac")
                        .orElseThrow()
                        .run(System.out, System.err, arguments.toArray(String[]::new)))
                .as("javac's exit code")
                .isZero();
    }

    private static void write(Path file, byte[] bytes) throws IOException {
        Files.createDirectories(file.getParent());
        Files.write(file, bytes);
    }

    private static String libraries() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> new File(entry).getName().matches(LIBRARY))
                .collect(Collectors.joining(File.pathSeparator));
    }

    private void readOutput() {
        new BufferedReader(new InputStreamReader(process.getInputStream(), StandardCharsets.UTF_8))
                .lines()
                .forEach(line -> {
                    if (line.startsWith(ReleaseOneMain.SENT)) {
                        sent.add(line.substring(ReleaseOneMain.SENT.length()));
                    } else {
                        answers.add(line);
                    }
                });
        answers.add("ended");
    }

    /** See {@link ReleaseOneMain} for the commands. */
    void tell(String command) {
        input.println(command);
    }

    String answer() throws InterruptedException {
        String answer = answers.poll(WAIT_SECONDS, TimeUnit.SECONDS);
        assertThat(answer).as(this::log).isNotNull();
        return answer;
    }

    String ask(String command) throws InterruptedException {
        tell(command);
        return answer();
    }

    /** Returns the texts of the stream's sends that have returned so far. */
    List<String> sent() {
        return List.copyOf(sent);
    }

    String log() {
        try {
            return Files.readString(log);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void signal(String name) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("sh", "-c", "kill -%s %s".formatted(name, process.pid()))
                        .start()
                        .waitFor())
                .isZero();
    }

    /** Stops the node cleanly. */
    void stop() throws InterruptedException {
        input.close();
        assertThat(process.waitFor(WAIT_SECONDS, TimeUnit.SECONDS))
                .as(this::log)
                .isTrue();
        reader.join();
    }

    /** Ends the node as {@code kill -9} does. */
    @Override
    public void close() {
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }
}
