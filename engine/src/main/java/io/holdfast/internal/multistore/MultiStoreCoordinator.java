package io.holdfast.internal.multistore;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.MultiStoreTransaction;
import io.holdfast.internal.model.MultiStoreTransaction.Step;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.node.StoreWork;
import io.holdfast.internal.routing.Placement;
import io.holdfast.internal.routing.PlacementMap;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Futures;
import io.holdfast.internal.work.Scheduler;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Commits, prepares and settles the transactions of this node that touch several stores, as {@link MultiStoreTransaction} describes. */
final class MultiStoreCoordinator {
    private static final System.Logger LOG = System.getLogger("io.holdfast");

    private static final String LATE = "One of the transaction's stores has not answered.";

    /** By store, the committed transactions whose part there may not have been applied yet. */
    private final Map<String, Set<MultiStoreTransaction>> overdue = new ConcurrentHashMap<>();

    private final PlacementMap placementMap;
    private final StoreVerifier verifier;
    private final Timeouts timeouts;
    private final Scheduler scheduler;
    private final Set<String> underWay = ConcurrentHashMap.newKeySet();

    MultiStoreCoordinator(PlacementMap placementMap, StoreVerifier verifier, Timeouts timeouts, Scheduler scheduler) {
        this.timeouts = timeouts;
        this.placementMap = placementMap;
        this.verifier = verifier;
        this.scheduler = scheduler;
    }

    /** Says whether this node is working on the transaction, which recovery should then leave alone. */
    boolean isUnderWay(MultiStoreTransaction multiStore) {
        return underWay.contains(multiStore.id());
    }

    String newId() {
        return scheduler.uniqueId();
    }

    /** The first part's store decides. */
    MultiStoreTransaction plan(List<StoreWork> parts, @Nullable BranchId xid) {
        List<String> names =
                parts.stream().map(part -> part.broker().storeName()).toList();
        return new MultiStoreTransaction(newId(), names.get(0), names.subList(1, names.size()), xid);
    }

    /** The first part's store decides. Completes when each other part is committed too, or is overdue. */
    CompletableFuture<Void> commit(List<StoreWork> parts) {
        MultiStoreTransaction multiStore = plan(parts, null);
        long startNanos = timeouts.nanoTime();
        return whileUnderWay(
                multiStore,
                () -> run(multiStore, parts, first -> first.decide(multiStore))
                        .thenCompose(written -> follow(multiStore, true, startNanos)));
    }

    /** Like {@link #conclude}, for a caller who has waited since then. The result never fails, as the outcome is on record. */
    CompletableFuture<Void> follow(MultiStoreTransaction multiStore, boolean commit, long sinceNanos) {
        return timeouts.bounded(conclude(multiStore, commit), sinceNanos, LATE).exceptionally(failure -> {
            if (commit) {
                for (String store : multiStore.others()) {
                    overdue.computeIfAbsent(store, unused -> ConcurrentHashMap.newKeySet())
                            .add(multiStore);
                }
            }
            LOG.log(Level.DEBUG, "A step of a transaction on several stores is left to recovery", failure);
            return null;
        });
    }

    /** Lets no write pass a part whose commit was confirmed. Undoes the write if such a part is still out of reach. */
    CompletableFuture<Void> afterOverdue(List<StoreWork> parts, Supplier<CompletableFuture<Void>> write) {
        if (overdue.values().stream().allMatch(Set::isEmpty)) {
            return write.get();
        }
        CompletableFuture<Void> caughtUp =
                Futures.all(parts.stream().flatMap(part -> catchUp(part.broker().storeName())));
        return timeouts.bounded(caughtUp, timeouts.nanoTime(), LATE)
                .exceptionally(failure -> {
                    parts.forEach(StoreWork::undo);
                    throw undecided(StoreException.of(failure));
                })
                .thenCompose(done -> write.get());
    }

    private Stream<CompletableFuture<Void>> catchUp(String store) {
        Set<MultiStoreTransaction> late = overdue.getOrDefault(store, Set.of());
        return late.stream()
                .map(multiStore ->
                        settle(store, multiStore.idOf(Step.PART), true).thenRun(() -> late.remove(multiStore)));
    }

    CompletableFuture<Void> prepare(MultiStoreTransaction multiStore, List<StoreWork> parts) {
        return whileUnderWay(
                multiStore,
                () -> run(multiStore, parts, first -> first.prepare(requireNonNull(multiStore.xid()), multiStore)));
    }

    private CompletableFuture<Void> whileUnderWay(
            MultiStoreTransaction multiStore, Supplier<CompletableFuture<Void>> work) {
        underWay.add(multiStore.id());
        return work.get().whenComplete((done, failure) -> underWay.remove(multiStore.id()));
    }

    private CompletableFuture<Void> run(
            MultiStoreTransaction multiStore,
            List<StoreWork> parts,
            Function<StoreWork, CompletableFuture<Void>> last) {
        StoreWork first = parts.get(0);
        List<StoreWork> others = parts.subList(1, parts.size());
        CompletableFuture<Void> allPrepared = Futures.onFailure(
                        first.recordIntent(multiStore), () -> others.forEach(StoreWork::undo))
                .thenCompose(recorded ->
                        Futures.all(others.stream().map(part -> part.prepare(multiStore.idOf(Step.PART), multiStore))));
        // A step may outlast its caller's wait, who should then hear of a rollback rather than of an unknown outcome.
        return timeouts.bounded(allPrepared, timeouts.nanoTime(), LATE)
                .exceptionally(failure -> {
                    first.undo();
                    abort(multiStore, parts);
                    throw undecided(StoreException.of(failure));
                })
                .thenCompose(prepared -> last.apply(first).whenComplete((written, failure) -> {
                    if (failure != null && StoreException.of(failure).kind() != Kind.OUTCOME_UNKNOWN) {
                        abort(multiStore, parts);
                    }
                }));
    }

    /** Whatever became of that step, the decision will never be written. */
    private static StoreException undecided(StoreException failure) {
        return failure.kind() == Kind.OUTCOME_UNKNOWN
                ? new StoreException(
                        Kind.UNAVAILABLE, "One of the transaction's stores was lost. " + failure.getMessage(), failure)
                : failure;
    }

    /** Nobody waits for the rollback: recovery finishes whatever is left. */
    private static void abort(MultiStoreTransaction multiStore, List<StoreWork> parts) {
        for (StoreWork part : parts) {
            Step step = part.equals(parts.get(0)) ? Step.INTENT : Step.PART;
            Background.run(
                    "Rolling back in one of several stores",
                    part.broker().branches().settle(multiStore.idOf(step), false));
        }
    }

    /** For a transaction whose outcome is on record. The result fails unless every part is settled. */
    CompletableFuture<Void> conclude(MultiStoreTransaction multiStore, boolean commit) {
        return Futures.all(multiStore.others().stream()
                        .filter(store -> !placementMap.isGone(Placement.namedStoreOf(store)))
                        .map(store -> settle(store, multiStore.idOf(Step.PART), commit)))
                .thenRun(() -> {
                    if (commit) {
                        BranchId commitRecord = multiStore.idOf(Step.COMMIT_RECORD);
                        Background.run("Deleting a commit record", settle(multiStore.decider(), commitRecord, false));
                    }
                });
    }

    private CompletableFuture<Void> settle(String store, BranchId id, boolean commit) {
        return verifier.await(store)
                .thenCompose(broker -> broker.branches().settle(id, commit))
                .thenAccept(outcome -> {});
    }
}
