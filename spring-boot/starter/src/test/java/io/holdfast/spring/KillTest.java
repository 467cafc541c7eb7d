package io.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.Jvm;
import io.holdfast.testkit.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Three instances share the queues, and one after another is killed under load. {@code -Dholdfast.test.kills=N} says how often. */
@FullSuite
class KillTest {
    private static final int KILLS = Integer.getInteger("holdfast.test.kills", 3);
    private static final Duration WAIT = Duration.ofMinutes(2);

    @AutoClose
    private final PostgresServer postgres = PostgresServer.startOrSkip();

    private final List<Process> instances = new ArrayList<>();
    private final List<Path> outputs = new ArrayList<>();

    @TempDir
    Path folder;

    @AfterEach
    void stop() throws InterruptedException {
        for (Process instance : instances) {
            instance.destroyForcibly().waitFor();
        }
    }

    @Test
    void rowsAndMessagesAgreeExactly() throws Exception {
        String url = postgres.createDatabase();
        postgres.execute(url, Shop.STEPS, "CREATE TABLE closed (one INTEGER)");
        JdbcTemplate database =
                new JdbcTemplate(new DriverManagerDataSource(url, postgres.user(), postgres.password()));
        for (int i = 0; i < 3; i++) {
            instances.add(start(url));
        }
        assertThat(database.queryForList("SELECT DISTINCT node_name FROM hf_member"))
                .as("nodes with no name set")
                .hasSize(3);
        Random random = new Random(1);
        for (int kill = 0; kill < KILLS; kill++) {
            int victim = random.nextInt(instances.size());
            instances.get(victim).destroyForcibly().waitFor();
            instances.set(victim, start(url));
        }
        database.update("INSERT INTO closed VALUES (1)");

        await().atMost(WAIT).untilAsserted(() -> {
            assertThat(
                            database.queryForList(
                                    "SELECT tag FROM steps GROUP BY tag HAVING COUNT(*) <> 3 OR COUNT(DISTINCT step) <> 3 LIMIT 10"))
                    .isEmpty();
            assertThat(database.queryForList("SELECT 1 FROM hf_message UNION ALL SELECT 1 FROM hf_grant LIMIT 10"))
                    .isEmpty();
        });
        Set<String> confirmed = new HashSet<>();
        for (Path output : outputs) {
            confirmed.addAll(confirmedIn(output));
        }
        Set<String> orders = new HashSet<>(database.queryForList("SELECT tag FROM steps", String.class));
        System.out.printf("%s kills, %s orders, %s confirmed%n", KILLS, orders.size(), confirmed.size());
        confirmed.removeAll(orders);
        assertThat(confirmed).as("confirmed orders with no row").isEmpty();
    }

    private static List<String> confirmedIn(Path output) throws IOException {
        return Pattern.compile("Confirmed (.{36})")
                .matcher(Files.readString(output))
                .results()
                .map(line -> line.group(1))
                .toList();
    }

    /** Returns once the instance is placing orders. */
    private Process start(String url) throws IOException {
        Path output = folder.resolve("instance" + outputs.size());
        outputs.add(output);
        List<String> command = Jvm.command(
                Shop.class.getName(),
                Shop.on(
                        postgres,
                        url,
                        "shop.consumers=3",
                        "holdfast.lease-millis=4000",
                        "holdfast.max-deliveries=1000"));
        Process instance = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            await().atMost(WAIT)
                    .until(() -> !instance.isAlive() || confirmedIn(output).size() > 20);
            assertThat(instance.isAlive()).as(Files.readString(output)).isTrue();
            return instance;
        } catch (RuntimeException | AssertionError e) {
            instance.destroyForcibly();
            throw e;
        }
    }
}
