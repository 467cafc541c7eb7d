package io.holdfast.internal.journal;

import io.holdfast.internal.log.Journal;
import io.holdfast.internal.log.SharedLock;
import io.holdfast.internal.log.View;
import io.holdfast.internal.model.Batch;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.BranchSummary;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.MultiStoreTransaction.Step;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.store.Store;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides, for a database with a journal in front, where each Batch goes and when the journal is copied. */
final class JournaledWrites {
    private static final System.Logger LOG = System.getLogger("io.holdfast.journal");
    /** At twice these limits the writer waits for a checkpoint, so that starts, stops and checkpoints stay short. */
    private static final int CHECKPOINT_ROWS = 2500;

    private static final long CHECKPOINT_BYTES = 4L << 20;

    /** A checkpoint is one transaction and is held in the heap, so a heavier Batch goes straight to the database. */
    private static final long MAX_BATCH_BYTES = 2 * CHECKPOINT_BYTES;

    /** Past this, even a transaction that consumes as much as it sends waits for a checkpoint. */
    private static final long MAX_BYTES = 4 * CHECKPOINT_BYTES;

    /** Past this, consumers wait too: the journal has a row for each message that they took from the database. */
    private static final int MAX_ROWS = 50_000;

    /** A Branch this old is in doubt, and other nodes must see it. Copying younger Branches would only cost time. */
    private static final Duration BRANCH_TIMEOUT = Duration.ofSeconds(30);

    private static final Duration RETRY = Duration.ofSeconds(1);

    private final Store database;
    private final Folder folder;
    private final JournaledLease lease;
    /** Whatever writes to the database has the write lock. */
    private final SharedLock checkpointLock;

    private volatile @Nullable Set<BranchId> branchesInDatabase;

    // These belong to the writer.
    private @Nullable StoreException roomFailure;
    private long roomFailedAt;

    // These belong to the thread that does the upkeep.
    private long checkpointAt;
    private boolean failing;

    JournaledWrites(Store database, Folder folder, JournaledLease lease, SharedLock checkpointLock) {
        this.database = database;

        this.folder = folder;
        this.lease = lease;
        this.checkpointLock = checkpointLock;
        this.checkpointAt = folder.now();
    }

    private record Held(Lease lease, Journal journal) {}

    private Optional<Held> held() {
        return lease.held()
                .flatMap(unused -> lease.journal())
                .flatMap(journal -> lease.held().map(current -> new Held(current, journal)));
    }

    /** Runs onMaster with no checkpoint under way or in doubt, or elsewhere if this node does not hold the lease. */
    <T> T reading(Function<Journal, T> onMaster, Supplier<T> elsewhere) {
        while (true) {
            Optional<T> result = checkpointLock.reading(() -> {
                Held held = held().orElse(null);
                if (held == null) {
                    return Optional.of(elsewhere.get());
                }
                return held.journal().read(CheckpointWriter::isSettled)
                        ? Optional.of(onMaster.apply(held.journal()))
                        : Optional.<T>empty();
            });
            if (result.isPresent()) {
                return result.get();
            }
            withoutEffect(() -> copy((held, checkpoints) -> {}));
        }
    }

    /** Returns false if this node's journal is not in front. */
    private boolean copy(BiConsumer<Held, CheckpointWriter> work) {
        return checkpointLock.writing(() -> {
            try {
                Held held = held().orElse(null);
                if (held != null) {
                    CheckpointWriter checkpoints = lease.checkpointWriter(held.lease(), held.journal());
                    withoutEffect(checkpoints::settle);
                    work.accept(held, checkpoints);
                }
                return held != null;
            } finally {
                branchesInDatabase = null;
            }
        });
    }

    /** Whatever becomes of a checkpoint, the caller's own Batch has not been written, and is not at fault. */
    private static void withoutEffect(Runnable checkpoint) {
        try {
            checkpoint.run();
        } catch (StoreException e) {
            throw e.kind() == Kind.NOT_MASTER || e.kind() == Kind.UNAVAILABLE
                    ? e
                    : new StoreException(
                            Kind.UNAVAILABLE, "The journal could not be copied to the database. " + e.getMessage(), e);
        }
    }

    void copyMessages() {
        copy((held, checkpoints) -> withoutEffect(checkpoints::copyMessages));
    }

