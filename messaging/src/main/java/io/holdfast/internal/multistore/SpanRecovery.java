package io.holdfast.internal.multistore;

import io.holdfast.internal.broker.Broker;
import io.holdfast.internal.store.Branch;
import io.holdfast.internal.store.BranchId;
import io.holdfast.internal.store.BranchSummary;
import io.holdfast.internal.store.Span;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreException;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** For one Tenure, ends the Spans that their nodes have left unfinished in its store. */
final class SpanRecovery {
    private static final System.Logger LOG = System.getLogger("io.holdfast");

    private static final long LONGEST_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private record Seen(long sinceNanos, long triedNanos, CompletableFuture<Void> work) {}

    private final Broker broker;
    private final Spans spans;
    private final Admission admission;
    private final Clock clock;
    private Map<BranchId, Seen> seen = Map.of();
    private volatile boolean warned;

    SpanRecovery(Broker broker, Spans spans, Admission admission, Clock clock) {
        this.broker = broker;
        this.spans = spans;
        this.admission = admission;
        this.clock = clock;
    }

    /** Takes up each step that the last round saw too. It does not wait for that work, which may need another store. */
    CompletableFuture<Void> round() {
        return broker.read(Store::branches).thenAccept(branches -> {
            Map<BranchId, Seen> now = new HashMap<>();
            for (BranchSummary branch : branches) {
                if (branch.state() == Branch.State.PREPARED
                        && Span.Step.of(branch.id()).isPresent()) {
                    now.put(branch.id(), next(branch, seen.get(branch.id())));
                }
            }
            seen = now;
        });
    }

    private Seen next(BranchSummary step, @Nullable Seen before) {
        long now = clock.nanoTime();
        if (before == null) {
            return new Seen(now, now, CompletableFuture.completedFuture(null));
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
                .thenCompose(found -> found.map(Branch::span)
                        .filter(span -> !spans.isUnderWay(span))
                        .map(span -> switch (Span.Step.of(step.id()).orElseThrow()) {
                            case BALLOT -> endIfAbandoned(broker, step, span, sinceNanos);
                            case PART -> followDecider(step, span, sinceNanos);
                            case VERDICT -> spans.conclude(span, true);
                        })
                        .orElseGet(() -> CompletableFuture.completedFuture(null)))
                .exceptionally(failure -> {
                    boolean overdue =
                            clock.nanoTime() - sinceNanos > clock.patience().toNanos() && !warned;
                    warned |= overdue;
                    LOG.log(
                            overdue ? Level.WARNING : Level.DEBUG,
                            "A transaction on several stores is in doubt in store '%s', and will be tried again. %s"
                                    .formatted(
                                            broker.storeName(),
                                            StoreException.of(failure).getMessage()));
                    return null;
                });
    }

    /** It is always safe: a node that is only slow finds its ballot gone, and rolls back. */
    private CompletableFuture<Void> endIfAbandoned(Broker decider, BranchSummary step, Span span, long sinceNanos) {
        return decider.branches()
                .isOtherLiveNode(step.nodeName())
                .thenCompose(live -> live
                                && clock.nanoTime() - sinceNanos
                                        < 2 * clock.patience().toNanos()
                        ? CompletableFuture.completedFuture(null)
                        : settle(decider, span.idOf(Span.Step.BALLOT), false));
    }

    /** Ballot, head and verdict replace one another in that order, so reading them in that order misses none. */
    private CompletableFuture<Void> followDecider(BranchSummary part, Span span, long sinceNanos) {
        return admission
                .await(span.decider())
                .thenCompose(decider -> isPrepared(decider, span.idOf(Span.Step.BALLOT), span)
                        .thenCompose(undecided -> undecided
                                ? endIfAbandoned(decider, part, span, sinceNanos)
                                : isPrepared(decider, span.head(), span)
                                        .thenCompose(inDoubt -> inDoubt
                                                ? CompletableFuture.completedFuture(null)
                                                : isPrepared(decider, span.idOf(Span.Step.VERDICT), span)
                                                        .thenCompose(
                                                                committed -> settle(broker, part.id(), committed)))));
    }

    private static CompletableFuture<Boolean> isPrepared(Broker store, @Nullable BranchId id, Span span) {
        return id == null
                ? CompletableFuture.completedFuture(false)
                : store.branches()
                        .find(id)
                        .thenApply(found -> found.filter(
                                        branch -> branch.state() == Branch.State.PREPARED && span.equals(branch.span()))
                                .isPresent());
    }

    private static CompletableFuture<Void> settle(Broker store, BranchId id, boolean commit) {
        return store.branches().settle(id, commit).thenAccept(outcome -> {});
    }
}
