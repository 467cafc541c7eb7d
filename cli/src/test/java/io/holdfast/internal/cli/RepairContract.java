package io.holdfast.internal.cli;

import static io.holdfast.internal.cli.Traffic.DLQ;
import static io.holdfast.internal.cli.Traffic.NEWS;
import static io.holdfast.internal.cli.Traffic.ORDERS;
import static io.holdfast.internal.cli.Traffic.drain;
import static io.holdfast.internal.cli.Traffic.kill;
import static io.holdfast.internal.cli.Traffic.leaveInDoubt;
import static io.holdfast.internal.cli.Traffic.numbers;
import static io.holdfast.internal.cli.Traffic.send;
import static io.holdfast.internal.cli.Traffic.subscribe;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.jms.HoldfastQueue;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The commands that change messages, beside a live master. */
@Timeout(120)
abstract class RepairContract {
    private static final String LARGE = "x".repeat(100_000);

    @TempDir
    Path folder;

    Cli cli;
    HoldfastConnectionFactory node;

    abstract Cli emptyStore();

    @BeforeEach
    void startMaster() {
        cli = emptyStore();
        restart();
    }

    void restart() {
        stopMaster();
        node = cli.with("maxDeliveries", "1").startNode("shop-1");
    }

    @AfterEach
    void stopMaster() {
        if (node != null) {
            node.close();
        }
    }

    @Test
    void moveKeepsOrderAndIdsOverSeveralPages() throws JMSException {
        send(node, ORDERS, numbers(600));
        String firstId;
        try (JMSContext context = node.createContext()) {
            firstId = ((Message) context.createBrowser(ORDERS, "n = 50")
                            .getEnumeration()
                            .nextElement())
                    .getJMSMessageID();
        }

        assertThat(cli.output("move", "orders", "parked", "--selector", "n >= 50"))
                .contains("Moved 550 messages");

        assertThat(drain(node, ORDERS)).containsExactly(numbers(50));
        assertThat(cli.output("move", "parked", "orders", "--id", firstId)).contains("Moved 1 message ");
        assertThat(drain(node, ORDERS)).containsExactly("50");
        assertThat(drain(node, new HoldfastQueue("parked")))
                .isEqualTo(List.of(numbers(600)).subList(51, 600));
    }

    @Test
    void moveTakesLargeDelayedAndUnstoredMessages() {
        try (JMSContext context = node.createContext()) {
            context.createProducer().send(ORDERS, LARGE);
            context.createProducer()
                    .setDeliveryMode(DeliveryMode.NON_PERSISTENT)
                    .send(ORDERS, "loose");
            context.createProducer().setDeliveryDelay(3_600_000).send(ORDERS, "later");
        }

        assertThat(cli.output("move", "orders", "parked")).contains("Moved 3 messages");

        assertThat(drain(node, new HoldfastQueue("parked"))).containsExactly(LARGE, "loose");
        assertThat(cli.attempt("purge", "parked").err()).contains("This deletes 1 message ");
    }

    @Test
    void purgeLeavesWhatIsInDoubtOrBeingDelivered() throws XAException {
        send(node, ORDERS, "held", "out", "waiting");
        Xid xid = leaveInDoubt(node, "tx", "reply");
        try (JMSContext context = node.createContext(JMSContext.SESSION_TRANSACTED)) {
            assertThat(context.createConsumer(ORDERS).receiveBodyNoWait(String.class))
                    .isEqualTo("out");

            Cli.Result result = cli.attempt("purge", "orders", "--yes");

            assertThat(result.exitCode()).isEqualTo(ExitCode.PARTLY_DONE);
            assertThat(result.out()).contains("Deleted 1 message ", "Left 2 messages");
            assertThat(cli.attempt("remove", "orders", "--yes").out()).contains("The queue stays");
            context.commit();
        }
        node.createXAContext().getXAResource().commit(xid, false);
        assertThat(drain(node, ORDERS)).containsExactly("reply");
    }