    /** Fails with {@code FULL}, so that the writer lets consumers pass. */
    private void makeRoom() {
        StoreException failure = roomFailure;
        if (failure == null || Math.abs(folder.now() - roomFailedAt) >= RETRY.toMillis()) {
            try {
                copy((held, checkpoints) -> withoutEffect(() -> {
                    checkpoints.copyMessages();
                    if (held.journal().liveBytes() > CHECKPOINT_BYTES) {
                        checkpoints.moveBranches(branch -> true);
                    }
                }));
                roomFailure = null;
                return;
            } catch (StoreException e) {
                if (e.kind() == Kind.NOT_MASTER) {
                    throw e;
                }
                failure = e;
                roomFailure = e;
                roomFailedAt = folder.now();
            }
        }
        throw new StoreException(
                Kind.FULL,
                "The journal holds all that it may until the database takes a checkpoint. " + failure.getMessage(),
                failure);
    }

    /**
     * Refuses a Branch whose id the database has, since no checkpoint could store it. The cached ids may lag behind a
     * standby's prepares, which {@link CheckpointWriter} copes with.
     */
    private void checkIsNew(Branch branch) {
        Set<BranchId> known = branchesInDatabase;
        if (known == null) {
            known = database.branches().stream().map(BranchSummary::id).collect(Collectors.toSet());
            branchesInDatabase = known;
        }
        if (known.contains(branch.id()) && database.branch(branch.id()).isPresent()) {
            throw StoreException.rejected("Branch " + branch.id() + " exists already");
        }
    }

    void write(Lease current, Batch batch) {
        Supplier<Boolean> over = () -> {
            throw Fence.over(current, batch);
        };
        Change change = batch.change();
        if (reading(journal -> lacksRoomFor(change, journal), over)) {
            makeRoom();
        }
        boolean written = reading(
                journal -> {
                    if (journal.read(view -> needsDatabase(view, change))) {
                        return false;
                    }
                    change.branches().prepares().forEach(this::checkIsNew);
                    if (change.addsMoreThanItRemoves()) {
                        folder.checkMayGrow(journal);
                    }
                    return journal.commit(draft -> BatchPlan.beforeDatabase(
                                    draft, CheckpointRecord.read(draft.before()).lastSequence())
                            .apply(current, batch, folder.now()));
                },
                over);
        if (!written && !copy((held, checkpoints) -> writeThrough(held, checkpoints, current, batch))) {
            throw Fence.over(current, batch);
        }
    }

    /** A settlement always has room, since it only turns a Branch that the journal holds into rows. */
    private static boolean lacksRoomFor(Change change, Journal journal) {
        if (change.addsMoreThanItRemoves()) {
            return isPast(journal, 2 * CHECKPOINT_ROWS, 2 * CHECKPOINT_BYTES);
        }
        long settledAdds = change.branches().settlements().stream()
                .filter(Change.Settlement::committed)
                .mapToLong(settlement -> settlement.branch().adds().size())
                .sum();
        boolean onlySettles = !change.branches().settlements().isEmpty()
                && change.adds().size() <= settledAdds
                && change.branches().prepares().isEmpty()
                && change.deliveries().removes().isEmpty();
        boolean bringsContent =
                !change.adds().isEmpty() || !change.branches().prepares().isEmpty();
        return !onlySettles && isPast(journal, MAX_ROWS, bringsContent ? MAX_BYTES : Long.MAX_VALUE);
    }

    /** Other nodes use the inbox, grants, Branches and subscriptions in the database, which also sweeps large bodies. */
    private static boolean needsDatabase(View view, Change change) {
        return !change.inbox().drained().isEmpty()
                || !change.inbox().deferred().isEmpty()
                || !change.grants().isEmpty()
                || !change.records().subscriptions().isEmpty()
                || !change.records().drops().isEmpty()
                || change.weight() > MAX_BATCH_BYTES
                || hasLargeBody(change.adds())
                || change.branches().prepares().stream().anyMatch(branch -> hasLargeBody(branch.adds()))
                || change.branches().settlements().stream()
                        .anyMatch(settlement ->
                                !BranchRows.has(view, settlement.branch().id()));
    }

    private static boolean hasLargeBody(List<Change.Add> adds) {
        return adds.stream()
                .anyMatch(add -> add.envelope().body() instanceof Body.Staged body
                        && !body.id().startsWith(Body.Shared.ID_PREFIX));
    }

