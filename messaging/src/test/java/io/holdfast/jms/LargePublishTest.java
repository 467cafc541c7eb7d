package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.model.Body;
import io.holdfast.testkit.Samples;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Topic;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A subscriber that is not durable needs a large body read back from the store. That is no work for the writer. */
class LargePublishTest extends OnRiggedStore {
    private static final Topic NEWS = new HoldfastTopic("news");
    private static final byte[] LARGE =
            Samples.randomBytes(Body.MAX_CARRIED_BYTES + 1).array();

    private Set<String> threadsThatCall(String method) {
        Set<String> threads = ConcurrentHashMap.newKeySet();
        store.rig(method, (call, arguments) -> {
            threads.add(Thread.currentThread().getName());
            return call.call();
        });
        return threads;
    }

    private void publish() {
        try (JMSContext context = node.factory.createContext()) {
            context.createProducer().send(NEWS, LARGE);
        }
    }

    @Test
    void itReachesTheSubscriberWholeAndTheWriterReadsNoBody() {
        Set<String> readers = threadsThatCall("read");
        Set<String> writers = threadsThatCall("write");
        try (JMSContext context = start().factory.createContext()) {
            JMSConsumer subscriber = context.createConsumer(NEWS);

            publish();

            assertThat(subscriber.receiveBody(byte[].class, TestNode.TIMEOUT_MILLIS))
                    .isEqualTo(LARGE);
        }
        assertThat(writers).containsExactly("holdfast-writer");
        assertThat(readers).isNotEmpty().doesNotContainAnyElementsOf(writers);
    }

    @Test
    void aBodyThatABatchCanCarryIsNeitherStoredBeforehandNorReadBack() {
        Set<String> stagers = threadsThatCall("stage");
        Set<String> readers = threadsThatCall("read");
        byte[] body = Samples.randomBytes(1 << 20).array();
        try (JMSContext context = start().factory.createContext()) {
            List<JMSConsumer> subscribers =
                    List.of(context.createConsumer(NEWS), context.createSharedDurableConsumer(NEWS, "durable"));
            context.createProducer().send(NEWS, "first");
            subscribers.forEach(subscriber ->
                    assertThat(subscriber.receive(TestNode.TIMEOUT_MILLIS)).isNotNull());

            context.createProducer().send(NEWS, body);

            subscribers.forEach(subscriber -> assertThat(subscriber.receiveBody(byte[].class, TestNode.TIMEOUT_MILLIS))
                    .isEqualTo(body));
        }
        assertThat(stagers).isEmpty();
        assertThat(readers).isEmpty();
    }

    @Test
    void aTransactionKeepsNoLargeBodyThatItHasReceived() {
        byte[] body = new byte[1 << 20];
        try (JMSContext sending = start().factory.createContext();
                JMSContext receiving = node.factory.createContext(JMSContext.SESSION_TRANSACTED)) {
            JMSConsumer consumer = receiving.createConsumer(TestNode.QUEUE);

            // More than a transaction may hold in memory.
            for (int mebibytes = 0; mebibytes < 132; mebibytes++) {
                sending.createProducer().send(TestNode.QUEUE, body);
                assertThat(consumer.receiveBody(byte[].class, TestNode.TIMEOUT_MILLIS))
                        .hasSameSizeAs(body);
            }
            receiving.commit();
        }

        assertThat(node.drain()).isEmpty();
    }

    @Test
    void aReadOfItsBodyThatHangsHoldsUpNoOtherQueue() {
        try (JMSContext context = start().factory.createContext()) {
            JMSConsumer subscriber = context.createConsumer(NEWS);
            RiggedStore.Gate read = store.hold("read");
            CompletableFuture<Void> published = CompletableFuture.runAsync(this::publish);
            read.awaitCall();

            node.send("meanwhile");
            assertThat(node.drain()).containsExactly("meanwhile");
            assertThat(published).isNotDone();

            read.open();
            published.join();
            assertThat(subscriber.receiveBody(byte[].class, TestNode.TIMEOUT_MILLIS))
                    .isEqualTo(LARGE);
        }
    }

    @Test
    void aSubscriberThatComesWhileThePublishWaitsForTheWriterGetsItWhole() {
        try (JMSContext context = start().factory.createContext()) {
            RiggedStore.Gate write = store.hold("write");
            CompletableFuture<Void> before = CompletableFuture.runAsync(() -> node.send("before"));
            write.awaitCall();
            JMSContext publisher = node.factory.createContext(JMSContext.SESSION_TRANSACTED);
            publisher.createProducer().send(NEWS, "small").send(NEWS, LARGE);
            Thread committer = new Thread(publisher::commit);
            committer.start();
            await().until(() -> Stream.of(committer.getStackTrace())
                    .anyMatch(frame -> frame.getMethodName().equals("awaitWrite")));

            JMSConsumer subscriber = context.createConsumer(NEWS);
            write.open();

            before.join();
            assertThat(subscriber.receiveBody(String.class, TestNode.TIMEOUT_MILLIS))
                    .isEqualTo("small");
            assertThat(subscriber.receiveBody(byte[].class, TestNode.TIMEOUT_MILLIS))
                    .isEqualTo(LARGE);
        }
    }

    @Test
    void aPublishWhoseBodyIsReadTooLateDoesNotFollowTheNextMessage() {
        try (JMSContext context = start("callTimeoutMillis", "1000").factory.createContext()) {
            JMSConsumer subscriber = context.createConsumer(NEWS);
            RiggedStore.Gate read = store.hold("read");
            assertThatThrownBy(this::publish).isInstanceOf(JMSRuntimeException.class);
            context.createProducer().send(NEWS, "next");

            read.open();
            byte[] last = Samples.randomBytes(Body.MAX_CARRIED_BYTES + 2).array();
            context.createProducer().send(NEWS, last);

            assertThat(subscriber.receiveBody(String.class, TestNode.TIMEOUT_MILLIS))
                    .isEqualTo("next");
            assertThat(subscriber.receiveBody(byte[].class, TestNode.TIMEOUT_MILLIS))
                    .isEqualTo(last);
        }
    }
}
