package io.holdfast.internal.xa;

import io.holdfast.internal.model.BranchId;
import java.util.HashSet;
import java.util.OptionalLong;
import java.util.Set;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;

/** A Branch that is not prepared: its work, and the resources that are associated with it. */
final class OpenBranch {
    private final BranchId id;
    private final Transaction work;
    private final OptionalLong deadlineNanos;
    private final Set<XAResource> active = new HashSet<>();
    private final Set<XAResource> suspended = new HashSet<>();
    private int rollbackCode;
    private boolean taken;

    OpenBranch(BranchId id, XAResource first, Transaction work, OptionalLong deadlineNanos) {
        this.id = id;
        this.work = work;
        this.deadlineNanos = deadlineNanos;
        active.add(first);
    }

    BranchId id() {
        return id;
    }

    Transaction work() {
        return work;
    }

    boolean isOverdue(long nowNanos) {
        return deadlineNanos.isPresent() && nowNanos - deadlineNanos.getAsLong() >= 0;
    }

    synchronized OpenBranch join(XAResource resource) throws XAException {
        checkNotRolledBack();
        checkNotTaken();
        if (suspended.contains(resource) || !active.add(resource)) {
            throw outOfTurn("has this resource associated with it already");
        }
        return this;
    }

    synchronized OpenBranch resume(XAResource resource) throws XAException {
        boolean wasSuspended = suspended.remove(resource);
        checkNotRolledBack();
        checkNotTaken();
        if (!wasSuspended) {
            throw outOfTurn("has not been suspended on this resource");
        }
        active.add(resource);
        return this;
    }

    synchronized void suspend(XAResource resource) throws XAException {
        if (!active.remove(resource)) {
            throw outOfTurn("is not active on this resource");
        }
        checkNotRolledBack();
        suspended.add(resource);
    }

    /** Returns whether this call has rolled the work back. */
    synchronized boolean end(XAResource resource, boolean success) throws XAException {
        if (!active.remove(resource) && !suspended.remove(resource)) {
            throw outOfTurn("is not associated with this resource");
        }
        if (success) {
            checkNotRolledBack();
        }
        return !success && fail(XAException.XA_RBROLLBACK);
    }

    /** Undoes the work now, and refuses to commit it later. Returns false if it had been undone or taken. */
    synchronized boolean fail(int code) {
        if (taken || rollbackCode != 0) {
            return false;
        }
        rollbackCode = code;
        work.rollback();
        return true;
    }

    /** Gives the Branch to one caller alone, and returns false to the others. */
    synchronized boolean take() {
        boolean first = !taken;
        taken = true;
        return first;
    }

    /** Like {@link #take}, but refuses while a resource may still add to the work. */
    synchronized boolean takeIfIdle() throws XAException {
        if (!taken && rollbackCode == 0 && !(active.isEmpty() && suspended.isEmpty())) {
            throw outOfTurn("has a resource that has not called end");
        }
        return take();
    }

    synchronized void checkNotRolledBack() throws XAException {
        if (rollbackCode != 0) {
            String why = rollbackCode == XAException.XA_RBTIMEOUT ? "timed out" : "failed or lost its connection,";
            throw XaErrors.of(rollbackCode, "Branch " + id + " " + why + " and has been rolled back");
        }
    }

    private void checkNotTaken() throws XAException {
        if (taken) {
            throw outOfTurn("is being completed");
        }
    }

    private XAException outOfTurn(String reason) {
        return XaErrors.of(XAException.XAER_PROTO, "Branch " + id + " " + reason);
    }
}
