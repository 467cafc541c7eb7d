package io.holdfast.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.jms.HoldfastQueue;
import io.holdfast.jms.HoldfastTopic;
import io.holdfast.testkit.Samples;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import jakarta.jms.XAJMSContext;
import java.time.Duration;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** Short ways to use a node. */
final class Traffic {
    static final Queue ORDERS = new HoldfastQueue("orders");
    static final Queue DLQ = new HoldfastQueue("DLQ");
    static final Topic NEWS = new HoldfastTopic("news");
    static final long TIMEOUT_MILLIS = 30_000;

    private Traffic() {}

    /** Each gets its place among them as the property n. */
    static void send(HoldfastConnectionFactory node, Destination destination, String... texts) {
        try (JMSContext context = node.createContext(JMSContext.SESSION_TRANSACTED)) {
            for (int n = 0; n < texts.length; n++) {
                context.createProducer().setProperty("n", n).send(destination, texts[n]);
            }
            context.commit();
        }
    }

    static String[] numbers(int count) {
        return IntStream.range(0, count).mapToObj(Integer::toString).toArray(String[]::new);
    }

    static List<String> drain(HoldfastConnectionFactory node, Queue queue) {
        return drain(node, context -> context.createConsumer(queue));
    }

    static List<String> drain(HoldfastConnectionFactory node, String subscription) {
        return drain(node, context -> context.createSharedDurableConsumer(NEWS, subscription));
    }

    static List<String> drain(HoldfastConnectionFactory node, Function<JMSContext, JMSConsumer> opener) {
        try (JMSContext context = node.createContext(JMSContext.SESSION_TRANSACTED)) {
            JMSConsumer consumer = opener.apply(context);
            List<String> texts = Stream.generate(() -> consumer.receiveBodyNoWait(String.class))
                    .takeWhile(Objects::nonNull)
                    .toList();
            context.commit();
            return texts;
        }
    }

    static void subscribe(HoldfastConnectionFactory node, String... names) {
        Stream.of(names).forEach(name -> drain(node, name));
    }

    /** Prepares a branch that consumes the next of {@link #ORDERS}, and sends a reply there. */
    static Xid leaveInDoubt(HoldfastConnectionFactory node, String name, String reply) throws XAException {
        Xid xid = Samples.xid(name);
        try (XAJMSContext context = node.createXAContext()) {
            XAResource resource = context.getXAResource();
            resource.start(xid, XAResource.TMNOFLAGS);
            assertThat(context.createConsumer(ORDERS).receive(TIMEOUT_MILLIS)).isNotNull();
            context.createProducer().send(ORDERS, reply);
            resource.end(xid, XAResource.TMSUCCESS);
            resource.prepare(xid);
        }
        return xid;
    }

    /** For a node with {@code maxDeliveries=1}. */
    static void kill(HoldfastConnectionFactory node, int count, Function<JMSContext, JMSConsumer> opener) {
        try (JMSContext context = node.createContext(JMSContext.SESSION_TRANSACTED)) {
            int before = Collections.list(
                            (Enumeration<?>) context.createBrowser(DLQ).getEnumeration())
                    .size();
            JMSConsumer consumer = opener.apply(context);
            for (int i = 0; i < count; i++) {
                assertThat(consumer.receive(TIMEOUT_MILLIS)).isNotNull();
            }
            context.rollback();
            await().until(() ->
                    Collections.list((Enumeration<?>) context.createBrowser(DLQ).getEnumeration())
                                    .size()
                            == before + count);
        } catch (JMSException e) {
            throw new AssertionError(e);
        }
    }

    /** For a node with {@code maxDeliveries=1}. A listener throws on each of that many messages. */
    static void fail(
            HoldfastConnectionFactory node,
            int count,
            Function<JMSContext, JMSConsumer> opener,
            Consumer<Message> listener) {
        try (JMSContext context = node.createContext();
                JMSContext watching = node.createContext()) {
            Callable<Integer> depth = () -> Collections.list(
                            (Enumeration<?>) watching.createBrowser(DLQ).getEnumeration())
                    .size();
            int before = depth.call();
            opener.apply(context).setMessageListener(listener::accept);
            await().atMost(Duration.ofMillis(TIMEOUT_MILLIS)).until(depth, now -> now == before + count);
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }
}
