package io.holdfast.internal.xa;

import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.Branches;
import io.holdfast.internal.node.Node;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;

/**
 * The XA protocol of one node, kept by Xid so that any XAResource may finish any Branch. A Branch is in memory while it
 * is open, and from its prepare onwards it is the Store's.
 *
 * <pre>
 * open --end(TMFAIL), time-out, its connection closes--&gt; failed --prepare, commit, rollback--&gt; gone
 * open --commit in one phase, rollback, read-only prepare--&gt; gone
 * open --prepare--&gt; prepared --commit, rollback--&gt; gone
 * prepared --an operator decides--&gt; heuristic --forget--&gt; gone
 * </pre>
 *
 * An open Branch can be prepared or committed only when each resource that was associated with it has ended.
 */
public final class ResourceManager {
    /** The master keeps what a Branch carries in its heap, for as long as the Branch is in doubt. */
    private static final int MOST_CARRIED_BY_BRANCH = 128 * 1024;

    private final Node node;
    private final OpenBranches open;
    private final XidLookup lookup;

    /** A write may outlast the call that began it, and no other call on that Branch may act before its outcome. */
    private final Map<BranchId, CompletableFuture<Void>> turns = new ConcurrentHashMap<>();

    public ResourceManager(Node node) {
        this.node = node;
        this.open = new OpenBranches(node);
        this.lookup = new XidLookup(node);
    }

    public HoldfastXAResource newXaResource() {
        return new HoldfastXAResource(this, node);
    }

    OpenBranch begin(BranchId id, XAResource resource, int timeoutSeconds) throws XAException {
        boolean exists = isOpen(id) || turns.containsKey(id) || lookup.isPrepared(id, isPreparedHere(id));
        Optional<OpenBranch> begun = exists ? Optional.empty() : open.begin(id, resource, timeoutSeconds);
        return begun.orElseThrow(() -> XaErrors.of(XAException.XAER_DUPID, "Branch " + id + " exists already"));
    }

    private boolean isPreparedHere(BranchId id) {
        return node.brokers().all().stream()
                .anyMatch(broker -> broker.branches().isPreparedHere(id));
    }

    OpenBranch opened(BranchId id) throws XAException {
        OpenBranch branch = open.find(id).orElse(null);
        if (branch == null) {
            throw notOpen(id);
        }
        return branch;
    }

    private boolean isOpen(BranchId id) {
        return open.find(id).isPresent();
    }

    OpenBranches openBranches() {
        return open;
    }

    /** A Branch that is not open may have been prepared on a standby or in another epoch, which only the Store knows. */
    private XAException notOpen(BranchId id) throws XAException {
        return read(() -> node.search(at -> at.query(store -> store.branch(id))))
                        .isPresent()
                ? XaErrors.of(XAException.XAER_PROTO, "Branch " + id + " is prepared already")
                : XaErrors.of(XAException.XAER_NOTA, "Branch " + id + " is not open on this node");
    }

    private Transaction takeToEnd(BranchId id) throws XAException {
        OpenBranch branch = open.takeToComplete(id);
        if (branch == null) {
            throw notOpen(id);
        }
        branch.checkNotRolledBack();
        return branch.work();
    }

    int prepare(BranchId id) throws XAException {
        try {
            return inTurn(id, () -> {
                Transaction work = takeToEnd(id);
                if (work.isEmpty()) {
                    work.rollback();
                    return CompletableFuture.completedFuture(XAResource.XA_RDONLY);
                }
                Transactions.awaitReadyFor(node, work, MOST_CARRIED_BY_BRANCH);
                return work.prepare(id).thenApply(written -> XAResource.XA_OK);
            });
        } catch (StoreException e) {
            throw switch (e.kind()) {
                case UNAVAILABLE, OUTCOME_UNKNOWN -> XaErrors.of(XAException.XAER_RMFAIL, e);
                default -> XaErrors.of(XAException.XA_RBROLLBACK, e);
            };
        }
    }

