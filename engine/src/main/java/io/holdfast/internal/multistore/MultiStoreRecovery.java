package io.holdfast.internal.multistore;

import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.BranchSummary;
import io.holdfast.internal.model.MultiStoreTransaction;
import io.holdfast.internal.model.MultiStoreTransaction.Step;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.Broker;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.work.Futures;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** For one epoch, ends the transactions on several stores that their nodes have left unfinished in this store. */
final class MultiStoreRecovery {
    private static final System.Logger LOG = System.getLogger("io.holdfast");

    private static final long LONGEST_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private record Seen(long sinceNanos, long triedNanos, CompletableFuture<Void> work) {}

    private final Broker broker;
    private final MultiStoreCoordinator coordinator;
    private final StoreVerifier verifier;
    private final Timeouts timeouts;
    private Map<BranchId, Seen> seen = Map.of();
    private volatile boolean warned;

    MultiStoreRecovery(Broker broker, MultiStoreCoordinator coordinator, StoreVerifier verifier, Timeouts timeouts) {
        this.broker = broker;
        this.coordinator = coordinator;
        this.verifier = verifier;
        this.timeouts = timeouts;
    }

    /** Takes up each step that the last round saw too. The result does not wait for the recovery, which may need another store. */
    CompletableFuture<Void> round() {
        return broker.read(Store::branches).thenAccept(branches -> {
            Map<BranchId, Seen> now = new HashMap<>();
            for (BranchSummary branch : branches) {
                if (branch.state() == Branch.State.PREPARED
                        && Step.of(branch.id()).isPresent()) {
                    now.put(branch.id(), next(branch, seen.get(branch.id())));
                }
            }
            seen = now;
        });
    }

    private Seen next(BranchSummary step, @Nullable Seen before) {
        long now = timeouts.nanoTime();
        if (before == null) {
            return new Seen(now, now, Futures.done());
        }
        // A Branch may be in doubt for days.
        long pause = Math.min((before.triedNanos() - before.sinceNanos()) / 4, LONGEST_PAUSE_NANOS);
        return before.work().isDone() && now - before.triedNanos() >= pause
                ? new Seen(before.sinceNanos(), now, recover(step, before.sinceNanos()))
                : before;
    }

    private CompletableFuture<Void> recover(BranchSummary step, long sinceNanos) {
        return broker.branches()
                .find(step.id())
                .thenCompose(found -> found.map(Branch::multiStore)
                        .filter(multiStore -> !coordinator.isUnderWay(multiStore))
                        .map(multiStore -> switch (Step.of(step.id()).orElseThrow()) {
                            case INTENT -> endIfAbandoned(broker, step, multiStore, sinceNanos);
                            case PART -> followDecider(step, multiStore, sinceNanos);
                            case COMMIT_RECORD -> coordinator.conclude(multiStore, true);
                        })
                        .orElseGet(() -> Futures.done()))
                .exceptionally(failure -> {
                    long waited = timeouts.nanoTime() - sinceNanos;
                    boolean overdue = waited > timeouts.timeout().toNanos() && !warned;
                    warned |= overdue;
                    String reason = StoreException.of(failure).getMessage();
                    LOG.log(
                            overdue ? Level.WARNING : Level.DEBUG,
                            "A transaction on several stores is in doubt in store '%s', and will be tried again. %s"
                                    .formatted(broker.storeName(), reason));
                    return null;
                });
    }

    /** Rolling the intent back is always safe: a node that is only slow finds its intent gone, and rolls back. */
    private CompletableFuture<Void> endIfAbandoned(
            Broker decider, BranchSummary step, MultiStoreTransaction multiStore, long sinceNanos) {
        long longestWait = 2 * timeouts.timeout().toNanos();
        return decider.branches()
                .isOtherLiveNode(step.nodeName())
                .thenCompose(live -> live && timeouts.nanoTime() - sinceNanos < longestWait
                        ? Futures.done()
                        : settle(decider, multiStore.idOf(Step.INTENT), false));
    }

    /** Intent, Xid's Branch and commit record replace one another in that order, so reads in that order miss none. */
    private CompletableFuture<Void> followDecider(
            BranchSummary part, MultiStoreTransaction multiStore, long sinceNanos) {
        return verifier.await(multiStore.decider())
                .thenCompose(decider -> isPrepared(decider, multiStore.idOf(Step.INTENT), multiStore)
                        .thenCompose(undecided -> undecided
                                ? endIfAbandoned(decider, part, multiStore, sinceNanos)
                                : followDecision(decider, part, multiStore)));
    }

    private CompletableFuture<Void> followDecision(
            Broker decider, BranchSummary part, MultiStoreTransaction multiStore) {
        BranchId commitRecord = multiStore.idOf(Step.COMMIT_RECORD);
        return isPrepared(decider, multiStore.xid(), multiStore)
                .thenCompose(inDoubt -> inDoubt
                        ? Futures.done()
                        : isPrepared(decider, commitRecord, multiStore)
                                .thenCompose(committed -> settle(broker, part.id(), committed)));
    }

    private static CompletableFuture<Boolean> isPrepared(
            Broker store, @Nullable BranchId id, MultiStoreTransaction multiStore) {
        return id == null
                ? CompletableFuture.completedFuture(false)
                : store.branches()
                        .find(id)
                        .thenApply(found -> found.filter(branch -> branch.state() == Branch.State.PREPARED
                                        && multiStore.equals(branch.multiStore()))
                                .isPresent());
    }

    private static CompletableFuture<Void> settle(Broker store, BranchId id, boolean commit) {
        return store.branches().settle(id, commit).thenAccept(outcome -> {});
    }
}
