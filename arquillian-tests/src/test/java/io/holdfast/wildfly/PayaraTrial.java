package io.holdfast.wildfly;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testkit.Manual;
import io.holdfast.testkit.PostgresServer;
import io.holdfast.wildfly.payara.Desk;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The adapter on Payara Micro. CONTRIBUTING.md says how to run it. */
class PayaraTrial {
    private final int port = Ports.anyFree().http();

    @TempDir
    Path folder;

    @Test
    void sendsAndDeliversUnderXaAndReleasesTheLease() throws Exception {
        try (PostgresServer postgres = PostgresServer.startOrSkip()) {
            Tables tables = new Tables(postgres, postgres.createDatabase());
            try (Connection connection =
                            DriverManager.getConnection(tables.url(), postgres.user(), postgres.password());
                    Statement statement = connection.createStatement()) {
                statement.execute("CREATE TABLE events (event text, body text)");
            }

            try (ServerProcess server = launch(tables)) {
                Deadlines.until(() -> assertThat(server.output()).contains(" ready in "));
                for (String path : List.of("orders/rolled-back", "orders/kept", "orders/fails-once", "news/headline")) {
                    Http.post(URI.create("http://%s:%d/app/%s".formatted(Ports.HOST, port, path)), "")
                            .bodyOfSuccess();
                }

                Deadlines.until(() -> {
                    assertThat(tables.count("events WHERE event = 'handled' AND body = 'kept'"))
                            .isOne();
                    assertThat(tables.count("events WHERE event = 'handled' AND body = 'fails-once'"))
                            .isOne();
                    assertThat(tables.count("events WHERE event = 'read' AND body = 'headline'"))
                            .isOne();
                    assertThat(tables.count("HF_message") + tables.count("HF_branch"))
                            .isZero();
                });
                assertThat(tables.count("events"))
                        .as("three sent, and each received once")
                        .isEqualTo(6);
                assertThat(tables.count("HF_subscription")).isOne();
                assertThat(tables.count("HF_lease WHERE holder IS NOT NULL")).isOne();
            }

            assertThat(tables.count("HF_lease WHERE holder IS NOT NULL")).isZero();
        }
    }

    private ServerProcess launch(Tables tables) throws Exception {
        Path driver = Scripts.jarOf("org.postgresql.Driver");
        Files.copy(driver, folder.resolve(driver.getFileName()));
        Files.copy(Build.adapter(), folder.resolve("holdfast.rar"));
        Files.copy(Path.of("target/payara-micro.jar"), folder.resolve("payara-micro.jar"));
        ShrinkWrap.create(WebArchive.class)
                .addPackage(Desk.class.getPackage())
                .as(ZipExporter.class)
                .exportTo(folder.resolve("app.war").toFile());
        String password = tables.database().password();
        Files.write(
                folder.resolve("holdfast.properties"),
                List.of(
                        "storeUrl=" + tables.url(),
                        "storeUser=" + tables.database().user(),
                        "storePassword=" + password));
        Files.writeString(folder.resolve("boot.txt"), Manual.blockUnder("docs/guides/beans.md", "Payara"));
        Files.writeString(
                folder.resolve("loopback.txt"),
                "set configs.config.server-config.network-config.network-listeners.network-listener.http-listener.address="
                        + Ports.HOST);

        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Dorders.url=" + tables.url(),
                "-Dorders.password=" + password));
        command.addAll(Installation.QUICK_START);
        Manual.blocksIn("sh").stream()
                .filter(block -> block.text().startsWith("java -jar payara"))
                .forEach(block -> command.addAll(
                        List.of(block.text().strip().replaceFirst("java ", "").split(" "))));
        command.addAll(List.of(
                "--disablephonehome", "--prebootcommandfile", "loopback.txt", "--port", Integer.toString(port)));
        return ServerProcess.launch(command, folder);
    }
}
