package io.holdfast.testkit;

import static io.holdfast.internal.model.Grant.State.CONSUMED;
import static io.holdfast.internal.model.Grant.State.OPEN;
import static io.holdfast.internal.model.Grant.State.PREPARED;
import static io.holdfast.internal.model.Grant.State.REVOKED;
import static io.holdfast.internal.model.StoreException.Kind.CONFLICT;
import static io.holdfast.internal.model.StoreException.Kind.NOT_MASTER;
import static io.holdfast.testkit.Samples.ORDERS;
import static io.holdfast.testkit.Samples.adding;
import static io.holdfast.testkit.Samples.adds;
import static io.holdfast.testkit.Samples.branch;
import static io.holdfast.testkit.Samples.message;
import static io.holdfast.testkit.Samples.randomBytes;
import static io.holdfast.testkit.Samples.removing;
import static io.holdfast.testkit.Samples.xid;
import static io.holdfast.testkit.StoreFixture.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.store.Depth;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.store.NodeList;
import io.holdfast.internal.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Grants, and what the node list records for them. */
abstract class GrantContract extends StoreCase {
    private static final String NODE = "node";

    private final Poster poster = new Poster(NODE + "00000001");

    GrantContract(StoreContract subject) {
        super(subject);
    }

    private static Grant lending(long number, StoredMessage message) {
        return new Grant(new Grant.Id(NODE, number), message.position(), Bytes.utf8("grant " + number));
    }

    private static Grant carrying(String node, long number, Bytes content) {
        return new Grant(new Grant.Id(node, number), null, content);
    }

    private void make(List<Grant> grants) {
        master.write(Change.NONE.withGrants(grants, List.of()));
    }

    /** Lends the messages under the numbers from 1. */
    private List<Grant> lend(List<StoredMessage> messages) {
        List<Grant> grants = IntStream.range(0, messages.size())
                .mapToObj(i -> lending(i + 1, messages.get(i)))
                .toList();
        make(grants);
        return grants;
    }

    private List<Grant.State> states() {
        return store.grants().all().stream().map(Grant.Row::state).toList();
    }

    private static InboxChange consuming(Long... grants) {
        return InboxChange.of(new InboxEntry.Send(adds(ORDERS, message("reply")), List.of(grants)));
    }

    private static InboxChange preparing(Branch branch, Long... grants) {
        return new InboxChange(List.of(new InboxEntry.Prepared(branch.id(), List.of(grants))), List.of(branch));
    }

    @Test
    void comeWithTheirMessagesAndOutliveTheMaster() {
        List<StoredMessage> added = master.add(
                ORDERS, message("1"), message("2", store.stage(randomBytes(20_000), Duration.ZERO)), message("3"));
        master.write(Change.counting(List.of(new Change.Count(added.get(0).ref(), 2))));
        Grant counted = lending(1, added.get(0));
        Grant staged = lending(2, added.get(1));
        Grant others = new Grant(new Grant.Id("other", 1), added.get(2).position(), Bytes.EMPTY);
        make(List.of(staged, others, counted));
        restart();

        assertThat(store.grants().nodes()).containsExactlyInAnyOrder(NODE, "other");
        assertThat(store.grants().read(NODE, 0))
                .containsExactly(
                        new Grant.Row(counted, OPEN, added.get(0).withDeliveryCount(2)),
                        new Grant.Row(staged, OPEN, added.get(1)));
        assertThat(store.grants().read("other", 0)).containsExactly(new Grant.Row(others, OPEN, added.get(2)));
        assertThat(store.grants().read("nobody", 0)).isEmpty();
    }

    @Test
    void mayShareTheBatchThatAddsTheMessageAndItsQueue() {
        Change adding = adding(ORDERS, message("1"));
        StoredMessage message = master.next(adding).added().get(0);
        master.write(adding.withGrants(List.of(lending(1, message)), List.of()));

        assertThat(store.grants().all()).containsExactly(new Grant.Row(lending(1, message), OPEN, message));
    }

    @Test
    void haveNoMessageIfTheyLendNoneOrItIsGone() {
        List<StoredMessage> added = master.add(ORDERS, message("gone"), message("stays"));
        List<Grant> grants = List.of(
                lending(1, added.get(0)), carrying(NODE, 2, Bytes.utf8("answer")), carrying(NODE, 3, Bytes.EMPTY));
        make(grants);
        master.remove(added.get(0));

        assertThat(store.grants().all())
                .isEqualTo(grants.stream()
                        .map(grant -> new Grant.Row(grant, OPEN, null))
                        .toList());
    }

