package io.holdfast.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.store.Doorbell;
import io.holdfast.internal.store.Store;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.Master;
import io.holdfast.testkit.MySqlServer;
import io.holdfast.testkit.Poster;
import io.holdfast.testkit.PostgresServer;
import io.holdfast.testkit.Samples;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** An idle node learns of what others write for it, without a poll of its own. */
@FullSuite
class DoorbellTest {
    private static final String NODE = "node";
    private static final InboxChange SEND =
            InboxChange.of(new InboxEntry.Send(Samples.adds(Samples.ORDERS, Samples.message("m"))));

    private static boolean rings(Store store, String node) {
        return store.doorbell().orElseThrow().shouldPoll(node, false);
    }

    @Test
    void onPostgresAPostRingsForTheMasterAndAGrantForItsNode() {
        try (PostgresServer server = PostgresServer.startOrSkip()) {
            Map<String, String> settings = server.newStore();
            try (Store master = Workload.open(settings);
                    Store standby = Workload.open(settings)) {
                Master writer = Master.takeOver(master, "a");
                master.leaseRow().read();
                // A node listens on the connection that it writes to the inbox with.
                master.inbox().wasPosted("any", 1);
                standby.inbox().wasPosted("any", 1);
                assertThat(rings(master, Doorbell.MASTER)).isFalse();
                assertThat(rings(standby, NODE)).isFalse();

                new Poster(NODE + "00000001").post(standby, SEND);
                await().until(() -> rings(master, Doorbell.MASTER));
                writer.write(Change.NONE.withGrants(
                        List.of(new Grant(new Grant.Id(NODE, 1), null, Bytes.utf8("notice"))), List.of()));
                await().until(() -> rings(standby, NODE));

                assertThat(rings(standby, NODE)).isFalse();
            }
        }
    }

    @Test
    void onMySqlTheMastersReadOfTheLeaseShowsAPost() {
        try (MySqlServer server = MySqlServer.startMySqlOrSkip()) {
            Map<String, String> settings = server.newStore();
            try (Store master = Workload.open(settings);
                    Store standby = Workload.open(settings)) {
                Master.takeOver(master, "a");
                master.leaseRow().read();
                assertThat(rings(master, Doorbell.MASTER)).isFalse();

                new Poster(NODE + "00000001").post(standby, SEND);

                await().until(() ->
                        master.leaseRow().read().liveHolder().isPresent() && rings(master, Doorbell.MASTER));
                assertThat(rings(master, Doorbell.MASTER)).isFalse();
            }
        }
    }
}
