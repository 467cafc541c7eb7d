package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.util.Enumeration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads that meet a write under way, or that would be repeated for each consumer. */
class OverlappingReadsTest extends OnRiggedStore {
    private static final Queue QUEUE = TestNode.QUEUE;

    private JMSContext transacted() {
        return node.factory.createContext(JMSContext.SESSION_TRANSACTED);
    }

    private AtomicInteger countPages() {
        AtomicInteger pages = new AtomicInteger();
        store.rig("page", (call, arguments) -> {
            pages.incrementAndGet();
            return call.call();
        });
        return pages;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aMessageThatIsDeletedBeforeItsSendHasReturnedComesOnlyIfThatIsUndone(boolean commit) {
        JMSConsumer consumer = start().factory.createContext().createConsumer(QUEUE);
        assertThat(consumer.receiveNoWait()).isNull();
        RiggedStore.Gate gate = store.hold("write");
        CompletableFuture<Void> sent = CompletableFuture.runAsync(() -> node.send("pay"));
        gate.awaitCall();
        JMSContext context = transacted();
        MessageStore messages = MessageStore.of(context);

        assertThat(messages.browse(QUEUE, null, null, 1).messages())
                .singleElement()
                .satisfies(found -> messages.delete(found.getJMSMessageID()));
        store.mend();
        sent.join();
        if (commit) {
            context.commit();
        } else {
            context.rollback();
        }

        assertThat(OnContexts.rest(consumer)).isEqualTo(commit ? List.of() : List.of("pay"));
    }

    @Test
    void aBrowserShowsALargeBodyThatWasReplacedAfterItsPageWasRead() throws Exception {
        MessageStore messages = MessageStore.of(start().factory);
        messages.add(QUEUE, "first");
        String id = messages.add(QUEUE, "x".repeat(100_000));
        Enumeration<?> browsed = transacted().createBrowser(QUEUE).getEnumeration();
        browsed.nextElement();

        messages.update(id, "small");
        await().until(() -> query("SELECT COUNT(*) FROM HF_CHUNK") == 0);

        assertThat(TestNode.show((Message) browsed.nextElement())).isEqualTo("small");
    }

    @Test
    void manySelectorsReadTheBacklogOnceEach() {
        start().send("unmatched");
        JMSContext context = transacted();
        List<JMSConsumer> consumers = IntStream.range(0, 100)
                .mapToObj(n -> context.createConsumer(QUEUE, "n = " + n))
                .toList();
        consumers.forEach(JMSConsumer::receiveNoWait);
        AtomicInteger pages = countPages();

        consumers.forEach(JMSConsumer::receiveNoWait);

        assertThat(pages).hasValue(0);
    }

    @Test
    void shortLivedConsumersPassABusyGroupOnceBetweenThem() {
        start();
        JMSContext owner = transacted();
        IntStream.range(0, 2000)
                .forEach(i -> owner.createProducer()
                        .setProperty("JMSXGroupID", "busy")
                        .send(QUEUE, "busy"));
        owner.commit();
        node.send("a", "b");
        OnContexts.next(owner.createConsumer(QUEUE));
        assertThat(OnContexts.next(transacted().createConsumer(QUEUE))).isEqualTo("a");
        AtomicInteger pages = countPages();

        assertThat(OnContexts.next(transacted().createConsumer(QUEUE))).isEqualTo("b");

        assertThat(pages).hasValue(0);
    }
}
