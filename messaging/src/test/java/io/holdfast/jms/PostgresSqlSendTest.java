package io.holdfast.jms;

import static io.holdfast.jms.OnContexts.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Sending with SQL as PostgreSQL's users do it: from a trigger, in bulk, and into one of several stores. */
class PostgresSqlSendTest extends OnPostgres {
    @Test
    void aTriggerSendsForARoleThatMayOnlyInsert() throws SQLException {
        TestNode master = start().awaitRole("MASTER");

        server.execute(
                store.get("storeUrl"),
                "CREATE ROLE clerk",
                "CREATE TABLE invoice (id INTEGER)",
                "GRANT INSERT ON invoice, hf_send TO clerk",
                """
        CREATE FUNCTION announce() RETURNS trigger LANGUAGE plpgsql AS
        $$BEGIN INSERT INTO hf_send (destination, body) VALUES ('orders', 'invoice ' || NEW.id); RETURN NULL; END$$""",
                "CREATE TRIGGER announce AFTER INSERT ON invoice FOR EACH ROW EXECUTE FUNCTION announce()",
                "SET ROLE clerk",
                "INSERT INTO invoice VALUES (1), (2)");

        assertThat(master.drain()).containsExactly("invoice 1", "invoice 2");
    }

    @Test
    void aHundredThousandRowsOfOneTransactionAreTakenInOrderAndInBoundedBatches() throws SQLException {
        TestNode master = start().awaitRole("MASTER");

        master.update(
                "INSERT INTO hf_send (destination, body, group_id) SELECT 'orders', 'm', n FROM generate_series(1, 100000) n");

        await().atMost(Duration.ofSeconds(100)).until(() -> master.count("hf_send") == 0);
        assertThat(master.count("hf_message")).isEqualTo(100_000);
        assertThat(
                        master.count(
                                "(SELECT group_key, row_number() OVER (ORDER BY seq) AS place FROM hf_message) m WHERE CAST(group_key AS BIGINT) <> place"))
                .isZero();
        assertThat(
                        master.query(
                                "SELECT MAX(size) FROM (SELECT COUNT(*) AS size FROM hf_message GROUP BY CAST(xmin AS text)) batches"))
                .isLessThanOrEqualTo(500);
    }

    @Test
    void withSeveralStoresAQueuesRowIsForwardedAndATopicsRowMustBeInItsStore() throws Exception {
        TestNode node = start(
                "stores.other.storeUrl",
                store.get("storeUrl"),
                "stores.other.tablePrefix",
                "OTHER_",
                "stores.other.destinations",
                "orders,news");
        JMSContext context = node.factory.createContext();
        JMSConsumer subscriber = context.createSharedDurableConsumer(OnContexts.TOPIC, "s");
        await().until(() -> node.roles().values(), roles -> Set.copyOf(roles).equals(Set.of("MASTER")));
        String insert = "INSERT INTO %s_send (destination, destination_type, body) VALUES ('%s', '%s', '%s')";

        node.update(insert.formatted("hf", "orders", "queue", "forwarded"));
        node.update(insert.formatted("hf", "news", "topic", "astray"));
        node.update(insert.formatted("other", "news", "topic", "published"));

        assertThat(next(context.createConsumer(TestNode.QUEUE))).isEqualTo("forwarded");
        assertThat(next(subscriber)).isEqualTo("published");
        assertThat(context.createConsumer(SqlSendContract.DLQ)
                        .receive(TestNode.TIMEOUT_MILLIS)
                        .getStringProperty("HoldfastReason"))
                .contains("not in this store");
    }
}
