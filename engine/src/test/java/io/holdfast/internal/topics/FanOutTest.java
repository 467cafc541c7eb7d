package io.holdfast.internal.topics;

import static io.holdfast.internal.topics.Subscriptions.NEWS;
import static io.holdfast.internal.topics.Subscriptions.many;
import static io.holdfast.internal.topics.Subscriptions.named;
import static io.holdfast.internal.topics.Subscriptions.subscriber;
import static io.holdfast.internal.topics.Subscriptions.subscription;
import static io.holdfast.testkit.Samples.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.internal.message.Messages;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.Subscription;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FanOutTest {
    private static final Body SMALL = new Body.Inline(Bytes.utf8("body"));

    private final LocalDestinations local = new LocalDestinations();

    private boolean memoryIsFull;

    private FanOut fanOut(List<Subscription> durable) {
        return new FanOut(new SubscriptionRegistry(() -> durable), local, () -> memoryIsFull);
    }

    private static Change.Add add(DestinationName destination, int priority, Body body) throws JMSException {
        Messages messages = new Messages(List.of());
        Message message = messages.plain();
        message.setJMSPriority(priority);
        Bytes headers = Bytes.wrap(messages.encode(message).headers());
        return new Change.Add(destination, new Envelope("ID:1", priority, 1, 0, 0, null, headers, body));
    }

    private static Change.Add publish(int priority) throws JMSException {
        return add(NEWS, priority, SMALL);
    }

    private static Change.Add nonPersistent(Change.Add add) {
        return add.with(add.envelope().nonPersistent(SMALL));
    }

    private static Change.Add withHeaderBytes(int bytes) throws JMSException {
        Change.Add add = publish(4);
        return add.with(add.envelope().with(Bytes.wrap(new byte[bytes]), SMALL));
    }

    private static Change adding(Change.Add... adds) {
        return Change.of(List.of(adds), List.of());
    }

    @Test
    void aMessageGoesToEachSubscriptionOfItsTopicWhoseSelectorMatches() throws JMSException {
        Subscription all = named("all");
        Subscription urgent = subscription("urgent", NEWS, "JMSPriority > 4", "");
        List<Subscription> durable =
                List.of(all, urgent, subscription("elsewhere", DestinationName.topic("sport"), "", ""));
        Subscriber calm = subscriber("calm", "JMSPriority <= 4");
        local.subscribe(calm);

        assertThat(fanOut(durable).queuesOf(publish(9), DurableSubscriptions.of(durable)))
                .containsExactly(all.queue(), urgent.queue());
        assertThat(fanOut(durable).queuesOf(publish(4), DurableSubscriptions.of(durable)))
                .containsExactly(all.queue(), calm.queue());
    }

    @ParameterizedTest
    @CsvSource({"me, me, 0", "me, you, 1", "me, '', 1", "'', '', 1"})
    void noLocalLeavesOutOnlyItsOwnPublishersMessages(String ignored, String publisher, int copies)
            throws JMSException {
        List<Subscription> durable = List.of(subscription("s", NEWS, "", ignored));
        Change.Add add = new Change.Add(NEWS, publish(4).envelope(), publisher, "", 0, 0);

        assertThat(fanOut(durable).queuesOf(add, DurableSubscriptions.of(durable)))
                .hasSize(copies);
    }

    @Test
    void aBatchTakes4096CopiesBeyondEachMessagesFirst() throws JMSException {
        FanOut fanOut = fanOut(many(1025, ""));

        assertThat(fanOut.fits(adding(publish(1), publish(2), publish(3), publish(4))))
                .isTrue();
        assertThat(fanOut.fits(adding(publish(1), publish(2), publish(3), publish(4), publish(5))))
                .isFalse();
    }

    @Test
    void copiesThatMemoryCannotTakeCountAsStored() throws JMSException {
        FanOut fanOut = fanOut(many(1025, ""));
        Change.Add one = nonPersistent(publish(4));
        Change five = adding(one, one, one, one, one);
        assertThat(fanOut.fits(five)).isTrue();

        memoryIsFull = true;

        assertThat(fanOut.fits(five)).isFalse();
    }

    @Test
    void aSplitKeepsEachTopicsOrderAndHoldsNoQueueBack() throws JMSException {
        Change.Add toQueue = add(ORDERS, 4, SMALL);
        Change.Add weightless = nonPersistent(publish(4));

        FanOut.Split split =
                fanOut(many(2049, "")).split(adding(publish(1), publish(2), publish(3), toQueue, weightless), true);

        assertThat(split.now()).containsExactly(publish(1), publish(2), toQueue);
        assertThat(split.later()).containsExactly(publish(3), weightless);
    }

    @Test
    void aMessageWithTooManyCopiesForABatchGoesAloneWhenOneIsOwed() throws JMSException {
        FanOut fanOut = fanOut(many(4098, ""));
        Change.Add toQueue = add(ORDERS, 4, SMALL);
        Change change = adding(toQueue, publish(1), publish(2));

        assertThat(fanOut.split(change, false).now()).containsExactly(toQueue);
        assertThat(fanOut.split(change, true).now()).containsExactly(toQueue, publish(1));
    }

    @Test
    void onlyCopiesThatAreStoredCount() throws JMSException {
        FanOut fanOut = fanOut(many(18, "JMSPriority = 9"));
        local.subscribe(subscriber("local", ""));
        Change.Add[] unwanted = Collections.nCopies(300, publish(4)).toArray(Change.Add[]::new);

        assertThat(fanOut.fits(adding(unwanted))).isTrue();
        assertThat(fanOut.split(Change.of(Collections.nCopies(300, publish(9)), List.of()), false)
                        .now())
                .hasSize(4096 / 17);
        assertThat(fanOut.fits(Change.of(Collections.nCopies(300, nonPersistent(publish(9))), List.of())))
                .isTrue();
    }

    @Test
    void largeHeadersCountByTheirBytes() throws JMSException {
        assertThat(fanOut(many(17, "")).fits(adding(withHeaderBytes(256 << 10))))
                .isTrue();
        assertThat(fanOut(many(18, "")).fits(adding(withHeaderBytes(256 << 10))))
                .isFalse();
    }

    @Test
    void subscriptionsThatTheSameBatchMakesCountToo() throws JMSException {
        FanOut fanOut = fanOut(many(17, ""));
        Change publish = adding(withHeaderBytes(256 << 10));
        Change posted = Change.draining(InboxRow.of("b/1", 1, new InboxEntry.Subscribe(named("new"))));
        Change other = Change.draining(InboxRow.of("b/1", 1, InboxEntry.Send.FLUSH));

        assertThat(fanOut.fits(Change.merge(List.of(publish, Change.recording(named("new"))))))
                .isFalse();
        assertThat(fanOut.fits(Change.merge(List.of(publish, posted)))).isFalse();
        assertThat(fanOut.fits(Change.merge(List.of(publish, other)))).isTrue();
    }

    @Test
    void aLargeBodyCountsOnlyIfItMustBeReadBack() throws JMSException {
        FanOut fanOut = fanOut(many(2, ""));
        Change publish = adding(add(NEWS, 4, new Body.Staged("large", 4 << 20)));
        assertThat(fanOut.fits(publish)).isTrue();

        local.subscribe(subscriber("local", ""));

        assertThat(fanOut.fits(publish)).isFalse();
    }

    @Test
    void aLargeInboxRowMayAddAsMuchAsItWeighs() throws JMSException {
        InboxEntry send = new InboxEntry.Send(List.of(withHeaderBytes(256 << 10)));
        Change draining = Change.draining(new InboxRow("b/1", 1, send, Bytes.wrap(new byte[5 << 20])));

        assertThat(fanOut(many(21, "")).fits(draining)).isTrue();
        assertThat(fanOut(many(22, "")).fits(draining)).isFalse();
    }

    @Test
    void aMessageWhoseCopiesWouldPass128MiBIsRefused() throws JMSException {
        Change.Add heavy = withHeaderBytes(256 << 10);

        assertThat(fanOut(many(512, "")).refusalOf(heavy)).isEmpty();
        assertThat(fanOut(many(513, "")).refusalOf(heavy).orElseThrow())
                .contains("topic 'news'", "513 times", "128 MiB");
        assertThat(fanOut(many(513, "")).refusalOf(nonPersistent(heavy))).isEmpty();
    }

    @Test
    void subscriptionsThatDoNotWantAMessageDoNotGetItRefused() throws JMSException {
        List<Subscription> deaf = IntStream.range(0, 513)
                .mapToObj(i -> subscription("s" + i, NEWS, "", "me"))
                .toList();

        assertThat(fanOut(deaf)
                        .refusalOf(
                                new Change.Add(NEWS, withHeaderBytes(256 << 10).envelope(), "me", "", 0, 0)))
                .isEmpty();
    }

    @Test
    void onlyAPublishNeedsTheStoreToBeUp() throws JMSException {
        StoreException outage = new StoreException(StoreException.Kind.UNAVAILABLE, "The store is down");
        FanOut fanOut = new FanOut(
                new SubscriptionRegistry(() -> {
                    throw outage;
                }),
                local,
                () -> false);
        Change publish = adding(publish(4));

        assertThat(fanOut.fits(adding(add(ORDERS, 4, SMALL)))).isTrue();
        assertThat(fanOut.refusalOf(add(ORDERS, 4, SMALL))).isEmpty();
        assertThatThrownBy(() -> fanOut.fits(publish)).isSameAs(outage);
    }

    @Test
    void aDamagedSubscriptionIsLeftForTheRouterToReport() throws JMSException {
        FanOut fanOut = fanOut(many(1, "not a selector ("));

        assertThat(fanOut.split(adding(publish(4)), false).now()).containsExactly(publish(4));
        assertThat(fanOut.refusalOf(publish(4))).isEmpty();
    }

    @Test
    void aCopyIsInMemoryIfItIsNotStoredOrItsReaderIsNotDurable() throws JMSException {
        FanOut fanOut = fanOut(many(1, ""));
        local.subscribe(subscriber("urgent", "JMSPriority = 9"));

        assertThat(fanOut.hasCopyInMemory(publish(4))).isFalse();
        assertThat(fanOut.hasCopyInMemory(publish(9))).isTrue();
        assertThat(fanOut.hasCopyInMemory(nonPersistent(publish(4)))).isTrue();
        assertThat(fanOut.hasCopyInMemory(add(DestinationName.queue(DestinationName.TEMPORARY_PREFIX + "1"), 4, SMALL)))
                .isTrue();
    }
}
