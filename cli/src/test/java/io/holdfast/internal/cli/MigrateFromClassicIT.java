package io.holdfast.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.migrate.ClassicSource;
import io.holdfast.internal.migrate.Source;
import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.testkit.FullSuite;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.XAConnectionFactory;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.rmi.server.RMIServerSocketFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import javax.management.remote.JMXConnectorServer;
import javax.management.remote.JMXConnectorServerFactory;
import javax.management.remote.JMXServiceURL;
import javax.management.remote.rmi.RMIConnectorServer;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.ActiveMQSession;
import org.apache.activemq.ActiveMQXAConnectionFactory;
import org.apache.activemq.ScheduledMessage;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.RegionBroker;
import org.apache.activemq.broker.region.TopicRegion;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.security.SimpleAuthenticationPlugin;
import org.apache.activemq.store.jdbc.JDBCPersistenceAdapter;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@FullSuite
class MigrateFromClassicIT extends MigrateContract {
    private BrokerService broker;
    private JMXConnectorServer jmx;
    private String url;
    private BrokerPlugin[] plugins = {};
    private boolean withScheduler;

    private void startBroker(boolean onJdbc) throws Exception {
        broker = new BrokerService();
        broker.setDataDirectoryFile(folder.resolve("classic").toFile());
        if (onJdbc) {
            JdbcDataSource database = new JdbcDataSource();
            database.setURL("jdbc:h2:mem:" + folder.getFileName() + ";DB_CLOSE_DELAY=-1");
            JDBCPersistenceAdapter adapter = new JDBCPersistenceAdapter();
            adapter.setDataSource(database);
            adapter.setUseLock(false);
            broker.setPersistenceAdapter(adapter);
        }
        broker.setPlugins(plugins);
        broker.setSchedulerSupport(withScheduler);
        broker.setUseShutdownHook(false);
        broker.getManagementContext().setCreateConnector(false);
        var connector = broker.addConnector("tcp://127.0.0.1:0");
        broker.start();
        url = "tcp://127.0.0.1:" + connector.getServer().getSocketAddress().getPort();
    }

    private void restartBroker(boolean onJdbc) throws Exception {
        broker.stop();
        broker.waitUntilStopped();
        startBroker(onJdbc);
    }

    @BeforeEach
    void startBrokerAndJmx() throws Exception {
        startBroker(false);
        System.setProperty("java.rmi.server.hostname", "127.0.0.1");
        RMIServerSocketFactory onLoopback = port -> new ServerSocket(port, 0, InetAddress.getLoopbackAddress());
        jmx = JMXConnectorServerFactory.newJMXConnectorServer(
                new JMXServiceURL("service:jmx:rmi://127.0.0.1"),
                Map.of(RMIConnectorServer.RMI_SERVER_SOCKET_FACTORY_ATTRIBUTE, onLoopback),
                ManagementFactory.getPlatformMBeanServer());
        jmx.start();
    }

    @AfterEach
    void stopBroker() throws Exception {
        jmx.stop();
        broker.stop();
    }

    @Override
    ConnectionFactory broker() {
        ActiveMQConnectionFactory factory = new ActiveMQConnectionFactory(url);
        factory.setUseCompression(true);
        return factory;
    }

    @Override
    XAConnectionFactory xaBroker() {
        return new ActiveMQXAConnectionFactory(url);
    }

    @Override
    Source source() throws JMSException {
        return new ClassicSource(new Source.Access(url, "", ""), "", Set.of());
    }

    @Override
    List<String> from() {
        return List.of("classic", "--from", url, "--jmx", jmx.getAddress().toString());
    }

    @Override
    void awaitNoConsumers() {
        await().until(() -> broker.getBroker().getClients().length == 0);
    }

