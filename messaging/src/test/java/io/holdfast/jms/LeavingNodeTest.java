package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.model.StoreException;
import jakarta.jms.JMSConsumer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A standby that stops posts what it gives back and then leaves the node list. The master may see those in either order. */
class LeavingNodeTest extends OnRiggedStore {
    @Test
    void whatItNeverShowedIsNotFlaggedAndNothingIsLoggedThoughTheMasterFirstSeesItGone() throws Exception {
        start("leaseMillis", "3000").awaitRole("MASTER");
        List<String> texts = OnCluster.numbered(300);
        OnCluster.sendAll(node, texts);
        int shown = 0;

        try (RecordedLog log = new RecordedLog()) {
            try (TestNode standby = new TestNode(store.derby).awaitRole("STANDBY")) {
                JMSConsumer consumer = OnCluster.transacted(standby).createConsumer(TestNode.QUEUE);
                do {
                    shown += OnCluster.take(consumer, 20).size();
                } while (query("SELECT COUNT(*) FROM HF_GRANT WHERE seq > 0") <= shown);
                store.fail("inbox.read", StoreException.Kind.UNAVAILABLE);
            }
            AtomicInteger listings = new AtomicInteger();
            store.rig("nodeList", (call, arguments) -> {
                listings.incrementAndGet();
                return call.call();
            });
            await().until(() -> listings.get() >= 4);
            store.mend();

            List<String> expected = new ArrayList<>(texts.subList(shown, texts.size()));
            texts.subList(0, shown).forEach(text -> expected.add(text + "#2"));
            assertThat(OnCluster.take(OnCluster.transacted(node).createConsumer(TestNode.QUEUE), texts.size()))
                    .containsExactlyInAnyOrderElementsOf(expected);
            assertThat(log.everything()).doesNotContain("gone silent");
        }
    }

    @Test
    void itLeavesNoThreadThoughItNeverLearnsWhetherItsLastReportArrived() {
        try (TestNode master = new TestNode(store.derby).awaitRole("MASTER")) {
            master.send("a");
            Set<Thread> others = Thread.getAllStackTraces().keySet();
            start("callTimeoutMillis", "1000").awaitRole("STANDBY");
            AtomicBoolean asked = new AtomicBoolean();
            store.fail("inbox.post", StoreException.Kind.OUTCOME_UNKNOWN);
            store.rig("inbox.lastPosted", (call, arguments) -> {
                asked.set(true);
                throw StoreException.unavailable("rigged");
            });
            node.factory.createContext().createConsumer(TestNode.QUEUE).setMessageListener(message -> {});
            await().untilTrue(asked);
            List<Thread> writers = Thread.getAllStackTraces().keySet().stream()
                    .filter(thread ->
                            !others.contains(thread) && thread.getName().equals("holdfast-writer"))
                    .toList();
            assertThat(writers).isNotEmpty();

            node.close();

            await().until(() -> writers.stream().noneMatch(Thread::isAlive));
        }
    }
}
