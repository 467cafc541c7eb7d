package io.holdfast.jms;

import static io.holdfast.jms.OnContexts.next;
import static io.holdfast.jms.OnContexts.rest;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Consumers on several nodes compete for one queue. */
abstract class SharedQueueContract extends OnCluster {
    private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();

    SharedQueueContract(Map<String, String> store) {
        super(store);
    }

    /** No listener returns until all three have a message, so each node must do a third of the work. */
    @Test
    void threeNodesWorkAtOnceAndGetEachMessageOnce() throws InterruptedException {
        List<TestNode> nodes = List.of(master(), standby(), standby());
        CyclicBarrier allBusy = new CyclicBarrier(nodes.size());
        for (TestNode node : nodes) {
            context(node).createConsumer(QUEUE).setMessageListener(message -> {
                assertDoesNotThrow(() -> allBusy.await(TestNode.TIMEOUT_MILLIS, TimeUnit.MILLISECONDS));
                heard.add(TestNode.show(message));
            });
        }

        sendAll(nodes.get(1), numbered(45));

        assertThat(take(heard, 45)).containsExactlyInAnyOrderElementsOf(numbered(45));
        soon().until(() -> nodes.get(0).count("HF_MESSAGE") == 0);
    }

    @Test
    void consumersThatAreIdleOrBusyKeepNothingFromTheOthers() throws InterruptedException {
        TestNode master = master();
        TestNode standby = standby();
        JMSConsumer idle = context(standby).createConsumer(QUEUE);
        for (int i = 0; i < 4; i++) {
            assertThat(idle.receive(1)).isNull();
        }
        sendAll(master, numbered(20));
        JMSContext busy = transacted(standby);
        heard.add(next(busy.createConsumer(QUEUE)));

        heard.addAll(take(context(master).createConsumer(QUEUE), 19));

        assertThat(take(heard, 20)).containsExactlyInAnyOrderElementsOf(numbered(20));
    }

    @ParameterizedTest
    @ValueSource(strings = {"stalls", "closes", "rolls back", "stops its node"})
    void whatWasOnlyPrefetchedGoesToOthersUnflaggedWhenItsConsumer(String ending) throws SQLException {
        TestNode master = master();
        TestNode standby = standby();
        List<String> texts = numbered(300);
        sendAll(master, texts);
        JMSContext context = transacted(standby);
        JMSConsumer consumer = context.createConsumer(QUEUE);
        List<String> shown = new ArrayList<>();
        // The table has a row for each message that is out, so more rows than were shown prove a prefetch.
        do {
            shown.addAll(take(consumer, 20));
        } while (master.count("HF_GRANT WHERE seq > 0") <= shown.size());
        assertThat(shown).isEqualTo(texts.subList(0, shown.size()));

        switch (ending) {
            case "closes" -> consumer.close();
            case "rolls back" -> context.rollback();
            case "stops its node" -> standby.close();
            default -> {}
        }

        List<String> expected = new ArrayList<>(texts.subList(shown.size(), texts.size()));
        if (ending.equals("rolls back") || ending.equals("stops its node")) {
            shown.forEach(text -> expected.add(text + "#2"));
        }
        assertThat(take(transacted(master).createConsumer(QUEUE), expected.size()))
                .containsExactlyInAnyOrderElementsOf(expected);
        assertThat(master.drain()).isEmpty();
    }

    /** A text's first letter is its group. */
    private static void sendInGroups(TestNode node, List<String> texts) {
        try (JMSContext context = transacted(node)) {
            texts.forEach(text -> context.createProducer()
                    .setProperty("JMSXGroupID", text.substring(0, 1))
                    .send(QUEUE, text));
            context.commit();
        }
    }

