package io.holdfast.jms;

import static io.holdfast.jms.TestNode.QUEUE;
import static io.holdfast.testkit.Samples.xid;
import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.Jvm;
import io.holdfast.testkit.PostgresServer;
import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageFormatRuntimeException;
import jakarta.jms.ResourceAllocationRuntimeException;
import jakarta.jms.XAJMSContext;
import java.io.Serializable;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.transaction.xa.XAException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The largest transactions and bodies, each in a JVM of its own with a heap of 256 MiB. */
@Timeout(240)
@FullSuite
class LargeWorkTest {
    private static final int MESSAGES = 8000;
    private static final String BODY = "x".repeat(16_000);

    enum Scenario {
        SENDS,
        SENDS_FROM_A_STANDBY,
        SENDS_IN_MANY_TRANSACTIONS,
        SENDS_AFTER_OTHERS_HAVE_ENDED,
        PUBLISHES,
        RECEIPTS,
        PROPERTIES,
        PROPERTIES_FROM_A_STANDBY,
        NON_PERSISTENT_FROM_A_STANDBY,
        BODIES
    }

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.MATCH_NONE, names = ".*(STANDBY|ENDED)")
    void onAJournal(Scenario scenario) throws Exception {
        runInChild(scenario, Map.of("storeUrl", "journal:" + folder.resolve("journal"), "sync", "false"));
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = ".*(STANDBY|ENDED)")
    void onPostgres(Scenario scenario) throws Exception {
        try (PostgresServer server = PostgresServer.startOrSkip()) {
            runInChild(scenario, server.newStore());
        }
    }

    private void runInChild(Scenario scenario, Map<String, String> store) throws Exception {
        List<String> arguments = new ArrayList<>(List.of(scenario.name(), "tempDirectory", folder.toString()));
        store.forEach((key, value) -> arguments.addAll(List.of(key, value)));
        List<String> command = Jvm.command(LargeWorkTest.class.getName(), arguments);
        command.addAll(1, List.of("-Xmx256m", "-XX:+ExitOnOutOfMemoryError"));
        Jvm.runToEnd(command, folder);
    }

    public static void main(String[] args) {
        Map<String, String> store = new HashMap<>();
        for (int i = 1; i < args.length; i += 2) {
            store.put(args[i], args[i + 1]);
        }
        try {
            TestNode master = new TestNode(store).awaitRole("MASTER");
            TestNode sender = args[0].endsWith("STANDBY") ? new TestNode(store).awaitRole("STANDBY") : master;
            switch (Scenario.valueOf(args[0])) {
                case SENDS, SENDS_FROM_A_STANDBY -> sends(sender, master, 1);
                case SENDS_IN_MANY_TRANSACTIONS -> sends(sender, master, 16);
                case SENDS_AFTER_OTHERS_HAVE_ENDED -> sendsAfterOthers(master);
                case PUBLISHES -> publishes(master);
                case RECEIPTS -> receipts(master);
                case PROPERTIES, PROPERTIES_FROM_A_STANDBY -> sendsUntilFull(sender, master, true);
                case NON_PERSISTENT_FROM_A_STANDBY -> sendsUntilFull(sender, master, false);
                case BODIES -> bodies(master.factory.createContext());
            }
        } catch (Throwable e) {
            e.printStackTrace();
            System.exit(1);
        }
        System.exit(0);
    }

    private static XAJMSContext begin(TestNode node, int branch) throws XAException {
        XAJMSContext context = node.factory.createXAContext();
        context.getXAResource().start(xid("tx" + branch), TMNOFLAGS);
        return context;
    }

    private static void prepareAndCommit(XAJMSContext context, int branch) throws XAException {
        context.getXAResource().end(xid("tx" + branch), TMSUCCESS);
        context.getXAResource().prepare(xid("tx" + branch));
        context.getXAResource().commit(xid("tx" + branch), false);
    }

    /** Several branches together send twice as much, and are all open at once. */
    private static void sends(TestNode sender, TestNode master, int branches) throws XAException, JMSException {
        int total = branches == 1 ? MESSAGES : 2 * MESSAGES;
        List<XAJMSContext> contexts = new ArrayList<>();
        for (int i = 0; i < total; i++) {
            if (i % (total / branches) == 0) {
                contexts.add(begin(sender, contexts.size()));
            }
            contexts.get(contexts.size() - 1).createProducer().send(QUEUE, i + BODY);
        }
        for (int branch = 0; branch < branches; branch++) {
            prepareAndCommit(contexts.get(branch), branch);
        }
        expect(master, total, BODY);
    }

    /** Together the bodies are larger than the heap, and the subscriber's copies are not stored. */
    private static void publishes(TestNode node) throws XAException, JMSException {
        int total = 20_000;
        JMSConsumer subscriber = node.factory.createContext().createConsumer(OnContexts.TOPIC);
        XAJMSContext context = begin(node, 0);
        IntStream.range(0, total).forEach(i -> context.createProducer().send(OnContexts.TOPIC, i + BODY));
        prepareAndCommit(context, 0);
        for (int i = 0; i < total; i++) {
            assertThat(subscriber.receive(TestNode.TIMEOUT_MILLIS).getBody(String.class))
                    .isEqualTo(i + BODY);
        }
    }

    private static void expect(TestNode master, int messages, String body) throws JMSException {
        JMSContext context = master.factory.createContext(JMSContext.SESSION_TRANSACTED);
        JMSConsumer consumer = context.createConsumer(QUEUE);
        for (int i = 0; i < messages; i++) {
            assertThat(consumer.receive(TestNode.TIMEOUT_MILLIS).getBody(String.class))
                    .isEqualTo(i + body);
            if (i % 500 == 0) {
                context.commit();
            }
        }
        assertThat(consumer.receiveNoWait()).isNull();
    }

    /** Together the transactions pass the node's share of the heap, and none does alone. */
    private static void sendsAfterOthers(TestNode node) throws SQLException {
        JMSContext context = node.factory.createContext(JMSContext.SESSION_TRANSACTED);
        for (Runnable end : List.<Runnable>of(context::rollback, context::commit, context::commit)) {
            IntStream.range(0, 600).forEach(i -> context.createProducer().send(QUEUE, BODY));
            end.run();
        }
        assertThat(node.count("HF_CHUNK")).isZero();
    }

    private static void receipts(TestNode node) throws XAException {
        JMSContext filling = node.factory.createContext(JMSContext.SESSION_TRANSACTED);
        for (int i = 1; i <= MESSAGES; i++) {
            filling.createProducer().send(QUEUE, BODY);
            if (i % 100 == 0) {
                filling.commit();
            }
        }
        XAJMSContext context = begin(node, 0);
        JMSConsumer consumer = context.createConsumer(QUEUE);
        IntStream.range(0, MESSAGES)
                .forEach(i -> assertThat(consumer.receiveNoWait()).isNotNull());
        prepareAndCommit(context, 0);
        assertThat(node.drain()).isEmpty();
    }

    /** Neither properties nor a non-persistent body can be stored ahead of the commit. */
    private static void sendsUntilFull(TestNode sender, TestNode master, boolean inProperty)
            throws XAException, JMSException {
        XAJMSContext context = begin(sender, 0);
        JMSProducer producer = inProperty
                ? context.createProducer().setProperty("p", BODY)
                : context.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
        String body = inProperty ? "" : BODY;
        AtomicInteger sent = new AtomicInteger();
        assertThatThrownBy(() -> {
                    for (; sent.get() < MESSAGES; sent.incrementAndGet()) {
                        producer.send(QUEUE, sent + body);
                    }
                })
                .isInstanceOf(ResourceAllocationRuntimeException.class)
                .hasMessageContaining("on this heap");
        assertThat(sent).hasValueGreaterThan(1900);
        prepareAndCommit(context, 0);
        expect(master, sent.get(), body);
    }

    private static void bodies(JMSContext context) throws JMSException {
        int size = 100 << 20;
        JMSProducer producer = context.createProducer();
        assertRefused(() -> producer.send(QUEUE, "x".repeat(size)));
        assertRefused(() -> producer.send(QUEUE, "é".repeat(size * 6 / 10)));
        assertRefused(() -> producer.send(QUEUE, new byte[size]));
        assertRefused(() -> producer.send(QUEUE, (Serializable) new byte[size]));
        assertRefused(() -> producer.send(QUEUE, Map.<String, Object>of("bytes", new byte[size])));
        assertRefused(() -> producer.send(QUEUE, Map.<String, Object>of("text", "x".repeat(size))));
        assertRefused(() -> context.createStreamMessage().writeBytes(new byte[size]));
        assertRefused(() -> {
            BytesMessage message = context.createBytesMessage();
            for (int written = 0; written < size; written += 30_000) {
                message.writeBytes(new byte[30_000]);
            }
            producer.send(QUEUE, message);
        });
        assertThatThrownBy(() -> context.createProducer()
                        .setProperty("p", "x".repeat(size))
                        .send(QUEUE, ""))
                .hasMessageContaining("headers and properties");

        producer.send(QUEUE, "x".repeat(64 << 20));
        assertThat(context.createConsumer(QUEUE)
                        .receiveBody(String.class, TestNode.TIMEOUT_MILLIS)
                        .length())
                .isEqualTo(64 << 20);
    }

    private static void assertRefused(ThrowingCallable send) {
        assertThatThrownBy(send)
                .isInstanceOfAny(MessageFormatException.class, MessageFormatRuntimeException.class)
                .hasMessageContaining("maxMessageBytes is 67108864");
    }
}
