package io.holdfast.internal.node;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.BranchSummary;
import io.holdfast.internal.model.MultiStoreTransaction;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.text.Text;
import java.lang.System.Logger.Level;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The prepared Branches as any node sees them, master or not. */
public final class Branches {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final int MAX_WARNED = 1000;

    /** What became of a call to settle. */
    public enum Outcome {
        SETTLED,
        /** The Store has been read, and has no such Branch. */
        UNKNOWN_BRANCH,
        COMMITTED_BY_OPERATOR,
        ROLLED_BACK_BY_OPERATOR
    }

    /** {@code multiStore} is set only if this very call has settled a Branch that spans several stores. */
    public record Decision(Outcome outcome, @Nullable MultiStoreTransaction multiStore) {}

    private final Broker broker;
    private final Heartbeat heartbeat;
    private final JournalFlush flush;
    private final String nodeName;
    private final Set<String> warnedOf = new HashSet<>();

    Branches(Broker broker, Heartbeat heartbeat, JournalFlush flush, String nodeName) {
        this.flush = flush;
        this.broker = broker;
        this.heartbeat = heartbeat;
        this.nodeName = nodeName;
    }

    /** Says whether this node has prepared the Branch in its present epoch, and has not seen it settled. */
    public boolean isPreparedHere(BranchId id) {
        return cached(id).isPresent();
    }

    private Optional<Branch> cached(BranchId id) {
        return broker.master().flatMap(master -> master.epoch().prepared(id));
    }

    /** After a failure the Branch is either settled or still listed. */
    public CompletableFuture<Outcome> settle(BranchId id, boolean commit) {
        return decide(id, commit).thenApply(Decision::outcome);
    }

    /** Like {@link #settle}. */
    public CompletableFuture<Decision> decide(BranchId id, boolean commit) {
        return cached(id)
                .map(branch -> decide(branch, commit))
                .orElseGet(() -> lookUp(id, branch -> decide(branch, commit)));
    }

    /** Reads the Store. If the result is empty, there was no such Branch at some moment during the call. */
    public CompletableFuture<Optional<Branch>> find(BranchId id) {
        return broker.read(store -> store.branch(id))
                .thenCompose(found ->
                        found.isPresent() ? CompletableFuture.completedFuture(found) : read(store -> store.branch(id)));
    }

    private CompletableFuture<Decision> lookUp(BranchId id, Function<Branch, CompletableFuture<Decision>> ifPrepared) {
        return find(id).thenCompose(found -> found.map(branch -> switch (branch.state()) {
                    case PREPARED -> ifPrepared.apply(branch);
                    case HEURISTIC_COMMIT -> notByThisCall(Outcome.COMMITTED_BY_OPERATOR);
                    case HEURISTIC_ROLLBACK -> notByThisCall(Outcome.ROLLED_BACK_BY_OPERATOR);
                })
                .orElseGet(() -> notByThisCall(Outcome.UNKNOWN_BRANCH)));
    }

    private static CompletableFuture<Decision> notByThisCall(Outcome outcome) {
        return CompletableFuture.completedFuture(new Decision(outcome, null));
    }

    public CompletableFuture<Boolean> isOtherLiveNode(String name) {
        return broker.read(store -> heartbeat.otherLiveNodes().contains(name));
    }

    private CompletableFuture<Decision> decide(Branch branch, boolean commit) {
        return broker.write(Work.deciding(branch, commit))
                .thenApply(written -> new Decision(Outcome.SETTLED, branch.multiStore()))
                // Another node or an operator may have decided first, and the Xid may be in use again.
                .exceptionallyCompose(failure -> StoreException.of(failure).kind() == Kind.REJECTED
                        ? lookUp(
                                branch.id(),
                                found -> found.wasPrepared(branch.nodeName(), branch.preparedAt())
                                        ? CompletableFuture.failedFuture(failure)
                                        : decide(found, commit))
                        : CompletableFuture.failedFuture(failure));
    }

    /** Completes with false if no operator has settled the Branch. */
    public CompletableFuture<Boolean> forget(BranchId id) {
        return broker.read(store -> store.forget(id));
    }

    /**
     * Lists the Branches for a recovery scan. Another node's Branch that bears this node's transaction identifier is
     * left out, or this node's transaction manager would roll it back as an orphan.
     */
    public CompletableFuture<List<BranchId>> recover(Predicate<BranchId> bearsOwnIdentifier) {
        return read(store -> {
            Map<Boolean, List<BranchSummary>> byHidden = store.branches().stream()
                    .filter(branch -> MultiStoreTransaction.Step.of(branch.id()).isEmpty()
                            && !branch.id().isOfMigration())
                    .collect(Collectors.partitioningBy(
                            branch -> !branch.nodeName().equals(nodeName) && bearsOwnIdentifier.test(branch.id())));
            checkAreOthers(requireNonNull(byHidden.get(true)));
            return requireNonNull(byHidden.get(false)).stream()
                    .map(BranchSummary::id)
                    .toList();
        });
    }

    private <T> CompletableFuture<T> read(Function<Store, T> query) {
        return flush.ensureAllShown().thenCompose(shown -> broker.read(query));
    }

    private void checkAreOthers(List<BranchSummary> hidden) {
        Set<String> live = hidden.isEmpty() ? Set.of() : heartbeat.otherLiveNodes();
        for (BranchSummary branch : hidden) {
            String other = Text.printable(branch.nodeName());
            if (!live.contains(branch.nodeName())) {
                throw StoreException.unavailable(
                        ("Branch %s bears this server's transaction node identifier, but was prepared by node '%s', which has not been seen to live since this one started."
                                        + " If that was this server, set nodeName back to it. If not, start that node or settle the branch with 'holdfast xa', and give each server its own node identifier.")
                                .formatted(branch.id(), other));
            }
            if (warnedOf.size() < MAX_WARNED && warnedOf.add(other)) {
                LOG.log(
                        Level.ERROR,
                        ("Nodes '%s' and '%s' have the same transaction node identifier, so each could roll back the other's transactions."
                                        + " Holdfast hides its own branches, but other resources are at risk. Give each server its own: /subsystem=transactions:write-attribute(name=node-identifier, value=NAME)")
                                .formatted(nodeName, other));
            }
        }
    }
}
