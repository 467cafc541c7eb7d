package io.holdfast.jms;

import static io.holdfast.jms.TestNode.QUEUE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.testkit.Samples;
import jakarta.jms.Session;
import jakarta.jms.XAJMSContext;
import java.lang.management.ManagementFactory;
import java.util.Set;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;

/** The MBeans, as a client that has none of Holdfast's classes uses them. */
class BeansTest extends OnNode {
    private static final String ORDERS = "type=Destination,queue=\"orders\"";

    private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();

    private Set<ObjectName> beans(String properties) throws JMException {
        return server.queryNames(
                new ObjectName("io.holdfast:" + properties + ",name=" + ObjectName.quote(node.name) + ",*"), null);
    }

    private ObjectName bean(String properties) {
        return await().until(() -> beans(properties), found -> found.size() == 1)
                .iterator()
                .next();
    }

    private Object call(String properties, String operation, Object... arguments) throws JMException {
        return server.invoke(
                bean(properties),
                operation,
                arguments,
                Stream.of(arguments)
                        .map(one -> one instanceof Integer ? "int" : String.class.getName())
                        .toArray(String[]::new));
    }

    @Test
    void theyShowDepthRatesAndCommits() throws Exception {
        node.send("a", "b", "c");
        assertThat(TestNode.next(node.session(Session.AUTO_ACKNOWLEDGE).createConsumer(QUEUE)))
                .isEqualTo("a");
        ObjectName orders = bean(ORDERS);
        ObjectName store = bean("type=Store");

        await().untilAsserted(() -> {
            assertThat(server.getAttributes(
                                    orders,
                                    new String[] {"Depth", "Arrived", "Left", "ArrivedPerSecond", "LeftPerSecond"})
                            .asList())
                    .extracting(javax.management.Attribute::getValue)
                    .containsExactly(2L, 3L, 1L, 0.3, 0.1);
            assertThat((Long) server.getAttribute(orders, "OldestAgeMillis")).isPositive();
            assertThat((Double) server.getAttribute(store, "CommitMillis")).isPositive();
            assertThat(server.getAttribute(store, "BatchSize")).isEqualTo(1.0);
        });
        assertThat(((CompositeData) server.getAttribute(store, "Status")).get("master"))
                .isEqualTo(node.name);
        assertThat(node.attribute("Takeovers")).isEqualTo(1L);
    }

    @Test
    void theyBrowseMovePauseAndRemove() throws JMException {
        node.send("a", "b");
        CompositeData[] browsed = (CompositeData[]) call(ORDERS, "browse", "", 10);
        assertThat(browsed).extracting(message -> message.get("body")).containsExactly("a", "b");

        assertThat(((CompositeData) call(ORDERS, "move", "JMSMessageID = '" + browsed[0].get("id") + "'", "parked"))
                        .get("done"))
                .isEqualTo(1L);
        call(ORDERS, "pause");
        assertThat(server.getAttribute(bean(ORDERS), "Paused")).isEqualTo(true);
        assertThat(node.drain()).isEmpty();
        call(ORDERS, "resume");
        assertThat(node.drain()).containsExactly("b");
        assertThatThrownBy(() -> call(ORDERS, "delete", "n >"))
                .rootCause()
                .isExactlyInstanceOf(IllegalStateException.class);
        call("type=Destination,queue=\"parked\"", "remove");

        await().until(() -> beans("type=Destination").size() == 1);
        node = node.restart();
        bean(ORDERS);
        node.close();
        assertThat(beans("type=*")).isEmpty();
    }

    @Test
    void theyShowAndSettleABranchInDoubt() throws Exception {
        XAJMSContext context = node.factory.createXAContext();
        Xid xid = Samples.xid("tx");
        context.getXAResource().start(xid, XAResource.TMNOFLAGS);
        context.createProducer().send(QUEUE, "a");
        context.getXAResource().end(xid, XAResource.TMSUCCESS);
        context.getXAResource().prepare(xid);
        await().until(() -> (Long) server.getAttribute(bean("type=Store"), "OldestInDoubtMillis") > 0);

        call("type=Store", "commitBranch", xid.toString());

        assertThat(server.getAttribute(bean("type=Store"), "BranchesInDoubt")).isEqualTo(0);
        assertThat(TestNode.next(node.session(Session.AUTO_ACKNOWLEDGE).createConsumer(QUEUE)))
                .isEqualTo("a");
    }
}
