package io.holdfast.wildfly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.testkit.FullSuite;
import io.holdfast.wildfly.dropin.OnDottedSubscription;
import io.holdfast.wildfly.dropin.OnWork;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A server whose Artemis is in use moves to Holdfast, and back. */
@FullSuite
@DisabledOnOs(OS.WINDOWS)
class TakeoverIT {
    private static final String ARTEMIS = "/subsystem=messaging-activemq/server=default";

    @AutoClose
    private Standalone server;

    @TempDir
    Path folder;

    @Test
    void theInstallerStopsUntilTheMessagesHaveMovedAndCarriesTheRest() throws Exception {
        server = new Standalone("takeover", "standalone-full.xml");
        server.configure("""
                cd %s
                ./jms-queue=work:add(entries=[java:/queue/work, queue/labour])
                ./jms-queue=failed:add(entries=[java:/queue/failed])
                ./jms-queue=picky:add(entries=[java:/queue/picky], selector="a > 1")
                ./jms-topic=news:add(entries=[java:/topic/news])
                ./security-setting=#/role=guest:write-attribute(name=create-durable-queue, value=true)
                ./divert=copy:add(divert-address=jms.queue.picky, forwarding-address=jms.queue.failed)
                ./bridge=onward:add(queue-name=jms.queue.picky, static-connectors=[in-vm], forwarding-address=jms.queue.failed)
                ./address-setting=jms.queue.slow.#:add(redelivery-delay=500, max-delivery-attempts=3, dead-letter-address=jms.queue.failed)
                ./address-setting=jms.queue.slow.fast:add(max-delivery-attempts=2)""".formatted(ARTEMIS));
        server.deployAtBoot(Standalone.application("one", OnWork.class, OnDottedSubscription.class));
        leaveMessagesInArtemis();
        String before = server.configurationText();

        Throwable refusal = catchThrowable(() -> server.run(Build.installer()));

        assertThat(refusal).hasMessageContaining("Artemis still holds 3 messages");
        assertThat(server.configurationText()).isEqualTo(before);
        assertThat(follow(refusal.getMessage())).contains("Moved 2 messages of queue 'work'", "news.archive.v1");
        before = server.configurationText();

        assertThatIOException()
                .isThrownBy(() -> server.run(Build.installer()))
                .withMessageContaining("has durable subscriptions");
        assertThat(refusal).hasMessageContaining("again with -Dholdfast.artemisIsEmpty=true");
        assertThat(server.run(Build.installer(), "holdfast.artemisIsEmpty", "true"))
                .contains(
                        "divert 'copy'",
                        "bridge 'onward'",
                        "jms-queue 'picky'",
                        "connection-factory 'RemoteConnectionFactory'");

        assertThat(server.configurationText())
                .doesNotContain("<server name=\"default\">")
                .contains(
                        "queue:slow.fast; artemis-1.deadLetterQueue=failed; artemis-1.expiryQueue=ExpiryQueue; artemis-1.immediateRedeliveries=0;"
                                + " artemis-1.maxDeliveries=2; artemis-1.maxRedeliveryDelayMillis=500; artemis-1.redeliveryDelayMillis=500");
        server.start();
        server.check("one", "send", "queue/labour", "third");
        server.check("one", "send", "java:/topic/news", "later");
        server.awaitOutput(
                "OnWork got first",
                "OnWork got second",
                "OnWork got third",
                "OnDottedSubscription got earlier",
                "OnDottedSubscription got later");
        assertThat(server.check("one", "resume", "com.shop.audit", "next")).isEqualTo("earlier");
        server.close();

        server.run(Build.uninstaller());

        assertThat(server.configurationText()).isEqualToIgnoringWhitespace(before);
    }

    private void leaveMessagesInArtemis() throws Exception {
        server.start();
        for (String bean : List.of("OnWork", "OnDottedSubscription")) {
            Deadlines.until(() -> assertThat(server.management
                            .read(ARTEMIS + "/jms-topic=news", "durable-subscription-count")
                            .asInt())
                    .isOne());
            server.management.execute(
                    "/deployment=one.war/subsystem=ejb3/message-driven-bean=" + bean, "stop-delivery", Map.of());
        }
        server.check("one", "resume", "com.shop.audit", "");
        server.check("one", "send", "java:/queue/work", "first");
        server.check("one", "send", "java:/queue/work", "second");
        server.check("one", "send", "java:/topic/news", "earlier");
        assertThatIOException()
                .isThrownBy(() -> server.run(Build.installer()))
                .withMessageContaining("Artemis is running");
        server.close();
    }

