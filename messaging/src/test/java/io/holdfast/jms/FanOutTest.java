package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.model.Batch;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreProvider;
import io.holdfast.testkit.Poster;
import io.holdfast.testkit.Samples;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.Topic;
import jakarta.jms.XAJMSContext;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A topic's subscriptions multiply what a Batch writes, and no Batch may grow with that. */
class FanOutTest extends OnRiggedStore {
    private static final Topic TOPIC = OnContexts.TOPIC;
    private static final int SUBSCRIPTIONS = 20;
    private static final int PUBLISHES = 12;
    private static final String PROPERTY = "x".repeat(60_000);

    private final AtomicLong heaviest = new AtomicLong();

    private void subscribe(int subscriptions) {
        JMSContext context = start().factory.createContext();
        IntStream.range(0, subscriptions)
                .forEach(
                        i -> context.createSharedDurableConsumer(TOPIC, "s" + i).close());
    }

    private static void publish(JMSContext context, int from, int to) {
        IntStream.range(from, to)
                .forEach(
                        i -> context.createProducer().setProperty("p", PROPERTY).send(TOPIC, "m" + i));
    }

    @ParameterizedTest
    @CsvSource({"true,plain", "true,local", "true,xa", "false,local", "false,xa"})
    void everyCopyArrivesOnceAndInOrderInBatchesOfBoundedSize(boolean onStandby, String mode) throws Exception {
        subscribe(SUBSCRIPTIONS);
        store.rig("write", (call, arguments) -> {
            heaviest.accumulateAndGet(((Batch) arguments[1]).change().weight(), Math::max);
            return call.call();
        });
        try (TestNode standby = new TestNode(store.derby).awaitRole("STANDBY")) {
            HoldfastConnectionFactory factory = (onStandby ? standby : node).factory;
            if (onStandby) {
                store.hideInbox();
            }
            publishIn(mode, factory);
            publish(factory.createContext(), PUBLISHES, PUBLISHES + 1);
            store.unrig("inbox.read");

            await().atMost(Duration.ofMinutes(1)).until(() -> query("SELECT COUNT(*) FROM HF_INBOX") == 0);
        }

        assertThat(heaviest.get()).isLessThan(6L << 20);
        JMSContext context = node.factory.createContext(JMSContext.SESSION_TRANSACTED);
        for (int i = 0; i < SUBSCRIPTIONS; i++) {
            assertThat(OnContexts.rest(context.createSharedDurableConsumer(TOPIC, "s" + i)))
                    .isEqualTo(IntStream.rangeClosed(0, PUBLISHES)
                            .mapToObj(n -> "m" + n)
                            .toList());
        }
    }

    private static void publishIn(String mode, HoldfastConnectionFactory factory) throws XAException {
        if (mode.equals("xa")) {
            XAJMSContext context = factory.createXAContext();
            context.getXAResource().start(Samples.xid("tx"), XAResource.TMNOFLAGS);
            publish(context, 0, PUBLISHES);
            context.getXAResource().end(Samples.xid("tx"), XAResource.TMSUCCESS);
            context.getXAResource().prepare(Samples.xid("tx"));
            context.getXAResource().commit(Samples.xid("tx"), false);
        } else if (mode.equals("local")) {
            JMSContext context = factory.createContext(JMSContext.SESSION_TRANSACTED);
            publish(context, 0, PUBLISHES);
            context.commit();
        } else {
            publish(factory.createContext(), 0, PUBLISHES);
        }
    }

    @Test
    void oneMessageThatNoBatchCouldHoldIsRefusedOrFromAStandbyIsADeadLetter() throws Exception {
        try (Store other = StoreProvider.storeFor(Settings.of(store.derby))) {
            other.open();
            new Poster("w")
                    .post(
                            other,
                            InboxChange.merge(IntStream.range(0, 600)
                                    .mapToObj(i -> InboxChange.of(new InboxEntry.Subscribe(new Subscription(
                                            "id" + i,
                                            new Subscription.Key("", "s" + i),
                                            DestinationName.topic("news"),
                                            "",
                                            "",
                                            true,
                                            Subscription.State.ACTIVE))))
                                    .toList()));
        }
        start().awaitRole("MASTER");
        await().atMost(Duration.ofMinutes(1)).until(() -> query("SELECT COUNT(*) FROM HF_INBOX") == 0);
        // The master's memory follows its commits. After one more write, it has all 600 subscriptions.
        node.send("first");
        JMSProducer producer = node.factory.createContext().createProducer().setProperty("p", "x".repeat(240_000));

        JMSContext transaction = node.factory.createContext(JMSContext.SESSION_TRANSACTED);
        IntStream.range(0, 10).forEach(i -> transaction.createProducer().send(TOPIC, "small"));
        transaction.createProducer().setProperty("p", "x".repeat(240_000)).send(TOPIC, "late in a transaction");
        assertThatThrownBy(transaction::commit).hasMessageContaining("600 times");
        assertThatThrownBy(() -> producer.send(TOPIC, "refused"))
                .hasFieldOrPropertyWithValue("errorCode", "REJECTED")
                .hasMessageContaining("600 times");
        try (TestNode standby = new TestNode(store.derby).awaitRole("STANDBY")) {
            JMSContext posting = standby.factory.createContext(JMSContext.SESSION_TRANSACTED);
            posting.createProducer().send(TestNode.QUEUE, "beside it");
            posting.createProducer().setProperty("p", "x".repeat(240_000)).send(TOPIC, "posted");
            posting.commit();
        }

        assertThat(OnContexts.next(node.factory.createContext().createConsumer(new HoldfastQueue("DLQ"))))
                .isEqualTo("posted");
        assertThat(node.drain()).containsExactly("first", "beside it");
    }

    @ParameterizedTest(name = "on a standby: {0}")
    @ValueSource(booleans = {false, true})
    void aLargeTransactionIsNeitherOneBatchNorOneInboxRow(boolean onStandby) throws Exception {
        subscribe(2);
        AtomicLong mostAdds = new AtomicLong();
        AtomicLong largestRow = new AtomicLong();
        store.rig("write", (call, arguments) -> {
            Change change = ((Batch) arguments[1]).change();
            mostAdds.accumulateAndGet(change.adds().size(), Math::max);
            change.inbox()
                    .drained()
                    .forEach(row -> largestRow.accumulateAndGet(row.content().length(), Math::max));
            return call.call();
        });
        try (TestNode standby = new TestNode(store.derby).awaitRole("STANDBY")) {
            JMSContext context = (onStandby ? standby : node).factory.createContext(JMSContext.SESSION_TRANSACTED);
            publish(context, 0, 200);
            context.commit();
            await().atMost(Duration.ofMinutes(1)).until(() -> query("SELECT COUNT(*) FROM HF_INBOX") == 0);
        }

        assertThat(query("SELECT COUNT(*) FROM HF_MESSAGE")).isEqualTo(400);
        assertThat(mostAdds.get())
                .as("twice the 69 extra copies that make 4 MiB")
                .isLessThanOrEqualTo(138);
        assertThat(largestRow.get()).isBetween(1L << 19, 2L << 20);
    }
}