    @Test
    void aGroupStaysWithItsConsumerUntilThatHasClosedAndItsWorkIsSettled() {
        sendInGroups(master(), List.of("a1", "a2", "b1", "a3"));
        JMSContext first = transacted(standby());
        JMSConsumer owner = first.createConsumer(QUEUE);
        JMSConsumer other = context(standby()).createConsumer(QUEUE);

        assertThat(next(owner)).isEqualTo("a1");
        first.commit();
        assertThat(rest(other)).containsExactly("b1");
        assertThat(next(owner)).isEqualTo("a2");
        owner.close();
        assertThat(rest(other)).isEmpty();
        first.rollback();

        assertThat(take(other, 2)).containsExactly("a2#2", "a3");
    }

    @Test
    void groupsKeepTheirOrderWhileConsumersOnThreeNodesRollBackAndClose() throws Exception {
        store.putAll(Map.of("maxDeliveries", "1000", "redeliveryDelayMillis", "1", "maxRedeliveryDelayMillis", "5"));
        List<TestNode> nodes = List.of(master(), standby(), standby());
        List<String> texts = IntStream.range(0, 120)
                .mapToObj(i -> "abcdef".charAt(i % 6) + "" + i)
                .toList();
        sendInGroups(nodes.get(1), texts);

        List<CompletableFuture<Void>> consumers = nodes.stream()
                .map(node -> CompletableFuture.runAsync(
                        () -> consumeFitfully(node, new Random(nodes.indexOf(node)), texts.size()),
                        task -> new Thread(task).start()))
                .toList();
        for (CompletableFuture<Void> consumer : consumers) {
            consumer.get();
        }

        assertThat(byGroup(uncounted(List.copyOf(heard)))).isEqualTo(byGroup(texts));
    }

    private void consumeFitfully(TestNode node, Random random, int total) {
        while (heard.size() < total) {
            try (JMSContext context = transacted(node)) {
                JMSConsumer consumer = context.createConsumer(QUEUE);
                do {
                    List<String> taken = Stream.generate(() -> consumer.receive(20))
                            .takeWhile(Objects::nonNull)
                            .limit(1 + random.nextInt(3))
                            .map(TestNode::show)
                            .toList();
                    if (random.nextInt(4) == 0) {
                        context.rollback();
                    } else {
                        heard.addAll(taken);
                        context.commit();
                    }
                } while (random.nextInt(3) > 0);
            }
        }
    }

    private static Map<Character, List<String>> byGroup(List<String> texts) {
        return texts.stream().collect(Collectors.groupingBy(text -> text.charAt(0)));
    }

    @Test
    void anExclusiveQueueHasOneConsumerAtATimeAndFailsOverInOrder() {
        store.putAll(Map.of("policies.one.destinations", "orders", "policies.one.exclusive", "true"));
        TestNode master = master();
        TestNode first = standby();
        master.send("a", "b", "c", "d");
        JMSContext context = transacted(first);
        JMSConsumer owner = context.createConsumer(QUEUE);
        JMSConsumer second = context(standby()).createConsumer(QUEUE);

        assertThat(next(owner)).isEqualTo("a");
        context.commit();
        assertThat(rest(second)).isEmpty();
        assertThat(master.drain()).isEmpty();
        assertThat(next(owner)).isEqualTo("b");
        first.close();
        assertThat(take(second, 2)).containsExactly("b#2", "c");
        assertThat(master.drain()).isEmpty();
        second.close();

        assertThat(next(context(master).createConsumer(QUEUE))).isEqualTo("d");
    }

    @Test
    void anExclusiveConsumerInTheMiddleOfItsWorkKeepsItsQueueUnderTheNextMaster() {
        store.put("exclusive", "true");
        TestNode former = master();
        former.send("a", "b");
        JMSContext context = transacted(standby("canBeMaster", "false"));
        JMSConsumer owner = context.createConsumer(QUEUE);
        assertThat(next(owner)).isEqualTo("a");

        former.close();

        assertThat(rest(context(master()).createConsumer(QUEUE))).isEmpty();
        assertThat(next(owner)).isEqualTo("b");
        context.commit();
    }
}
