package io.holdfast.internal.multistore;

import io.holdfast.internal.broker.Branches.Outcome;
import io.holdfast.internal.broker.Broker;
import io.holdfast.internal.broker.Brokers;
import io.holdfast.internal.broker.Part;
import io.holdfast.internal.store.BranchId;
import io.holdfast.internal.store.Span;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Finds the store that has a transaction manager's Branch, and settles it there and in the rest of its Span. */
final class Heads {
    private static final int MAX_REMEMBERED = 100_000;

    private final Brokers brokers;
    private final Spans spans;
    private final JournalUsers journalUsers;
    private final Clock clock;

    /** Those that this node has prepared, which spares asking every store. */
    private final Map<BranchId, Broker> remembered = new LinkedHashMap<>();

    Heads(Brokers brokers, Spans spans, JournalUsers journalUsers, Clock clock) {
        this.journalUsers = journalUsers;
        this.clock = clock;
        this.brokers = brokers;
        this.spans = spans;
    }

    CompletableFuture<Void> prepare(List<Part> parts, BranchId id) {
        if (journalUsers.mayPrepareIn(parts.get(0).broker())) {
            return prepareNow(parts, id);
        }
        return journalUsers
                .awaitEnrolment()
                .whenComplete((enrolled, failure) -> {
                    if (failure != null) {
                        parts.forEach(Part::undo);
                    }
                })
                .thenCompose(enrolled -> prepareNow(parts, id));
    }

    private CompletableFuture<Void> prepareNow(List<Part> parts, BranchId id) {
        Span span = parts.size() == 1 ? null : spans.plan(parts, id);
        remember(id, parts.get(0).broker());
        return span == null ? parts.get(0).prepare(id, null) : spans.prepare(span, parts);
    }

    private synchronized void remember(BranchId id, Broker store) {
        remembered.put(id, store);
        if (remembered.size() > MAX_REMEMBERED) {
            remembered.remove(remembered.keySet().iterator().next());
        }
    }

    private synchronized Optional<Broker> recall(BranchId id) {
        return Optional.ofNullable(remembered.get(id));
    }

    private synchronized void forget(BranchId id) {
        remembered.remove(id);
    }

    CompletableFuture<Outcome> settle(BranchId id, boolean commit) {
        return recall(id)
                .map(store -> settle(store, id, commit))
                .orElseGet(() -> search(id)
                        .thenCompose(found -> found.map(store -> settle(store, id, commit))
                                .orElseGet(() -> CompletableFuture.completedFuture(Outcome.UNKNOWN_BRANCH))));
    }

    private CompletableFuture<Outcome> settle(Broker store, BranchId id, boolean commit) {
        long startNanos = clock.nanoTime();
        return store.branches().decide(id, commit).thenCompose(decision -> {
            forget(id);
            Span span = decision.span();
            // A part's store that is down is no matter for the transaction manager: the outcome is on record.
            return span == null
                    ? CompletableFuture.completedFuture(decision.outcome())
                    : spans.follow(span, commit, startNanos).thenApply(done -> decision.outcome());
        });
    }

    /** The first store that has it answers. Only all of them together can say that there is no such Branch. */
    private CompletableFuture<Optional<Broker>> search(BranchId id) {
        CompletableFuture<Optional<Broker>> found = new CompletableFuture<>();
        Function<List<Broker>, CompletableFuture<Void>> ask = stores -> Spans.all(stores.stream()
                .map(store -> store.branches()
                        .find(id)
                        .thenAccept(branch -> branch.ifPresent(one -> found.complete(Optional.of(store))))));
        var unused = ask.apply(brokers.all())
                .exceptionally(someAreDown -> null)
                .thenCompose(asked -> found.isDone()
                        ? CompletableFuture.completedFuture(null)
                        : brokers.everyStore().thenCompose(ask))
                .whenComplete((asked, failure) -> {
                    if (failure == null) {
                        found.complete(Optional.empty());
                    } else {
                        found.completeExceptionally(failure);
                    }
                });
        return found;
    }
}
