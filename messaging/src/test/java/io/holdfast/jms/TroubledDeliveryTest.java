package io.holdfast.jms;

import static io.holdfast.jms.TestNode.QUEUE;
import static io.holdfast.testkit.Samples.xid;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.model.Batch;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.node.ReceiveRequest;
import io.holdfast.internal.runtime.NodeHandle;
import io.holdfast.internal.selector.Selector;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.work.ThreadScheduler;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.StoreFixture;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XAJMSContext;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;

/** Delivery while the store is slow or failing. */
@FullSuite
class TroubledDeliveryTest extends OnRiggedStore {
    private static final String LARGE = "x".repeat(40_000);

    @Test
    void aMasterThatCannotConfirmItsLeaseDeliversNothingUntilItCan() throws JMSException {
        start("leaseMillis", "500", "callTimeoutMillis", "2000")
                .awaitRole("MASTER")
                .send("a", "b");
        MessageConsumer consumer = node.session(Session.CLIENT_ACKNOWLEDGE).createConsumer(QUEUE);
        assertThat(TestNode.next(consumer)).isEqualTo("a");
        letTheLeaseLapse();

        assertThatThrownBy(consumer::receiveNoWait).hasMessageContaining("callTimeoutMillis");

        store.mend();
        assertThat(TestNode.next(consumer)).isEqualTo("b");
    }

    private void letTheLeaseLapse() {
        store.hold("lease.extend").awaitCall();
        long askedBy = System.nanoTime();
        await().until(() -> System.nanoTime() - askedBy > TimeUnit.MILLISECONDS.toNanos(500));
    }

    @Test
    void aMessageThatWasOnItsWayWhenTheLeaseLapsedIsNotHandedOver() throws Exception {
        start("leaseMillis", "500").send(LARGE);
        RiggedStore.Gate body = store.hold("read");
        BlockingQueue<Message> heard = new LinkedBlockingQueue<>();
        node.session(Session.CLIENT_ACKNOWLEDGE).createConsumer(QUEUE).setMessageListener(heard::add);
        body.awaitCall();
        letTheLeaseLapse();

        body.open();
        await().during(Duration.ofMillis(300)).until(heard::isEmpty);

        store.mend();
        assertThat(heard.take().getJMSRedelivered()).isFalse();
    }

    @Test
    void aBodyThatDoesNotFitTheHeapEndsInTheDeadLetterQueue() throws JMSException {
        start("maxDeliveries", "2").send(LARGE, "small");
        store.rig("read", (call, arguments) -> {
            throw new OutOfMemoryError("rigged");
        });
        MessageConsumer consumer = node.session(Session.AUTO_ACKNOWLEDGE).createConsumer(QUEUE);

        assertThatThrownBy(consumer::receive).hasMessageContaining("OutOfMemoryError");
        assertThatThrownBy(consumer::receive).hasMessageContaining("OutOfMemoryError");

        assertThat(TestNode.next(consumer)).isEqualTo("small");
        store.mend();
        assertThat(node.drainMessages(new HoldfastQueue("DLQ"))).hasSize(1);
    }

    @Test
    void aBodyThatCannotBeReadNowFailsAHurriedReceiveAndDelaysAPatientOne() throws JMSException {
        start().send(LARGE);
        MessageConsumer consumer = node.session(Session.AUTO_ACKNOWLEDGE).createConsumer(QUEUE);
        AtomicInteger tries = new AtomicInteger();
        store.rig("read", (call, arguments) -> {
            if (tries.incrementAndGet() < 4) {
                throw new StoreException(Kind.UNAVAILABLE, "rigged");
            }
            return call.call();
        });

        assertThatThrownBy(consumer::receiveNoWait).hasMessageContaining("rigged");
        assertThat(TestNode.show(consumer.receive())).isEqualTo(LARGE);
    }

    @Test
    void aMessageMeantForAClosedConsumerIsNotOvertaken() throws Exception {
        start().send(LARGE, "second");
        RiggedStore.Gate body = store.hold("read");
        MessageConsumer leaving = node.session(Session.AUTO_ACKNOWLEDGE).createConsumer(QUEUE);
        leaving.setMessageListener(message -> {});
        body.awaitCall();
        leaving.close();
        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        node.session(Session.AUTO_ACKNOWLEDGE)
                .createConsumer(QUEUE)
                .setMessageListener(message -> heard.add(TestNode.show(message)));

        await().during(Duration.ofMillis(300)).until(heard::isEmpty);
        body.open();

        assertThat(List.of(heard.take(), heard.take())).containsExactly(LARGE, "second");
    }

    @Test
    void aBranchRolledBackWhileItsMessageIsBeingReadGivesItBack() throws Exception {
        start().send("held");
        XAJMSContext context = node.factory.createXAContext();
        context.getXAResource().start(xid("tx"), XAResource.TMNOFLAGS);
        assertThat(context.createConsumer(QUEUE).receiveNoWait()).isNotNull();
        context.getXAResource().end(xid("tx"), XAResource.TMSUCCESS);
        context.getXAResource().prepare(xid("tx"));
        Branch branch;
        try (StoreFixture direct = new StoreFixture(store.derby)) {
            branch = direct.open().branch(xid("tx")).orElseThrow();
        }
        try (NodeHandle share = restartAsShare()) {
            RiggedStore.Gate page = store.hold("page", arguments -> arguments[1].equals(Message.DEFAULT_PRIORITY));
            share.node().homeOf(DestinationName.queue("orders")).awaitMaster("");
            ReceiveRequest request = share.node()
                    .consumers()
                    .receive(DestinationName.queue("orders"), Selector.ALL)
                    .request();
            page.awaitCall();

            share.node()
                    .homeOf(DestinationName.queue("orders"))
                    .awaitMaster("")
                    .write(Change.rollback(branch))
                    .join();
            page.open();

            assertThat(request.result().get(30, TimeUnit.SECONDS).orElseThrow().count())
                    .isEqualTo(2);
        }
    }

