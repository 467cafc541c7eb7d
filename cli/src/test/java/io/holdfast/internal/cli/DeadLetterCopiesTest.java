package io.holdfast.internal.cli;

import static io.holdfast.internal.cli.Traffic.NEWS;
import static io.holdfast.internal.cli.Traffic.kill;
import static io.holdfast.internal.cli.Traffic.send;
import static io.holdfast.internal.cli.Traffic.subscribe;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.jms.HoldfastConnectionFactory;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two subscriptions each have a dead letter of one message, so one id stands for two messages. */
@Timeout(120)
class DeadLetterCopiesTest {
    private final Cli cli = Cli.onDerby();

    @AutoClose
    private final HoldfastConnectionFactory node =
            cli.with("maxDeliveries", "1").startNode("copies");

    private String id;
    private String ofBilling;

    @BeforeEach
    void killBoth() {
        subscribe(node, "audit", "billing");
        send(node, NEWS, "story");
        for (String subscription : List.of("audit", "billing")) {
            kill(node, 1, context -> context.createSharedDurableConsumer(NEWS, subscription));
        }
        id = cli.column("id", "browse", "DLQ").get(1);
        ofBilling = cli.column("sequence", "browse", "DLQ").get(1);
    }

    private void assertOnlyAuditsIsLeft() {
        assertThat(cli.column("origin", "browse", "DLQ"))
                .singleElement()
                .asString()
                .contains("'audit'", "topic 'news'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"retry DLQ", "delete DLQ --yes", "move DLQ parked"})
    void aCommandAsksWhichIsMeantAndTakesOnlyThat(String command) {
        Cli.Result ambiguous = cli.attempt((command + " --id " + id).split(" ", -1));
        assertThat(ambiguous.exitCode()).isEqualTo(ExitCode.WRONG_INPUT);
        assertThat(ambiguous.err())
                .contains("2 messages with that id")
                .containsPattern(ofBilling + " from .*'billing'");
        assertThat(cli.column("id", "browse", "DLQ")).hasSize(2);

        cli.output((command + " --id " + id + " --sequence " + ofBilling).split(" ", -1));

        assertOnlyAuditsIsLeft();
    }

    @ParameterizedTest
    @ValueSource(strings = {"retryMessage", "deleteMessage", "moveMessage"})
    void anMBeanTakesOnlyTheCopyThatItHasListed(String operation) throws JMException {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        ObjectName pattern = new ObjectName("io.holdfast:type=Destination,name=\"copies\",queue=\"DLQ\",*");
        ObjectName queue = await().until(() -> server.queryNames(pattern, null), found -> !found.isEmpty())
                .iterator()
                .next();
        CompositeData second = ((CompositeData[])
                        server.invoke(queue, "browse", new Object[] {"", 10}, new String[] {"java.lang.String", "int"}))
                [1];
        int count = operation.equals("moveMessage") ? 3 : 2;

        server.invoke(
                queue,
                operation,
                Arrays.copyOf(new Object[] {second.get("id"), second.get("sequence"), "parked"}, count),
                Arrays.copyOf(new String[] {"java.lang.String", "long", "java.lang.String"}, count));

        assertOnlyAuditsIsLeft();
    }
}
