package io.holdfast.internal.master;

import io.holdfast.internal.dispatch.ChangeWriter;
import io.holdfast.internal.dispatch.DispatchQueue;
import io.holdfast.internal.dispatch.InFlight;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchSummary;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.MultiStoreTransaction;
import io.holdfast.internal.store.Depth;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Futures;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/**
 * Finds messages that are still held although their Branch has been decided, because the decision's inbox row or the
 * Branch's record was damaged. Nobody knows whether they were consumed, so they become dead letters.
 */
final class OrphanedMessages {

    private static final String REASON =
            "A transaction had received it, and the record of that transaction is damaged. It may or may not have been processed.";

    private record Held(DispatchQueue queue, InFlight.Entry out) {}

    private final Store store;
    private final Queues queues;
    private final Function<DestinationName, QueueScan> scans;
    private final PreparedBranches known;
    private final MessageReader reader;
    private final ChangeWriter writer;
    private final DrainProgress drain;
    private final AtomicBoolean running = new AtomicBoolean();
    private final AtomicBoolean searchWanted = new AtomicBoolean();

    /** The sequences that each Branch of an earlier epoch holds, which spares a read. Only the reader's thread uses the map. */
    private final Map<BranchSummary, List<Long>> holdings = new HashMap<>();

    OrphanedMessages(
            Store store,
            Queues queues,
            Function<DestinationName, QueueScan> scans,
            PreparedBranches known,
            MessageReader reader,
            ChangeWriter writer,
            DrainProgress drain) {
        this.store = store;
        this.queues = queues;
        this.scans = scans;
        this.known = known;
        this.reader = reader;
        this.writer = writer;
        this.drain = drain;
    }

    /** The rollback of a damaged Branch names no messages. Nor do the rollbacks of Holdfast's own Branches, which hold none. */
    static boolean mayComeOf(InboxEntry drained) {
        return drained instanceof InboxEntry.Unreadable
                || (drained instanceof InboxEntry.Decision decision
                        && !decision.committed()
                        && MultiStoreTransaction.Step.of(decision.branch().id()).isEmpty()
                        && !decision.branch().id().isOfMigration()
                        && decision.branch().adds().isEmpty()
                        && decision.branch().consumed().isEmpty());
    }

    /** For after damage has come to light. Looks through the whole Store, which takes as long as the backlog is deep. */
    void search() {
        searchWanted.set(true);
        check();
    }

    /** Looks at the held messages that the queues have met. */
    void check() {
        if (running.getAndSet(true)) {
            return;
        }
        boolean searching = searchWanted.getAndSet(false);
        CompletableFuture<Void> met = searching ? meetAllHeld() : Futures.done();
        CompletableFuture<Void> checked = met.thenCompose(all -> reader.submit(this::withoutPreparedBranch))
                .thenCompose(this::removeIfStillHeld);
        Background.run("Checking held messages", checked.whenComplete((done, failure) -> {
            running.set(false);
            if (failure != null) {
                searchWanted.compareAndSet(false, searching);
            } else if (searchWanted.get()) {
                check();
            }
        }));
    }

    /** A queue learns of a held message by reading it. */
    private CompletableFuture<Void> meetAllHeld() {
        return reader.submit(store::depths).thenCompose(depths -> {
            CompletableFuture<Void> met = Futures.done();
            for (Depth depth : depths) {
                if (depth.held() > 0) {
                    met = met.thenCompose(
                            previous -> scans.apply(depth.destination()).look(found -> {}));
                }
            }
            return met;
        });
    }

    /** The queues are asked first, so that the Branch of each message is either listed or has been decided. */
    private List<Held> withoutPreparedBranch() {
        Map<Long, Held> held = new TreeMap<>();
        queues.all()
                .forEach(queue ->
                        queue.held().forEach(out -> held.put(out.message().sequence(), new Held(queue, out))));
        List<BranchSummary> prepared = held.isEmpty()
                ? List.of()
                : store.branches().stream()
                        .filter(summary -> summary.state() == Branch.State.PREPARED)
                        .toList();
        holdings.keySet().retainAll(Set.copyOf(prepared));
        for (BranchSummary summary : prepared) {
            holdingOf(summary).forEach(held::remove);
        }
        return List.copyOf(held.values());
    }

    private List<Long> holdingOf(BranchSummary summary) {
        return known.latest(summary.id())
                .filter(branch -> branch.wasPrepared(summary.nodeName(), summary.preparedAt()))
                .map(OrphanedMessages::sequencesIn)
                .orElseGet(() -> holdings.computeIfAbsent(summary, this::readHolding));
    }

    private List<Long> readHolding(BranchSummary summary) {
        return store.branch(summary.id()).map(OrphanedMessages::sequencesIn).orElse(List.of());
    }

    private static List<Long> sequencesIn(Branch branch) {
        return branch.consumed().stream()
                .map(consumed -> consumed.ref().sequence())
                .toList();
    }

    /** Once the inbox and the writer have been waited out, every decision that can be read has reached its queue. */
    private CompletableFuture<Void> removeIfStillHeld(List<Held> suspects) {
        if (suspects.isEmpty()) {
            return Futures.done();
        }
        CompletableFuture<Void> removed =
                drain.drainedAnew(true).thenCompose(drained -> writer.write(Change.FENCE_ONLY));
        for (Held suspect : suspects) {
            removed = removed.thenCompose(
                    previous -> suspect.queue().isStill(suspect.out()) ? remove(suspect) : Futures.done());
        }
        return removed;
    }

    private CompletableFuture<Void> remove(Held orphan) {
        return reader.readRows(List.of(orphan.out().message().position())).thenCompose(rows -> {
            if (rows.isEmpty()) {
                return Futures.done();
            }
            Change letter = orphan.queue().policy().deadLetter(rows.get(0), REASON);
            return writer.write(Change.removingOrphan(rows.get(0).ref()).withAdds(letter.adds()));
        });
    }
}
