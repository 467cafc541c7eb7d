package io.holdfast.simulation;

import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.Bytes;
import java.util.ArrayList;
import java.util.List;

/** One transaction, as its application and its transaction manager know it. */
final class Work {
    enum State {
        OPEN,
        /** A commit has been asked for or decided, and its outcome is not known. */
        COMMITTING,
        COMMITTED,
        ROLLED_BACK
    }

    final String name;
    final Node node;
    final List<TrackedMessage> sent = new ArrayList<>();
    final List<TrackedMessage> received = new ArrayList<>();
    State state = State.OPEN;
    boolean preparing;
    boolean prepared;
    /** Whether its client has moved on, which leaves the Branch to recovery. */
    boolean left;
    /** Whether recovery has taken up its Branch, which was therefore in doubt. */
    boolean recovered;
    /** Whether the database lost a commit that concerned its Branch. */
    boolean excused;

    private String xid;

    Work(String name, Node node) {
        this.name = name;
        this.xid = name;
        this.node = node;
    }

    /** Takes over the Xid of a transaction that has ended. */
    Work reusing(Work ended) {
        xid = ended.xid;
        return this;
    }

    BranchId branchId() {
        return new BranchId(1, Bytes.utf8(xid), Bytes.EMPTY);
    }

    /** Says whether the application has yet to begin the transaction's end. */
    boolean isRunning() {
        return state == State.OPEN && !preparing;
    }

    boolean mayCommit() {
        return state == State.COMMITTING || state == State.COMMITTED;
    }

    @Override
    public String toString() {
        return name;
    }
}