    /** Runs the commands of the installer's refusal as they are printed, but for the start of the server. */
    private String follow(String refusal) throws Exception {
        Files.copy(Build.commandLine(), folder.resolve("holdfast-cli.jar"));
        String last = "";
        for (String command :
                refusal.lines().filter(line -> line.matches(" {4}(\"|java).*")).toList()) {
            if (command.contains("standalone.sh")) {
                assertThat(command).contains("-c standalone-full.xml --start-mode=suspend");
                server.start("--start-mode=suspend");
                continue;
            }
            ProcessBuilder shell = new ProcessBuilder("sh", "-c", command)
                    .directory(folder.toFile())
                    .redirectErrorStream(true);
            shell.environment()
                    .putAll(Map.of(
                            "JBOSS_HOME",
                            server.installation.home().toString(),
                            "JAVA_HOME",
                            System.getProperty("java.home"),
                            "PATH",
                            System.getProperty("java.home") + "/bin:" + System.getenv("PATH"),
                            "HOLDFAST_SOURCE_PASSWORD",
                            "moving-day-1"));
            Process process = shell.start();
            process.getOutputStream().close();
            last = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            assertThat(process.waitFor()).as("%s printed %s", command, last).isZero();
        }
        server.close();
        return last;
    }

    @Test
    void whatWouldSplitOrChangeAnApplicationIsRefusedUntilItIsRemoved() throws Exception {
        server = new Standalone("takeover-refusals", "standalone-full.xml");
        server.configure("""
                cd %s
                ./pooled-connection-factory=activemq-ra:write-attribute(name=connectors, value=[http-connector])
                ./connection-factory=InVmConnectionFactory:write-attribute(name=group-id, value=all)
                ./address-setting=#:write-attribute(name=max-delivery-attempts, value=3)
                ./address-setting=jms.#:add(max-delivery-attempts=10)""".formatted(ARTEMIS));
        assertThatIOException()
                .isThrownBy(() -> server.run(Build.installer()))
                .withMessageContaining("a broker elsewhere");
        assertThat(server.run(Build.installer(), "holdfast.keepArtemis", "true"))
                .contains("Artemis stays beside Holdfast");
        server.configure(
                ARTEMIS + "/pooled-connection-factory=activemq-ra:write-attribute(name=connectors, value=[in-vm])");
        assertThatIOException()
                .isThrownBy(() -> server.run(Build.installer(), "holdfast.keepArtemis", "false"))
                .withMessageContaining("group-id");
        server.configure(ARTEMIS + "/connection-factory=InVmConnectionFactory:undefine-attribute(name=group-id)");

        assertThat(server.run(Build.installer(), "holdfast.keepArtemis", "false"))
                .contains("There is no journal in");

        assertThat(server.configurationText())
                .contains("java:/JmsXA", "name=\"expiryQueue\"")
                .doesNotContain("maxDeliveries", "<server name=\"default\">");
        Path record = server.installation
                .home()
                .resolve("standalone/data/tx-object-store/BasicAction/TwoPhaseCoordinator/AtomicAction/0_1");
        Files.createFile(Files.createDirectories(record.getParent()).resolve(record.getFileName()));
        assertThatIOException()
                .isThrownBy(() -> server.run(Build.uninstaller()))
                .withMessageContaining("in doubt");
    }

    @Test
    void aJournalInADatabaseNeedsTheUsersWord() throws Exception {
        server = new Standalone("takeover-jdbc", "standalone-full.xml");
        server.configure(ARTEMIS + ":write-attribute(name=journal-datasource, value=ExampleDS)");

        assertThatIOException()
                .isThrownBy(() -> server.run(Build.installer()))
                .withMessageContainingAll("in a database", "-Dholdfast.artemisIsEmpty=true");

        server.run(Build.installer(), "holdfast.artemisIsEmpty", "true");
        assertThat(server.configurationText())
                .doesNotContain("journal datasource")
                .contains("java:/JmsXA");
    }

    @Test
    void anInstallationOfTheAdapterAloneGainsTheExtensionAndKeepsItsSettings() throws Exception {
        server = new Standalone("takeover-upgrade", "standalone-full.xml");
        String before = server.configurationText();
        server.run(
                Scripts.named("adapter-alone"), "holdfast.file", Build.adapter().toString());
        server.run(Scripts.named("probe"));

        assertThat(server.run(Build.installer())).contains("The adapter's own settings stand");

        assertThat(server.configurationText())
                .contains("looking-glass")
                .doesNotContain("holdfast-found", "<server name=\"default\">");
        server.run(Build.uninstaller());
        assertThat(server.configurationText().replace(":node-a}", ":1}")).isEqualToIgnoringWhitespace(before);
    }
}