    @Override
    long depthOfOrders() {
        try {
            return broker.getDestination(new ActiveMQQueue("orders"))
                    .getDestinationStatistics()
                    .getMessages()
                    .getCount();
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    @Override
    String allOfNews() {
        return "news.>";
    }

    @Override
    long depthOfAudit() {
        TopicRegion topics = (TopicRegion) ((RegionBroker) broker.getRegionBroker()).getTopicRegion();
        return topics.lookupSubscription("audit", "shop").getPendingQueueSize();
    }

    @Override
    List<String> sendUnfit(Session session, Destination to) throws Exception {
        Message blob = ((ActiveMQSession) session)
                .createBlobMessage(Files.writeString(folder.resolve("blob"), "body")
                        .toUri()
                        .toURL());
        MapMessage map = session.createMapMessage();
        map.setObject("items", List.of(1, 2));
        Message withList = session.createTextMessage("list");
        withList.setObjectProperty("items", List.of("a, b"));
        Message withMap = session.createTextMessage("map");
        withMap.setObjectProperty("items", Map.of("a", 1));
        List<String> named = new ArrayList<>();
        for (Message message : List.of(blob, map, withList, withMap)) {
            session.createProducer(to).send(message);
            named.add(message.getJMSMessageID());
        }
        return named;
    }

    private void subscribeAndPublish(boolean noLocal) throws JMSException {
        try (Connection connection = broker().createConnection()) {
            connection.setClientID("shop");
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            session.createDurableSubscriber(session.createTopic("news"), "audit", null, noLocal)
                    .close();
        }
        try (Connection connection = broker().createConnection()) {
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            session.createProducer(session.createTopic("news")).send(session.createTextMessage("kept"));
        }
        awaitNoConsumers();
    }

    private void assertApplicationFindsIt(boolean noLocal) {
        try (HoldfastConnectionFactory node = cli.with("clientId", "shop").startNode("shop-1")) {
            assertThat(Traffic.drain(
                            node, context -> context.createDurableConsumer(Traffic.NEWS, "audit", null, noLocal)))
                    .containsExactly("kept");
        }
    }

    @ParameterizedTest
    @CsvSource({"true, none, false", "false, shop:audit, false", "true, none, true", "false, shop:audit, true"})
    void aWrongNoLocalIsRefusedAndNoneIsNeeded(boolean noLocal, String typed, boolean restart) throws Exception {
        subscribeAndPublish(noLocal);
        if (restart) {
            restartBroker(false);
        }

        Cli.Result wrong = cli.attempt(migrate("--all", "--no-local", typed));

        assertThat(depthOfAudit()).isOne();
        assertThat(wrong.exitCode()).as(wrong.toString()).isEqualTo(ExitCode.WRONG_INPUT);
        assertThat(cli.output(migrate("--all"))).contains("Moved 1 message of subscription 'audit'");
        assertApplicationFindsIt(noLocal);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whereClassicHasForgottenNoLocalTheUserSays(boolean noLocal) throws Exception {
        restartBroker(true);
        subscribeAndPublish(noLocal);
        restartBroker(true);

        assertThat(cli.attempt(migrate("--all")).err()).contains("--no-local none");
        for (int run = 0; run < 2; run++) {
            cli.output(migrate("--all", "--no-local", noLocal ? "shop:audit" : "none"));
            awaitNoConsumers();
        }

        assertApplicationFindsIt(noLocal);
    }

    @Test
    void pastFiveHundredThatStayADestinationIsGivenUp() throws JMSException {
        try (Connection connection = broker().createConnection()) {
            Session session = connection.createSession(true, Session.SESSION_TRANSACTED);
            MessageProducer producer = session.createProducer(session.createQueue("orders"));
            for (int i = 0; i < 501; i++) {
                producer.send(session.createTextMessage("m" + i));
                MapMessage unfit = session.createMapMessage();
                unfit.setObject("items", List.of(1, 2));
                producer.send(unfit);
            }
            session.commit();
        }

        Cli.Result result = cli.attempt(migrate("--queue", "orders"));

        assertThat(result.exitCode()).as(result.err()).isEqualTo(ExitCode.PARTLY_DONE);
        assertThat(result.out()).contains("Moved 500 messages", "still counts 502", "stopped at 500");
        try (HoldfastConnectionFactory node = cli.startNode("shop-1")) {
            assertThat(Traffic.drain(node, Traffic.ORDERS))
                    .isEqualTo(IntStream.range(0, 500).mapToObj(i -> "m" + i).toList());
        }
    }

    @Test
    void aBrokerThatWantsALoginTakesTheUsers() throws Exception {
        subscribeAndPublish(true);
        SimpleAuthenticationPlugin logins = new SimpleAuthenticationPlugin();
        logins.setUserPasswords(Map.of("ops", "right"));
        logins.setUserGroups(Map.of("ops", Set.of()));
        plugins = new BrokerPlugin[] {logins};
        restartBroker(false);
        String[] command = migrate("--all", "--source-user", "ops");

        Cli.Result wrong = cli.attempt(null, Map.of("HOLDFAST_SOURCE_PASSWORD", "mistyped"), command);
        Cli.Result right = cli.attempt(null, Map.of("HOLDFAST_SOURCE_PASSWORD", "right"), command);

        assertThat(wrong.err()).contains("password is invalid").doesNotContain("mistyped");
        assertThat(right.out()).as(right.err()).contains("Moved 1 message of subscription 'audit'");
        assertApplicationFindsIt(true);
    }

    @Test
    void onTheJdbcStoreASubscriptionIsNotReadPastAMessageThatStays() throws Exception {
        restartBroker(true);
        subscribeAndPublish(false);
        Message large;
        try (Connection connection = broker().createConnection()) {
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            MessageProducer producer = session.createProducer(session.createTopic("news"));
            large = session.createTextMessage("x".repeat(2000));
            producer.send(large);
            producer.send(session.createTextMessage("behind"));
        }

        Cli.Result first = cli.with("maxMessageBytes", "1KiB").attempt(migrate("--all", "--no-local", "none"));
        restartBroker(true);
        cli.output(migrate("--all", "--no-local", "none"));

        try (HoldfastConnectionFactory node = cli.with("clientId", "shop").startNode("shop-1")) {
            assertThat(Traffic.drain(node, context -> context.createDurableConsumer(Traffic.NEWS, "audit")))
                    .containsExactly("kept", "x".repeat(2000), "behind");
        }
        assertThat(first.exitCode()).isEqualTo(ExitCode.PARTLY_DONE);
        assertThat(first.out()).contains(large.getJMSMessageID(), "stopped at 1 message");
    }

    @Test
    void whatTheSchedulerHoldsIsNamed() throws Exception {
        withScheduler = true;
        restartBroker(false);
        Message later;
        try (Connection connection = broker().createConnection()) {
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            later = session.createMessage();
            later.setLongProperty(ScheduledMessage.AMQ_SCHEDULED_DELAY, 3_600_000);
            session.createProducer(session.createQueue("orders")).send(later);
        }

        Cli.Result result = cli.attempt(migrate("--all"));

        assertThat(result.exitCode()).as(result.toString()).isEqualTo(ExitCode.PARTLY_DONE);
        assertThat(result.out()).contains(later.getJMSMessageID() + " stays. It is scheduled");
    }

    @Test
    void aBacklogLargerThanTheCommandsHeapMoves() throws Exception {
        try (Connection connection = new ActiveMQConnectionFactory(url).createConnection()) {
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            MessageProducer producer = session.createProducer(session.createQueue("orders"));
            for (int i = 0; i < 120; i++) {
                producer.send(session.createTextMessage("x".repeat(1 << 20)));
            }
        }
        cli = Cli.onJournal(folder.resolve("store")).with("segmentBytes", "16MiB");
        List<String> command = Cli.packaged(withClient(migrate("--queue", "orders")));
        command.addAll(1, List.of("-Xmx80m", "-XX:+ExitOnOutOfMemoryError"));

        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        try {
            assertThat(process.getInputStream())
                    .asString(StandardCharsets.UTF_8)
                    .contains("Moved 120 messages");
        } finally {
            process.destroyForcibly().waitFor();
        }
    }

    @Test
    void aSubscriptionIsNotOpenedOnAGuess() throws JMSException {
        subscribeAndPublish(false);

        assertThat(cli.attempt("migrate", "classic", "--from", url, "--subscription", "shop:audit")
                        .err())
                .contains("Add --jmx");
        assertThat(cli.attempt(migrate("--all", "--no-local", "shop:Audit")).exitCode())
                .isEqualTo(ExitCode.NOT_FOUND);
        String direct = url;
        url = "failover:(" + direct + ")";
        assertThat(cli.attempt(migrate("--all", "--no-local", "none")).err()).contains("one broker");
        url = direct;
        assertThat(cli.output(migrate("--all", "--no-local", "none")))
                .contains("Moved 1 message of subscription 'audit'");
    }

    @Test
    void aNameThatClassicWouldReadAsAnotherIsRefused() throws JMSException {
        fill(1);

        for (String name : List.of("orders ", "*", "orders,other", "orders?consumer.exclusive=true", "")) {
            assertThat(cli.attempt("migrate", "classic", "--from", url, "--queue", name)
                            .exitCode())
                    .as(name)
                    .isEqualTo(ExitCode.WRONG_INPUT);
        }
        assertThat(depthOfOrders()).isOne();
    }

    @Test
    void theApplicationsOwnUrlWillDo() throws JMSException {
        fill(300);
        url += "?jms.prefetchPolicy.all=1&jms.optimizeAcknowledge=true&jms.xaAckMode=1&jms.nonBlockingRedelivery=true";

        cli.output(migrate("--queue", "orders"));

        assertThat(depthOfOrders()).isZero();
        assertHasAll(300);
    }

    @Test
    void withoutJmxWhatAQueueHoldsBackIsStillCounted() throws Exception {
        fill(3);

        String[] command = {"migrate", "classic", "--from", url, "--queue", "orders", "--idle-millis", "700"};
        try (Connection other = broker().createConnection()) {
            other.start();
            Session session = other.createSession(false, Session.CLIENT_ACKNOWLEDGE);
            assertThat(session.createConsumer(session.createQueue("orders")).receive(Traffic.TIMEOUT_MILLIS))
                    .isNotNull();

            assertThat(cli.attempt(command).exitCode()).isEqualTo(ExitCode.PARTLY_DONE);
        }
        awaitNoConsumers();
        assertThat(cli.output(command)).contains("Moved 3 messages");
    }
}