    private void writeThrough(Held held, CheckpointWriter checkpoints, Lease current, Batch batch) {
        Change change = batch.change();
        held.journal().read(view -> {
            Fence.check(view, current, batch);
            return true;
        });
        // Each prepare is a Change of its own, which the writer retries alone. A Branch written to the database would
        // have to be settled there too, and would take that Batch's new Branches along, without end.
        if (change.weight() <= MAX_BATCH_BYTES
                && change.branches().prepares().stream()
                        .anyMatch(branch -> !hasLargeBody(branch.adds())
                                && !endsAnother(branch)
                                && !change.inbox().restores(branch))) {
            throw StoreException.rejected("Part of this batch belongs in the journal, and part in the database");
        }
        Set<BranchId> settled = change.branches().settlements().stream()
                .map(settlement -> settlement.branch().id())
                .collect(Collectors.toSet());
        boolean all =
                change.inbox().drained().stream().anyMatch(row -> row.entry().equals(InboxEntry.Send.FLUSH));
        try {
            withoutEffect(() -> {
                checkpoints.copyMessages();
                checkpoints.moveBranches(branch -> all || settled.contains(branch.id()));
                recordDestinations(held.journal(), change);
            });
        } catch (StoreException e) {
            // The writer would try again and again, with consumers waiting behind. Only a settlement is worth that.
            throw e.kind() == Kind.NOT_MASTER
                            || (!settled.isEmpty() && change.inbox().drained().isEmpty())
                    ? e
                    : new StoreException(Kind.FULL, e.getMessage(), e);
        }
        checkpoints.writeThrough(batch);
    }

    /** A MultiStoreTransaction's first record and commit record each share a Change with the end of the step before. */
    private static boolean endsAnother(Branch branch) {
        return branch.multiStore() != null && Step.of(branch.id()).orElse(Step.COMMIT_RECORD) == Step.COMMIT_RECORD;
    }

    /**
     * Horizons stay in the journal, and hold whether or not the Batch is written. The horizon of a deleted destination
     * would create the destination again.
     */
    private static void recordDestinations(Journal journal, Change change) {
        journal.editLazily(draft -> {
            Destinations destinations = new Destinations(draft);
            change.deliveries().horizons().forEach(destinations::move);
            change.records().deletedDestinations().forEach(destinations::delete);
        });
    }

    boolean wasWritten(Lease asked, long batchNumber) {
        return checkpointLock.writing(() -> {
            Journal journal = lease.journal()
                    .orElseThrow(() ->
                            StoreException.unavailable("This node has had to give up the journal in " + folder.path()));
            // An open CheckpointRecord belongs to the journal's epoch, or to a claim that will conclude it.
            Lease last = journal.read(Fence::read);
            if (journal.read(CheckpointRecord::read).kind() == CheckpointRecord.Kind.THROUGH) {
                lease.checkpointWriter(last, journal).settle();
            }
            return journal.read(view -> Fence.wasWritten(view, asked, batchNumber));
        });
    }

    private static boolean isPast(Journal journal, int mostRows, long mostBytes) {
        return journal.read(view -> {
            long rows = JournaledReads.rows(view);
            return rows > mostRows || (journal.liveBytes() > mostBytes && rows + view.count(Table.BRANCH.all()) > 0);
        });
    }

    private boolean isOverdue(BranchSummary branch) {
        return folder.now() - branch.preparedAt() > BRANCH_TIMEOUT.toMillis();
    }

    private boolean isDue(Journal journal, long millisSinceLast) {
        return millisSinceLast >= folder.checkpointPeriod().toMillis()
                || (journal.read(JournaledReads::rows) != 0 && isPast(journal, CHECKPOINT_ROWS, CHECKPOINT_BYTES))
                || journal.read(BranchRows::list).stream().anyMatch(this::isOverdue);
    }

    void checkpointIfDue() {
        long since = Math.abs(folder.now() - checkpointAt);
        Optional<Journal> journal = lease.held().flatMap(held -> folder.ifOpen());
        if (journal.isEmpty() || (failing ? since < RETRY.toMillis() : !isDue(journal.get(), since))) {
            return;
        }
        try {
            copy((held, checkpoints) -> {
                checkpoints.copyMessages();
                checkpoints.moveBranches(this::isOverdue);
            });
            failing = false;
        } catch (StoreException e) {
            LOG.log(
                    failing ? Level.DEBUG : Level.WARNING,
                    "The journal in %s could not be copied to the database, which will be tried again. %s"
                            .formatted(folder.path(), e.getMessage()));
            failing = true;
        }
        checkpointAt = folder.now();
    }
}
