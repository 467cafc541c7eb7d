package io.holdfast.testkit;

import static io.holdfast.internal.model.StoreException.Kind.CONFLICT;
import static io.holdfast.internal.model.StoreException.Kind.NOT_MASTER;
import static io.holdfast.internal.model.StoreException.Kind.REJECTED;
import static io.holdfast.testkit.Samples.ORDERS;
import static io.holdfast.testkit.Samples.adds;
import static io.holdfast.testkit.Samples.branch;
import static io.holdfast.testkit.Samples.message;
import static io.holdfast.testkit.Samples.randomBytes;
import static io.holdfast.testkit.Samples.xid;
import static io.holdfast.testkit.StoreFixture.assertFails;
import static io.holdfast.testkit.StoreFixture.contents;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchSummary;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.InboxBatch;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.store.Depth;
import io.holdfast.internal.store.Inbox;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The inbox. */
abstract class InboxContract extends StoreCase {
    InboxContract(StoreContract subject) {
        super(subject);
    }

    private final Poster poster = new Poster("w1");

    private void post(InboxChange change) {
        poster.post(store, change);
    }

    private void drain() {
        for (boolean more = true; more; ) {
            Inbox.Page page = store.inbox().read();
            master.write(Change.merge(page.rows().stream().map(Change::draining).toList()));
            more = page.more();
        }
    }

    private InboxChange sending(Envelope... envelopes) {
        return InboxChange.of(new InboxEntry.Send(adds(ORDERS, envelopes)));
    }

    @Test
    void reachTheQueuesOnlyWhenDrainedAndThenOnceAndInOrder() {
        List<Envelope> sent =
                IntStream.range(0, 600).mapToObj(i -> message("m" + i)).toList();
        post(InboxChange.merge(sent.subList(0, 599).stream().map(this::sending).toList()));
        post(sending(sent.get(599)));
        restart();
        assertThat(ids()).isEmpty();
        InboxRow first = store.inbox().read().rows().get(0);

        drain();

        assertFails(CONFLICT, () -> master.write(Change.draining(first)));
        assertThat(contents(store, ORDERS)).extracting(StoredMessage::envelope).isEqualTo(sent);
        assertThat(store.inbox().read().rows()).isEmpty();
    }

    @Test
    void canBeReadByWriterUpToWhereEachStoodAtOneMoment() {
        Poster other = new Poster("w2");
        other.post(store, sending(message("c")));
        post(InboxChange.merge(List.of(sending(message("a")), sending(message("b")))));

        List<Inbox.End> ends = store.inbox().ends();
        post(sending(message("later")));

        assertThat(ends).containsExactly(new Inbox.End("w1", 2), new Inbox.End("w2", 1));
        assertThat(store.inbox().read(ends.get(0)).rows())
                .extracting(InboxRow::number)
                .containsExactly(1L, 2L);
        assertThat(store.inbox().read(ends.get(1)).rows())
                .extracting(InboxRow::writer)
                .containsExactly("w2");
    }

    @Test
    void areCountedSoThatARetryAddsNothing() {
        InboxBatch first = new InboxBatch(1, 0, sending(message("1")));
        assertThat(store.inbox().wasPosted("w1", 1)).isFalse();
        store.inbox().addCounter("w1");
        assertThat(store.inbox().lastPosted("w1")).hasValue(0);
        store.inbox().post("w1", first);
        drain();

        store.inbox().addCounter("w1");
        assertFails(NOT_MASTER, () -> store.inbox().post("w1", first));
        assertThat(store.inbox().wasPosted("w1", 1)).isTrue();
        assertThat(store.inbox().wasPosted("w1", 2)).isFalse();
        assertThat(store.inbox().read().rows()).isEmpty();
    }

