package io.holdfast.benchmarks.failover;

import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.jms.HoldfastConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.io.IOException;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Reads all that a store holds into an Account, once the nodes have stopped. */
final class Audit {
    private static final String END = "end";
    private static final int READ_AT_ONCE = 5000;

    private Audit() {}

    /** Waits, for as long as there is progress, until the live master has left nothing but the relays' output and the new subscriptions' messages. */
    static void awaitAllRelayed(Stores stores) throws JMSException, SQLException {
        List<String> outputs = new ArrayList<>();
        for (Route route : Route.values()) {
            outputs.add(
                    "'" + DestinationName.queue(route.output().getQueueName()).digest() + "'");
        }
        String messages =
                "HF_MESSAGE WHERE priority <> %s AND destination_id NOT IN (SELECT id FROM HF_DESTINATION WHERE digest IN (%s))"
                        .formatted(FreshTopics.PRIORITY, String.join(", ", outputs));
        for (long left; (left = count(stores, messages)) > 0; ) {
            long before = left;
            await("messages that the master has stranded")
                    .pollInSameThread()
                    .atMost(Cluster.TIMEOUT)
                    .until(() -> count(stores, messages) != before);
        }
    }

    private static long count(Stores stores, String messages) throws SQLException {
        long count = 0;
        for (Map<String, String> store : stores.each()) {
            count += count(store, messages);
        }
        return count;
    }

    private static long count(Map<String, String> store, String messages) throws SQLException {
        try (java.sql.Connection connection = connect(store);
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(
                        "SELECT (SELECT COUNT(*) FROM HF_INBOX) + (SELECT COUNT(*) FROM HF_BRANCH) + (SELECT COUNT(*) FROM %s)"
                                .formatted(messages))) {
            row.next();
            return row.getLong(1);
        }
    }

    static void createRelayedTable(Stores stores) throws IOException {
        try (java.sql.Connection connection = connect(stores.each().get(0));
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE " + OneCommit.TABLE + " (id VARCHAR(100))");
        } catch (SQLException e) {
            throw new IOException(e);
        }
    }

    private static java.sql.Connection connect(Map<String, String> store) throws SQLException {
        return DriverManager.getConnection(store.get("storeUrl"), store.get("storeUser"), store.get("storePassword"));
    }

    private static Set<String> relayedRows(Stores stores, Account account) throws SQLException {
        Set<String> ids = new HashSet<>();
        try (java.sql.Connection connection = connect(stores.each().get(0));
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT id FROM " + OneCommit.TABLE)) {
            while (rows.next()) {
                account.note(!ids.add(rows.getString(1)), rows.getString(1), "has two rows");
            }
        }
        return ids;
    }

    static void of(Stores stores, Account account, boolean oneCommit) throws JMSException, SQLException {
        Set<String> rows = oneCommit ? relayedRows(stores, account) : new HashSet<>();
        Properties settings = new Properties();
        settings.putAll(stores.settings(url -> url));
        try (HoldfastConnectionFactory factory = new HoldfastConnectionFactory(settings);
                JMSContext context = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
            for (Route route : Route.values()) {
                drain(context, route.output(), (id, backedOff) -> {
                    account.find(id, route.keepsOrder(backedOff));
                    account.note(
                            !rows.remove(id) && oneCommit && route == Route.TWO_PHASE, id, "was relayed with no row");
                });
            }
            rows.forEach(id -> account.note(true, id, "has a row, but was not relayed"));
            for (SubscriptionAccount.Made made : account.newSubscriptions()) {
                try (JMSConsumer consumer = FreshTopics.read(context, made.topic(), made.name())) {
                    account.find(
                            made,
                            Stream.generate(() -> consumer.receiveBodyNoWait(String.class))
                                    .takeWhile(Objects::nonNull)
                                    .toList());
                }
                context.commit();
            }
            await("the end of every grant")
                    .pollInSameThread()
                    .atMost(Cluster.TIMEOUT)
                    .until(() -> count(stores, "HF_GRANT") == 0);
        }
        long left = count(stores, "HF_MESSAGE");
        account.note(left > 0, left + " rows", "are left in the store");
    }

    /** Reads up to a marker, which comes after all that is in the queue or the inbox. */
    private static void drain(JMSContext context, Queue queue, BiConsumer<String, Boolean> each) throws JMSException {
        context.createProducer().send(queue, END);
        context.commit();
        try (JMSConsumer consumer = context.createConsumer(queue)) {
            for (int read = 1; ; read++) {
                Message message = requireNonNull(consumer.receive(Cluster.TIMEOUT.toMillis()), "The marker is lost");
                String id = message.getBody(String.class);
                if (id.equals(END)) {
                    break;
                }
                each.accept(id, message.getBooleanProperty(Route.BACKED_OFF));
                if (read % READ_AT_ONCE == 0) {
                    context.commit();
                }
            }
        }
        context.commit();
    }
}
