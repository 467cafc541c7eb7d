package io.holdfast.wildfly;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.wildfly.probe.Hang;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jboss.arquillian.container.spi.client.container.LifecycleException;
import org.jboss.arquillian.container.test.api.ContainerController;
import org.jboss.dmr.ModelNode;

/** An {@link Installation} run as one of the containers in arquillian.xml. */
final class Server {
    /** WildFly logs one of these two when a boot or a reload is over, without and with errors. */
    private static final String BOOTED = ".*WFLYSRV002[56].*";

    /** A deployment that hangs fails its test after one minute in place of five. */
    private static final String QUICK_FAILURE = "-Djboss.as.management.blocking.timeout=60";

    private final ContainerController controller;
    private final String container;
    private final Installation installation;
    private final String configuration;
    private final Management management;
    private ProcessHandle process;

    Server(ContainerController controller, String container, Installation installation, String configuration) {
        this.controller = controller;
        this.container = container;
        this.installation = installation;
        this.configuration = configuration;
        this.management = new Management(installation.ports());
    }

    Management management() {
        return management;
    }

    /** Does nothing if the server runs. */
    void start(String... javaOptions) throws IOException {
        if (controller.isStarted(container)) {
            return;
        }
        List<String> options = new ArrayList<>(installation.javaOptions());
        options.addAll(Installation.QUICK_RECOVERY);
        options.add(QUICK_FAILURE);
        options.addAll(List.of(javaOptions));
        controller.start(
                container,
                Map.of(
                        "jbossHome",
                        installation.home().toString(),
                        "serverConfig",
                        configuration,
                        "managementPort",
                        Integer.toString(installation.ports().management()),
                        "javaVmArguments",
                        String.join(" ", options)));
        String pidAtHost = management
                .read("/core-service=platform-mbean/type=runtime", "name")
                .asString();
        process = ProcessHandle.of(Long.parseLong(pidAtHost.substring(0, pidAtHost.indexOf('@'))))
                .orElseThrow();
    }

    /** A clean stop by the management operation. */
    void shutDown() {
        controller.stop(container);
    }

    /** A clean stop by SIGTERM. */
    void terminate() throws Exception {
        beginToTerminate();
        awaitExit();
    }

    /** SIGTERM. Returns while the server may still be stopping. */
    void beginToTerminate() {
        process.destroy();
    }

    void awaitExit() throws Exception {
        try {
            process.onExit().get(60, TimeUnit.SECONDS);
        } finally {
            // Arquillian would wait for minutes for a server that is stuck.
            process.destroyForcibly();
            process.onExit().get(60, TimeUnit.SECONDS);
            recordExit();
        }
    }

    /** If Arquillian has yet to notice the exit, it calls the dead server and throws, but lets go of it all the same. */
    private void recordExit() {
        try {
            controller.kill(container);
        } catch (Exception e) {
            assertThat(e).isInstanceOf(LifecycleException.class);
        }
        assertThat(controller.isStarted(container)).isFalse();
    }

    /** SIGKILL. */
    void kill() throws Exception {
        process.destroyForcibly();
        awaitExit();
    }

    void reload() throws IOException {
        reload(Map.of());
    }

    /** Stops every deployment and subsystem but keeps the JVM, so that what they leave behind can be seen. */
    void reloadToAdminOnly() throws IOException {
        reload(Map.of("admin-only", "true"));
    }

    /** The whole log, across restarts and midnight, when WildFly renames it after the day that has ended. */
    List<String> log() throws IOException {
        List<String> lines = new ArrayList<>();
        try (Stream<Path> files = Files.list(installation.log().getParent())) {
            for (Path day : files.filter(file -> file.toString().startsWith(installation.log() + "."))
                    .sorted()
                    .toList()) {
                lines.addAll(linesOf(day));
            }
        }
        lines.addAll(linesOf(installation.log()));
        return lines;
    }

    private static List<String> linesOf(Path file) throws IOException {
        return new String(Files.readAllBytes(file), UTF_8).lines().toList();
    }

    void awaitLog(String text) {
        Deadlines.until(() -> assertThat(log().stream().anyMatch(line -> line.contains(text)))
                .as("%s holds '%s'", installation.log(), text)
                .isTrue());
    }

    void awaitHanging(String... tags) {
        for (String tag : tags) {
            awaitLog("Hanging: " + tag);
        }
    }

    void release(String tag) throws IOException {
        Files.createFile(Hang.releaseFile(installation.home(), tag));
    }

    /** IJ020016 is all that WildFly says when it leaves a resource out of recovery, as it does every defined factory. */
    void assertLogHoldsNoSilentFault() throws IOException {
        assertThat(log().stream()
                        .filter(line -> line.matches(".*(IJ020016|Exception in thread).*"))
                        .filter(line -> !line.matches(".*IJ020016.*jms/defined.*")))
                .isEmpty();
    }

    /** The names of the threads whose name or stack holds the pattern. */
    List<String> threadsMatching(String regex) throws IOException {
        Pattern pattern = Pattern.compile(regex);
        ModelNode threads = management.execute(
                "/core-service=platform-mbean/type=threading",
                "dump-all-threads",
                Map.of("locked-monitors", "false", "locked-synchronizers", "false"));
        return threads.asList().stream()
                .filter(thread -> pattern.matcher(thread.toString()).find())
                .map(thread -> thread.get("thread-name").asString())
                .toList();
    }

    private void reload(Map<String, String> parameters) throws IOException {
        long before = boots();
        try {
            management.execute("/", "reload", parameters);
        } catch (IOException | CancellationException e) {
            // The reload may close the connection before it answers. The log tells whether it happened.
            System.getLogger(Server.class.getName()).log(System.Logger.Level.DEBUG, "No answer to reload", e);
        }
        Deadlines.until(() -> {
            assertThat(boots()).as("boots in " + installation.log()).isGreaterThan(before);
            assertThat(management.read("/", "server-state").asString()).isEqualTo("running");
        });
    }

    private long boots() throws IOException {
        return log().stream().filter(line -> line.matches(BOOTED)).count();
    }
}
