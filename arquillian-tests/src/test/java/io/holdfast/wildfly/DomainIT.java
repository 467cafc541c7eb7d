package io.holdfast.wildfly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.holdfast.testkit.FullSuite;
import io.holdfast.wildfly.dropin.OnDefinition;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.wildfly.core.launcher.DomainCommandBuilder;

/** A managed domain with one server, on the profile {@code full}. */
@FullSuite
class DomainIT {

    @Test
    void aProfileMovesToHoldfastAndBack() throws Exception {
        Installation installation = Installation.stock("domain", Ports.anyFree());
        Path folder = installation.home().resolve("domain/configuration");
        Path application = Archives.export(Standalone.application("one", OnDefinition.class), installation.home());
        int offset = installation.ports().offset();
        installation.run(Files.writeString(
                installation.home().resolve("domain.cli"), """
                embed-host-controller
                /host=primary/server-config=server-two:remove
                /host=primary/server-config=server-three:remove
                /host=primary/server-config=server-one:write-attribute(name=socket-binding-port-offset, value=%s)
                /host=primary/server-config=server-one:write-attribute(name=auto-start, value=true)
                deploy %s --server-groups=main-server-group
                stop-embedded-host-controller""".formatted(offset, application.getFileName())));
        String before = Files.readString(folder.resolve("domain.xml"));
        Path installer = Build.installer().resolveSibling("install-domain.cli");

        assertThatIOException()
                .isThrownBy(() -> installation.run(installer, Map.of("domain.profile", "full")))
                .withMessageContainingAll("on each host of the domain", "holdfast-cli.jar migrate");
        installation.run(installer, Map.of("domain.profile", "full", "holdfast.artemisIsEmpty", "true"));

        List<String> command = DomainCommandBuilder.of(installation.home())
                .addHostControllerJavaOptions(Installation.QUICK_START)
                .addProcessControllerJavaOptions(Installation.QUICK_START)
                .addServerArgument(
                        "-Djboss.management.http.port=" + installation.ports().management())
                .build();
        Path log = installation.home().resolve("domain/servers/server-one/log/server.log");
        try (ServerProcess domain = ServerProcess.launch(command, installation.home())) {
            assertThat(Condition.await(
                            Duration.ofMinutes(3),
                            () -> Files.exists(log) && Files.readString(log).matches("(?s).*WFLYSRV002[56].*")))
                    .as(domain.output())
                    .isTrue();
            Http.get(installation.url("/one/check?what=sendOwn&name=java:app/jms/inbox&text=7"))
                    .bodyOfSuccess();

            Deadlines.until(() -> assertThat(log).content().contains("OnDefinition got Invoice[number=7]"));
            Management management = new Management(installation.ports());
            management.execute(
                    "/profile=full/subsystem=holdfast/queue=late", "add", Map.of("entries", "[\"java:/queue/late\"]"));
            Http.get(installation.url("/one/check?what=send&name=java:/queue/late&text=7"))
                    .bodyOfSuccess();
            Deadlines.until(() -> assertThat(management
                            .read("/host=primary/server=server-one/subsystem=holdfast/queue=late", "message-count")
                            .asInt(0))
                    .isOne());
        }

        installation.run(installer.resolveSibling("uninstall-domain.cli"), Map.of("domain.profile", "full"));
        assertThat(Files.readString(folder.resolve("domain.xml"))).isEqualToIgnoringWhitespace(before);
    }
}
