package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.model.StoreException;
import jakarta.jms.JMSConsumer;
import java.util.ArrayList;
import java.util.List;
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
}
