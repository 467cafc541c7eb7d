package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.ResourceAllocationRuntimeException;
import jakarta.jms.TemporaryQueue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code memoryLimit}, {@code tempLimit} and {@code storeLimit}, and the batch window. */
class LimitTest extends OnContexts {
    private static final String FILLER = ".".repeat(2000);

    @TempDir
    Path temp;

    private JMSProducer startNonPersistent(String... more) {
        start(Stream.concat(Stream.of("memoryLimit", "64KiB", "tempDirectory", temp.toString()), Stream.of(more))
                .toArray(String[]::new));
        return context().createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    }

    private static int sendUntilRefused(JMSProducer producer, String limit) {
        AtomicInteger sent = new AtomicInteger();
        assertThatThrownBy(() -> {
                    for (; sent.get() < 20_000; sent.incrementAndGet()) {
                        producer.send(QUEUE, FILLER);
                    }
                })
                .isInstanceOf(ResourceAllocationRuntimeException.class)
                .hasMessageContaining(limit);
        return sent.get();
    }

    @Test
    void messagesPastTheMemoryLimitSpillAndComeBackInOrderAndTheFilesGoWithTheNode() throws SQLException {
        JMSProducer nonPersistent = startNonPersistent();
        List<String> sent = IntStream.range(0, 700)
                .mapToObj(i -> i + (i % 100 == 99 ? FILLER.repeat(50) : FILLER))
                .toList();
        sent.forEach(text -> nonPersistent.send(QUEUE, text));
        nonPersistent.setPriority(9).send(QUEUE, "urgent");
        assertThat(temp).isDirectoryRecursivelyContaining("glob:**.log");
        assertThat(count("HF_MESSAGE")).isZero();

        JMSContext context = transacted();
        JMSConsumer consumer = context.createConsumer(QUEUE);
        assertThat(next(consumer)).isEqualTo("urgent");
        context.rollback();
        assertThat(next(consumer)).isEqualTo("urgent#2");
        assertThat(rest(consumer)).isEqualTo(sent);
        context.commit();

        assertThat(node.drain()).isEmpty();
        node.close();
        assertThat(temp).isEmptyDirectory();
    }

    @Test
    void aStartDeletesTheFilesThatACrashLeft() throws Exception {
        JMSProducer nonPersistent = startNonPersistent("nodeName", "twice");
        IntStream.range(0, 100).forEach(i -> nonPersistent.send(QUEUE, FILLER));
        Path inUse;
        try (Stream<Path> folders = Files.list(temp)) {
            inUse = folders.findFirst().orElseThrow();
        }
        Path left = Files.createDirectory(Path.of(inUse + "0"));
        Files.copy(inUse.resolve("0000000001.log"), left.resolve("0000000001.log"));

        startNonPersistent("nodeName", "twice");

        await().until(() -> Files.notExists(left));
    }

    @Test
    void spilledMessagesFallDueAndReachSubscribers() {
        JMSProducer nonPersistent = startNonPersistent();
        JMSConsumer subscriber = context().createConsumer(TOPIC);
        IntStream.range(0, 100).forEach(i -> nonPersistent.send(TOPIC, FILLER));
        nonPersistent.setDeliveryDelay(50).send(QUEUE, "delayed" + FILLER.repeat(20));

        assertThat(next(context().createConsumer(QUEUE))).isEqualTo("delayed" + FILLER.repeat(20));
        assertThat(rest(subscriber)).hasSize(100).containsOnly(FILLER);
    }

    @Test
    void atTheTempLimitProducersAreRefusedAndConsumersGoOn() {
        JMSProducer nonPersistent = startNonPersistent("tempLimit", "256KiB", "limitWaitMillis", "50");

        int sent = sendUntilRefused(nonPersistent, "tempLimit");

        assertThat(sent).isBetween(120, 170);
        node.send("persistent");
        assertThat(node.drain()).hasSize(sent + 1);
        nonPersistent.send(QUEUE, "again");
        assertThat(node.drain()).containsExactly("again");
    }

    @Test
    void aTempDirectoryThatCannotBeWrittenLosesNothing() throws IOException {
        JMSProducer nonPersistent = startNonPersistent(
                "tempDirectory", Files.createFile(temp.resolve("file")).toString(), "limitWaitMillis", "0");

        int sent = sendUntilRefused(nonPersistent, "cannot be written");

        assertThat(node.drain()).hasSize(sent);
    }

