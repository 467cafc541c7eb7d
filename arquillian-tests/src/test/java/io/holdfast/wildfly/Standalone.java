package io.holdfast.wildfly;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.wildfly.dropin.Bundled;
import io.holdfast.wildfly.dropin.Checks;
import io.holdfast.wildfly.dropin.Invoice;
import io.holdfast.wildfly.dropin.Recorder;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jboss.shrinkwrap.api.Archive;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.spec.JavaArchive;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.wildfly.core.launcher.StandaloneCommandBuilder;

/** A server that a test starts and stops by itself, with the application in the package {@code dropin}. */
final class Standalone implements AutoCloseable {
    final Installation installation;
    final Management management;
    private final String configuration;
    private ServerProcess process;

    Standalone(String name, String configuration) throws IOException {
        this.installation = Installation.stock(name, Ports.anyFree());
        this.management = new Management(installation.ports());
        this.configuration = configuration;
    }

    static WebArchive application(String name, Class<?>... beans) {
        return Archives.only(name + ".war", Checks.class, Recorder.class, Invoice.class)
                .addClasses(beans)
                .addAsLibrary(
                        ShrinkWrap.create(JavaArchive.class, "library.jar").addClass(Bundled.class));
    }

    /** Runs a script on the stopped server, and returns what it has printed. Takes pairs of property and value. */
    String run(Path script, String... properties) throws IOException, InterruptedException {
        Map<String, String> all = new HashMap<>(Map.of(
                "server.config",
                configuration,
                "jboss.socket.binding.port-offset",
                "" + installation.ports().offset()));
        for (int i = 0; i < properties.length; i += 2) {
            all.put(properties[i], properties[i + 1]);
        }
        installation.run(script, all);
        return Files.readString(installation.home().resolve(script.getFileName() + ".log"));
    }

    String configure(String commands) throws IOException, InterruptedException {
        return run(Files.writeString(
                installation.home().resolve("configure.cli"),
                "embed-server --server-config=%s\n%s\nstop-embedded-server\n".formatted(configuration, commands)));
    }

    String configurationText() throws IOException {
        return Files.readString(installation.standaloneXml().resolveSibling(configuration));
    }

    void deployAtBoot(Archive<?> archive) throws IOException {
        installation.deployAtBoot(Archives.export(archive, installation.home()));
    }

    /** Returns once the server has started with no error. */
    void start(String... arguments) throws IOException, InterruptedException {
        process = ServerProcess.launch(
                StandaloneCommandBuilder.of(installation.home())
                        .addJavaOptions(installation.javaOptions())
                        .setServerConfiguration(configuration)
                        .addServerArguments(arguments)
                        .build(),
                installation.home());
        assertThat(Condition.await(
                        Duration.ofMinutes(3), () -> !process.isAlive() || output().matches("(?s).*WFLYSRV002[56].*")))
                .isTrue();
        assertThat(output()).contains("WFLYSRV0025");
    }

    String output() throws IOException {
        return process.output();
    }

    void awaitOutput(String... texts) {
        Deadlines.until(() -> assertThat(output()).contains(texts));
    }

    /** See {@link Checks}. */
    String check(String application, String what, String name, String text) throws IOException, InterruptedException {
        return Http.get(installation.url("/%s/check?what=%s&name=%s&text=%s".formatted(application, what, name, text)))
                .bodyOfSuccess();
    }

    Http.Reply fromManagement(String path) throws IOException, InterruptedException {
        return Http.get(URI.create(
                "http://%s:%s%s".formatted(Ports.HOST, installation.ports().management(), path)));
    }

    @Override
    public void close() {
        if (process != null) {
            process.close();
        }
    }
}
