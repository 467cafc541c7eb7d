package io.holdfast.wildfly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.testkit.FullSuite;
import io.holdfast.wildfly.probe.Misconfigured;
import io.holdfast.wildfly.probe.Unbound;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.shrinkwrap.api.Archive;
import org.junit.jupiter.api.Test;

/** The adapter with no extension, as release 1.0.0 installed it in standalone-full.xml, beside the Artemis broker that was the default there. */
@FullSuite
class FullProfileIT extends FeatureContract {
    private static final String ILL_FORMED = "maxSessions is 'many'; it must be a whole number";

    @Deployment(name = "misconfigured", managed = false, testable = false)
    static Archive<?> misconfiguredArchive() {
        return Archives.only("misconfigured.war", Misconfigured.class);
    }

    @Override
    Path original() {
        return Build.stockWildFly();
    }

    @Override
    String configuration() {
        return "standalone-full.xml";
    }

    @Override
    void configure() throws Exception {
        Map<String, String> full = Map.of("server.config", configuration());
        installation.run(
                Scripts.named("adapter-alone"),
                Map.of(
                        "server.config",
                        configuration(),
                        "holdfast.file",
                        Build.adapter().toString()));
        installation.run(Build.ordersOnDerby(), full);
        installation.run(Scripts.named("probe"), full);
        installation.deployAtBoot(
                Archives.export(Archives.only("at-boot.war", Misconfigured.class, Unbound.class), installation.home()));
    }

    /** Artemis, which has no queue called "work", would refuse both. */
    @Test
    void holdfastIsTheDefaultForSendersAndMdbs() throws Exception {
        probe.send("work", "full");

        probe.awaitRows("full", "handled");
        assertThat(probe.rows("full-tries")).containsExactly("1 fresh");
    }

    /** WildFly exits if an activation throws while it boots. */
    @Test
    void wrongActivationPropertyAtBootIsLoggedAndStopsOnlyItsBean() throws Exception {
        probe.send("unserved", "waiting");
        probe.send("work", "beside");

        probe.awaitRows("beside", "handled");
        assertThat(probe.drain("unserved")).containsExactly("waiting");
        assertThat(errorsAfter(0))
                .anySatisfy(line -> assertThat(line).contains(Misconfigured.class.getName(), ILL_FORMED))
                .anySatisfy(line ->
                        assertThat(line).contains(Unbound.class.getName(), "destinationLookup is 'java:/none'"));
    }

    @Test
    void wrongActivationPropertyFailsADeploymentToARunningServer() {
        assertThatThrownBy(() -> deployer.deploy("misconfigured")).hasStackTraceContaining(ILL_FORMED);
    }

    @Test
    void illFormedSettingGivesOneClearErrorAndCorrectingItCuresAll() throws Exception {
        String setting = Management.ADAPTER + "/config-properties=leaseMillis";
        String error = "leaseMillis is 'ten seconds'; it must be a whole number";
        server.management().execute(setting, "add", Map.of("value", "ten seconds"));
        int linesBefore = server.log().size();
        try {
            server.reload();

            assertThat(errorsAfter(linesBefore)).singleElement().asString().contains(error);
            server.awaitLog("A message-driven bean will get no messages");
            assertThatIOException()
                    .isThrownBy(() -> probe.send("work", "refused"))
                    .withMessageContaining(error);
            assertThat(probe.nodes("Store"))
                    .as("stores opened for the resources that features.war defines")
                    .isEmpty();
        } finally {
            server.management().execute(setting, "remove", Map.of());
            server.reload();
        }

        probe.awaitRole("MASTER");
        probe.send("work", "corrected");
        probe.awaitRows("corrected", "handled");
        call("publish?topic=news&priority=1&text=reloaded");
        assertThat(probe.awaitMessages(2, "Archivist", "Reporter")).containsExactly("reloaded", "reloaded");
        // An adapter whose start throws stays registered for recovery, and ends this thread at the next reload.
        assertThat(server.threadsMatching("Periodic Recovery")).isNotEmpty();
    }

    private List<String> errorsAfter(int lines) throws IOException {
        return server.log().stream()
                .skip(lines)
                .filter(line -> line.contains("ERROR [io.holdfast]"))
                .toList();
    }
}
