package io.holdfast.internal.journal;

import io.holdfast.internal.log.Disk;
import io.holdfast.internal.log.Journal;
import io.holdfast.internal.log.Range;
import io.holdfast.internal.log.SharedLock;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.JournalMark;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.store.LeaseRow;
import io.holdfast.internal.store.LeaseState;
import io.holdfast.internal.store.Store;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The lease of a database with a journal in front. A claim empties the journal into the database and marks the database
 * as incomplete. A release empties the journal and clears the mark.
 */
final class JournaledLease implements LeaseRow {
    private static final System.Logger LOG = System.getLogger("io.holdfast.journal");
    private static final String MARK = "mark ";

    private final Store database;
    private final Folder folder;
    private final Duration term;
    private final SharedLock checkpointLock;
    private volatile @Nullable Lease held;
    private volatile long answeredAtNanos = System.nanoTime();

    /** @param checkpointLock keeps all other users from the journal */
    JournaledLease(Store database, Folder folder, Duration term, SharedLock checkpointLock) {
        this.database = database;
        this.folder = folder;
        this.term = term;
        this.checkpointLock = checkpointLock;
    }

    /** Returns the lease under which this node's journal is in front of the database. */
    Optional<Lease> held() {
        return Optional.ofNullable(held);
    }

    Optional<Journal> journal() {
        if (isCutOff() && folder.ifOpen().isEmpty()) {
            return Optional.empty();
        }
        if (folder.last().filter(last -> !last.isOpen() && last.lostItsLock()).isPresent()) {
            held = null;
        }
        try {
            Journal journal = folder.open();
            // Another node may have had a shared folder while it was closed here.
            Lease lease = held;
            if (lease != null && !Fence.isSame(lease, journal.read(Fence::read))) {
                held = null;
            }
            return Optional.of(journal);
        } catch (Disk.LockedException e) {
            held = null;
            return Optional.empty();
        }
    }

    CheckpointWriter checkpointWriter(Lease lease, Journal journal) {
        return new CheckpointWriter(database, lease, journal, folder::now);
    }

    /** Hides a mark that this node's journal can clear. */
    @Override
    public LeaseState read() {
        LeaseState state = ask(database.leaseRow()::read);
        JournalMark mark = state.mark();
        return mark != null && journal().filter(journal -> owns(journal, mark)).isPresent()
                ? state.withMark(null)
                : state;
    }

    private <T> T ask(Supplier<T> call) {
        try {
            T answer = call.get();
            answeredAtNanos = System.nanoTime();
            return answer;
        } finally {
            closeIfCutOff();
        }
    }

    private static Bytes keyOf(JournalMark mark) {
        return Table.DATABASE.key(MARK + mark.token());
    }

    private static boolean owns(Journal journal, JournalMark mark) {
        return journal.read(view -> view.get(keyOf(mark)) != null);
    }

    @Override
    public Optional<Lease> claim(LeaseState seen, Holder holder, String token, Duration wanted) {
        return checkpointLock.writing(() -> {
            LeaseState now = ask(database.leaseRow()::read);
            JournalMark mark = now.mark();
            Journal journal = journal().orElse(null);
            if (journal == null
                    || now.epoch() != seen.epoch()
                    || now.expiresAt() != seen.expiresAt()
                    || (mark != null && !owns(journal, mark))) {
                return Optional.empty();
            }
            if (mark == null && !journal.read(JournaledReads::isEmpty)) {
                throw misconfigured(
                        "holds writes that this database does not wait for. Either storeUrl names another database than before, or the mark was cleared by hand");
            }
            held = null;
            return database.leaseRow()
                    .claim(now, holder, token, wanted)
                    .map(lease -> beginEpoch(journal, lease, mark, new JournalMark(holder.nodeName(), token)));
        });
    }

