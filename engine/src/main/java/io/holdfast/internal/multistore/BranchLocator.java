package io.holdfast.internal.multistore;

import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.MultiStoreTransaction;
import io.holdfast.internal.node.Branches.Outcome;
import io.holdfast.internal.node.Broker;
import io.holdfast.internal.node.Brokers;
import io.holdfast.internal.node.StoreWork;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Futures;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Finds the store that has a transaction manager's Branch, and settles the Branch in all its stores. */
final class BranchLocator {
    private static final int MAX_REMEMBERED = 100_000;

    private final Brokers brokers;
    private final MultiStoreCoordinator coordinator;
    private final JournalUsers journalUsers;
    private final Timeouts timeouts;

    /** The stores of the Branches that this node has prepared, which spares asking every store. */
    private final Map<BranchId, Broker> remembered = Collections.synchronizedMap(new LinkedHashMap<>() {
        @Override
        protected boolean removeEldestEntry(Map.Entry<BranchId, Broker> eldest) {
            return size() > MAX_REMEMBERED;
        }
    });

    BranchLocator(Brokers brokers, MultiStoreCoordinator coordinator, JournalUsers journalUsers, Timeouts timeouts) {
        this.journalUsers = journalUsers;
        this.timeouts = timeouts;
        this.brokers = brokers;
        this.coordinator = coordinator;
    }

    CompletableFuture<Void> prepare(List<StoreWork> parts, BranchId id) {
        if (journalUsers.mayPrepareIn(parts.get(0).broker())) {
            return prepareNow(parts, id);
        }
        return Futures.onFailure(journalUsers.awaitEnrolment(), () -> parts.forEach(StoreWork::undo))
                .thenCompose(enrolled -> prepareNow(parts, id));
    }

    private CompletableFuture<Void> prepareNow(List<StoreWork> parts, BranchId id) {
        MultiStoreTransaction multiStore = parts.size() == 1 ? null : coordinator.plan(parts, id);
        remembered.put(id, parts.get(0).broker());
        return multiStore == null ? parts.get(0).prepare(id, null) : coordinator.prepare(multiStore, parts);
    }

    CompletableFuture<Outcome> settle(BranchId id, boolean commit) {
        return Optional.ofNullable(remembered.get(id))
                .map(store -> settle(store, id, commit))
                .orElseGet(() -> search(id)
                        .thenCompose(found -> found.map(store -> settle(store, id, commit))
                                .orElseGet(() -> CompletableFuture.completedFuture(Outcome.UNKNOWN_BRANCH))));
    }

    private CompletableFuture<Outcome> settle(Broker store, BranchId id, boolean commit) {
        long startNanos = timeouts.nanoTime();
        return store.branches().decide(id, commit).thenCompose(decision -> {
            remembered.remove(id);
            MultiStoreTransaction multiStore = decision.multiStore();
            // A part's store that is down is no matter for the transaction manager: the outcome is on record.
            return multiStore == null
                    ? CompletableFuture.completedFuture(decision.outcome())
                    : coordinator.follow(multiStore, commit, startNanos).thenApply(done -> decision.outcome());
        });
    }

    /** The first store that has the Branch answers. Only all stores together can say that there is no such Branch. */
    private CompletableFuture<Optional<Broker>> search(BranchId id) {
        CompletableFuture<Optional<Broker>> found = new CompletableFuture<>();
        Function<List<Broker>, CompletableFuture<Void>> ask = stores -> Futures.all(stores.stream()
                .map(store -> store.branches()
                        .find(id)
                        .thenAccept(branch -> branch.ifPresent(one -> found.complete(Optional.of(store))))));
        CompletableFuture<Void> searched = ask.apply(brokers.all())
                .exceptionally(someAreDown -> null)
                .thenCompose(asked ->
                        found.isDone() ? Futures.done() : brokers.everyStore().thenCompose(ask));
        Background.whenDone(searched, (asked, failure) -> {
            if (failure == null) {
                found.complete(Optional.empty());
            } else {
                found.completeExceptionally(failure);
            }
        });
        return found;
    }
}
