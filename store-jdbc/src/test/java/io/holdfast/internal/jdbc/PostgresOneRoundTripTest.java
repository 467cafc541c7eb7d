package io.holdfast.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.store.Store;
import io.holdfast.testkit.FullSuite;
import io.holdfast.testkit.Master;
import io.holdfast.testkit.PostgresServer;
import io.holdfast.testkit.Samples;
import io.holdfast.testkit.StoreFixture;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The statements that only PostgreSQL runs must refuse and keep what the standard statements do. */
@FullSuite
class PostgresOneRoundTripTest {
    private static final String WRITER_OF_A = "a00000001";

    @AutoClose
    private static PostgresServer server;

    private final Map<String, String> settings = server.newStore();

    @AutoClose
    private final Store store = Workload.open(settings);

    private final Master master = Master.takeOver(store, "a");

    @BeforeAll
    static void startServer() {
        server = PostgresServer.startOrSkip();
    }

    private void post(Map<String, String> database, long previousRow, List<Long> grants) {
        try (Connection transaction =
                DriverManager.getConnection(database.get("storeUrl"), server.user(), server.password())) {
            transaction.setAutoCommit(false);
            store.inbox()
                    .postWithin(
                            transaction,
                            WRITER_OF_A,
                            previousRow,
                            InboxChange.of(new InboxEntry.Send(
                                    Samples.adds(Samples.ORDERS, Samples.message("reply")), grants)));
            transaction.commit();
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    @Test
    void anApplicationsTransactionConsumesOnlyAGrantThatIsOpen() {
        List<Grant> grants = master.add(Samples.ORDERS, Samples.message("kept"), Samples.message("taken back")).stream()
                .map(message -> new Grant(new Grant.Id("a", message.sequence()), message.position(), Bytes.EMPTY))
                .toList();
        master.write(Change.NONE.withGrants(grants, List.of()));
        long open = grants.get(0).id().number();
        long revoked = grants.get(1).id().number();
        store.grants().revoke(List.of(grants.get(1).id()));

        StoreFixture.assertFails(StoreException.Kind.CONFLICT, () -> post(settings, 0, List.of(open, revoked)));
        StoreFixture.assertFails(StoreException.Kind.CONFLICT, () -> post(settings, 1, List.of(revoked + 1)));
        post(settings, 2, List.of(open));
        StoreFixture.assertFails(StoreException.Kind.CONFLICT, () -> post(settings, 3, List.of(open)));

        assertThat(store.grants().all())
                .extracting(Grant.Row::state)
                .containsExactly(Grant.State.CONSUMED, Grant.State.REVOKED);
        assertThat(store.inbox().read().rows()).hasSize(1);
    }

    @Test
    void anApplicationsTransactionCannotSendIntoAnotherStoresTables() {
        Map<String, String> elsewhere = server.newStore();
        try (Store other = Workload.open(elsewhere)) {
            assertThatThrownBy(() -> post(elsewhere, 0, List.of())).hasMessageContaining("another Holdfast store");
            assertThat(other.inbox().read().rows()).isEmpty();
        }
    }

    @Test
    void aBusyWriterKeepsASharedBodyUntilItsLastMessageGoes() {
        // A destination's first Batch goes step by step.
        master.add(Samples.ORDERS, Samples.message("first"));
        Body.Shared shared = new Body.Shared(Body.Shared.ID_PREFIX + "1", Samples.randomBytes(600_000));
        Body.Staged stored = new Body.Staged(shared.id(), shared.length());
        List<StoredMessage> copies =
                master.add(Samples.ORDERS, Samples.message("one", shared), Samples.message("two", shared));

        master.remove(copies.get(0));
        assertThat(store.read(stored)).isEqualTo(shared.bytes());

        master.remove(copies.get(1));
        StoreFixture.assertFails(StoreException.Kind.DAMAGED, () -> store.read(stored));
    }
}