    @Test
    void keepContentOfAnySize() {
        StoredMessage message = master.add(ORDERS, message("1")).get(0);
        List<Grant> grants = List.of(
                carrying(NODE, 1, Bytes.wrap(new byte[] {7, 0, 0})),
                carrying(NODE, 2, randomBytes(32 * 1024)),
                carrying(NODE, 3, randomBytes(32 * 1024 + 1)),
                new Grant(new Grant.Id(NODE, 4), message.position(), randomBytes(600_000)));
        make(grants);

        assertThat(store.grants().all()).extracting(Grant.Row::grant).isEqualTo(grants);
        assertThat(store.grants().read(NODE, 3)).extracting(Grant.Row::message).containsExactly(message);
    }

    @Test
    void areReadInOrderInPagesOfBoundedLength() {
        List<Grant> grants = LongStream.rangeClosed(1, 600)
                .mapToObj(i -> carrying(NODE, 3 * i, Bytes.utf8("" + i)))
                .toList();
        make(grants.subList(300, 600));
        make(grants.subList(0, 300));

        assertThat(store.grants().read(NODE, 0)).hasSizeBetween(1, 599);
        assertThat(store.grants().read(NODE, 1796)).extracting(Grant.Row::grant).isEqualTo(grants.subList(598, 600));
        assertThat(store.grants().read(NODE, 1800)).isEmpty();
        assertThat(store.grants().all()).extracting(Grant.Row::grant).isEqualTo(grants);
    }

    @Test
    void areReadInPagesOfBoundedSizeButAtLeastOneAtATime() {
        List<Grant> grants = List.of(carrying(NODE, 1, randomBytes(2_200_000)), carrying(NODE, 2, Bytes.utf8("small")));
        make(grants);

        assertThat(store.grants().read(NODE, 0)).hasSize(1);
        assertThat(store.grants().all()).extracting(Grant.Row::grant).isEqualTo(grants);
    }

    @Test
    void endInAnyStateAndMayBeEndedAgain() {
        List<StoredMessage> added = master.add(ORDERS, message("1"), message("2"), message("3"));
        List<Grant> grants = new ArrayList<>(lend(added));
        grants.add(carrying(NODE, 4, randomBytes(40_000)));
        Grant others = carrying("other", 1, Bytes.EMPTY);
        make(List.of(grants.get(3), others));
        poster.post(store, consuming(1L));
        store.grants().revoke(List.of(grants.get(1).id()));

        master.write(removing(added.get(0)).withGrants(List.of(), grants));
        master.write(Change.NONE.withGrants(List.of(), grants));

        assertThat(store.grants().nodes()).containsExactly("other");
        assertThat(store.grants().all()).extracting(Grant.Row::grant).containsExactly(others);
        assertThat(ids()).containsExactly("ID:2", "ID:3");
        assertFails(CONFLICT, () -> poster.post(store, consuming(3L)));
    }

    @Test
    void areNeitherMadeNorEndedByADeposedMaster() {
        List<Grant> grants = lend(master.add(ORDERS, message("1")));
        Master.takeOver(store, "b");

        assertFails(
                NOT_MASTER,
                () -> master.write(Change.NONE.withGrants(List.of(carrying(NODE, 2, Bytes.EMPTY)), grants)));
        assertThat(store.grants().all()).extracting(Grant.Row::grant).isEqualTo(grants);
    }

    @Test
    void areMarkedOnceAndOnlyByTheirOwnNode() {
        lend(master.add(ORDERS, message("1"), message("2"), message("3")));

        assertFails(CONFLICT, () -> new Poster("other00000001").post(store, consuming(1L)));
        InboxChange commit = consuming(1L, 3L);
        poster.post(store, commit);

        assertFails(CONFLICT, () -> poster.post(store, consuming(1L)));
        assertThat(states()).containsExactly(CONSUMED, OPEN, CONSUMED);
        assertThat(store.inbox().read().rows()).extracting(InboxRow::entry).isEqualTo(commit.entries());
    }

