package io.holdfast.internal.cli;

import static io.holdfast.internal.cli.Traffic.NEWS;
import static io.holdfast.internal.cli.Traffic.ORDERS;
import static io.holdfast.internal.cli.Traffic.drain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.migrate.ArtemisSource;
import io.holdfast.internal.migrate.Source;
import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.jms.HoldfastQueue;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.ServerPorts;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.Topic;
import jakarta.jms.XAConnectionFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.core.server.impl.AddressInfo;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.jms.client.ActiveMQDestination;
import org.apache.activemq.artemis.jms.client.ActiveMQSession;
import org.apache.activemq.artemis.utils.UUIDGenerator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@FullSuite
class MigrateFromArtemisIT extends MigrateContract {
    private final EmbeddedActiveMQ broker = new EmbeddedActiveMQ();
    private String url;

    @BeforeEach
    void startBroker() throws Exception {
        url = "tcp://127.0.0.1:" + ServerPorts.claim();
        Configuration config = new ConfigurationImpl()
                .setSecurityEnabled(false)
                .setJMXManagementEnabled(false)
                .setJournalType(JournalType.NIO)
                .setJournalFileSize(1 << 20)
                .setMaxDiskUsage(-1)
                .addAddressSetting(
                        "#",
                        new AddressSettings().setAutoDeleteQueues(false).setDeadLetterAddress(SimpleString.of("dead")))
                .addQueueConfiguration(QueueConfiguration.of("dead")
                        .setRoutingType(RoutingType.ANYCAST)
                        .setDurable(false))
                .addAcceptorConfiguration("tcp", url);
        config.setBrokerInstance(folder.resolve("artemis").toFile());
        broker.setConfiguration(config).start();
    }

    @AfterEach
    void stopBroker() throws Exception {
        broker.stop();
    }

    @Override
    ConnectionFactory broker() {
        return new ActiveMQConnectionFactory(url);
    }

    @Override
    XAConnectionFactory xaBroker() {
        return new ActiveMQConnectionFactory(url);
    }

    @Override
    Source source() throws JMSException {
        return new ArtemisSource(new Source.Access(url, "", ""), Set.of(), false);
    }

    @Override
    List<String> from() {
        return List.of("artemis", "--from", url);
    }

    @Override
    void awaitNoConsumers() {
        await().until(() -> broker.getActiveMQServer().getTotalConsumerCount() == 0);
    }

    @Override
    long depthOfOrders() {
        return broker.getActiveMQServer().locateQueue("orders").getMessageCount();
    }

    @Test
    void anAddressThatPunishesARollbackIsRefused() throws JMSException {
        fill(1);
        for (AddressSettings settings : List.of(
                new AddressSettings().setRedeliveryDelay(1000), new AddressSettings().setMaxDeliveryAttempts(1))) {
            broker.getActiveMQServer().getAddressSettingsRepository().addMatch("orders", settings);
            assertThat(cli.attempt(migrate("--all")).err()).contains("a redelivery-delay of 0");
        }
        assertThat(depthOfOrders()).isOne();
    }

    @Override
    String allOfNews() {
        return "news.#";
    }

    @Override
    long depthOfAudit() {
        return broker.getActiveMQServer().locateQueue("shop.audit").getMessageCount();
    }

    @Override
    List<String> sendUnfit(Session session, Destination to) throws Exception {
        ClientSession core = ((ActiveMQSession) session).getCoreSession();
        ClientMessage untyped = core.createMessage(true).writeBodyBufferString("no JMS type has this body");
        ClientMessage embedded = core.createMessage((byte) 7, true).writeBodyBufferString("another protocol's");
        ClientMessage object = core.createMessage((byte) 2, true).writeBodyBufferBytes(new byte[] {0, 0, 0, 9, 1});
        ClientMessage replyTo = core.createMessage(true).putStringProperty("JMSReplyTo", "queue or topic");
        List<String> named = new ArrayList<>();
        for (ClientMessage message : List.of(untyped, embedded, object, replyTo)) {
            message.setUserID(UUIDGenerator.getInstance().generateUUID());
            core.createProducer(((ActiveMQDestination) to).getAddress()).send(message);
            named.add("ID:" + message.getUserID());
        }
        return named;
    }

    private void setOnOrders(AddressSettings settings) {
        broker.getActiveMQServer().getAddressSettingsRepository().addMatch("orders", settings);
    }

    @Test
    void aMessageThatStaysUsesUpNoDeliveryAttempts() throws Exception {
        setOnOrders(new AddressSettings().setMaxDeliveryAttempts(5));
        try (Connection connection = broker().createConnection()) {
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            session.createProducer(session.createQueue("orders")).send(session.createTextMessage("x".repeat(2000)));
        }

        assertThat(cli.with("maxMessageBytes", "1KiB").attempt(migrate("--all")).exitCode())
                .isEqualTo(ExitCode.PARTLY_DONE);

        try (Connection connection = broker().createConnection()) {
            connection.start();
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            Message stayed =
                    session.createConsumer(session.createQueue("orders")).receive(Traffic.TIMEOUT_MILLIS);
            assertThat(stayed.getIntProperty("JMSXDeliveryCount")).isOne();
        }
    }

