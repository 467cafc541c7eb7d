package io.holdfast.internal.store;

import java.util.List;

/**
 * A prepared XA branch: what it will add and remove if it commits.
 *
 * @param nodeName the node that prepared it
 */
public record Branch(
        BranchId id, String nodeName, long preparedAt, List<Change.Add> adds, List<Consumed> consumed, State state) {

    /** Only a prepared Branch can be settled. The names are stored. */
    public enum State {
        PREPARED,
        HEURISTIC_COMMIT,
        HEURISTIC_ROLLBACK
    }

    /** A message that the Branch holds, and the count to record if it rolls back. */
    public record Consumed(MessageRef ref, int deliveryCount) {}

    public Branch {
        adds = List.copyOf(adds);
        consumed = List.copyOf(consumed);
    }

    public Branch(BranchId id, String nodeName, long preparedAt, List<Change.Add> adds, List<Consumed> consumed) {
        this(id, nodeName, preparedAt, adds, consumed, State.PREPARED);
    }

    public Branch in(State other) {
        return new Branch(id, nodeName, preparedAt, adds, consumed, other);
    }

    Branch persistentPart() {
        List<Change.Add> stored =
                adds.stream().filter(add -> add.envelope().persistent()).toList();
        return new Branch(
                id, nodeName, preparedAt, stored, withoutLooseConsumed().consumed(), state);
    }

    /** A message that is not persistent has a sequence only in the epoch that holds it. */
    public Branch withoutLooseConsumed() {
        return new Branch(
                id,
                nodeName,
                preparedAt,
                adds,
                consumed.stream().filter(one -> one.ref().persistent()).toList(),
                state);
    }
}
