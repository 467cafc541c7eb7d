package io.holdfast.internal.node;

import io.holdfast.internal.broker.Transaction;
import io.holdfast.internal.store.BranchId;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/** The Branches of one node that are not prepared yet, and so live only in its memory. */
final class OpenBranches {
    private static final Duration CHECK_PERIOD = Duration.ofSeconds(1);
    /** How long a Branch that timed out is remembered, for a transaction manager that comes late. */
    private static final Duration REMEMBERED = Duration.ofHours(1);

    static final class Open {
        private final Transaction work;
        private final OptionalLong deadlineNanos;
        private volatile int rollbackCode;

        private Open(Transaction work, OptionalLong deadlineNanos) {
            this.work = work;
            this.deadlineNanos = deadlineNanos;
        }

        Transaction work() {
            return work;
        }

        /** Returns the work, unless it has been rolled back. */
        Transaction healthy(BranchId id) throws XAException {
            if (rollbackCode != 0) {
                String why = rollbackCode == XAException.XA_RBTIMEOUT ? "timed out" : "failed";
                throw XaErrors.of(rollbackCode, "Branch %s %s and has been rolled back".formatted(id, why));
            }
            return work;
        }
    }

    private final Node node;
    private final Map<BranchId, Open> open = new ConcurrentHashMap<>();
    private final AtomicBoolean watching = new AtomicBoolean();

    OpenBranches(Node node) {
        this.node = node;
    }

    /** Returns nothing if the Branch is open already. A time-out of 0 is none. */
    Optional<Transaction> begin(BranchId id, int timeoutSeconds) {
        OptionalLong deadline = timeoutSeconds == 0
                ? OptionalLong.empty()
                : OptionalLong.of(node.scheduler().nanoTime() + TimeUnit.SECONDS.toNanos(timeoutSeconds));
        Open branch = new Open(node.newTransaction(), deadline);
        if (open.putIfAbsent(id, branch) != null) {
            return Optional.empty();
        }
        if (deadline.isPresent() && !watching.getAndSet(true)) {
            var unused = node.brokers().after(CHECK_PERIOD, this::endOverdue);
        }
        return Optional.of(branch.work);
    }

    private void endOverdue() {
        var unused = node.brokers().after(CHECK_PERIOD, this::endOverdue);
        long now = node.scheduler().nanoTime();
        open.forEach((id, branch) -> branch.deadlineNanos.ifPresent(deadline -> {
            if (now - deadline >= 0) {
                fail(id, XAException.XA_RBTIMEOUT);
            }
            if (now - deadline >= REMEMBERED.toNanos()) {
                open.remove(id, branch);
            }
        }));
    }

    @Nullable
    Open find(BranchId id) {
        return open.get(id);
    }

    /** Undoes an open Branch's work now, and refuses to commit it later. */
    void fail(BranchId id, int rollbackCode) {
        Open branch = open.get(id);
        if (branch != null) {
            synchronized (branch) {
                // Unless a commit or prepare has taken it meanwhile.
                if (open.containsKey(id) && branch.rollbackCode == 0) {
                    branch.rollbackCode = rollbackCode;
                    branch.work.rollback();
                }
            }
        }
    }

    @Nullable
    Open take(BranchId id) {
        Open branch = open.get(id);
        if (branch == null) {
            return null;
        }
        synchronized (branch) {
            return open.remove(id, branch) ? branch : null;
        }
    }
}
