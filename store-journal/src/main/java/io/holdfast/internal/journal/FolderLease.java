package io.holdfast.internal.journal;

import io.holdfast.internal.log.Disk;
import io.holdfast.internal.log.Journal;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.JournalMark;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.store.LeaseRow;
import io.holdfast.internal.store.LeaseState;
import io.holdfast.internal.text.Text;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The lease of a journal. Between processes the lock on the folder decides, and whoever has it is the master. The
 * Stores of that process share this object, and compete for the lease in its memory.
 */
final class FolderLease implements LeaseRow {
    /** The term shown to a process that finds the folder locked. The lock itself never expires. */
    private static final Duration WHILE_LOCKED = Duration.ofHours(1);

    private static final String NO_NODE = "a process that is not master yet";

    /** The node that holds the lease. */
    private record Owner(Holder holder, Lease lease, long expiresAt) {}

    /** What the lock file says, one value on each line. */
    private record Announcement(Optional<UUID> journalId, long epoch, String nodeName) {
        static Announcement parse(@Nullable String text) {
            String[] lines = String.valueOf(text).split("\n", 3);
            try {
                return new Announcement(
                        Optional.of(UUID.fromString(lines[0])),
                        Long.parseLong(lines[1]),
                        lines.length > 2 ? Text.printable(lines[2]) : NO_NODE);
            } catch (IllegalArgumentException | IndexOutOfBoundsException notYetWritten) {
                return new Announcement(Optional.empty(), 0, NO_NODE);
            }
        }
    }

    private final Folder folder;
    private final AtomicReference<@Nullable Owner> owner = new AtomicReference<>();
    private volatile @Nullable Journal announced;

    FolderLease(Folder folder) {
        this.folder = folder;
    }

    Folder folder() {
        return folder;
    }

    /** Fails, naming the master, if another process has the folder. */
    Journal journal() {
        try {
            return attach();
        } catch (Disk.LockedException e) {
            String master = Announcement.parse(e.getMessage()).nodeName();
            throw new StoreException(
                    StoreException.Kind.NOT_MASTER,
                    "The journal in %s is in use by '%s'. No other process can read it or write to it."
                            .formatted(folder.path(), master));
        }
    }

    private Journal attach() {
        Journal known = announced;
        return known != null && known.isOpen() ? known : reattach();
    }

    /** A lease outlives a failure of the disk, unless the lock was lost or another process has had the folder. */
    private synchronized Journal reattach() {
        Journal failed = announced;
        if (failed != null && !failed.isOpen() && failed.lostItsLock()) {
            owner.set(null);
        }
        Journal journal;
        try {
            journal = folder.open();
        } catch (Disk.LockedException e) {
            owner.set(null);
            throw e;
        }
        Lease stored = journal.read(Fence::read);
        owner.updateAndGet(last -> last != null && Fence.isSame(last.lease(), stored) ? last : null);
        announce(journal, stored);
        announced = journal;
        return journal;
    }

    private void announce(Journal journal, Lease lease) {
        Owner current = owner.get();
        journal.announce(journal.id() + "\n" + lease.epoch()
                + (current == null ? "" : "\n" + current.holder().nodeName()));
    }

    UUID journalId() {
        try {
            return attach().id();
        } catch (Disk.LockedException e) {
            return Announcement.parse(e.getMessage())
                    .journalId()
                    .orElseThrow(() ->
                            StoreException.unavailable("Another process is opening the journal in " + folder.path()));
        }
    }

    @Override
    public LeaseState read() {
        try {
            return stateIn(attach().read(Fence::read));
        } catch (Disk.LockedException e) {
            Announcement master = Announcement.parse(e.getMessage());
            Holder holder = new Holder(master.nodeName(), "other", "other");
            return new LeaseState(holder, null, master.epoch(), folder.now() + WHILE_LOCKED.toMillis(), folder.now());
        }
    }

    private LeaseState stateIn(Lease stored) {
        Owner current = owner.get();
        return current == null
                ? new LeaseState(null, null, stored.epoch(), 0, folder.now())
                : new LeaseState(current.holder(), null, stored.epoch(), current.expiresAt(), folder.now());
    }

    private boolean isAsSeen(LeaseState seen, Lease stored) {
        return seen.epoch() == stored.epoch()
                && seen.expiresAt() == stateIn(stored).expiresAt();
    }

    @Override
    public synchronized Optional<Lease> claim(LeaseState seen, Holder holder, String token, Duration term) {
        Journal journal = journal();
        if (!isAsSeen(seen, journal.read(Fence::read))) {
            return Optional.empty();
        }
        Lease won = journal.commit(draft -> {
            Lease ended = Fence.read(draft.before());
            Destinations.lowerHorizons(draft, ended.lastSequence());
            return Fence.begin(draft, new Lease(ended.epoch() + 1, token, ended.lastBatch(), ended.lastSequence()));
        });
        owner.set(new Owner(holder, won, folder.now() + term.toMillis()));
        announce(journal, won);
        return Optional.of(won);
    }

    boolean isHeld(Lease lease) {
        Owner current = owner.get();
        return current != null && Fence.isSame(current.lease(), lease);
    }

    @Override
    public synchronized boolean extend(Lease lease, Duration term) {
        try {
            attach().checkLock();
        } catch (Disk.LockedException e) {
            return false;
        }
        return isHeld(lease) && expireIn(term);
    }

    private boolean expireIn(Duration left) {
        return owner.updateAndGet(last ->
                        last == null ? null : new Owner(last.holder(), last.lease(), folder.now() + left.toMillis()))
                != null;
    }

    @Override
    public synchronized void release(Lease lease) {
        if (isHeld(lease)) {
            owner.set(null);
        }
    }

    @Override
    public synchronized boolean shorten(LeaseState seen, Duration left) {
        return isAsSeen(seen, journal().read(Fence::read)) && expireIn(left);
    }

    @Override
    public void mark(Lease lease, @Nullable JournalMark mark) {
        throw StoreException.misconfigured("Only a database can have a journal in front of it");
    }

    @Override
    public boolean recordsSessions() {
        return false;
    }

    @Override
    public boolean hasSession(String session) {
        return true;
    }
}
