package io.holdfast.internal.limit;

import io.holdfast.internal.model.Batch;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.BranchSummary;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.InboxBatch;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.Position;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.model.Timer;
import io.holdfast.internal.store.DiskUse;
import io.holdfast.internal.store.Doorbell;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.store.JournalMark;
import io.holdfast.internal.store.LaneDepth;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.store.LeaseRow;
import io.holdfast.internal.store.LeaseState;
import io.holdfast.internal.store.NodeList;
import io.holdfast.internal.store.Register;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreInfo;
import io.holdfast.internal.store.StoredGrants;
import io.holdfast.locker.Locker;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Passes each call on to a Store, and has {@link SlowAccess} time the calls that may wait for a disk or a database. */
record TimedStore(Store store, SlowAccess slow) implements Store {
    @Override
    public StoreInfo open() {
        return slow.get("Store.open", () -> store.open());
    }

    @Override
    public void write(Lease lease, Batch batch) {
        slow.run("Store.write", () -> store.write(lease, batch));
    }

    @Override
    public boolean wasWritten(Lease lease, long number) {
        return slow.get("Store.wasWritten", () -> store.wasWritten(lease, number));
    }

    @Override
    public List<StoredMessage> page(DestinationName queue, int lane, long after, long last, int limit) {
        return slow.get("Store.page", () -> store.page(queue, lane, after, last, limit));
    }

    @Override
    public boolean isEmpty(DestinationName queue) {
        return slow.get("Store.isEmpty", () -> store.isEmpty(queue));
    }

    @Override
    public List<Position> locate(String messageId) {
        return slow.get("Store.locate", () -> store.locate(messageId));
    }

    @Override
    public List<Timer> timers(Timer after, int limit) {
        return slow.get("Store.timers", () -> store.timers(after, limit));
    }

    @Override
    public long horizon(DestinationName queue) {
        return slow.get("Store.horizon", () -> store.horizon(queue));
    }

    @Override
    public List<DestinationName> destinations() {
        return slow.get("Store.destinations", () -> store.destinations());
    }

    @Override
    public List<Subscription> subscriptions() {
        return slow.get("Store.subscriptions", () -> store.subscriptions());
    }

    @Override
    public Set<String> rememberedDedupKeys(Set<String> keys) {
        return slow.get("Store.rememberedDedupKeys", () -> store.rememberedDedupKeys(keys));
    }

    @Override
    public List<Change.DedupKey> dedupKeys(String after, int limit) {
        return slow.get("Store.dedupKeys", () -> store.dedupKeys(after, limit));
    }

    @Override
    public int sweepDedupKeys(int limit) {
        return slow.get("Store.sweepDedupKeys", () -> store.sweepDedupKeys(limit));
    }

    @Override
    public Body.Staged stage(Bytes body, Duration grace) {
        return slow.get("Store.stage", () -> store.stage(body, grace));
    }

    @Override
    public void abandon(Body.Staged body) {
        slow.run("Store.abandon", () -> store.abandon(body));
    }

    @Override
    public Bytes read(Body.Staged body) {
        return slow.get("Store.read", () -> store.read(body));
    }

    @Override
    public int sweep(int limit) {
        return slow.get("Store.sweep", () -> store.sweep(limit));
    }

    @Override
    public List<BranchSummary> branches() {
        return slow.get("Store.branches", () -> store.branches());
    }

    @Override
    public Optional<Branch> branch(BranchId id) {
        return slow.get("Store.branch", () -> store.branch(id));
    }

    @Override
    public boolean forget(BranchId id) {
        return slow.get("Store.forget", () -> store.forget(id));
    }

    @Override
    public List<LaneDepth> lanes() {
        return slow.get("Store.lanes", () -> store.lanes());
    }

    @Override
    public long bytesHeld() {
        return slow.get("Store.bytesHeld", () -> store.bytesHeld());
    }

    @Override
    public boolean upkeep() {
        return slow.get("Store.upkeep", () -> store.upkeep());
    }

    @Override
    public Optional<DiskUse> diskUse() {
        return store.diskUse();
    }