    private Lease beginEpoch(Journal journal, Lease lease, @Nullable JournalMark found, JournalMark next) {
        if (found != null) {
            recover(journal, lease);
        }
        Lease begun = journal.commitDurably(draft -> {
            Lease ended = Fence.read(draft.before());
            long lastSequence = found == null ? lease.lastSequence() : ended.lastSequence();
            if (found == null) {
                CheckpointRecord.done(lease.lastBatch(), lastSequence).store(draft);
            }
            // The old mark stays valid here until the database has the new one.
            draft.deleteAll(Range.startingWith(Table.DATABASE.key(MARK)));
            Stream.of(found, next).filter(Objects::nonNull).forEach(mark -> draft.put(keyOf(mark), Bytes.EMPTY));
            return Fence.begin(draft, new Lease(lease.epoch(), lease.token(), ended.lastBatch(), lastSequence));
        });
        database.leaseRow().mark(lease, next);
        answeredAtNanos = System.nanoTime();
        held = begun;
        return begun;
    }

    /** The claim has made the database's batch number final. */
    private void recover(Journal journal, Lease lease) {
        CheckpointRecord last = journal.read(CheckpointRecord::read);
        long certain = last.kind() == CheckpointRecord.Kind.DONE ? last.number() : last.number() - 1;
        if (lease.lastBatch() > last.number()) {
            database.leaseRow().release(lease);
            throw misconfigured(
                    "is older than the database: it knows of batch %s, and the database is at %s. It may be a restored copy"
                            .formatted(last.number(), lease.lastBatch()));
        }
        if (lease.lastBatch() < certain) {
            LOG.log(
                    Level.ERROR,
                    "The database has lost commits: it is at batch %s, after confirming %s. Messages may be missing or come again."
                            .formatted(lease.lastBatch(), certain));
        }
        journal.commit(draft -> {
            last.conclude(draft, lease.lastBatch() == last.number());
            return CheckpointRecord.done(lease.lastBatch(), last.lastSequence()).store(draft);
        });
        checkpointWriter(lease, journal).copyAll();
    }

    private StoreException misconfigured(String problem) {
        return StoreException.misconfigured(
                "The journal in %s %s. See 'A journal in front of a database' in docs/operations/journal.md."
                        .formatted(folder.path(), problem));
    }

    private boolean holds(Lease lease) {
        return held().filter(current -> Fence.isSame(current, lease)).isPresent();
    }

    @Override
    public boolean extend(Lease lease, Duration wanted) {
        if (holds(lease)) {
            journal().ifPresent(Journal::checkLock);
        }
        return holds(lease) && ask(() -> database.leaseRow().extend(lease, wanted));
    }

    /** If the journal cannot be emptied, the mark stays. */
    @Override
    public void release(Lease lease) {
        try {
            checkpointLock.writing(() -> emptyJournal(lease));
        } finally {
            database.leaseRow().release(lease);
        }
    }

    private boolean emptyJournal(Lease lease) {
        try {
            Optional<Journal> journal = holds(lease) ? journal() : Optional.empty();
            if (journal.isEmpty() || !holds(lease)) {
                return false;
            }
            held = null;
            CheckpointWriter checkpoints = checkpointWriter(lease, journal.get());
            checkpoints.settle();
            checkpoints.copyAll();
            // Durable first, since a journal that holds writes is refused by a database with no mark.
            journal.get()
                    .commitDurably(
                            draft -> CheckpointRecord.read(draft.before()).store(draft));
            database.leaseRow().mark(lease, null);
            return true;
        } finally {
            if (held == null) {
                folder.close();
            }
        }
    }

    /** Leaves the journal and the mark as a crash would. */
    void close() {
        held = null;
        folder.closeForGood();
    }

    /**
     * A node that cannot reach the database frees a shared folder for another node. The journal's users may all hang on
     * the database, so the close does not wait for them, and looks to them like a crash.
     */
    void closeIfCutOff() {
        if (isCutOff() && folder.ifOpen().isPresent()) {
            held = null;
            folder.close();
        }
    }

    private boolean isCutOff() {
        return System.nanoTime() - answeredAtNanos > 2 * term.toNanos();
    }

    @Override
    public boolean shorten(LeaseState seen, Duration left) {
        return database.leaseRow().shorten(seen, left);
    }

    @Override
    public void mark(Lease lease, @Nullable JournalMark mark) {
        throw StoreException.misconfigured("A database has at most one journal in front of it");
    }

    @Override
    public boolean recordsSessions() {
        return database.leaseRow().recordsSessions();
    }

    @Override
    public boolean hasSession(String session) {
        return database.leaseRow().hasSession(session);
    }
}
