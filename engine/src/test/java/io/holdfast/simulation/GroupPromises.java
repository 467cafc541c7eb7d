package io.holdfast.simulation;

import static io.holdfast.simulation.Violations.Promise.GROUPED;

import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.node.Receiver;
import io.holdfast.simulation.MemoryDatabase.Commit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The checks of message groups: who has each, and in what order its messages are delivered and committed. */
final class GroupPromises {
    private record Group(DestinationName queue, String key) {
        static Group of(StoredMessage row) {
            return new Group(row.destination(), row.envelope().groupKey());
        }
    }

    private record Tenure(long epoch, Group group) {}

    private final DispatchWorkload workload;
    private final World world;
    private final Hands hands;
    private final Map<Tenure, Handout> owners = new HashMap<>();

    GroupPromises(DispatchWorkload workload) {
        this.workload = workload;
        this.world = workload.world;
        this.hands = new Hands(world, GROUPED);
    }

    /** For a Receiver that has no transaction open. */
    void closed(Receiver receiver) {
        owners.values().removeIf(owner -> owner.receiver().equals(receiver));
    }

    /** For a Handout that is valid. */
    void delivered(Handout handout) {
        StoredMessage row = handout.delivery().stored();
        hands.take(Group.of(row), handout);
        long epoch = handout.epoch(world.grants);
        Handout owner = owners.put(new Tenure(epoch, Group.of(row)), handout);
        world.verdict.require(
                owner == null || owner.receiver().equals(handout.receiver()) || mayHaveBeenDropped(owner, epoch),
                GROUPED,
                "a group went to a second consumer",
                workload.copyIn(row));
        // A delayed message may fall due while a grant is on its way.
        checkOrder(
                row,
                world.database.tables(),
                "was delivered before",
                earlier -> workload.copyIn(earlier).receivers.contains(handout.work())
                        || earlier.envelope().dueAt() != 0
                        || (handout.grant().isPresent() && wasDelayed(earlier)));
    }

    private boolean mayHaveBeenDropped(Handout owner, long epoch) {
        return owner.grant()
                .filter(grant -> world.suspects.mayHaveBeenDropped(grant.node(), epoch))
                .isPresent();
    }

    /** Checks the messages that the commit has consumed or prepared, on whichever node. */
    void committed(Commit commit) {
        List<StoredMessage> taken = takenBy(commit);
        for (StoredMessage row : taken) {
            if (row.envelope().groupKey() != null) {
                checkOrder(
                        row,
                        commit.after(),
                        "was committed before",
                        earlier -> wasDelayed(earlier)
                                || taken.stream().anyMatch(other -> other.sequence() == earlier.sequence()));
            }
        }
    }

    private List<StoredMessage> takenBy(Commit commit) {
        Tables before = commit.before();
        if (commit.batch() == null) {
            return commit.marked().stream()
                    .filter(row -> row.state() != Grant.State.REVOKED)
                    .map(row -> before.messageOf(row.grant()))
                    .filter(Objects::nonNull)
                    .toList();
        }
        Change change = commit.batch().change();
        return Stream.concat(
                        change.deliveries().removes().stream()
                                .map(ref -> before.rows.get(ref.sequence()))
                                .filter(row ->
                                        workload.copyIn(row).end == Copy.End.CONSUMED && !isConsumed(row, before)),
                        change.branches().prepares().stream()
                                .flatMap(branch -> branch.persistentPart().consumed().stream())
                                .map(consumed -> before.rows.get(consumed.ref().sequence())))
                .toList();
    }

    private void checkOrder(StoredMessage row, Tables tables, String verb, Predicate<StoredMessage> mayBePassed) {
        for (StoredMessage earlier : tables.rows.headMap(row.sequence()).values()) {
            if (Group.of(earlier).equals(Group.of(row))) {
                world.verdict.require(
                        mayBePassed.test(earlier) || isConsumed(earlier, tables) || mayBeLeaving(earlier),
                        GROUPED,
                        "a message " + verb + " an earlier one of its group",
                        List.of(workload.copyIn(row), workload.copyIn(earlier)));
            }
        }
    }

    private boolean wasDelayed(StoredMessage row) {
        return workload.messageIn(row).dueAt() != 0;
    }

    /** Says whether a node has committed its receive, which the master has yet to drain. */
    private static boolean isConsumed(StoredMessage row, Tables tables) {
        return tables.granted(Grant.State.CONSUMED).anyMatch(row::equals)
                || tables.inbox.stream()
                        .anyMatch(posted -> posted.entry() instanceof InboxEntry.Decision decision
                                && decision.committed()
                                && decision.branch().consumed().stream()
                                        .anyMatch(consumed -> consumed.ref().equals(row.ref())));
    }

    private boolean mayBeLeaving(StoredMessage row) {
        Copy copy = workload.copyIn(row);
        return copy.message.isExpiredAt(Machine.millisAt(world.time.now(), workload.largestSkewMillis()))
                || Math.max(copy.highestCount, row.deliveryCount()) >= DispatchWorkload.MAX_DELIVERIES;
    }
}
