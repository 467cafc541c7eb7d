package io.holdfast.internal.jdbc;

import static io.holdfast.internal.model.StoreException.Kind.CONFLICT;
import static io.holdfast.testkit.Samples.ORDERS;
import static io.holdfast.testkit.Samples.branch;
import static io.holdfast.testkit.Samples.message;
import static io.holdfast.testkit.Samples.xid;
import static io.holdfast.testkit.StoreFixture.assertFails;
import static io.holdfast.testkit.StoreFixture.contents;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.store.Depth;
import io.holdfast.testkit.Master;
import io.holdfast.testkit.Poster;
import io.holdfast.testkit.StoreFixture;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BatchWriterTest extends OnH2 {
    private Branch preparedWithOneOfItsMessagesGone() throws SQLException {
        Branch branch = branch(xid("tx"), master.add(ORDERS, message("gone"), message("held")), message("out"));
        master.write(Change.prepare(branch));
        execute("DELETE FROM HF_MESSAGE WHERE seq = 1");
        return branch;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void refusesToSettleABranchThatHasLostAMessage(boolean commit) throws SQLException {
        Branch branch = preparedWithOneOfItsMessagesGone();

        assertFails(CONFLICT, () -> master.write(commit ? Change.commit(branch) : Change.rollback(branch)));

        assertThat(store.branch(branch.id())).contains(branch);
        assertThat(store.depths()).containsExactly(new Depth(ORDERS, 1, 1));
    }

    @ParameterizedTest
    @CsvSource({"true, ID:out", "false, ID:held"})
    void carriesOutADecisionOnSuchABranch(boolean commit, String left) throws SQLException {
        InboxEntry decision = new InboxEntry.Decision(preparedWithOneOfItsMessagesGone(), commit, false);
        new Poster("standby").post(store, InboxChange.of(decision));

        master.write(Change.draining(store.inbox().read().rows().get(0)));

        assertThat(contents(store, ORDERS)).singleElement().satisfies(message -> {
            assertThat(message.envelope().messageId()).isEqualTo(left);
            assertThat(message.held()).isFalse();
        });
    }

    @Test
    void countsADeliveryInTheFirstBatchOfAnEpoch() {
        StoredMessage message = master.add(ORDERS, message("1")).get(0);

        Master.takeOver(store, "b").write(Change.counting(List.of(new Change.Count(message.ref(), 3))));

        assertThat(contents(store, ORDERS))
                .extracting(StoredMessage::deliveryCount)
                .containsExactly(3);
    }

    @Test
    void keepsTheHorizonOfAQueueThatHasHadNoMessage() {
        master.write(Change.NONE.withHorizons(List.of(new Change.Horizon(ORDERS, 7))));

        assertThat(store.horizon(ORDERS)).isEqualTo(7);
    }

    @Test
    void renewsTheLeaseOnlyInABatchThatHeldItsRowForLong() throws SQLException {
        long expiry = store.leaseRow().read().expiresAt();
        master.add(ORDERS, message("quick"));
        assertThat(store.leaseRow().read().expiresAt()).isEqualTo(expiry);

        execute(
                "CREATE ALIAS PAUSE FOR 'java.lang.Thread.sleep(long)'",
                "ALTER TABLE HF_MESSAGE ADD CHECK (PAUSE(200) IS NULL) NOCHECK");
        try (StoreFixture shortTerm = new StoreFixture(JdbcStoreContract.with(settings, "leaseMillis", "500"))) {
            Master.takeOver(shortTerm.open(), "b").add(ORDERS, message("slow"));
        }

        // The claim was for minutes.
        assertThat(store.leaseRow().read().timeLeft()).isLessThanOrEqualTo(Duration.ofMillis(500));
    }
}
