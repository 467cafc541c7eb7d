package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import jakarta.jms.JMSContext;
import jakarta.jms.Topic;
import java.sql.SQLException;
import java.util.Collections;
import org.junit.jupiter.api.Test;

/** Ids sort as their messages were sent. Otherwise each message of a deep backlog costs a read of another index page. */
class IndexOrderTest extends OnRiggedStore {
    /** The count gains a digit twice, in decimal and in hexadecimal. */
    private static final int MESSAGES = 300;

    private void assertInSendingOrder(String column) throws SQLException {
        assertThat(query("SELECT COUNT(DISTINCT %s) FROM HF_MESSAGE".formatted(column)))
                .isEqualTo(MESSAGES);
        assertThat(query("""
                        SELECT COUNT(*) FROM HF_MESSAGE earlier, HF_MESSAGE later
                        WHERE earlier.seq < later.seq AND earlier.%1$s > later.%1$s""".formatted(column))).as("pairs out of order").isZero();
    }

    @Test
    void ofMessagesFromAProducer() throws SQLException {
        start().send(Collections.nCopies(MESSAGES, "text").toArray(String[]::new));

        assertInSendingOrder("message_id");
    }

    @Test
    void ofMessagesSentWithSql() throws SQLException {
        start().awaitRole("MASTER");

        TestNode.update(
                store.derby,
                "INSERT INTO HF_SEND (destination, body) VALUES "
                        + String.join(", ", Collections.nCopies(MESSAGES, "('orders', 'text')")));

        await().until(() -> query("SELECT COUNT(*) FROM HF_SEND") == 0);
        assertInSendingOrder("message_id");
    }

    @Test
    void ofBodiesThatSubscriptionsShare() throws SQLException {
        try (JMSContext context = start().factory.createContext()) {
            Topic topic = context.createTopic("prices");
            context.createSharedDurableConsumer(topic, "first").close();
            context.createSharedDurableConsumer(topic, "second").close();

            for (int sent = 0; sent < MESSAGES; sent++) {
                context.createProducer().send(topic, new byte[1000]);
            }
        }

        assertInSendingOrder("body_id");
    }
}
