package io.holdfast.jms;

import static io.holdfast.testkit.Samples.xid;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.XAJMSContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GroupTest extends OnContexts {
    private void send(String... texts) {
        try (JMSContext context = context()) {
            Stream.of(texts)
                    .forEach(text -> context.createProducer()
                            .setProperty("JMSXGroupID", text.substring(0, 1))
                            .send(QUEUE, text));
        }
    }

    @Test
    void aGroupStaysWithItsConsumerUntilThatHasClosedAndItsWorkIsSettled() {
        send("a1", "a2", "b1", "a3");
        JMSContext first = transacted();
        JMSConsumer owner = first.createConsumer(QUEUE);
        JMSConsumer other = context().createConsumer(QUEUE);

        assertThat(next(owner)).isEqualTo("a1");
        first.commit();
        assertThat(rest(other)).containsExactly("b1");
        assertThat(next(owner)).isEqualTo("a2");
        owner.close();
        assertThat(rest(other)).isEmpty();
        first.rollback();

        assertThat(rest(other)).containsExactly("a2#2", "a3");
    }

    @Test
    void aMessageThatBacksOffHoldsUpItsOwnGroupAlone() {
        start("immediateRedeliveries", "0", "redeliveryDelayMillis", "1000");
        send("a1", "a2", "b1");
        JMSContext context = transacted();
        JMSConsumer consumer = context.createConsumer(QUEUE);
        assertThat(next(consumer)).isEqualTo("a1");

        context.rollback();

        assertThat(List.of(next(consumer), next(consumer), next(consumer))).containsExactly("b1", "a1#2", "a2");
    }

    @Test
    void aMessageInDoubtHoldsUpItsGroupUnderTheNextMaster() throws Exception {
        send("a1", "a2", "b1");
        XAJMSContext xa = node.factory.createXAContext();
        xa.getXAResource().start(xid("tx"), XAResource.TMNOFLAGS);
        assertThat(next(xa.createConsumer(QUEUE))).isEqualTo("a1");
        xa.getXAResource().end(xid("tx"), XAResource.TMSUCCESS);
        xa.getXAResource().prepare(xid("tx"));
        start();
        JMSConsumer consumer = context().createConsumer(QUEUE);

        assertThat(rest(consumer)).singleElement().asString().startsWith("b1");
        node.factory.createXAContext().getXAResource().rollback(xid("tx"));

        assertThat(rest(consumer)).map(text -> text.substring(0, 2)).containsExactly("a1", "a2");
    }

    /** Runs of one group are deeper than a window, so consumers must pass over them and come back. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void consumersThatRollBackCloseAndSelectKeepEachGroupInOrder(long seed) throws Exception {
        start(
                "maxDeliveries",
                "1000",
                "immediateRedeliveries",
                "1",
                "redeliveryDelayMillis",
                "1",
                "maxRedeliveryDelayMillis",
                "5");
        int total = 4000;
        Random random = new Random(seed);
        Map<String, List<Integer>> sent = new TreeMap<>();
        Map<String, List<Integer>> consumed = new ConcurrentHashMap<>();
        AtomicInteger left = new AtomicInteger(total);
        List<CompletableFuture<Void>> consumers = new ArrayList<>();
        try (JMSContext context = transacted()) {
            for (int n = 0; n < total; ) {
                int group = random.nextInt(12);
                for (int run = random.nextInt(40) == 0 ? 700 : 1 + random.nextInt(5);
                        run > 0 && n < total;
                        run--, n++) {
                    context.createProducer()
                            .setDeliveryMode(
                                    random.nextBoolean() ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT)
                            .setProperty("JMSXGroupID", "g" + group)
                            .setProperty("number", group)
                            .send(QUEUE, Integer.toString(n));
                    sent.computeIfAbsent("g" + group, key -> new ArrayList<>()).add(n);
                }
                context.commit();
                if (n > total / 2 && consumers.isEmpty()) {
                    for (String selector : List.of("", "", "number < 8", "number > 3")) {
                        Random own = new Random(random.nextLong());
                        consumers.add(CompletableFuture.runAsync(
                                () -> consume(selector, own, consumed, left), task -> new Thread(task).start()));
                    }
                }
            }
        }
        try {
            CompletableFuture.allOf(consumers.toArray(CompletableFuture<?>[]::new))
                    .get(90, TimeUnit.SECONDS);
        } finally {
            left.set(0);
        }

        assertThat(new TreeMap<>(consumed)).isEqualTo(sent);
    }

    private void consume(String selector, Random random, Map<String, List<Integer>> consumed, AtomicInteger left) {
        while (left.get() > 0) {
            try (JMSContext context = transacted()) {
                JMSConsumer consumer = context.createConsumer(QUEUE, selector);
                do {
                    List<Message> taken = Stream.generate(() -> consumer.receive(5))
                            .takeWhile(Objects::nonNull)
                            .limit(1 + random.nextInt(20))
                            .toList();
                    if (random.nextInt(5) == 0) {
                        context.rollback();
                        continue;
                    }
                    for (Message message : taken) {
                        consumed.computeIfAbsent(
                                        message.getStringProperty("JMSXGroupID"),
                                        key -> Collections.synchronizedList(new ArrayList<>()))
                                .add(Integer.valueOf(message.getBody(String.class)));
                    }
                    context.commit();
                    left.addAndGet(-taken.size());
                } while (left.get() > 0 && random.nextInt(15) > 0);
            } catch (JMSException e) {
                throw new AssertionError(e);
            }
        }
    }
}
