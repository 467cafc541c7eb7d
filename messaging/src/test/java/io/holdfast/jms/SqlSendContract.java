package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Sending with an INSERT. */
abstract class SqlSendContract extends OnCluster {
    static final Queue DLQ = new HoldfastQueue("DLQ");

    SqlSendContract(Map<String, String> store) {
        super(store);
    }

    static String insert(String body) {
        return "INSERT INTO hf_send (destination, body) VALUES ('orders', '" + body + "')";
    }

    @Test
    void aRowIsAMessageIfAndOnlyIfItCommits() throws SQLException {
        TestNode master = master();
        try (JdbcHost host = new JdbcHost(master)) {
            host.execute(insert("undone"));
            host.rollback();
            host.execute(insert("Søn ⚓ 🚢"));
            host.execute(insert("second"));
            host.commit();
        }

        assertThat(master.drain()).containsExactly("Søn ⚓ 🚢", "second");
        assertThat(master.count("HF_SEND")).isZero();
    }

    @Test
    void eachOptionalColumnSetsItsPartOfTheMessage() throws Exception {
        TestNode master = master();
        JMSConsumer subscriber = context(standby()).createSharedDurableConsumer(TOPIC, "s");
        String row = """
        INSERT INTO HF_SEND (destination, destination_type, jms_type, correlation_id, group_id, dedup_id, priority, delay_millis, properties, body)
        VALUES ('news', 'topic', 'invoice', 'c-1', 'g', 'k', 7, 300, '{"n": 1, "big": 3000000000, "x": 1.5, "ok": true, "s": "é", "none": null}', '%s')""";
        long before = System.currentTimeMillis();

        master.update(row.formatted("first"));
        master.update(row.formatted("duplicate"));

        Message message = subscriber.receive(TestNode.TIMEOUT_MILLIS);
        assertThat(System.currentTimeMillis()).isGreaterThanOrEqualTo(before + 300);
        assertThat(List.of(
                        message.getBody(String.class),
                        message.getJMSDestination(),
                        message.getJMSType(),
                        message.getJMSCorrelationID(),
                        message.getJMSPriority(),
                        message.getJMSDeliveryMode()))
                .containsExactly("first", TOPIC, "invoice", "c-1", 7, DeliveryMode.PERSISTENT);
        Map<String, Object> properties =
                Map.of("n", 1, "big", 3_000_000_000L, "x", 1.5, "ok", true, "s", "é", "JMSXGroupID", "g");
        for (Map.Entry<String, Object> property : properties.entrySet()) {
            assertThat(message.getObjectProperty(property.getKey())).isEqualTo(property.getValue());
        }
        assertThat(message.propertyExists("none")).isFalse();
        soon().until(() -> master.count("HF_SEND") + master.count("HF_MESSAGE") == 0);
    }

    @Test
    void aRowThatCannotBeAMessageIsADeadLetterWithAllItsColumnsAndHoldsNothingUp() throws Exception {
        TestNode master = master("maxMessageBytes", "2KiB");
        String large = "x".repeat(3000);
        List<List<String>> cases = List.of(
                List.of("priority", "10", "priority is 10"),
                List.of("delay_millis", "-1", "must not be negative"),
                List.of("destination_type", "'exchange'", "'queue' or 'topic'"),
                List.of("properties", "'{\"a\": 1} trailing'", "not a JSON object"),
                List.of("properties", "'[1]'", "not a JSON object"),
                List.of("properties", "'{\"a\": {\"b\": 1}}'", "Property 'a' must be"),
                List.of("properties", "'{\"a\": 1e999}'", "Property 'a' must be"),
                List.of("properties", "'{\"a b\": 1}'", "Java identifier"),
                List.of("properties", "'{\"a\": " + "[".repeat(20_000) + "'", "opening brackets"));
        for (List<String> one : cases) {
            master.update("INSERT INTO HF_SEND (destination, body, %s) VALUES ('orders', 'bad', %s)"
                    .formatted(one.get(0), one.get(1)));
        }
        master.update("INSERT INTO HF_SEND (destination, body) VALUES (' ', 'nowhere')");
        master.update(insert(large));
        master.update(insert("good"));

        assertThat(master.drain()).containsExactly("good");
        master.close();
        List<Message> letters = master().drainMessages(DLQ);
        assertThat(letters).hasSize(cases.size() + 2);
        for (int i = 0; i < cases.size(); i++) {
            assertThat(letters.get(i).getStringProperty("HoldfastReason"))
                    .contains(cases.get(i).get(2));
            assertThat(letters.get(i)
                            .getStringProperty("HoldfastRow_" + cases.get(i).get(0)))
                    .isEqualTo(cases.get(i).get(1).replace("'", ""));
            assertThat(letters.get(i).getStringProperty("HoldfastRow_destination"))
                    .isEqualTo("orders");
        }
        assertThat(letters.get(cases.size()).getStringProperty("HoldfastReason"))
                .contains("must not be blank");
        assertThat(letters.get(cases.size() + 1).getBody(String.class)).isEqualTo(large);
    }

    @Test
    void aLargeBodyArrivesWholeAndTheTableRefusesWhatNoDeadLetterCouldHold() throws SQLException {
        TestNode master = master();
        String large = "é".repeat(1_500_000);
        try (Connection connection = master.jdbc();
                PreparedStatement insert = connection.prepareStatement(
                        "INSERT INTO HF_SEND (destination, body, properties) VALUES ('orders', ?, ?)")) {
            insert.setString(1, large);
            insert.setString(2, " ".repeat(65_537));
            assertThatThrownBy(insert::executeUpdate).isInstanceOf(SQLException.class);
            insert.setString(1, large);
            insert.setString(2, "");
            insert.executeUpdate();
        }

        assertThat(master.drain()).containsExactly(large);
    }

    @Test
    void aSessionsRowsArriveOnceAndInOrderAcrossTakeovers() throws SQLException {
        TestNode master = master();
        List<String> texts = numbered(2400);
        try (Connection connection = master.jdbc();
                PreparedStatement insert =
                        connection.prepareStatement("INSERT INTO HF_SEND (destination, body) VALUES ('orders', ?)")) {
            connection.setAutoCommit(false);
            for (int i = 1; i <= texts.size(); i++) {
                insert.setString(1, texts.get(i - 1));
                insert.addBatch();
                if (i % 1200 == 0) {
                    TestNode heir = standby();
                    insert.executeBatch();
                    connection.commit();
                    TestNode former = master;
                    soon().until(() -> former.count("HF_SEND") < 1200);
                    former.close();
                    master = heir.awaitRole("MASTER");
                }
            }
        }

        assertThat(take(transacted(master).createConsumer(QUEUE), texts.size())).isEqualTo(texts);
        assertThat(master.count("HF_MESSAGE")).isEqualTo(texts.size());
        assertThat(master.count("HF_SEND")).isZero();
    }
}
