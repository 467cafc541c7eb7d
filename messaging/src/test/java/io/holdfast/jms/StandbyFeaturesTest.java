package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.Queue;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.Topic;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Topics, duplicate keys and the store's own API on a node that is not master, and across a takeover. */
class StandbyFeaturesTest extends OnPostgres {
    private static final Queue QUEUE = TestNode.QUEUE;
    private static final Topic TOPIC = OnContexts.TOPIC;

    private TestNode master;
    private TestNode standby;

    @BeforeEach
    void startPair() {
        master = start().awaitRole("MASTER");
        standby = start().awaitRole("STANDBY");
    }

    @Test
    void aDurableSubscriberOnAStandbyThatDoesNotConsumeCollectsUntilItsNodeIsMaster() {
        TestNode passive = start("standbyConsumes", "false").awaitRole("STANDBY");
        standby.close();
        JMSConsumer live = master.factory.createContext().createConsumer(TOPIC);
        JMSConsumer waiting = passive.factory.createContext().createSharedDurableConsumer(TOPIC, "s");
        master.factory.createContext().createProducer().send(TOPIC, "direct");
        passive.factory.createContext().createProducer().send(TOPIC, "posted");
        assertThat(List.of(OnContexts.next(live), OnContexts.next(live))).containsExactly("direct", "posted");
        assertThat(waiting.receiveNoWait()).isNull();

        master.close();

        assertThat(List.of(OnContexts.next(waiting), OnContexts.next(waiting))).containsExactly("direct", "posted");
    }

    @Test
    void itBrowsesFindsAndAnswersOnTheMastersTemporaryQueue() {
        String id = MessageStore.of(master.factory).add(QUEUE, "a");
        JMSContext asking = master.factory.createContext();
        TemporaryQueue replies = asking.createTemporaryQueue();
        JMSContext context = standby.factory.createContext();

        context.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT).send(replies, "x".repeat(100_000));

        assertThat(OnContexts.next(asking.createConsumer(replies))).hasSize(100_000);
        assertThat(MessageStore.of(context).find(id)).map(TestNode::show).contains("a");
        assertThat(MessageStore.of(context).browse(QUEUE, null, null, 10).messages())
                .hasSize(1);
    }

    @Test
    void aDuplicateKeyHoldsThroughTheInboxAndATakeover() {
        master.factory
                .createContext()
                .createProducer()
                .setProperty("HoldfastDedupId", "k")
                .send(QUEUE, "first");
        JMSProducer producer = standby.factory.createContext().createProducer().setProperty("HoldfastDedupId", "k");
        producer.send(QUEUE, "posted");
        master.close();
        standby.awaitRole("MASTER");

        producer.send(QUEUE, "direct");

        assertThat(standby.drain()).containsExactly("first");
    }

    private Connection connect(Map<String, String> settings) throws SQLException {
        Connection connection = DriverManager.getConnection(settings.get("storeUrl"), server.user(), server.password());
        connection.setAutoCommit(false);
        return connection;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSendWithinAJdbcTransactionCommitsWithItsRowOnAnyNode(boolean onStandby) throws Exception {
        MessageStore messages = MessageStore.of((onStandby ? standby : master).factory);
        master.update("CREATE TABLE invoice (id INTEGER)");
        JMSConsumer consumer = master.factory.createContext().createConsumer(QUEUE);
        String large = "x".repeat(2_200_000);
        try (Connection connection = connect(store);
                Statement sql = connection.createStatement()) {
            messages.sendWithin(connection, QUEUE, "rolled back");
            connection.rollback();
            messages.sendWithin(connection, QUEUE, "small");
            messages.sendWithin(connection, QUEUE, large);
            sql.execute("INSERT INTO invoice VALUES (1)");
            standby.send("passes an open transaction");
            assertThat(OnContexts.next(consumer)).isEqualTo("passes an open transaction");
            try (ResultSet setting = sql.executeQuery("SELECT current_setting('enable_seqscan') = 'on'")) {
                assertThat(setting.next() && setting.getBoolean(1))
                        .as("the transaction keeps its own settings")
                        .isTrue();
            }
            connection.commit();
        }

        assertThat(OnContexts.next(consumer)).isEqualTo("small");
        assertThat(master.query("SELECT COUNT(*) FROM invoice")).isOne();
        assertThat(OnContexts.next(consumer)).isEqualTo(large);
        await().until(() -> master.query("SELECT COUNT(*) FROM HF_CHUNK") == 0);
    }

    @Test
    void aSendWithinTheWrongConnectionIsRefused() throws Exception {
        MessageStore messages = MessageStore.of(master.factory);
        Map<String, String> elsewhere = server.newStore();
        try (Connection connection = connect(elsewhere)) {
            assertThatThrownBy(() -> messages.sendWithin(connection, QUEUE, "a"))
                    .hasMessageContaining("same database");
            connection.rollback();
            try (TestNode other = new TestNode(elsewhere)) {
                other.awaitRole("MASTER");
                assertThatThrownBy(() -> messages.sendWithin(connection, QUEUE, "a"))
                        .hasMessageContaining("another Holdfast store");
            }
            connection.setAutoCommit(true);
            assertThatThrownBy(() -> messages.sendWithin(connection, QUEUE, "a"))
                    .hasMessageContaining("auto-commit");
        }
    }
}
