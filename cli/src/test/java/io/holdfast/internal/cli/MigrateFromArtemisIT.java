package io.holdfast.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.migrate.Source;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnectionFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Set;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MigrateFromArtemisIT extends MigrateContract {
    private final EmbeddedActiveMQ broker = new EmbeddedActiveMQ();
    private String url;

    @BeforeEach
    void startBroker() throws Exception {
        try (ServerSocket free = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            url = "tcp://127.0.0.1:" + free.getLocalPort();
        }
        Configuration config = new ConfigurationImpl()
                .setSecurityEnabled(false)
                .setJMXManagementEnabled(false)
                .setJournalType(JournalType.NIO)
                .setJournalFileSize(1 << 20)
                .setMaxDiskUsage(-1)
                .addAddressSetting("#", new AddressSettings().setAutoDeleteQueues(false))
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
    Source source() {
        return Source.artemis(new Source.Access(url, "", ""), Set.of());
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
}
