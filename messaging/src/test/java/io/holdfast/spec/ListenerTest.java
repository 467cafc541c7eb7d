package io.holdfast.spec;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.jms.HoldfastQueue;
import jakarta.jms.Connection;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageListener;
import jakarta.jms.Session;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Asynchronous receipt. */
class ListenerTest extends OnSharedNode {
    @Test
    void aSessionRunsOneListenerAtATimeAndEachInOrder() throws Exception {
        JMSContext context = factory.createContext();
        context.setAutoStart(false);
        AtomicInteger running = new AtomicInteger();
        MessageListener listener = message -> {
            String text = running.incrementAndGet() == 1 ? show(message) : "overlap";
            context.createProducer().send(new HoldfastQueue(name + ".slow"), "takes a while");
            running.decrementAndGet();
            heard.add(text);
        };
        context.createConsumer(queue).setMessageListener(listener);
        context.createConsumer(topic).setMessageListener(listener);
        send(queue, "q1", "q2", "q3");
        send(topic, "t1", "t2", "t3");

        context.start();

        assertThat(nextHeard(6)).containsSubsequence("q1", "q2", "q3").containsSubsequence("t1", "t2", "t3");
    }

    @Test
    void stopWaitsForAListenerAndHoldsBackTheNextMessage() throws Exception {
        JMSContext context = factory.createContext();
        Semaphore proceed = new Semaphore(0);
        context.createConsumer(queue).setMessageListener(message -> {
            hear(message);
            proceed.acquireUninterruptibly();
        });
        send(queue, "a", "b");
        assertThat(nextHeard(1)).containsExactly("a");

        Future<Object> stopping = blockedIn(Executors.callable(context::stop));
        proceed.release(2);
        stopping.get();

        assertThat(drain(queue)).containsExactly("b");
        send(queue, "c");
        context.start();
        assertThat(nextHeard(1)).containsExactly("c");
    }

    @Test
    void aListenerMayCloseItsConsumerButNotItsSessionOrConnection() throws Exception {
        Connection connection = factory.createConnection();
        Session session = connection.createSession();
        MessageConsumer consumer = session.createConsumer(queue);
        consumer.setMessageListener(message -> heard.addAll(List.of(
                outcome(connection::stop),
                outcome(connection::close),
                outcome(session::close),
                outcome(consumer::close))));
        send(queue, "a", "b");
        connection.start();

        assertThat(nextHeard(4))
                .containsExactly("IllegalStateException", "IllegalStateException", "IllegalStateException", "allowed");
        connection.close();
        assertThat(drain(queue)).containsExactly("b");
    }

    @Test
    void aListenerCanBeUnset() throws Exception {
        JMSConsumer consumer = factory.createContext().createConsumer(topic);
        MessageListener listener = this::hear;
        consumer.setMessageListener(listener);
        assertThat(consumer.getMessageListener()).isSameAs(listener);
        send(topic, "a");
        assertThat(nextHeard(1)).containsExactly("a");

        consumer.setMessageListener(null);
        send(topic, "b");

        assertThat(consumer.getMessageListener()).isNull();
        assertThat(drain(consumer)).containsExactly("b");
    }

    @ParameterizedTest
    @ValueSource(ints = {Session.CLIENT_ACKNOWLEDGE, Session.SESSION_TRANSACTED})
    void aListenerThatThrowsGetsTheNextMessageWhereTheApplicationSettles(int mode) throws Exception {
        JMSContext context = factory.createContext(mode);
        send(queue, "a", "b");
        context.createConsumer(queue).setMessageListener(message -> {
            hear(message);
            if (show(message).equals("a")) {
                throw new IllegalArgumentException("as the test wants");
            }
        });

        assertThat(nextHeard(2)).containsExactly("a", "b");
        context.close();
        assertThat(drain(queue)).containsExactly("a#2", "b#2");
    }

    @ParameterizedTest
    @ValueSource(ints = {Session.AUTO_ACKNOWLEDGE, Session.CLIENT_ACKNOWLEDGE, Session.DUPS_OK_ACKNOWLEDGE})
    void aListenerThatRecoversGetsItsMessageAgain(int mode) throws Exception {
        JMSContext context = factory.createContext(mode);
        send(queue, "a", "b");
        context.createConsumer(queue).setMessageListener(message -> {
            hear(message);
            if (show(message).equals("a")) {
                context.recover();
            }
        });

        assertThat(nextHeard(3)).containsExactly("a", "a#2", "b");
    }
}
