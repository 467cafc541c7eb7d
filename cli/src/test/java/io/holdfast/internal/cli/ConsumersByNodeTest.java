package io.holdfast.internal.cli;

import static io.holdfast.internal.cli.Traffic.NEWS;
import static io.holdfast.internal.cli.Traffic.ORDERS;
import static io.holdfast.internal.cli.Traffic.TIMEOUT_MILLIS;
import static io.holdfast.internal.cli.Traffic.numbers;
import static io.holdfast.internal.cli.Traffic.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.request.MetricsReport;
import io.holdfast.internal.request.NodeUse;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.jms.HoldfastQueue;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What an operator sees of, and can do beside, consumers on two nodes. */
@Timeout(120)
class ConsumersByNodeTest {
    @TempDir
    Path home;

    private final Cli cli = Cli.onDerby();
    private final HoldfastConnectionFactory master = cli.startNode("shop-1");
    private final HoldfastConnectionFactory standby =
            cli.with("canBeMaster", "false").startNode("batch");

    @AfterEach
    void stopNodes() {
        standby.close();
        master.close();
    }

    /** Leaves a consumer open, with that many messages in its transaction. */
    private static JMSContext hold(HoldfastConnectionFactory node, Queue queue, int messages) {
        JMSContext context = node.createContext(JMSContext.SESSION_TRANSACTED);
        JMSConsumer consumer = context.createConsumer(queue);
        for (int i = 0; i < messages; i++) {
            assertThat(consumer.receive(TIMEOUT_MILLIS)).isNotNull();
        }
        return context;
    }

    /** Gives the master one consumer with one message, and the standby two with three. */
    private JMSContext holdOnBothNodes() {
        send(master, ORDERS, numbers(6));
        hold(master, ORDERS, 1);
        hold(standby, ORDERS, 1);
        return hold(standby, ORDERS, 2);
    }

    private JsonObject status() {
        return cli.json("status").getAsJsonArray().get(0).getAsJsonObject();
    }

    @Test
    void statusShowsConsumersAndMessagesInFlightUntilTheyGo() {
        JMSContext onStandby = holdOnBothNodes();

        assertThat(cli.output("status"))
                .containsPattern(
                        "orders: 6 messages\\R +on batch: 2 consumers, 3 in flight\\R +on shop-1: 1 consumer, 1 in flight\\R");
        assertThat(status().get("byNode")).isEqualTo(JsonParser.parseString("""
      {"Qorders": [{"node": "batch", "consumers": 2, "inFlight": 3}, {"node": "shop-1", "consumers": 1, "inFlight": 1}]}"""));

        onStandby.commit();
        await().untilAsserted(() ->
                assertThat(cli.output("status")).contains("orders: 4 messages", "on batch: 2 consumers, 1 in flight"));
        onStandby.close();
        await().untilAsserted(() -> assertThat(cli.output("status")).contains("on batch: 1 consumer, 1 in flight"));
        standby.close();
        await().untilAsserted(() -> assertThat(cli.output("status"))
                .contains("on shop-1: 1 consumer")
                .doesNotContain("batch"));
    }

    @Test
    void statusShowsEachNodesReleaseAndWhetherItCanBeMaster() {
        await().untilAsserted(() -> assertThat(cli.output("status"))
                .containsPattern(
                        "Node: +batch: release \\S+, never master\\RNode: +shop-1: release \\S+, can be master\\R"));
        assertThat(status().getAsJsonObject("store").getAsJsonArray("members").asList())
                .map(JsonElement::getAsJsonObject)
                .allMatch(node -> !node.get("release").getAsString().isEmpty())
                .map(node -> node.get("name").getAsString() + " " + node.get("canBeMaster"))
                .containsExactly("batch false", "shop-1 true");
    }

    @Test
    void aQueueThatOnlyHasAConsumerIsListedAndATemporaryOneIsNot() {
        JMSContext context = standby.createContext();
        assertThat(context.createConsumer(new HoldfastQueue("misspelt")).receiveNoWait())
                .isNull();
        assertThat(context.createConsumer(context.createTemporaryQueue()).receiveNoWait())
                .isNull();
        assertThat(context.createConsumer(NEWS).receiveNoWait()).isNull();
        assertThat(context.createSharedDurableConsumer(NEWS, "audit").receiveNoWait())
                .isNull();

        assertThat(cli.output("status"))
                .containsPattern(
                        "misspelt: 0 messages\\R +on batch: 1 consumer, 0 in flight\\R.*audit.*\\R +on batch: 1 consumer, 0 in flight\\R$");
        assertThat(status().getAsJsonArray("destinations")).hasSize(2);
    }

