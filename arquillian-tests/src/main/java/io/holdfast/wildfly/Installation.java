package io.holdfast.wildfly;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.wildfly.core.launcher.CliCommandBuilder;

/** One private copy of WildFly on disk, with ports of its own. It is configured while stopped, by CLI scripts. */
record Installation(Path home, Ports ports) {
    private static final long SCRIPT_TIMEOUT_MINUTES = 5;

    /** These JVMs live for seconds or minutes, so a quick start matters more than peak speed. */
    static final List<String> QUICK_START = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

    /** A recovery scan every 3 s in place of every 130 s. */
    static final List<String> QUICK_RECOVERY = List.of(
            "-DRecoveryEnvironmentBean.periodicRecoveryPeriod=2",
            "-DRecoveryEnvironmentBean.recoveryBackoffPeriod=1",
            "-DJTAEnvironmentBean.orphanSafetyInterval=1000");

    /** Makes a stock WildFly in {@code target/servers/name}, in place of whatever an earlier run left there. */
    static Installation stock(String name, Ports ports) throws IOException {
        return copyOf(Build.stockWildFly(), name, ports);
    }

    /** As {@link #stock}, from any stopped WildFly. */
    static Installation copyOf(Path original, String name, Ports ports) throws IOException {
        Path home = vacate(name);
        try (Stream<Path> files = Files.walk(original)) {
            for (Path file : files.toList()) {
                copy(file, home.resolve(original.relativize(file)));
            }
        }
        return new Installation(home, ports);
    }

    /** Returns {@code target/servers/name}, with nothing there. */
    static Path vacate(String name) throws IOException {
        Path folder = Files.createDirectories(Build.servers()).resolve(name);
        delete(folder);
        return folder;
    }

    void run(Path script) throws IOException, InterruptedException {
        run(script, Map.of());
    }

    /** Runs a CLI script from its own folder, with the given system properties. */
    void run(Path script, Map<String, String> properties) throws IOException, InterruptedException {
        CliCommandBuilder cli = CliCommandBuilder.asModularLauncher(home).addJavaOptions(QUICK_START);
        properties.forEach((name, value) -> cli.addCliArgument("-D" + name + "=" + value));
        run(cli.build(), script);
    }

    /** As {@link #run(Path)}, but through the given command in place of the portable launcher. */
    void run(List<String> cli, Path script) throws IOException, InterruptedException {
        Path output = home.resolve(script.getFileName() + ".log");
        List<String> command = new ArrayList<>(cli);
        command.add("--file=" + script.getFileName());
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(script.resolveSibling(".").toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        // The user's own JBOSS_HOME must never be the server that a script changes.
        builder.environment().put("JBOSS_HOME", home.toString());
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().remove("JBOSS_MODULEPATH");
        Process process = builder.start();
        try {
            process.getOutputStream().close();
            if (!process.waitFor(SCRIPT_TIMEOUT_MINUTES, TimeUnit.MINUTES) || process.exitValue() != 0) {
                throw new IOException(script + " failed:\n" + new String(Files.readAllBytes(output), UTF_8));
            }
        } finally {
            process.destroyForcibly();
        }
    }

    /** Has the server deploy an archive at its next start. */
    void deployAtBoot(Path archive) throws IOException {
        Files.copy(archive, deployments().resolve(archive.getFileName()));
    }

    boolean failedToDeploy(Path archive) {
        return Files.exists(deployments().resolve(archive.getFileName() + ".failed"));
    }

    List<String> javaOptions() {
        List<String> options = new ArrayList<>(QUICK_START);
        options.addAll(List.of(
                "-Xms256m",
                "-Xmx768m",
                "-Djava.awt.headless=true",
                "-Djava.net.preferIPv4Stack=true",
                "-Djboss.socket.binding.port-offset=" + ports.offset()));
        return options;
    }

    URI url(String path) {
        return URI.create("http://" + Ports.HOST + ":" + ports.http() + path);
    }

    Path standaloneXml() {
        return home.resolve("standalone/configuration/standalone.xml");
    }

    Path log() {
        return home.resolve("standalone/log/server.log");
    }

    private Path deployments() {
        return home.resolve("standalone/deployments");
    }

    private static void copy(Path from, Path to) throws IOException {
        // Jars are nearly all of WildFly's 300 MB, and nothing writes to them.
        if (!from.toString().endsWith(".jar") || !link(from, to)) {
            Files.copy(from, to, StandardCopyOption.COPY_ATTRIBUTES);
        }
    }

    private static boolean link(Path from, Path to) {
        try {
            Files.createLink(to, from);
            return true;
        } catch (IOException | UnsupportedOperationException noHardLinks) {
            return false;
        }
    }

    private static void delete(Path folder) throws IOException {
        if (Files.exists(folder)) {
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }
}
