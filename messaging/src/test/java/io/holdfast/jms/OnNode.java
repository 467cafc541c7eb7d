package io.holdfast.jms;

import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;

/** Gives each test a node on an empty store. */
@Timeout(120)
@Tag(TestStores.ANY)
abstract class OnNode {
    final Map<String, String> store = TestStores.empty();
    TestNode node = new TestNode(store);

    /** Replaces the node by one with other settings. */
    void reconfigure(String... overrides) {
        node.close();
        node = new TestNode(store, overrides);
    }

    @AfterEach
    void closeNode() {
        node.close();
    }
}
