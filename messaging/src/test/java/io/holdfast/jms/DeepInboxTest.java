package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.model.StoreException;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A new master that finds more in the inbox than one Batch can drain, and gets no further than that Batch. */
class DeepInboxTest extends OnRiggedStore {
    private static final int ROWS = 510;
    private static final Queue OTHER = new HoldfastQueue("other");

    @ParameterizedTest(name = "the rows are its own: {0}")
    @ValueSource(booleans = {true, false})
    void itsSendsDoNotWaitForTheRestAndOvertakeNoneOfItsOwn(boolean own) throws Exception {
        List<String> backlog = IntStream.range(0, ROWS).mapToObj(i -> "m" + i).toList();
        store.fail("inbox.read", StoreException.Kind.UNAVAILABLE);
        try (TestNode former = new TestNode(store.settings)) {
            former.awaitRole("MASTER");
            start().awaitRole("STANDBY");
            try (TestNode other = new TestNode(store.derby)) {
                (own ? node : other).send(backlog.toArray(String[]::new));
            }
        }
        node.awaitRole("MASTER");
        AtomicInteger reads = new AtomicInteger();
        store.rig("inbox.read", (call, arguments) -> {
            if (reads.incrementAndGet() > 1) {
                throw new StoreException(StoreException.Kind.UNAVAILABLE, "rigged");
            }
            return call.call();
        });
        await().until(() -> query("SELECT COUNT(*) FROM HF_MESSAGE") == 500);

        node.send("a", "b");
        JMSContext context = node.factory.createContext();
        context.createProducer().send(OTHER, "elsewhere");

        assertThat(OnContexts.next(context.createConsumer(OTHER))).isEqualTo("elsewhere");
        store.mend();
        await().until(() -> query("SELECT COUNT(*) FROM HF_INBOX") == 0);
        node.send("c");
        List<String> expected = new ArrayList<>(backlog);
        expected.addAll(own ? ROWS : 500, List.of("a", "b"));
        expected.add("c");
        assertThat(node.drain()).isEqualTo(expected);
    }
}