    void commitOnePhase(BranchId id) throws XAException {
        Transaction work = takeToEnd(id);
        try {
            Transactions.commit(node, work);
        } catch (StoreException e) {
            // With no second phase to retry, a known rollback must be told as one, or it is logged as a hazard.
            throw switch (e.kind()) {
                case OUTCOME_UNKNOWN -> XaErrors.of(XAException.XAER_RMFAIL, e);
                case UNAVAILABLE -> XaErrors.of(XAException.XA_RBCOMMFAIL, e);
                default -> XaErrors.of(XAException.XA_RBROLLBACK, e);
            };
        }
    }

    void commitPrepared(BranchId id) throws XAException {
        if (isOpen(id)) {
            throw XaErrors.of(XAException.XAER_PROTO, "Branch " + id + " has not been prepared");
        }
        settle(id, true);
    }

    /** Takes a Branch that is still associated too, since a refusal would only keep its messages from other consumers. */
    void rollback(BranchId id) throws XAException {
        OpenBranch branch = open.takeToRollBack(id);
        if (branch == null) {
            settle(id, false);
        } else {
            branch.work().rollback();
        }
    }

    private void settle(BranchId id, boolean commit) throws XAException {
        Branches.Outcome outcome;
        try {
            outcome = inTurn(id, () -> {
                if (!isPreparedHere(id)) {
                    node.awaitOpen();
                }
                return node.brokers().settle(id, commit);
            });
        } catch (StoreException e) {
            // Whatever went wrong, the Branch is either settled or still listed, so a retry is right.
            throw XaErrors.of(XAException.XAER_RMFAIL, e);
        }
        switch (outcome) {
            case SETTLED -> {}
            case UNKNOWN_BRANCH -> throw XaErrors.of(XAException.XAER_NOTA, "The store has no branch " + id);
            case COMMITTED_BY_OPERATOR ->
                throw XaErrors.of(XAException.XA_HEURCOM, "An operator has committed branch " + id);
            case ROLLED_BACK_BY_OPERATOR ->
                throw XaErrors.of(XAException.XA_HEURRB, "An operator has rolled back branch " + id);
        }
    }

    void forget(BranchId id) throws XAException {
        if (read(() -> node.search(
                        at -> Optional.of(at.read(broker -> broker.branches().forget(id)))
                                .filter(forgotten -> forgotten)))
                .isEmpty()) {
            throw XaErrors.of(XAException.XAER_NOTA, "Branch " + id + " has no heuristic outcome to forget");
        }
    }

    /** Lists every Branch or throws, since a transaction manager drops its log on a short answer. */
    List<BranchId> recover() throws XAException {
        Predicate<BranchId> bearsOwnIdentifier = NarayanaIdentity.ofCaller();
        return read(() -> node.reached(node.brokers().storesToRecover()).stream()
                .flatMap(at -> at.read(broker -> broker.branches().recover(bearsOwnIdentifier)).stream())
                .distinct()
                .toList());
    }

    private static <T> T read(Supplier<T> query) throws XAException {
        try {
            return query.get();
        } catch (StoreException e) {
            throw XaErrors.of(XAException.XAER_RMFAIL, e);
        }
    }

    private interface Step<T> {
        CompletableFuture<T> begin() throws XAException;
    }

    private <T> T inTurn(BranchId id, Step<T> step) throws XAException {
        CompletableFuture<Void> turn = new CompletableFuture<>();
        for (CompletableFuture<Void> other; (other = turns.putIfAbsent(id, turn)) != null; ) {
            node.awaitWrite(other);
        }
        Runnable endTurn = () -> {
            turns.remove(id);
            turn.complete(null);
        };
        CompletableFuture<T> begun;
        try {
            begun = step.begin();
        } catch (XAException | RuntimeException | Error e) {
            endTurn.run();
            throw e;
        }
        return node.awaitWrite(begun.whenComplete((unused, failure) -> endTurn.run()));
    }
}