    @Test
    void aConfirmationCoversOnlyWhatWasCounted() {
        send(node, ORDERS, "a", "b");
        Reader slowOperator = new java.io.FilterReader(new StringReader("yes\n")) {
            @Override
            public int read(char[] buffer, int offset, int length) throws IOException {
                send(node, ORDERS, "came meanwhile");
                return super.read(buffer, offset, length);
            }
        };

        assertThat(cli.attempt("purge", "orders").exitCode()).isEqualTo(ExitCode.NOT_CONFIRMED);
        assertThat(cli.attempt(new StringReader("\n"), Map.of(), "purge", "orders")
                        .exitCode())
                .isEqualTo(ExitCode.NOT_CONFIRMED);
        Cli.Result result = cli.attempt(slowOperator, Map.of(), "purge", "orders");

        assertThat(result.err()).contains("This deletes 2 messages from queue 'orders'. Go ahead?");
        assertThat(result.out()).contains("Deleted 2 messages");
        assertThat(drain(node, ORDERS)).containsExactly("came meanwhile");
    }

    @Test
    void deleteTakesOnlyWhatIsChosen() {
        send(node, ORDERS, "a", "b", "c");

        assertThat(cli.attempt("delete", "orders", "--yes").exitCode()).isEqualTo(ExitCode.WRONG_INPUT);
        assertThat(cli.attempt("delete", "orders", "--yes", "--selector", "").exitCode())
                .isEqualTo(ExitCode.WRONG_INPUT);
        assertThat(cli.attempt("delete", "Orders", "--yes", "--selector", "n = 0")
                        .exitCode())
                .isEqualTo(ExitCode.NOT_FOUND);
        assertThat(cli.output("delete", "orders", "--yes", "--selector", "n = 1"))
                .contains("Deleted 1 message ");

        assertThat(drain(node, ORDERS)).containsExactly("a", "c");
    }

    @Test
    void aPauseOutlastsARestartAndAWaitingConsumerGoesOnAfterIt() throws Exception {
        send(node, ORDERS, "a");
        cli.output("pause", "orders");
        send(node, ORDERS, "b");
        assertThat(drain(node, ORDERS)).isEmpty();
        restart();
        assertThat(drain(node, ORDERS)).isEmpty();
        List<Message> received = new CopyOnWriteArrayList<>();
        node.createContext().createConsumer(ORDERS).setMessageListener(received::add);

        cli.output("resume", "orders");

        await().until(() -> received.size() == 2);
        assertThat(received.get(0).getBody(String.class)).isEqualTo("a");
    }

    @Test
    void aTopicOrOneOfItsSubscriptionsCanBePaused() {
        subscribe(node, "one", "two");
        send(node, NEWS, "a");
        cli.output("pause", "news", "--topic");
        cli.output("pause", "one", "--subscription");
        assertThat(drain(node, "two")).isEmpty();

        cli.output("resume", "news", "--topic");

        assertThat(drain(node, "one")).isEmpty();
        assertThat(drain(node, "two")).containsExactly("a");
    }

    @Test
    void aRemovedQueueIsMadeAnewForAConsumerThatWaits() {
        send(node, ORDERS, "a", LARGE);
        List<Message> received = new CopyOnWriteArrayList<>();
        node.createContext().createConsumer(ORDERS, "n = 2").setMessageListener(received::add);

        assertThat(cli.attempt("remove", "orders").err()).contains("This removes queue 'orders' with 2 messages");
        assertThat(cli.output("remove", "orders", "--yes")).contains("Removed queue 'orders' with 2 messages");

        assertThat(cli.column("name", "queues")).doesNotContain("orders");
        send(node, ORDERS, "x", "y", "z");
        await().until(() -> received.size() == 1);
        assertThat(drain(node, ORDERS)).containsExactly("x", "y");
    }

