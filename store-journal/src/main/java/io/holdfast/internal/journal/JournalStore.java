package io.holdfast.internal.journal;

import io.holdfast.internal.log.Journal;
import io.holdfast.internal.model.Batch;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.BranchSummary;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Position;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.model.Timer;
import io.holdfast.internal.store.DiskUse;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.store.LaneDepth;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.store.LeaseRow;
import io.holdfast.internal.store.NodeList;
import io.holdfast.internal.store.Register;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreInfo;
import io.holdfast.locker.Locker;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The Store contract on a Journal. */
final class JournalStore implements Store {
    private final Folder wanted;
    private volatile @Nullable FolderShare share;

    JournalStore(Folder folder) {
        this.wanted = folder;
    }

    @Override
    public synchronized StoreInfo open() {
        if (share == null) {
            share = FolderShare.join(wanted);
        }
        List<String> warnings = lease().folder().warnings();
        return new StoreInfo(lease().journalId(), Journal.FORMAT_VERSION, "journal", false, true, warnings);
    }

    private FolderShare share() {
        FolderShare current = share;
        if (current == null) {
            throw StoreException.unavailable("The journal in " + wanted.path() + " is not open");
        }
        return current;
    }

    private FolderLease lease() {
        return share().lease;
    }

    private Journal journal() {
        return lease().journal();
    }

    @Override
    public LeaseRow leaseRow() {
        return lease();
    }

    @Override
    public Inbox inbox() {
        return new JournalInbox(this::journal);
    }

    @Override
    public boolean servesStandbys() {
        return false;
    }

    @Override
    public NodeList nodeList() {
        return share().nodeList;
    }

    @Override
    public Register register() {
        return new JournalRegister(this::journal);
    }

    @Override
    public List<DestinationName> destinations() {
        return journal().read(view -> List.copyOf(Destinations.all(view).values()));
    }

    @Override
    public Locker rowLock() {
        throw StoreException.misconfigured("A journal has no row to lock. Set locker to file.");
    }

    @Override
    public void write(Lease lease, Batch batch) {
        Journal journal = journal();
        if (batch.change().addsMoreThanItRemoves()) {
            lease().folder().checkMayGrow(journal);
        }
        journal.commit(draft -> {
            if (!lease().isHeld(lease)) {
                throw Fence.over(lease, batch);
            }
            return BatchPlan.alone(draft).apply(lease, batch, wanted.now());
        });
    }

    @Override
    public boolean wasWritten(Lease lease, long batchNumber) {
        return journal().commit(draft -> Fence.wasWritten(draft.before(), lease, batchNumber));
    }

    @Override
    public List<StoredMessage> page(DestinationName destination, int lane, long after, long last, int limit) {
        return journal().read(view -> MessageRows.page(view, destination, lane, after, last, limit));
    }

    @Override
    public List<Position> locate(String messageId) {
        return journal().read(view -> MessageRows.locate(view, messageId));
    }

    @Override
    public List<Timer> timers(Timer after, int limit) {
        return journal().read(view -> MessageRows.timers(view, after, limit));
    }

    @Override
    public List<Subscription> subscriptions() {
        return journal().read(SubscriptionRows::list);
    }

    @Override
    public Set<String> rememberedDedupKeys(Set<String> keys) {
        return journal().read(view -> DedupRows.remembered(view, keys, wanted.now()));
    }

    @Override
    public List<Change.DedupKey> dedupKeys(String after, int limit) {
        return journal().read(view -> DedupRows.page(view, after, limit, wanted.now()));
    }

    @Override
    public int sweepDedupKeys(int limit) {
        return journal().commitLazily(draft -> DedupRows.sweep(draft, wanted.now(), limit));
    }

    @Override
    public long horizon(DestinationName destination) {
        return journal().read(view -> Destinations.horizon(view, destination).orElse(0L));
    }

    @Override
    public Body.Staged stage(Bytes body, Duration grace) {
        Journal journal = journal();
        lease().folder().checkMayGrow(journal);
        try {
            return BodyRows.stage(journal, body, wanted.now() + grace.toMillis());
        } catch (StoreException e) {
            // Nothing refers to the body yet, so for the caller nothing was written.
            throw e.kind() == StoreException.Kind.OUTCOME_UNKNOWN
                    ? new StoreException(StoreException.Kind.UNAVAILABLE, e.getMessage(), e)
                    : e;
        }
    }

    @Override
    public void abandon(Body.Staged body) {
        journal().editLazily(draft -> BodyRows.abandon(draft, body.id()));
    }

    @Override
    public Bytes read(Body.Staged body) {
        return BodyRows.read(journal(), body);
    }

    @Override
    public int sweep(int limit) {
        return journal().commitLazily(draft -> BodyRows.sweep(draft, wanted.now(), limit));
    }

    @Override
    public List<BranchSummary> branches() {
        return journal().read(BranchRows::list);
    }

    @Override
    public Optional<Branch> branch(BranchId id) {
        return journal().read(view -> BranchRows.find(view, id));
    }

    @Override
    public boolean forget(BranchId id) {
        return journal().commit(draft -> BranchRows.forget(draft, id));
    }

    @Override
    public List<LaneDepth> lanes() {
        return journal().read(MessageRows::lanes);
    }

    @Override
    public long bytesHeld() {
        return diskUse().map(DiskUse::held).orElse(0L);
    }

    @Override
    public Optional<DiskUse> diskUse() {
        return lease().folder().use();
    }

    @Override
    public boolean upkeep() {
        return lease().folder().upkeep();
    }

    @Override
    public synchronized void close() {
        FolderShare last = share;
        share = null;
        if (last != null) {
            last.leave();
        }
    }
}