    @Override
    public boolean holdSnapshot() {
        return store.holdSnapshot();
    }

    @Override
    public boolean servesStandbys() {
        return store.servesStandbys();
    }

    @Override
    public Locker rowLock() {
        return store.rowLock();
    }

    @Override
    public StoredGrants grants() {
        return store.grants();
    }

    @Override
    public Optional<Doorbell> doorbell() {
        return store.doorbell();
    }

    @Override
    public NodeList nodeList() {
        return new TimedNodeList(store.nodeList(), slow);
    }

    @Override
    public Register register() {
        return new TimedRegister(store.register(), slow);
    }

    @Override
    public void close() {
        store.close();
    }

    @Override
    public LeaseRow leaseRow() {
        return new TimedLeaseRow(store.leaseRow(), slow);
    }

    @Override
    public Inbox inbox() {
        return new TimedInbox(store.inbox(), slow);
    }

    private record TimedLeaseRow(LeaseRow row, SlowAccess slow) implements LeaseRow {
        @Override
        public LeaseState read() {
            return slow.get("LeaseRow.read", () -> row.read());
        }

        @Override
        public Optional<Lease> claim(LeaseState seen, Holder holder, String token, Duration term) {
            return slow.get("LeaseRow.claim", () -> row.claim(seen, holder, token, term));
        }

        @Override
        public boolean extend(Lease lease, Duration term) {
            return slow.get("LeaseRow.extend", () -> row.extend(lease, term));
        }

        @Override
        public void release(Lease lease) {
            slow.run("LeaseRow.release", () -> row.release(lease));
        }

        @Override
        public boolean shorten(LeaseState seen, Duration left) {
            return slow.get("LeaseRow.shorten", () -> row.shorten(seen, left));
        }

        @Override
        public void mark(Lease lease, @Nullable JournalMark mark) {
            slow.run("LeaseRow.mark", () -> row.mark(lease, mark));
        }

        @Override
        public boolean hasSession(String session) {
            return slow.get("LeaseRow.hasSession", () -> row.hasSession(session));
        }

        @Override
        public boolean recordsSessions() {
            return row.recordsSessions();
        }
    }

    private record TimedInbox(Inbox inbox, SlowAccess slow) implements Inbox {
        @Override
        public void post(String writer, InboxBatch batch) {
            slow.run("Inbox.post", () -> inbox.post(writer, batch));
        }

        @Override
        public void postWithin(Object transaction, String writer, long number, InboxEntry entry) {
            slow.run("Inbox.postWithin", () -> inbox.postWithin(transaction, writer, number, entry));
        }

        @Override
        public boolean wasPosted(String writer, long number) {
            return slow.get("Inbox.wasPosted", () -> inbox.wasPosted(writer, number));
        }

        @Override
        public Page read() {
            return slow.get("Inbox.read", () -> inbox.read());
        }

        @Override
        public Page read(End end, long after) {
            return slow.get("Inbox.read", () -> inbox.read(end, after));
        }

        @Override
        public List<End> ends() {
            return slow.get("Inbox.ends", () -> inbox.ends());
        }
    }

    private record TimedNodeList(NodeList nodes, SlowAccess slow) implements NodeList {
        @Override
        public long announce(Holder node, Duration term) {
            return slow.get("NodeList.announce", () -> nodes.announce(node, term));
        }

        @Override
        public List<Entry> live() {
            return slow.get("NodeList.live", nodes::live);
        }

        @Override
        public void leave(Holder node) {
            slow.run("NodeList.leave", () -> nodes.leave(node));
        }
    }

    private record TimedRegister(Register register, SlowAccess slow) implements Register {
        @Override
        public List<Fact> all() {
            return slow.get("Register.all", register::all);
        }

        @Override
        public Optional<Fact> find(String key) {
            return slow.get("Register.find", () -> register.find(key));
        }

        @Override
        public List<Fact> offer(List<Fact> facts) {
            return slow.get("Register.offer", () -> register.offer(facts));
        }
    }
}