    @Test
    void mayComeFromTheMasterAndBeDrainedInParts() {
        Body.Staged staged = store.stage(randomBytes(20_000), Duration.ZERO);
        Body inline = new Body.Inline(randomBytes(Body.MAX_INLINE_BYTES));
        List<Change.Add> adds = adds(
                ORDERS,
                message("1"),
                message("2", inline),
                message("3", inline),
                message("4", inline),
                message("5", staged));

        master.write(Change.NONE.deferring(
                adds.subList(0, 1), InboxRow.of("m", 1, new InboxEntry.Send(adds.subList(1, 5)))));
        InboxRow row = store.inbox().read().rows().get(0);
        master.write(Change.draining(row)
                .deferring(adds.subList(1, 2), InboxRow.of("m", 1, new InboxEntry.Send(adds.subList(2, 5)))));
        restart();
        assertThat(ids()).containsExactly("ID:1", "ID:2");
        assertThat(store.sweep(10)).isZero();
        drain();

        List<StoredMessage> stored = contents(store, ORDERS);
        assertThat(stored)
                .extracting(StoredMessage::envelope)
                .isEqualTo(adds.stream().map(Change.Add::envelope).toList());
        master.remove(stored.get(4));
        assertThat(store.sweep(10)).isOne();
    }

    @Test
    void cannotTouchTheQueues() {
        List<StoredMessage> added = master.add(ORDERS, message("1"));

        assertFails(REJECTED, () -> post(InboxChange.prepare(branch(xid("tx"), added))));
    }

    @Test
    void mayBeLargeAndKeepTheirBodies() {
        Body.Staged staged = store.stage(randomBytes(20_000), Duration.ZERO);
        Envelope inline = message("inline", new Body.Inline(randomBytes(Body.MAX_INLINE_BYTES)));
        post(sending(Collections.nCopies(140, inline).toArray(Envelope[]::new)));
        post(sending(message("staged", staged)));
        assertThat(store.sweep(10)).isZero();
        assertThat(store.inbox().read().rows()).as("a page of bounded size").hasSize(1);

        drain();

        List<StoredMessage> stored = contents(store, ORDERS);
        assertThat(stored.subList(0, 140)).extracting(StoredMessage::envelope).containsOnly(inline);
        assertThat(store.sweep(10)).isZero();
        master.remove(stored.get(140));
        assertThat(store.sweep(10)).isOne();
    }

    @Test
    void prepareAndDecideABranchOnce() {
        Branch sendsOnly =
                branch(xid("standby"), List.of(), message("out", store.stage(randomBytes(20_000), Duration.ZERO)));
        Branch consuming = branch(xid("master"), master.add(ORDERS, message("in")), message("never"));
        post(InboxChange.prepare(sendsOnly));
        master.write(Change.prepare(consuming));
        assertThat(store.branch(sendsOnly.id())).contains(sendsOnly);

        post(InboxChange.of(new InboxEntry.Decision(sendsOnly, true, false)));
        post(InboxChange.of(new InboxEntry.Decision(consuming, false, false)));

        assertThat(store.branches()).isEmpty();
        assertThat(store.sweep(10)).isZero();
        assertFails(REJECTED, () -> master.write(Change.commit(consuming)));
        assertFails(REJECTED, () -> post(InboxChange.of(new InboxEntry.Decision(sendsOnly, false, true))));
        assertThat(store.depths()).containsExactly(new Depth(ORDERS, 1, 1));
        drain();
        assertThat(ids()).containsExactly("ID:in", "ID:out");
        assertThat(store.depths()).containsExactly(new Depth(ORDERS, 2, 0));
    }

    @Test
    void keepAnOperatorsDecisionUntilItIsForgotten() {
        Branch branch = branch(xid("tx"), master.add(ORDERS, message("in")), message("out"));
        master.write(Change.prepare(branch));
        assertThat(store.forget(branch.id())).isFalse();

        post(InboxChange.of(new InboxEntry.Decision(branch, true, true)));
        drain();

        assertThat(ids()).containsExactly("ID:out");
        assertThat(store.branch(branch.id())).contains(branch.in(Branch.State.HEURISTIC_COMMIT));
        assertThat(store.branches()).extracting(BranchSummary::state).containsExactly(Branch.State.HEURISTIC_COMMIT);
        assertFails(REJECTED, () -> master.write(Change.commit(branch)));
        assertThat(store.forget(branch.id())).isTrue();
        assertThat(store.branches()).isEmpty();
    }
}
