package io.holdfast.jms;

import static io.holdfast.jms.TestNode.QUEUE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Order, paging and fairness. */
class DispatchTest extends OnNode {

    private List<String> sendBacklog(String prefix, int count, int priority) {
        List<String> texts = IntStream.range(0, count).mapToObj(i -> prefix + i).toList();
        try (JMSContext context = node.factory.createContext(JMSContext.SESSION_TRANSACTED)) {
            JMSProducer producer = context.createProducer().setPriority(priority);
            texts.forEach(text -> producer.send(QUEUE, text));
            context.commit();
        }
        return texts;
    }

    @ParameterizedTest(name = "after a restart: {0}")
    @ValueSource(booleans = {true, false})
    void aBacklogDeeperThanTheWindowComesOutByPriorityAndThenInOrder(boolean restart) {
        assertThat(node.drain()).isEmpty();
        List<String> low = sendBacklog("low", 1500, 1);
        List<String> high = sendBacklog("high", 1500, 8);
        if (restart) {
            node = node.restart();
        }

        assertThat(node.drain())
                .isEqualTo(Stream.concat(high.stream(), low.stream()).toList());
    }

    @Test
    @Tag(TestStores.SQL)
    void onlyAWindowOfABacklogIsLoadedAndFirstDeliveriesHaveNoWriteOfTheirOwn() throws Exception {
        sendBacklog("m", 5000, 4);
        node = node.restart();
        long batchesBefore = node.query("SELECT last_batch FROM HF_LEASE");
        MessageConsumer consumer = node.session(Session.CLIENT_ACKNOWLEDGE).createConsumer(QUEUE);

        for (int i = 0; i < 1000; i++) {
            assertThat(TestNode.next(consumer)).isEqualTo("m" + i);
        }

        assertThat(node.query("SELECT last_batch FROM HF_LEASE") - batchesBefore)
                .isBetween(1L, 8L);
        assertThat(node.query("SELECT horizon FROM HF_DESTINATION")).isBetween(1000L, 1600L);
    }

    @Test
    void anExpiredMessageIsDroppedAndHidesNothing() throws Exception {
        try (JMSContext context = node.factory.createContext(JMSContext.SESSION_TRANSACTED)) {
            JMSProducer producer = context.createProducer().setTimeToLive(1);
            IntStream.range(0, 2500).forEach(i -> producer.send(QUEUE, "stale"));
            context.commit();
        }
        long sentBy = System.currentTimeMillis();
        node.send("fresh");
        await().until(() -> System.currentTimeMillis() > sentBy + 1);

        assertThat(node.drain()).containsExactly("fresh");
        assertThat(node.count("HF_MESSAGE")).isZero();
    }

    @Test
    @Tag(TestStores.SQL)
    void concurrentProducersAndConsumersThatSometimesRollBackPassEachMessageOnce() throws Exception {
        int producers = 4;
        int each = 400;
        reconfigure("maxDeliveries", "1000");
        Collection<String> consumed = new ConcurrentLinkedQueue<>();
        List<Callable<Void>> jobs = new ArrayList<>();
        for (int p = 0; p < producers; p++) {
            int id = p;
            jobs.add(() -> {
                node.send(IntStream.range(0, each).mapToObj(i -> id + "-" + i).toArray(String[]::new));
                return null;
            });
            jobs.add(() -> consumeUntil(producers * each, consumed, new Random(id)));
        }
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            for (Future<Void> job : threads.invokeAll(jobs)) {
                job.get();
            }
        } finally {
            threads.shutdownNow();
        }

        assertThat(consumed).hasSize(producers * each).doesNotHaveDuplicates();
        assertThat(node.count("HF_MESSAGE")).isZero();
        assertThat(node.attribute("Epoch"))
                .as("no epoch was ended by a conflict")
                .isEqualTo(node.query("SELECT epoch FROM HF_LEASE"));
    }

    private Void consumeUntil(int total, Collection<String> consumed, Random random) {
        try (JMSContext context = node.factory.createContext(JMSContext.SESSION_TRANSACTED)) {
            JMSConsumer consumer = context.createConsumer(QUEUE);
            while (consumed.size() < total) {
                String text = consumer.receiveBody(String.class, 1 + random.nextInt(5));
                if (text != null && random.nextInt(10) == 0) {
                    context.rollback();
                } else if (text != null) {
                    context.commit();
                    consumed.add(text);
                }
            }
        }
        return null;
    }
}
