package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.PostgresServer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import org.junit.jupiter.api.Test;

@FullSuite
class PostgresVacuumTest {
    @Test
    void aMasterVacuumsWhatItHasDeleted() throws SQLException {
        try (PostgresServer server = PostgresServer.startOrSkip();
                TestNode node = new TestNode(server.newStore())) {
            node.send(Collections.nCopies(500, "text").toArray(String[]::new));
            assertThat(node.drain()).hasSize(500);

            await().atMost(Duration.ofMinutes(1))
                    .until(() -> node.query("SELECT vacuum_count FROM pg_stat_user_tables WHERE relname = 'hf_message'")
                            > 0);
        }
    }
}
