package io.holdfast.wildfly;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.Manual;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The scripts and commands that a user runs on a stopped server. */
@DisabledOnOs(OS.WINDOWS)
@FullSuite
class InstallerIT {
    @ParameterizedTest
    @ValueSource(strings = {"standalone.xml", "standalone-full.xml"})
    void uninstallLeavesTheConfigurationAsItWas(String profile) throws Exception {
        Installation installation = Installation.stock("InstallerIT-" + profile, Ports.anyFree());
        Path configuration = installation.standaloneXml().resolveSibling(profile);
        String before = Files.readString(configuration);

        installation.run(Build.installer(), Map.of("server.config", profile));
        assertThat(configuration).content().contains("holdfast.rar");
        installation.run(Build.uninstaller(), Map.of("server.config", profile));

        assertThat(configuration).content().isEqualToIgnoringWhitespace(before);
    }

    @Test
    void theManualsCommandsRunAsTyped() throws Exception {
        Installation installation = Installation.stock("InstallerIT-manual", Ports.anyFree());
        installation.run(Build.installer());
        Path driver = Scripts.jarOf("org.postgresql.Driver");
        Files.copy(driver, installation.home().resolve(driver.getFileName()));
        Files.copy(driver, installation.home().resolve("my-dialect.jar"));
        String commands = Manual.blocksIn("jboss-cli").stream()
                .map(Manual.Block::text)
                // Those need a running server, which MessagingContract and SubsystemIT have.
                .filter(block -> !block.matches("(?s)(/deployment=|.*:pause).*"))
                .collect(Collectors.joining("cd /\n", "embed-server\n", "stop-embedded-server\n"));

        installation.run(Files.writeString(installation.home().resolve("manual.cli"), commands));

        assertThat(installation.standaloneXml())
                .content()
                .contains("java:/OrdersDS", "java:/StoreDS", "storePassword", "my-dialect.jar", "node-a");
    }

    @Test
    void secondRunKeepsEverySetting() throws Exception {
        Installation installation = Installation.stock("InstallerIT", Ports.anyFree());
        List<String> cli =
                List.of(installation.home().resolve("bin/jboss-cli.sh").toString());
        Path configuration = installation.standaloneXml();

        installation.run(cli, Build.installer());
        assertThat(Files.readString(configuration))
                .contains(
                        "<deployment name=\"holdfast.rar\"",
                        "jms-connection-factory=\"java:/holdfast/ConnectionFactory\"",
                        "<resource-adapter-ref resource-adapter-name=\"holdfast\"/>",
                        "<bean-instance-pool-ref pool-name=\"mdb-strict-max-pool\"/>");
        installation.run(Scripts.named("user-changes"));
        String changed = Files.readString(configuration);
        assertThat(changed).contains("chosen-by-the-user", "java:/another/Factory");

        installation.run(cli, Build.installer());

        assertThat(configuration).hasContent(changed);
    }

    @Test
    void theSamplesScriptKeepsAPostgresUrlWhole() throws Exception {
        Installation installation =
                Installation.copyOf(Template.installed(), "InstallerIT-postgresql", Ports.anyFree());
        String url = "jdbc:postgresql://127.0.0.1:1,127.0.0.1:2/shop?sslmode=require";

        installation.run(
                Build.ordersOnPostgres(),
                Map.of(
                        "db.url",
                        url,
                        "db.user",
                        "shop",
                        "driver.jar",
                        Scripts.jarOf("org.postgresql.Driver").toString()));

        DatabaseUrls.assertExactly(
                installation.standaloneXml(), Map.of("StoreDS/connection-url", url, "OrdersDS/URL", url));
    }

    @Test
    void theInstallerMakesEveryPromisedName() throws Exception {
        String configuration =
                Files.readString(Template.installed().resolve("standalone/configuration/standalone.xml"));

        assertThat(Manual.promised("Names in WildFly"))
                .isNotEmpty()
                .allSatisfy(name -> assertThat(configuration).contains(name));
    }
}