    @Test
    void atTheStoreLimitProducersAreRefusedAfterARestartTooAndConsumersThatAlsoSendGoOn() {
        start("storeLimit", "128KiB", "limitWaitMillis", "200");
        int sent = sendUntilRefused(context().createProducer(), "storeLimit");
        assertThat(sent).isBetween(50, 66);
        start("storeLimit", "100KiB", "limitWaitMillis", "0");
        assertThat(sendUntilRefused(context().createProducer(), "storeLimit")).isZero();

        JMSContext relay = transacted();
        next(relay.createConsumer(QUEUE));
        relay.createProducer().send(QUEUE, "relayed");
        relay.commit();
        relay.close();

        assertThat(node.drain()).hasSize(sent).endsWith("relayed");
    }

    @Test
    void aProducerThatWaitsGoesOnWhenConsumersMakeRoom() throws Exception {
        start("storeLimit", "64KiB", "limitWaitMillis", "60000");
        node.send(FILLER.repeat(50));
        FutureTask<Void> sending = new FutureTask<>(() -> node.send("waited"), null);
        Thread producer = new Thread(sending);
        producer.start();
        await().until(() -> Stream.of(producer.getStackTrace())
                .anyMatch(frame -> frame.getMethodName().equals("awaitRoom")));
        JMSConsumer consumer = context().createConsumer(QUEUE);

        assertThat(next(consumer)).hasSize(100_000);

        sending.get();
        assertThat(next(consumer)).isEqualTo("waited");
    }

    @Test
    void sendsInABatchWindowReturnTogetherOnceThereAreEnough() throws Exception {
        start("batchMessages", "3", "batchMillis", "10000", "callTimeoutMillis", "60000")
                .awaitRole("MASTER");
        List<CompletableFuture<Void>> early = Stream.of("a", "b")
                .map(text -> CompletableFuture.runAsync(() -> node.send(text), task -> new Thread(task).start()))
                .toList();
        await().during(Duration.ofMillis(300)).until(() -> early.stream().noneMatch(CompletableFuture::isDone));

        node.send("c");

        assertThat(count("HF_MESSAGE")).isEqualTo(3);
        early.forEach(CompletableFuture::join);
    }

    @Test
    @Tag(TestStores.SQL)
    void whatAStandbySendsIsStoredWhenTheMastersMemoryIsFull() {
        startNonPersistent("tempLimit", "0", "limitWaitMillis", "0");
        JMSContext asking = context();
        TemporaryQueue replies = asking.createTemporaryQueue();
        node.awaitRole("MASTER");
        List<String> sent = IntStream.range(0, 200).mapToObj(i -> i + FILLER).toList();

        try (TestNode standby = new TestNode(store, "nodeName", "standby").awaitRole("STANDBY")) {
            JMSProducer producer =
                    standby.factory.createContext().createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
            sent.forEach(text -> producer.send(QUEUE, text));
            await().until(() -> count("HF_INBOX") == 0);
            producer.send(QUEUE, "stored").send(replies, "reply");

            Message letter = context().createConsumer(new HoldfastQueue("DLQ")).receive(TestNode.TIMEOUT_MILLIS);
            assertThat(TestNode.show(letter)).isEqualTo("reply");
        }

        assertThat(node.drain())
                .startsWith(sent.toArray(String[]::new))
                .endsWith("stored")
                .hasSize(sent.size() + 1);
    }

    @Test
    @Tag(TestStores.SQL)
    void atTheStoreLimitAStandbySendsOnlyToTemporaryDestinations() {
        start("storeLimit", "128KiB", "limitWaitMillis", "200");
        sendUntilRefused(context().createProducer(), "storeLimit");
        JMSContext asking = context();
        TemporaryQueue replies = asking.createTemporaryQueue();

        try (TestNode standby =
                new TestNode(store, "storeLimit", "100KiB", "limitWaitMillis", "0").awaitRole("STANDBY")) {
            JMSProducer producer =
                    standby.factory.createContext().createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);

            assertThatThrownBy(() -> producer.send(QUEUE, "refused")).hasMessageContaining("storeLimit");
            producer.send(replies, "reply");
        }

        assertThat(next(asking.createConsumer(replies))).isEqualTo("reply");
    }
}
