package io.holdfast.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.store.DiskUse;
import jakarta.jms.ResourceAllocationRuntimeException;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class FillingDiskTest extends OnRiggedStore {
    private volatile long room = 1L << 30;

    @Test
    void theLimitFollowsTheFreeSpaceWithALineForEachChange() {
        store.rig("diskUse", (call, arguments) -> Optional.of(new DiskUse(0, room)));
        try (RecordedLog log = new RecordedLog()) {
            start("storeLimit", "100MiB", "diskCheckMillis", "50", "limitWaitMillis", "0")
                    .send("before");

            room = -(1L << 20);
            await().until(() -> log.everything().contains("since the disk has no room for storeLimit"));
            assertThatThrownBy(() -> node.send("refused"))
                    .isInstanceOf(ResourceAllocationRuntimeException.class)
                    .hasMessageContaining("no room for storeLimit");
            assertThat(node.drain()).containsExactly("before");

            room = 1L << 30;
            await().until(() -> log.everything().contains("the limit is now storeLimit"));
            node.send("after");

            assertThat(log.everything().lines().filter(line -> line.contains("storeLimit")))
                    .hasSize(2);
        }
    }
}
