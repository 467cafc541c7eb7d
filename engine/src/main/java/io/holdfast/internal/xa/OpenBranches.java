package io.holdfast.internal.xa;

import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.node.Node;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** The Branches of one node that are not prepared yet, and so live only in its memory. */
final class OpenBranches {
    private static final Duration CHECK_PERIOD = Duration.ofSeconds(1);
    /** How many failed Branches are remembered, without their work, for a transaction manager that comes late. */
    private static final int MAX_FAILED = 10_000;

    private final Node node;
    private final Map<BranchId, OpenBranch> open = new ConcurrentHashMap<>();
    private final Set<OpenBranch> failedOldestFirst = new LinkedHashSet<>();
    private volatile boolean watching;

    OpenBranches(Node node) {
        this.node = node;
    }

    /** Returns nothing if the Branch is open already. A time-out of 0 is none. */
    Optional<OpenBranch> begin(BranchId id, XAResource resource, int timeoutSeconds) {
        OptionalLong deadline = timeoutSeconds == 0
                ? OptionalLong.empty()
                : OptionalLong.of(node.scheduler().nanoTime() + TimeUnit.SECONDS.toNanos(timeoutSeconds));
        OpenBranch branch = new OpenBranch(id, resource, Transactions.begin(node), deadline);
        if (open.putIfAbsent(id, branch) != null) {
            return Optional.empty();
        }
        if (deadline.isPresent() && !watching) {
            watch();
        }
        return Optional.of(branch);
    }

    private synchronized void watch() {
        if (!watching) {
            node.brokers().timer().repeat(CHECK_PERIOD, this::endOverdue);
            watching = true;
        }
    }

    private void endOverdue() {

        long now = node.scheduler().nanoTime();
        for (OpenBranch branch : open.values()) {
            if (branch.isOverdue(now) && branch.fail(XAException.XA_RBTIMEOUT)) {
                remember(branch);
            }
        }
    }

    Optional<OpenBranch> find(BranchId id) {
        return Optional.ofNullable(open.get(id));
    }

    boolean hasEnded(OpenBranch branch) {
        return !branch.equals(open.get(branch.id()));
    }

    void end(OpenBranch branch, XAResource resource, boolean success) throws XAException {
        if (branch.end(resource, success)) {
            remember(branch);
        }
    }

    /** Undoes an open Branch's work now, and refuses to commit it later. */
    void fail(OpenBranch branch) {
        if (branch.fail(XAException.XA_RBROLLBACK)) {
            remember(branch);
        }
    }

    private synchronized void remember(OpenBranch failed) {
        failedOldestFirst.add(failed);
        if (failedOldestFirst.size() > MAX_FAILED) {
            drop(failedOldestFirst.iterator().next());
        }
    }

    private synchronized OpenBranch drop(OpenBranch branch) {
        open.remove(branch.id(), branch);
        failedOldestFirst.remove(branch);
        return branch;
    }

    @Nullable
    OpenBranch takeToRollBack(BranchId id) {
        OpenBranch branch = open.get(id);
        return branch != null && branch.take() ? drop(branch) : null;
    }

    /** See {@link OpenBranch#takeIfIdle}. */
    @Nullable
    OpenBranch takeToComplete(BranchId id) throws XAException {
        OpenBranch branch = open.get(id);
        return branch != null && branch.takeIfIdle() ? drop(branch) : null;
    }
}