    @Test
    void withNoMasterStatusDoesNotClaimThatThereAreNoConsumers() {
        holdOnBothNodes();
        master.close();

        assertThat(cli.output("status"))
                .containsPattern("Master: +none")
                .containsPattern("Consumers: +not shown")
                .contains("orders: 6 messages");
        assertThat(status().has("byNode")).isFalse();
    }

    @Test
    void metricsHaveASampleForEachNode() throws IOException {
        holdOnBothNodes();
        try (RunningConsole console = new RunningConsole(cli, home)) {
            String metrics = console.asked("GET /metrics");
            assertThat(metrics.lines())
                    .contains(
                            "holdfast_destination_consumers{store=\"\",queue=\"orders\",node=\"batch\"} 2",
                            "holdfast_destination_in_flight{store=\"\",queue=\"orders\",node=\"batch\"} 3",
                            "holdfast_destination_consumers{store=\"\",queue=\"orders\",node=\"shop-1\"} 1",
                            "holdfast_destination_in_flight{store=\"\",queue=\"orders\",node=\"shop-1\"} 1",
                            "holdfast_node_can_be_master{store=\"\",node=\"batch\"} 0",
                            "holdfast_node_can_be_master{store=\"\",node=\"shop-1\"} 1");
            assertThat(metrics)
                    .containsPattern("holdfast_node_info\\{store=\"\",node=\"batch\",release=\"[^\"]+\"} 1\n");
        }
    }

    @Test
    void theDestinationsMBeanHasTheFiguresInOpenTypes() throws JMException {
        holdOnBothNodes();
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        ObjectName pattern = new ObjectName("io.holdfast:type=Destination,queue=\"orders\",store=%s,*"
                .formatted(Settings.of(cli.settings()).storeDigest()));
        ObjectName orders = await().until(() -> server.queryNames(pattern, null), found -> found.size() == 1)
                .iterator()
                .next();

        assertThat((CompositeData[]) server.getAttribute(orders, "ByNode"))
                .extracting(use -> List.of(use.getAll(new String[] {"node", "consumers", "inFlight"})))
                .containsExactly(List.of("batch", 2, 3), List.of("shop-1", 1, 1));
        assertThat(server.getAttribute(orders, "Consumers")).isEqualTo(3);
        assertThat(server.getAttribute(orders, "InFlight")).isEqualTo(4);
    }

    @Test
    void sendAndReceiveWorkBesideTheMasterAndLeaveTheRestUntouched() throws JMSException {
        // Two producers keep no order between them while their messages are in the inbox.
        send(master, ORDERS, numbers(40));
        cli.output("send", "orders", "--text", "last");

        assertThat(cli.output("receive", "orders", "--count", "30").lines()).containsExactly(numbers(30));

        try (JMSContext context = master.createContext()) {
            Message next = context.createConsumer(ORDERS).receive(TIMEOUT_MILLIS);
            assertThat(next.getBody(String.class)).isEqualTo("30");
            assertThat(next.getJMSRedelivered()).isFalse();
        }
        assertThat(cli.output("receive", "orders").lines())
                .hasSize(10)
                .startsWith("31")
                .endsWith("last");
        assertThat(cli.output("status")).containsPattern("Master: +shop-1\\REpoch: +1\\R");
    }

    @Test
    void receiveIsRefusedBesideTheMasterIfStandbysDoNotConsume() {
        Cli.Result refused = cli.with("standbyConsumes", "false").attempt("receive", "orders");

        assertThat(refused.exitCode()).isEqualTo(ExitCode.NOT_MASTER);
        assertThat(refused.err()).contains("the master is 'shop-1'", "standbyConsumes");
    }

    @Test
    void aReportOfManyQueuesIsBoundedAndKeepsTheBusiest() {
        Map<DestinationName, Map<String, NodeUse>> uses = new HashMap<>();
        for (int i = 0; i < 20_000; i++) {
            uses.put(DestinationName.queue("q" + i), Map.of("a", new NodeUse(1, 2), "b", new NodeUse(3, i)));
        }
        DestinationName busy = DestinationName.queue("q19999");
        MetricsReport report = new MetricsReport(
                1,
                0,
                0,
                0,
                Map.of(busy, new MetricsReport.Flow(9, 9, 1, 1)),
                uses,
                MetricsReport.NONE.nonPersistent(),
                true);

        try (Store store = SampleStore.firstStore(cli)) {
            report.recordIn(store.register());
            MetricsReport read = MetricsReport.in(store.register());

            assertThat(read.uses())
                    .hasSizeBetween(3000, 4000)
                    .containsKey(busy)
                    .allSatisfy((name, use) -> assertThat(use).isEqualTo(uses.get(name)));
        }
    }
}
