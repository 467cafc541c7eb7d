package io.holdfast.jms;

import static io.holdfast.jms.OnContexts.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;

import io.holdfast.testkit.Manual;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The views for those who monitor with SQL. */
abstract class ViewContract extends OnCluster {
    ViewContract(Map<String, String> store) {
        super(store);
    }

    private static List<List<String>> rows(TestNode node, String query) throws SQLException {
        List<List<String>> rows = new ArrayList<>();
        try (Connection connection = node.jdbc();
                Statement statement = connection.createStatement();
                ResultSet found = statement.executeQuery(query)) {
            while (found.next()) {
                List<String> row = new ArrayList<>();
                for (int column = 1; column <= found.getMetaData().getColumnCount(); column++) {
                    row.add(String.valueOf(found.getString(column)));
                }
                rows.add(row);
            }
        }
        return rows;
    }

    @Test
    void depthsShowEachDestinationAndTheAgeOfItsOldestDueMessage() throws SQLException {
        TestNode master = master();
        JMSContext context = context(master);
        context.createProducer().setDeliveryDelay(3_600_000).send(QUEUE, "later");
        long before = System.currentTimeMillis();
        master.send("a", "b");
        Queue odd = new HoldfastQueue("Søn 🚢");
        context.createProducer().send(odd, "c").send(new HoldfastQueue("nul\0"), "d");
        assertThat(next(context.createConsumer(odd))).isEqualTo("c");

        assertThat(rows(master, "SELECT destination, kind, depth, not_due FROM HF_DEPTHS"))
                .hasSize(3)
                .contains(List.of("orders", "queue", "3", "1"), List.of("Søn 🚢", "queue", "0", "0"));
        assertThat(master.query("SELECT oldest_age_millis FROM HF_DEPTHS WHERE destination = 'orders'"))
                .isBetween(0L, System.currentTimeMillis() - before + 1);
    }

    @Test
    void theManualsStatementsRunAsTyped() throws SQLException {
        TestNode master = master("maxDeliveries", "1");
        List<String> queries =
                Manual.blockUnder("docs/guides/sql.md", "Monitor").lines().toList();

        master.update(Manual.blockUnder("docs/guides/sql.md", "Send"));

        JMSContext context = transacted(master);
        assertThat(next(context.createConsumer(QUEUE))).isEqualTo("one anchor");
        assertThat(rows(master, queries.get(0)))
                .singleElement()
                .asInstanceOf(LIST)
                .startsWith("orders", "1");
        context.rollback();
        soon().until(() -> master.count("HF_DEAD_LETTERS") == 1);
        assertThat(rows(master, queries.get(1)))
                .containsExactly(List.of("orders", "It was delivered once, and maxDeliveries is 1", "1"));
    }

    @Test
    void deadLettersShowTheirHeaders() throws Exception {
        TestNode master = master("maxDeliveries", "1");
        Queue origin = new HoldfastQueue("é".repeat(200));
        JMSContext context = transacted(master);
        Message typed = context.createTextMessage("typed");
        Message bare = context.createTextMessage("bare");
        context.createProducer()
                .setJMSType("invoice ⚓")
                .setJMSCorrelationID("c".repeat(300))
                .setPriority(8)
                .send(origin, typed);
        context.createProducer().setJMSCorrelationIDAsBytes(new byte[] {-1}).send(origin, bare);
        context.createProducer().send(QUEUE, "alive");
        context.commit();
        take(context.createConsumer(origin), 2);
        context.rollback();
        soon().until(() -> master.count("HF_DEAD_LETTERS") == 2);

        String reason = "It was delivered once, and maxDeliveries is 1";
        assertThat(rows(master, "SELECT * FROM HF_DEAD_LETTERS ORDER BY priority DESC"))
                .containsExactly(
                        List.of(
                                "DLQ",
                                typed.getJMSMessageID(),
                                "" + typed.getJMSTimestamp(),
                                "8",
                                "invoice ⚓",
                                "c".repeat(300),
                                origin.getQueueName(),
                                reason),
                        List.of(
                                "DLQ",
                                bare.getJMSMessageID(),
                                "" + bare.getJMSTimestamp(),
                                "4",
                                "null",
                                "null",
                                origin.getQueueName(),
                                reason));
        for (String change : List.of(
                "DELETE FROM HF_DEAD_LETTERS", "UPDATE HF_DEAD_LETTERS SET priority = 1", "DELETE FROM HF_DEPTHS")) {
            assertThatThrownBy(() -> master.update(change)).isInstanceOf(SQLException.class);
        }
    }
}