    @Test
    void preAcknowledgeInTheUrlDeletesNothing() throws JMSException {
        try (Connection connection = broker().createConnection()) {
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            Message wide = session.createMessage();
            wide.setStringProperty("note", "\u20ac".repeat(90_000));
            session.createProducer(session.createQueue("orders")).send(wide);
        }
        fill(3);
        url += "?preAcknowledge=true";

        cli.attempt(migrate("--all"));

        assertThat(depthOfOrders()).isOne();
        assertHasAll(3);
    }

    @Test
    void aQueueThatArtemisWouldEmptyByItselfIsRefused() throws Exception {
        broker.getActiveMQServer()
                .createQueue(QueueConfiguration.of("orders")
                        .setRoutingType(RoutingType.ANYCAST)
                        .setAutoDelete(true));
        fill(1);

        setOnOrders(new AddressSettings().setDeadLetterAddress(SimpleString.of("nowhere")));
        assertThat(cli.attempt(migrate("--all")).err()).contains("max-delivery-attempts of -1");
        setOnOrders(new AddressSettings().setAutoDeleteQueuesMessageCount(-1L));
        assertThat(cli.attempt(migrate("--all")).err()).contains("auto-delete-queues-message-count");
        assertThat(depthOfOrders()).isOne();
    }

    /** Sets the broker up as WildFly 39 does, and returns a client like those that it gives its applications. */
    private ConnectionFactory asInWildFly() throws Exception {
        broker.getActiveMQServer()
                .createQueue(QueueConfiguration.of("jms.queue.orders").setRoutingType(RoutingType.ANYCAST));
        broker.getActiveMQServer()
                .getAddressSettingsRepository()
                .addMatch(
                        "#",
                        new AddressSettings()
                                .setAutoCreateQueues(false)
                                .setAutoCreateAddresses(false)
                                .setDeadLetterAddress(SimpleString.of("dead")));
        broker.getActiveMQServer()
                .addAddressInfo(new AddressInfo(SimpleString.of("jms.topic.news"), RoutingType.MULTICAST));
        return new ActiveMQConnectionFactory(url + "?enable1xPrefixes=true");
    }

    @Test
    void whatComesOutOfWildFlyHasTheApplicationsNames() throws Exception {
        ConnectionFactory wildFly = asInWildFly();
        try (Connection connection = wildFly.createConnection()) {
            connection.setClientID("shop");
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            session.createDurableConsumer(session.createTopic("news"), "audit").close();
            session.createSharedDurableConsumer(session.createTopic("news"), "both")
                    .close();
        }
        try (Connection connection = wildFly.createConnection()) {
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            Topic news = session.createTopic("news");
            session.createSharedDurableConsumer(news, "pool").close();
            session.createProducer(news).send(session.createTextMessage("kept"));
            for (Destination replyTo : List.of(
                    session.createQueue("orders"),
                    news,
                    session.createTemporaryQueue(),
                    session.createTemporaryTopic())) {
                Message request = session.createMessage();
                request.setJMSReplyTo(replyTo);
                session.createProducer(session.createQueue("orders")).send(request);
            }
        }

        assertThat(cli.attempt(migrate("--all", "--shared", "shop:Both")).exitCode())
                .isEqualTo(ExitCode.NOT_FOUND);
        assertThat(cli.output(migrate("--queue", "orders"))).contains("Moved 4 messages of queue 'orders'");
        cli.output(migrate("--all", "--shared", "shop:both"));

        try (HoldfastConnectionFactory node = cli.with("clientId", "shop").startNode("shop-1")) {
            assertThat(drain(node, context -> context.createDurableConsumer(NEWS, "audit")))
                    .containsExactly("kept");
            assertThat(drain(node, context -> context.createSharedDurableConsumer(NEWS, "both")))
                    .containsExactly("kept");
        }
        try (HoldfastConnectionFactory node = cli.startNode("shop-1")) {
            assertThat(drain(node, context -> context.createSharedDurableConsumer(NEWS, "pool")))
                    .containsExactly("kept");
            JMSConsumer consumer = node.createContext().createConsumer(ORDERS);
            Message first = consumer.receiveNoWait();
            assertThat(List.of(first.getJMSDestination(), first.getJMSReplyTo()))
                    .containsOnly(ORDERS);
            assertThat(consumer.receiveNoWait().getJMSReplyTo()).isEqualTo(NEWS);
            assertThat(((TemporaryQueue) consumer.receiveNoWait().getJMSReplyTo()).getQueueName())
                    .doesNotContain("jms.");
            assertThat(((TemporaryTopic) consumer.receiveNoWait().getJMSReplyTo()).getTopicName())
                    .doesNotContain("jms.");
        }
    }

    @Test
    void twoQueuesAreNotMergedAndAnApplicationThatSpellsThePrefixOutCanKeepIt() throws JMSException {
        fill(2);
        try (Connection connection = broker().createConnection()) {
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            Message message = session.createMessage();
            message.setJMSReplyTo(session.createQueue("jms.queue.orders"));
            session.createProducer(message.getJMSReplyTo()).send(message);
        }

        assertThat(cli.attempt(migrate("--all")).err()).contains("would both become queue 'orders'");
        cli.output(migrate("--all", "--keep-prefixes"));

        assertHasAll(2);
        try (HoldfastConnectionFactory node = cli.startNode("shop-1")) {
            HoldfastQueue spelt = new HoldfastQueue("jms.queue.orders");
            assertThat(node.createContext()
                            .createConsumer(spelt)
                            .receiveNoWait()
                            .getJMSReplyTo())
                    .isEqualTo(spelt);
        }
    }
}
