package io.holdfast.dist;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.Manual;
import io.holdfast.testkit.PostgresServer;
import io.holdfast.testkit.Programs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Follows the pages of docs/start. Only ports differ, and the archive has been built already. */
@FullSuite
@Timeout(360)
class GettingStartedIT {
    private static final String QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

    /** Below the ports that Linux hands to clients. */
    private final int http = ThreadLocalRandom.current().nextInt(11_000, 30_000);

    @TempDir
    Path home;

    @BeforeAll
    static void findPrograms() {
        Programs.findOrSkip("bash", "curl", "unzip");
    }

    private static String blocks(String page, String language) {
        return Manual.blocksIn(language).stream()
                .filter(block -> block.page().equals("docs/start/" + page))
                .map(Manual.Block::text)
                .collect(Collectors.joining());
    }

    private String commandsOf(String page) {
        return blocks(page, "sh")
                .replaceFirst("mvn .*package .*\n", "")
                .replaceAll("\\b8080\\b", Integer.toString(http))
                .replaceAll("\\b8180\\b", Integer.toString(http + 100));
    }

    private String javaOptions() {
        return "%s -Djboss.http.port=%s -Djboss.https.port=%s -Djboss.management.http.port=%s"
                .formatted(QUICK_START, http, http + 1, http + 2);
    }

    @Test
    void inWildFly() throws IOException {
        String fetch = commandsOf("two-nodes.md")
                .lines()
                .filter(line -> line.contains("wildfly-dist"))
                .collect(Collectors.joining("\n", "(cd ~\n", "\nmv wildfly-*/ server)\n"));
        String commands = commandsOf("wildfly.md")
                .replace(
                        "standalone.sh\n",
                        "standalone.sh > server.log &\nuntil grep -qs WFLYSRV0025 server.log; do sleep 1; done\n");
        String untilFulfilled =
                "until curl -s http://127.0.0.1:%s/orders/api/status | grep '\"fulfilled\":1'; do sleep 1; done\n"
                        .formatted(http);

        String output = Shell.run(
                fetch + commands + untilFulfilled,
                home,
                Map.of("JBOSS_HOME", home.resolve("server").toString(), "JAVA_OPTS", javaOptions()));

        assertThat(output).contains("\"placed\":1", "\"fulfilled\":1");
    }

    @Test
    void onTwoNodes() throws Exception {
        try (PostgresServer postgres = PostgresServer.startOrSkip()) {
            try (Connection connection = DriverManager.getConnection(
                            postgres.createDatabase(), postgres.user(), postgres.password());
                    Statement statement = connection.createStatement()) {
                for (String sql : blocks("two-nodes.md", "sql").lines().toList()) {
                    statement.execute(sql);
                }
            }
            String commands =
                    commandsOf("two-nodes.md").replace("//localhost/", "//127.0.0.1:" + postgres.port() + "/");

            String output = Shell.run(commands, home, Map.of("JAVA_OPTS", javaOptions()));

            assertThat(output).contains("\"placed\":2", "\"fulfilled\":2");
        }
    }

    @Test
    void inSpringBoot() throws IOException {
        String commands = """
                PATH="$JAVA_HOME/bin:$PATH"
                %s > ~/shop.log &
                until grep 'Shipped: rope' ~/shop.log; do kill -0 $!; sleep 1; done
                """.formatted(commandsOf("spring-boot.md").strip());

        assertThat(Shell.run(commands, home, Map.of())).contains("Shipped: rope");
    }

    @Test
    void inPlainJava() throws IOException {
        Files.writeString(home.resolve("Hello.java"), blocks("plain-java.md", "java"));
        String libraries = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> !entry.contains("jakartaee-api"))
                .collect(Collectors.joining(File.pathSeparator));

        String output = Shell.run("cd ~\n\"$JAVA_HOME\"/bin/java Hello.java", home, Map.of("CLASSPATH", libraries));

        assertThat(output).contains("Received one kettle");
    }
}
