package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.settings.Settings;
import jakarta.jms.Connection;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.lang.management.ManagementFactory;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;

/** A factory under a name of its own, with shorthand for what most tests do. */
final class TestNode implements AutoCloseable {
    static final Queue QUEUE = new HoldfastQueue("orders");
    static final long TIMEOUT_MILLIS = 30_000;

    private final Map<String, String> settings;
    final String name;
    final HoldfastConnectionFactory factory;

    /** The overrides are pairs of key and value. */
    TestNode(Map<String, String> store, String... overrides) {
        settings = new HashMap<>(store);
        settings.put("nodeName", "node-" + UUID.randomUUID());
        for (int i = 0; i < overrides.length; i += 2) {
            settings.put(overrides[i], overrides[i + 1]);
        }
        name = settings.get("nodeName");
        factory = new HoldfastConnectionFactory(properties(settings));
    }

    static Properties properties(Map<String, String> settings) {
        Properties properties = new Properties();
        properties.putAll(settings);
        return properties;
    }

    static Map<String, String> memoryDerby() {
        return Map.of("storeUrl", "jdbc:derby:memory:" + UUID.randomUUID() + ";create=true");
    }

    TestNode restart() {
        close();
        return new TestNode(settings, "nodeName", name);
    }

    Session session(int mode) throws JMSException {
        Connection connection = factory.createConnection();
        connection.start();
        return connection.createSession(mode);
    }

    void send(String... texts) {
        try (JMSContext context = factory.createContext()) {
            Stream.of(texts).forEach(text -> context.createProducer().send(QUEUE, text));
        }
    }

    /** Consumes until the queue is empty. */
    List<Message> drainMessages(Queue queue) {
        try (JMSContext context = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
            JMSConsumer consumer = context.createConsumer(queue);
            List<Message> messages = Stream.generate(consumer::receiveNoWait)
                    .takeWhile(Objects::nonNull)
                    .toList();
            context.commit();
            return messages;
        }
    }

    /** Consumes until the queue is empty, and shows a redelivery as {@code text#count}. */
    List<String> drain() {
        return drainMessages(QUEUE).stream().map(TestNode::show).toList();
    }

    static String show(Message message) {
        try {
            int count = message.getIntProperty("JMSXDeliveryCount");
            assertThat(message.getJMSRedelivered()).isEqualTo(count > 1);
            return message.getBody(String.class) + (count > 1 ? "#" + count : "");
        } catch (JMSException e) {
            throw new AssertionError(e);
        }
    }

    static String next(MessageConsumer consumer) throws JMSException {
        return show(consumer.receive(TIMEOUT_MILLIS));
    }

    Object attribute(String attribute) {
        try {
            var server = ManagementFactory.getPlatformMBeanServer();
            ObjectName pattern = new ObjectName("io.holdfast:type=Node,name=" + ObjectName.quote(name) + ",*");
            return server.getAttribute(
                    server.queryNames(pattern, null).iterator().next(), attribute);
        } catch (JMException e) {
            throw new AssertionError(e);
        }
    }

    /** For a node with several stores. */
    Map<String, String> roles() {
        try {
            var server = ManagementFactory.getPlatformMBeanServer();
            Map<String, String> roles = new HashMap<>();
            for (ObjectName bean : server.queryNames(
                    new ObjectName("io.holdfast:type=Node,name=" + ObjectName.quote(name) + ",*"), null)) {
                roles.put(bean.getKeyProperty("storeName"), (String) server.getAttribute(bean, "Role"));
            }
            assertThat(roles).isNotEmpty();
            return roles;
        } catch (JMException e) {
            throw new AssertionError(e);
        }
    }

    TestNode awaitRole(String role) {
        await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofMillis(TIMEOUT_MILLIS))
                .until(() -> attribute("Role"), role::equals);
        return this;
    }

    java.sql.Connection jdbc() throws SQLException {
        return jdbc(settings);
    }

    Settings settings() {
        return Settings.of(settings);
    }

    private static java.sql.Connection jdbc(Map<String, String> settings) throws SQLException {
        return DriverManager.getConnection(
                settings.get("storeUrl"), settings.get("storeUser"), settings.get("storePassword"));
    }

    /** Counts the rows of a table, or on a journal what stands for them. */
    long count(String rows) throws SQLException {
        return TestStores.isJournal(settings)
                ? TestStores.countInJournal(settings, rows)
                : query("SELECT COUNT(*) FROM " + rows);
    }

    long query(String sql) throws SQLException {
        return query(settings, sql);
    }

    static long query(Map<String, String> settings, String sql) throws SQLException {
        try (java.sql.Connection connection = jdbc(settings);
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            assertThat(rows.next()).isTrue();
            return rows.getLong(1);
        }
    }

    void update(String sql) throws SQLException {
        update(settings, sql);
    }

    static void update(Map<String, String> settings, String sql) throws SQLException {
        try (java.sql.Connection connection = jdbc(settings);
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    void update(String sql, byte[] value) throws SQLException {
        try (java.sql.Connection connection = jdbc(settings);
                PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.setBytes(1, value);
            assertThat(statement.executeUpdate()).isPositive();
        }
    }

    @Override
    public void close() {
        factory.close();
    }
}
