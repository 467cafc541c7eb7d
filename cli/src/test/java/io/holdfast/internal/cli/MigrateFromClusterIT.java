package io.holdfast.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.ServerPorts;
import jakarta.jms.JMSContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.core.config.ClusterConnectionConfiguration;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A cluster of two Artemis nodes, each with messages of its own. */
@FullSuite
@Timeout(180)
class MigrateFromClusterIT {
    private final List<EmbeddedActiveMQ> nodes = List.of(new EmbeddedActiveMQ(), new EmbeddedActiveMQ());
    private final List<String> urls = new ArrayList<>();

    @TempDir
    Path folder;

    @BeforeEach
    void start() throws Exception {
        Stream.generate(ServerPorts::claim).limit(2).forEach(port -> urls.add("tcp://127.0.0.1:" + port));
        for (int i = 0; i < 2; i++) {
            Configuration config = new ConfigurationImpl()
                    .setSecurityEnabled(false)
                    .setJMXManagementEnabled(false)
                    .setJournalType(JournalType.NIO)
                    .setJournalFileSize(1 << 20)
                    .setMaxDiskUsage(-1)
                    .addAddressSetting("#", new AddressSettings().setMaxDeliveryAttempts(-1))
                    .addQueueConfiguration(QueueConfiguration.of("orders").setRoutingType(RoutingType.ANYCAST))
                    .addAcceptorConfiguration("tcp", urls.get(i))
                    .addConnectorConfiguration("self", urls.get(i))
                    .addConnectorConfiguration("other", urls.get(1 - i))
                    .addClusterConfiguration(new ClusterConnectionConfiguration()
                            .setName("shop")
                            .setConnectorName("self")
                            .setRetryInterval(100)
                            .setStaticConnectors(List.of("other")));
            config.setBrokerInstance(folder.resolve("artemis" + i).toFile());
            nodes.get(i).setConfiguration(config).start();
        }
        for (int i = 0; i < 2; i++) {
            ActiveMQServer server = nodes.get(i).getActiveMQServer();
            await().until(() -> server.getClusterManager()
                            .getClusterConnection("shop")
                            .getNodes()
                            .size()
                    == 1);
            try (ActiveMQConnectionFactory factory =
                            new ActiveMQConnectionFactory(urls.get(i) + "?useTopologyForLoadBalancing=false");
                    JMSContext context = factory.createContext()) {
                context.createProducer().send(context.createQueue("orders"), "of node " + i);
            }
        }
    }

    @AfterEach
    void stop() throws Exception {
        for (EmbeddedActiveMQ node : nodes) {
            node.stop();
        }
    }

    @Test
    void aNodeThatIsLeftOutIsNamedAndAllNodesTogetherAreDrained() {
        Cli cli = new Cli(Map.of("storeUrl", "journal:" + folder.resolve("store")));

        Cli.Result partly = cli.attempt("migrate", "artemis", "--all", "--idle-millis", "500", "--from", urls.get(0));

        assertThat(partly.exitCode()).isEqualTo(ExitCode.PARTLY_DONE);
        assertThat(partly.err()).contains(nodes.get(1).getActiveMQServer().getNodeID() + " has not been drained");

        cli.output("migrate", "artemis", "--all", "--idle-millis", "500", "--from", urls.get(0), "--from", urls.get(1));

        try (HoldfastConnectionFactory node = cli.startNode("shop-1")) {
            assertThat(Traffic.drain(node, Traffic.ORDERS)).containsExactly("of node 0", "of node 1");
        }
    }
}
