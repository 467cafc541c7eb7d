package io.holdfast.internal.xa;

import static javax.transaction.xa.XAResource.TMFAIL;
import static javax.transaction.xa.XAResource.TMJOIN;
import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMRESUME;
import static javax.transaction.xa.XAResource.TMSTARTRSCAN;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static javax.transaction.xa.XAResource.TMSUSPEND;

import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.node.Node;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** An XAResource. The resource itself knows only which transaction the work of its sessions goes to at the moment. */
public class HoldfastXAResource implements XAResource {
    private static final int NULL_FORMAT = -1;

    private final ResourceManager manager;
    private final Node node;
    private final OpenBranches open;
    // Branches rather than Xids, since another resource may use an Xid again.
    private final Set<OpenBranch> touched = new HashSet<>();
    private @Nullable OpenBranch currentBranch;
    private @Nullable Transaction current;
    private @Nullable BranchId joinedId;
    private boolean joinEnded;
    private volatile int timeoutSeconds;
    private boolean lastFailed;
    private boolean leftOut;

    protected HoldfastXAResource(ResourceManager manager, Node node) {
        this.manager = manager;
        this.node = node;
        this.open = manager.openBranches();
    }

    public synchronized Optional<Transaction> current() {
        return Optional.ofNullable(current);
    }

    /**
     * Says whether the last Branch was ended as failed or rolled back, as happens behind a bean's back at a time-out,
     * or a transaction has been {@linkplain #missed missed} since.
     */
    public synchronized boolean lastFailed() {
        return lastFailed;
    }

    /** Notes that a caller has a transaction, active or not, which this resource is not working on. */
    public synchronized void missed(boolean active) {
        if (current == null) {
            lastFailed = true;
            leftOut = active;
        }
    }

    /** Says whether the failure is that this resource was never enlisted in a transaction that is still active. */
    public synchronized boolean wasLeftOut() {
        return leftOut;
    }

    /** Sends work to a transaction that is not a Branch, or with null, to none. */
    public synchronized void useLocal(@Nullable Transaction transaction) {
        currentBranch = null;
        current = transaction;
        lastFailed = false;
        leftOut = false;
    }

    /** Ends {@link #useLocal} because that transaction is being rolled back. */
    public synchronized void failLocal() {
        useLocal(null);
        lastFailed = true;
    }

    /** Rolls back every Branch that this resource has worked on and that is not prepared. */
    public void failOpenBranches() {
        List<OpenBranch> branches;
        synchronized (this) {
            branches = List.copyOf(touched);
            touched.clear();
        }
        branches.forEach(open::fail);
    }

    public synchronized boolean hasOpenBranches() {
        touched.removeIf(open::hasEnded);
        return !touched.isEmpty();
    }

    @Override
    public synchronized void start(Xid xid, int flags) throws XAException {
        BranchId id = idOf(xid);
        if (current != null && !isAt(id) && (currentBranch == null || !open.hasEnded(currentBranch))) {
            throw XaErrors.of(XAException.XAER_PROTO, "This resource is still working on another transaction");
        }
        if (id.formatId() == NULL_FORMAT) {
            throw XaErrors.of(XAException.XAER_INVAL, "The Xid has format -1, which marks the null Xid");
        }
        OpenBranch branch = switch (flags) {
            case TMNOFLAGS -> manager.begin(id, this, timeoutSeconds);
            case TMJOIN -> manager.opened(id).join(this);
            case TMRESUME -> manager.opened(id).resume(this);
            default -> throw XaErrors.of(XAException.XAER_INVAL, "start does not take flags " + flags);
        };
        if (flags == TMJOIN || (flags == TMNOFLAGS && id.equals(joinedId))) {
            joinedId = flags == TMJOIN ? id : null;
            joinEnded = false;
        }
        currentBranch = branch;
        current = branch.work();
        lastFailed = false;
        leftOut = false;
        touched.removeIf(open::hasEnded);
        touched.add(branch);
    }

    /** May come from a thread other than the thread at work. */
    @Override
    public void end(Xid xid, int flags) throws XAException {
        BranchId id = idOf(xid);
        if (flags != TMSUCCESS && flags != TMFAIL && flags != TMSUSPEND) {
            throw XaErrors.of(XAException.XAER_INVAL, "end does not take flags " + flags);
        }
        boolean failed = true;
        try {
            if (flags == TMSUSPEND) {
                manager.opened(id).suspend(this);
            } else if (!repeatsEndOfJoin(id)) {
                open.end(manager.opened(id), this, flags == TMSUCCESS);
            } else if (flags == TMFAIL) {
                open.find(id).ifPresent(open::fail);
            }
            failed = flags == TMFAIL;
        } finally {
            leave(id, failed);
        }
    }

    /** Narayana ends a joined resource each time that it ends the first, and logs a refusal for each transaction. */
    private synchronized boolean repeatsEndOfJoin(BranchId id) {
        boolean repeats = id.equals(joinedId) && joinEnded;
        joinEnded |= id.equals(joinedId);
        return repeats;
    }

    private boolean isAt(BranchId id) {
        return currentBranch != null && currentBranch.id().equals(id);
    }

    private synchronized void leave(BranchId id, boolean failed) {
        if (isAt(id)) {
            current = null;
            currentBranch = null;
            lastFailed = failed;
        }
    }

    @Override
    public int prepare(Xid xid) throws XAException {
        return manager.prepare(idOf(xid));
    }

    @Override
    public void commit(Xid xid, boolean onePhase) throws XAException {
        if (onePhase) {
            manager.commitOnePhase(idOf(xid));
        } else {
            manager.commitPrepared(idOf(xid));
        }
    }

    @Override
    public void rollback(Xid xid) throws XAException {
        BranchId id = idOf(xid);
        leave(id, true);
        manager.rollback(id);
    }

    /** The first call of a scan gets the whole list, so later calls get nothing more. */
    @Override
    public Xid[] recover(int flags) throws XAException {
        if ((flags & ~(TMSTARTRSCAN | TMENDRSCAN)) != 0) {
            throw XaErrors.of(XAException.XAER_INVAL, "recover does not take flags " + flags);
        }
        return (flags & TMSTARTRSCAN) == 0 ? new Xid[0] : manager.recover().toArray(new Xid[0]);
    }

    @Override
    public void forget(Xid xid) throws XAException {
        manager.forget(idOf(xid));
    }

    /** Open Branches live in one node's memory, so only that node's resources can join them. */
    @Override
    public boolean isSameRM(@Nullable XAResource other) {
        return other instanceof HoldfastXAResource xaResource && xaResource.node == node;
    }

    @Override
    public int getTransactionTimeout() {
        return timeoutSeconds;
    }

    /** Applies to the Branches that this resource begins from now on, until they are prepared. The default, 0, is none. */
    @Override
    public boolean setTransactionTimeout(int seconds) throws XAException {
        if (seconds < 0) {
            throw XaErrors.of(
                    XAException.XAER_INVAL, "The time-out is " + seconds + " seconds; it must not be negative");
        }
        timeoutSeconds = seconds;
        return true;
    }

    private static BranchId idOf(@Nullable Xid xid) throws XAException {
        if (xid == null) {
            throw XaErrors.of(XAException.XAER_INVAL, "The Xid is null");
        }
        try {
            return BranchId.of(xid);
        } catch (IllegalArgumentException e) {
            throw XaErrors.of(XAException.XAER_INVAL, String.valueOf(e.getMessage()));
        }
    }
}