    private NodeHandle restartAsShare() {
        node.close();
        return NodeHandle.open(Settings.of(store.settings), ThreadScheduler.onDaemonThreads());
    }

    @Test
    void aHurriedReceiveWhileTheNodeStartsDoesNotFindTheQueueEmpty() throws Exception {
        start().send("a");
        RiggedStore.Gate opening = store.hold("open");
        try (NodeHandle share = restartAsShare()) {
            ReceiveRequest request = share.node()
                    .consumers()
                    .receive(DestinationName.queue("orders"), Selector.ALL)
                    .request();

            request.endWhenEmpty();
            opening.open();

            assertThat(request.result().get(30, TimeUnit.SECONDS)).isEmpty();
            assertThat(request.foundEmpty())
                    .as("found empty, rather than told to ask again")
                    .isFalse();
        }
    }

    @Test
    void aFailedAttemptThatCouldNotBeCountedIsStillFlaggedAfterACleanStopAndItsNextIsCountedBeforehand()
            throws Exception {
        start().send("a");
        Session session = node.session(Session.SESSION_TRANSACTED);
        assertThat(TestNode.next(session.createConsumer(QUEUE))).isEqualTo("a");
        store.rig("write", (call, arguments) -> {
            if (!((Batch) arguments[1]).change().deliveries().counts().isEmpty()) {
                throw new StoreException(Kind.REJECTED, "rigged");
            }
            return call.call();
        });
        session.rollback();

        start().awaitRole("MASTER");
        store.mend();

        assertThat(TestNode.next(node.session(Session.CLIENT_ACKNOWLEDGE).createConsumer(QUEUE)))
                .isEqualTo("a#2");
        assertThat(query("SELECT delivery_count FROM HF_MESSAGE")).isEqualTo(2);
    }

    @Test
    void aListenerThatCannotBeServedIsNotRetriedAtFullSpeed() throws JMSException {
        start().send("a");
        XAConnection connection = node.factory.createXAConnection();
        List<Long> failedAtNanos = new CopyOnWriteArrayList<>();
        connection.setExceptionListener(notEnlisted -> failedAtNanos.add(System.nanoTime()));
        connection.createXASession().createConsumer(QUEUE).setMessageListener(message -> {});
        connection.start();

        await().until(() -> failedAtNanos.size() >= 3);

        assertThat(Duration.ofNanos(failedAtNanos.get(2) - failedAtNanos.get(0)))
                .isGreaterThan(Duration.ofSeconds(1));
    }

    @Test
    void readingAheadStopsAtTheWindowsBytes() throws JMSException {
        try (JMSContext context = start().factory.createContext(JMSContext.SESSION_TRANSACTED)) {
            IntStream.range(0, 600)
                    .forEach(i -> context.createProducer()
                            .setProperty("padding", LARGE)
                            .send(QUEUE, "m"));
            context.commit();
        }
        AtomicInteger loaded = new AtomicInteger();
        store.rig("page", (call, arguments) -> {
            List<?> page = (List<?>) call.call();
            loaded.addAndGet(page.size());
            return page;
        });
        MessageConsumer consumer = node.session(Session.AUTO_ACKNOWLEDGE).createConsumer(QUEUE);

        for (int i = 0; i < 140; i++) {
            assertThat(TestNode.next(consumer)).isEqualTo("m");
        }

        assertThat(loaded.get() - 140).as("messages read ahead").isBetween(0, (4 << 20) / LARGE.length());
    }

    @Test
    void aQueueWhoseDisposalsPileUpTakesNoMoreOfThem() throws Exception {
        // The sweep of expired messages would otherwise race the consumer to the queue.
        store.rig("timers", (call, arguments) -> List.of());
        try (JMSContext context = start().factory.createContext(JMSContext.SESSION_TRANSACTED)) {
            IntStream.range(0, 3000)
                    .forEach(i -> context.createProducer().setTimeToLive(1).send(QUEUE, "stale"));
            context.commit();
        }
        node.send("fresh");

        node.close();

        AtomicInteger loaded = new AtomicInteger();
        store.rig("page", (call, arguments) -> {
            List<?> page = (List<?>) call.call();
            loaded.addAndGet(page.size());
            return page;
        });
        // As after a crash, so that reading on needs no write.
        store.rig("horizon", (call, arguments) -> Long.MAX_VALUE);
        start().awaitRole("MASTER");
        RiggedStore.Gate writer = store.hold("write");
        BlockingQueue<Message> heard = new LinkedBlockingQueue<>();
        node.session(Session.AUTO_ACKNOWLEDGE).createConsumer(QUEUE).setMessageListener(heard::add);

        await().until(() -> loaded.get() >= 1000);
        await().during(Duration.ofMillis(500)).until(() -> loaded.get() < 2000);

        writer.open();
        assertThat(heard.take().getBody(String.class)).isEqualTo("fresh");
    }

    @Test
    void sendsInATransactionDoNotWaitForTheStoreEvenWithALargeBody() {
        JMSContext context = start().factory.createContext(JMSContext.SESSION_TRANSACTED);
        store.fail("write", StoreException.Kind.REJECTED);
        store.fail("stage", StoreException.Kind.REJECTED);

        context.createProducer().send(TestNode.QUEUE, "small").send(TestNode.QUEUE, "x".repeat(100_000));
        assertThatThrownBy(() -> node.send("alone")).hasMessageContaining("rigged");
        store.mend();
        context.commit();

        assertThat(node.drain()).map(String::length).containsExactly(5, 100_000);
    }
}