    @Test
    void refuseAPostWholeIfOneOfThemWasTakenBack() {
        List<StoredMessage> added = master.add(ORDERS, message("1"), message("2"), message("3"));
        List<Grant> grants = lend(added);
        store.grants().revoke(List.of(grants.get(2).id()));
        InboxChange preparing = preparing(branch(xid("tx"), added.subList(0, 1)), 1L);

        assertFails(CONFLICT, () -> poster.post(store, InboxChange.merge(List.of(preparing, consuming(2L, 3L)))));

        assertThat(states()).containsExactly(OPEN, OPEN, REVOKED);
        assertThat(store.inbox().read().rows()).isEmpty();
        assertThat(store.inbox().wasPosted(NODE + "00000001", 1)).isFalse();
        assertThat(store.branches()).isEmpty();
        assertThat(store.depths()).containsExactly(new Depth(ORDERS, 3, 0));
        poster.post(store, consuming(2L));
        assertThat(states()).containsExactly(OPEN, CONSUMED, REVOKED);
    }

    @Test
    void letABranchHoldItsMessageUntilItIsSettled() {
        List<StoredMessage> added = master.add(ORDERS, message("consumed"), message("returned"));
        List<Grant> grants = lend(added);
        Branch commits = branch(xid("commits"), added.subList(0, 1), message("out"));
        Branch rollsBack = branch(xid("rolls back"), added.subList(1, 2), message("never"));
        poster.post(store, InboxChange.merge(List.of(preparing(commits, 1L), preparing(rollsBack, 2L))));
        restart();

        assertThat(states()).containsExactly(PREPARED, PREPARED);
        assertThat(store.branch(commits.id())).contains(commits);
        assertFails(CONFLICT, () -> master.remove(added.get(0)));
        master.write(Change.NONE.withGrants(List.of(), grants));
        assertThat(store.depths()).containsExactly(new Depth(ORDERS, 2, 2));

        master.write(Change.commit(commits));
        master.write(Change.rollback(rollsBack));
        assertThat(ids()).containsExactly("ID:returned", "ID:out");
        assertThat(store.depths()).containsExactly(new Depth(ORDERS, 2, 0));
    }

    @Test
    void areRevokedOnlyWhileOpen() {
        List<StoredMessage> added = master.add(ORDERS, message("1"), message("2"), message("3"), message("4"));
        lend(added);
        poster.post(store, consuming(2L));
        poster.post(store, preparing(branch(xid("tx"), added.subList(2, 3)), 3L));
        List<Grant.Id> asked = LongStream.of(1, 2, 3, 99)
                .mapToObj(number -> new Grant.Id(NODE, number))
                .toList();
        Map<Grant.Id, Grant.State> found =
                Map.of(asked.get(0), REVOKED, asked.get(1), CONSUMED, asked.get(2), PREPARED);

        assertThat(store.grants().revoke(asked)).isEqualTo(found);
        assertThat(store.grants().revoke(asked)).isEqualTo(found);
        assertThat(store.grants().revoke(List.of())).isEmpty();
        assertThat(states()).containsExactly(REVOKED, CONSUMED, PREPARED, OPEN);
    }

    @Test
    void goToEitherTheConsumerOrTheMasterInARace() {
        List<Grant> grants = LongStream.rangeClosed(1, 20)
                .mapToObj(i -> carrying(NODE, i, Bytes.EMPTY))
                .toList();
        make(grants);
        Store consumers = fixture.open();

        for (Grant grant : grants) {
            CompletableFuture<Grant.State> committing = CompletableFuture.supplyAsync(() -> {
                try {
                    poster.post(consumers, consuming(grant.id().number()));
                    return CONSUMED;
                } catch (StoreException e) {
                    assertThat(e.kind()).as(e.getMessage()).isEqualTo(CONFLICT);
                    return REVOKED;
                }
            });
            assertThat(store.grants().revoke(List.of(grant.id()))).containsEntry(grant.id(), committing.join());
        }
        assertThat(store.inbox().ends().stream().mapToLong(Inbox.End::number).sum())
                .as("the rows posted")
                .isEqualTo(Collections.frequency(states(), CONSUMED));
    }

    @Test
    void needANodesGenerationWhichOnlyThatGenerationClears() {
        NodeList nodes = store.nodeList();
        nodes.announce(Master.holder(NODE), Master.TERM);
        nodes.announce(Master.holder("other"), Master.TERM);
        nodes.attach("unlisted", 1);
        nodes.attach(NODE, 1);
        nodes.attach(NODE, 2);
        nodes.detach(NODE, 1);
        nodes.announce(Master.holder(NODE), Master.TERM);
        assertThat(nodes.live())
                .extracting(NodeList.Entry::instance, NodeList.Entry::generation)
                .containsExactlyInAnyOrder(tuple(NODE, 2L), tuple("other", 0L));

        nodes.detach(NODE, 2);
        assertThat(nodes.live()).extracting(NodeList.Entry::generation).containsExactly(0L, 0L);
    }
}