    @Test
    void aSubscriptionIsRemovedUnlessItIsInUse() {
        subscribe(node, "one", "two", "three");
        send(node, NEWS, "a");
        try (JMSContext context = node.createContext()) {
            context.createSharedDurableConsumer(NEWS, "one");
            assertThat(cli.attempt("remove", "one", "--subscription", "--yes").err())
                    .contains("still has a consumer");
        }

        assertThat(cli.output("remove", "one", "--subscription", "--yes")).contains("with 1 message");
        assertThat(cli.column("name", "subscriptions")).containsExactly("three", "two");
        assertThat(cli.output("remove", "news", "--topic", "--yes")).contains("with 2 messages");
        assertThat(cli.column("name", "subscriptions")).isEmpty();
    }

    @Test
    void aDeadLetterGoesBackToItsOwnQueueOrSubscriptionAlone() throws JMSException {
        subscribe(node, "one", "two", "gone");
        send(node, NEWS, LARGE);
        send(node, ORDERS, "order");
        kill(node, 1, context -> context.createConsumer(ORDERS));
        kill(node, 1, context -> context.createSharedDurableConsumer(NEWS, "one"));
        kill(node, 1, context -> context.createSharedDurableConsumer(NEWS, "gone"));
        node.createContext().unsubscribe("gone");
        send(node, DLQ, "of no origin");

        Cli.Result result = cli.attempt("retry");

        assertThat(result.exitCode()).isEqualTo(ExitCode.PARTLY_DONE);
        assertThat(result.out()).contains("Took 2 messages back", "Left 2 messages");
        Message order = node.createContext().createConsumer(ORDERS).receiveNoWait();
        assertThat(order.getIntProperty("JMSXDeliveryCount")).isOne();
        assertThat(order.propertyExists("HoldfastReason")).isFalse();
        assertThat(drain(node, "one")).containsExactly(LARGE);
        assertThat(drain(node, "two")).containsExactly(LARGE);
        assertThat(drain(node, DLQ)).containsExactly(LARGE, "of no origin");
    }

    @Test
    void aMoveBesideConsumersLosesAndRepeatsNothing() {
        send(node, ORDERS, numbers(1500));
        // Behind a journal, a queue that is emptied before its first checkpoint has never been in the database.
        await().until(() -> cli.column("name", "queues").contains("orders"));
        List<String> consumed = new CopyOnWriteArrayList<>();
        try (JMSContext context = node.createContext()) {
            JMSConsumer consumer = context.createConsumer(ORDERS);
            CompletableFuture<Cli.Result> move =
                    CompletableFuture.supplyAsync(() -> cli.attempt("move", "orders", "parked"));
            while (!move.isDone()) {
                Optional.ofNullable(consumer.receiveBody(String.class, 5)).ifPresent(consumed::add);
            }
            assertThat(move.join().exitCode()).isIn(ExitCode.DONE, ExitCode.PARTLY_DONE);
        }

        consumed.addAll(drain(node, ORDERS));
        consumed.addAll(drain(node, new HoldfastQueue("parked")));
        assertThat(consumed.stream().sorted(Comparator.comparingInt(Integer::parseInt)))
                .containsExactly(numbers(1500));
    }

    @Test
    void withNoNodeTheCommandStandsInAndLetsNothingExpire() {
        send(node, ORDERS, "a", "b");
        long sent = System.currentTimeMillis();
        node.createContext().createProducer().setTimeToLive(1500).send(new HoldfastQueue("short"), "expires");
        node.close();
        await().until(() -> System.currentTimeMillis() - sent > 2000);

        assertThat(cli.output("move", "orders", "parked")).contains("Moved 2 messages");

        assertThat(cli.column("body", "browse", "parked")).containsExactly("a", "b");
        assertThat(cli.column("body", "browse", "short")).containsExactly("expires");
        assertThat(cli.output("status")).containsPattern("Master: +none");
    }
}
