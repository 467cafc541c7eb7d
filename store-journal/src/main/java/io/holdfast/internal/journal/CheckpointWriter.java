package io.holdfast.internal.journal;

import io.holdfast.internal.journal.CheckpointRecord.Kind;
import io.holdfast.internal.log.Journal;
import io.holdfast.internal.log.View;
import io.holdfast.internal.model.Batch;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.BranchSummary;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.MessageRef;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.store.Store;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes to the database for one lease, storing a {@link CheckpointRecord} before each write. Nothing else may change
 * the journal meanwhile.
 */
record CheckpointWriter(Store database, Lease lease, Journal journal, LongSupplier clock) {
    private static final System.Logger LOG = System.getLogger("io.holdfast.journal");
    private static final int BRANCHES_AT_ONCE = 500;
    private static final long BRANCH_BYTES_AT_ONCE = 4L << 20;

    static boolean isSettled(View view) {
        return CheckpointRecord.read(view).kind() == Kind.DONE;
    }

    /** Finds out what became of a write whose answer was lost. Must run before any other method. */
    void settle() {
        CheckpointRecord open = journal.read(CheckpointRecord::read);
        if (open.kind() != Kind.DONE) {
            boolean happened = database.wasWritten(lease, open.number());
            journal.commit(draft -> open.conclude(draft, happened));
        }
    }

    /** Copies what is unconsumed, and deletes from the database what has been consumed. */
    void copyMessages() {
        Change net = journal.read(view -> JournaledReads.netChange(view, clock.getAsLong()));
        if (net.equals(Change.NONE)) {
            return;
        }
        try {
            write(Kind.MESSAGES, net, Set.of());
        } catch (StoreException e) {
            e.rethrowUnless(StoreException.Kind.CONFLICT);
            LOG.log(
                    Level.WARNING,
                    "Messages that have been consumed were no longer in the database. Something else has deleted them.");
            Stream<MessageRef> found = net.deliveries().removes().stream().filter(this::isInDatabase);
            write(Kind.MESSAGES, net.withRemoves(found.toList()), Set.of());
        }
    }

    private boolean isInDatabase(MessageRef ref) {
        return !database.page(ref.destination(), ref.lane(), ref.sequence() - 1, ref.sequence(), 1)
                .isEmpty();
    }

    /** Must follow {@link #copyMessages}, since a Branch holds rows of messages. */
    void moveBranches(Predicate<BranchSummary> which) {
        while (true) {
            List<Branch> branches = journal.read(view -> nextBranches(view, which));
            if (branches.isEmpty()) {
                return;
            }
            Set<String> xids =
                    branches.stream().map(branch -> branch.id().toString()).collect(Collectors.toSet());
            try {
                write(Kind.BRANCHES, preparing(branches.stream()), xids);
            } catch (StoreException e) {
                if (e.kind() != StoreException.Kind.REJECTED && e.kind() != StoreException.Kind.CONFLICT) {
                    throw e;
                }
                write(Kind.BRANCHES, preparing(branches.stream().map(this::storable)), xids);
            }
        }
    }

    private static Change preparing(Stream<Branch> branches) {
        return Change.merge(branches.map(Change::prepare).toList());
    }

    private static List<Branch> nextBranches(View view, Predicate<BranchSummary> which) {
        List<Branch> branches = new ArrayList<>();
        long bytes = 0;
        for (BranchSummary summary : BranchRows.list(view)) {
            if (which.test(summary) && branches.size() < BRANCHES_AT_ONCE && bytes < BRANCH_BYTES_AT_ONCE) {
                Branch branch = BranchRows.find(view, summary.id()).orElseThrow();
                branches.add(branch);
                bytes += Change.prepare(branch).weight();
            }
        }
        return branches;
    }

    /** One Branch that the database refuses would keep every node from taking the store over. */
    private Branch storable(Branch branch) {
        BranchId id = branch.id();
        if (database.branch(id).isPresent()) {
            id = new BranchId(
                    id.formatId(), id.globalId(), Bytes.utf8(UUID.randomUUID().toString()));
            LOG.log(
                    Level.ERROR,
                    "Two branches were prepared as %s. This node's is now %s; settle it with 'holdfast xa'."
                            .formatted(branch.id(), id));
        }
        List<Branch.Consumed> held = branch.consumed().stream()
                .filter(one -> isInDatabase(one.ref()))
                .toList();
        return new Branch(
                id,
                branch.nodeName(),
                branch.preparedAt(),
                branch.adds(),
                held,
                Branch.State.PREPARED,
                branch.multiStore());
    }

    /** Leaves the journal empty, and the database complete. */
    void copyAll() {
        copyMessages();
        moveBranches(branch -> true);
        // The database lowers an open horizon to the last sequence that it knows, so both come last, and together.
        long last = journal.read(Fence::read).lastSequence();
        List<Change.Horizon> horizons = journal.read(Destinations::horizons).stream()
                .map(horizon -> new Change.Horizon(horizon.destination(), Math.min(horizon.sequence(), last)))
                .toList();
        write(Kind.HORIZONS, Change.NONE.withHorizons(horizons), Set.of());
    }

    /** Must follow {@link #copyMessages}. Leaves out horizons, and fails as {@link Store#write} does. */
    void writeThrough(Batch batch) {
        long number = journal.read(CheckpointRecord::read).number() + 1;
        write(
                new CheckpointRecord(Kind.THROUGH, number, Set.of(), batch.number(), batch.lastSequence()),
                new Batch(number, batch.previousSequence(), batch.change().withHorizons(List.of())));
    }

    private void write(Kind kind, Change change, Set<String> xids) {
        long number = journal.read(CheckpointRecord::read).number() + 1;
        long last = journal.read(Fence::read).lastSequence();
        write(
                new CheckpointRecord(kind, number, xids, 0, last),
                new Batch(number, last - change.adds().size(), change));
    }

    private void write(CheckpointRecord pending, Batch batch) {
        journal.commitDurably(pending::store);
        try {
            database.write(lease, batch);
        } catch (StoreException e) {
            if (e.kind() != StoreException.Kind.OUTCOME_UNKNOWN) {
                journal.commitLazily(draft -> pending.conclude(draft, false));
            }
            throw e;
        }
        try {
            journal.commitLazily(draft -> pending.conclude(draft, true));
        } catch (StoreException e) {
            throw new StoreException(StoreException.Kind.OUTCOME_UNKNOWN, e.getMessage(), e);
        }
    }
}
