package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.PostgresServer;
import jakarta.jms.JMSContext;
import java.util.Map;
import org.junit.jupiter.api.Test;

@FullSuite
class SlowInboxTest {
    /** Each read of the inbox lasts for three readings of the node list. */
    private static final String SLOW_READ = """
            SELECT writer_id, post_no, content_length, content FROM {prefix}INBOX \
            WHERE (SELECT COUNT(*) FROM pg_sleep(3)) = 1 ORDER BY writer_id, post_no""";

    @Test
    void aStandbyWhoseFirstReportWaitsInTheInboxReceivesAndNeedNotReportAnew() throws Exception {
        try (PostgresServer server = PostgresServer.startOrSkip()) {
            Map<String, String> store = server.newStore();
            try (TestNode master = new TestNode(store, "leaseMillis", "3000", "statements.pagePosts", SLOW_READ)
                            .awaitRole("MASTER");
                    TestNode standby = new TestNode(store, "canBeMaster", "false").awaitRole("STANDBY");
                    JMSContext context = standby.factory.createContext()) {
                master.send("a");

                assertThat(context.createConsumer(TestNode.QUEUE).receiveBody(String.class, TestNode.TIMEOUT_MILLIS))
                        .isEqualTo("a");
                assertThat(master.query("SELECT MAX(generation) FROM HF_MEMBER"))
                        .isOne();
            }
        }
    }
}
