package io.holdfast.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.migrate.Source;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import jakarta.jms.XAConnectionFactory;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.rmi.server.RMIServerSocketFactory;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.management.remote.JMXConnectorServer;
import javax.management.remote.JMXConnectorServerFactory;
import javax.management.remote.JMXServiceURL;
import javax.management.remote.rmi.RMIConnectorServer;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.ActiveMQXAConnectionFactory;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.command.ActiveMQQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MigrateFromClassicIT extends MigrateContract {
    private final BrokerService broker = new BrokerService();
    private JMXConnectorServer jmx;
    private String url;

    @BeforeEach
    void startBroker() throws Exception {
        broker.setDataDirectoryFile(folder.resolve("classic").toFile());
        broker.setUseShutdownHook(false);
        broker.getManagementContext().setCreateConnector(false);
        var connector = broker.addConnector("tcp://127.0.0.1:0");
        broker.start();
        url = "tcp://127.0.0.1:" + connector.getServer().getSocketAddress().getPort();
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
    Source source() {
        return Source.classic(new Source.Access(url, "", ""), "", Set.of());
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

    @Test
    void aSubscriptionIsNotOpenedOnAGuess() throws JMSException {
        try (Connection connection = broker().createConnection()) {
            connection.setClientID("shop");
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            session.createDurableSubscriber(session.createTopic("news"), "audit")
                    .close();
            session.createProducer(session.createTopic("news")).send(session.createTextMessage("kept"));
        }
        awaitNoConsumers();

        assertThat(cli.attempt("migrate", "classic", "--from", url, "--subscription", "shop:audit")
                        .err())
                .contains("Add --jmx");
        assertThat(cli.attempt(migrate("--all")).err()).contains("--no-local none");
        assertThat(cli.attempt(migrate("--all", "--no-local", "shop:Audit")).exitCode())
                .isEqualTo(ExitCode.NOT_FOUND);
        assertThat(cli.output(migrate("--all", "--no-local", "none")))
                .contains("Moved 1 message of subscription 'audit'");
    }

    @Test
    void withoutJmxWhatAQueueHoldsBackIsStillCounted() throws Exception {
        fill(3);

        String[] command = {"migrate", "classic", "--from", url, "--queue", "orders", "--idle-millis", "700"};
        try (Connection other = broker().createConnection()) {
            other.start();
            Session session = other.createSession(false, Session.CLIENT_ACKNOWLEDGE);
            assertThat(session.createConsumer(session.createQueue("orders")).receive(Traffic.PATIENCE_MILLIS))
                    .isNotNull();

            assertThat(cli.attempt(command).exitCode()).isEqualTo(ExitCode.PARTLY_DONE);
        }
        awaitNoConsumers();
        assertThat(cli.output(command)).contains("Moved 3 messages");
    }
}
