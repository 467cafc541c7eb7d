package io.holdfast.simulation;

import io.holdfast.internal.model.Batch;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.BranchSummary;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.Position;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.model.Timer;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.store.LaneDepth;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.store.NodeList;
import io.holdfast.internal.store.Register;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreInfo;
import io.holdfast.internal.store.StoredGrants;
import io.holdfast.locker.Locker;
import io.holdfast.simulation.MemoryDatabase.Defect;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** A Store on a MemoryDatabase. MemoryStoreTest holds it to the same contract as the JDBC one. */
final class MemoryStore implements Store {
    private final Connection connection;
    private final MemoryDatabase database;
    private final MemoryLeaseRow leaseRow;
    private final boolean canBeMaster;

    MemoryStore(Connection connection, Settings settings) {
        this.canBeMaster = settings.flag(Setting.CAN_BE_MASTER);
        this.connection = connection;
        this.database = connection.database;
        this.leaseRow = new MemoryLeaseRow(connection);
    }

    @Override
    public StoreInfo open() {
        return connection.read("open", tables -> new StoreInfo(new UUID(0, 1), 1, "memory", false, true, List.of()));
    }

    @Override
    public MemoryLeaseRow leaseRow() {
        return leaseRow;
    }

    @Override
    public Inbox inbox() {
        return new MemoryInbox(connection);
    }

    @Override
    public NodeList nodeList() {
        return new MemoryNodeList(connection, canBeMaster);
    }

    @Override
    public StoredGrants grants() {
        return new MemoryGrants(connection);
    }

    @Override
    public Register register() {
        return new MemoryRegister(connection);
    }

    @Override
    public List<DestinationName> destinations() {
        return connection.read("destinations", tables -> List.copyOf(tables.horizons.keySet()));
    }

    @Override
    public Locker rowLock() {
        throw new StoreException(Kind.MISCONFIGURED, "The in-memory store has no row lock");
    }

    @Override
    public void write(Lease lease, Batch batch) {
        connection.write("write", lease, batch, tables -> {
            Lease now = tables.fence;
            if (database.defect != Defect.NO_FENCE) {
                boolean behind = now.epoch() < lease.epoch()
                        || (now.token().equals(lease.token()) && now.lastBatch() < batch.number() - 1);
                Changes.expect(
                        tables.isHeldUnder(lease) && now.lastBatch() == batch.number() - 1,
                        Kind.NOT_MASTER,
                        behind ? "The database has lost commits" : "That lease is over");
            }
            tables.fence = new Lease(now.epoch(), now.token(), batch.number(), batch.lastSequence());
            Changes.write(tables, batch);
            batch.change()
                    .records()
                    .dedupKeys()
                    .forEach(key -> tables.dedupKeys.put(
                            key.key(), database.now() + key.window().toMillis()));
        });
    }

    @Override
    public boolean wasWritten(Lease lease, long batchNumber) {
        return database.defect != Defect.NO_LOST_REPLY_CHECK
                && connection.read(
                        "wasWritten",
                        tables -> batchNumber
                                <= (tables.fence.token().equals(lease.token())
                                        ? tables.fence.lastBatch()
                                        : tables.lastBatchOfEndedEpochs.getOrDefault(lease.token(), 0L)));
    }

    @Override
    public List<StoredMessage> page(DestinationName destination, int lane, long after, long last, int limit) {
        return connection.read(
                "page",
                tables -> tables.rows.tailMap(after, false).values().stream()
                        .filter(row -> row.sequence() <= last
                                && row.envelope().lane() == lane
                                && row.destination().equals(destination))
                        .limit(limit)
                        .toList());
    }

    @Override
    public List<Position> locate(String messageId) {
        return connection.read(
                "locate",
                tables -> tables.rows.values().stream()
                        .filter(row -> row.envelope().messageId().equals(messageId))
                        .map(StoredMessage::position)
                        .toList());
    }

    @Override
    public List<Timer> timers(Timer after, int limit) {
        return connection.read(
                "timers",
                tables -> tables.rows.values().stream()
                        .filter(row -> row.envelope().timerAt() != 0)
                        .map(row -> new Timer(row.envelope().timerAt(), row.position()))
                        .filter(timer -> Timer.ORDER.compare(timer, after) > 0)
                        .sorted(Timer.ORDER)
                        .limit(limit)
                        .toList());
    }

    @Override
    public List<Subscription> subscriptions() {
        return connection.read("subscriptions", tables -> List.copyOf(tables.subscriptions.values()));
    }

    @Override
    public Set<String> rememberedDedupKeys(Set<String> keys) {
        return connection.read(
                "dedupKeys",
                tables -> keys.stream()
                        .filter(key -> tables.dedupKeys.getOrDefault(key, 0L) > database.now())
                        .collect(Collectors.toSet()));
    }

    @Override
    public List<Change.DedupKey> dedupKeys(String after, int limit) {
        return connection.read(
                "dedupKeys",
                tables -> tables.dedupKeys.entrySet().stream()
                        .filter(entry -> entry.getKey().compareTo(after) > 0)
                        .limit(limit)
                        .map(entry -> new Change.DedupKey(
                                entry.getKey(), Duration.ofMillis(entry.getValue() - database.now())))
                        .toList());
    }

    @Override
    public int sweepDedupKeys(int limit) {
        return connection.update("sweepDedupKeys", tables -> {
            List<String> old = tables.dedupKeys.keySet().stream()
                    .filter(key -> tables.dedupKeys.get(key) <= database.now())
                    .limit(limit)
                    .toList();
            old.forEach(tables.dedupKeys::remove);
            return old.size();
        });
    }

    @Override
    public long horizon(DestinationName destination) {
        return connection.read("horizon", tables -> tables.horizons.getOrDefault(destination, 0L));
    }

    @Override
    public Body.Staged stage(Bytes body, Duration grace) {
        return connection.update("stage", tables -> {
            String id = database.newId();
            tables.bodies.put(id, new Tables.Staged(body, database.now() + grace.toMillis()));
            return new Body.Staged(id, body.length());
        });
    }

    @Override
    public void abandon(Body.Staged body) {
        connection.update("abandon", tables -> Changes.endGrace(tables, body.id()));
    }

    @Override
    public Bytes read(Body.Staged body) {
        return connection.read("body", tables -> {
            Changes.expect(tables.bodies.containsKey(body.id()), Kind.DAMAGED, "The body is gone");
            return tables.bodies.get(body.id()).bytes();
        });
    }

    @Override
    public int sweep(int limit) {
        return connection.update("sweep", tables -> {
            Set<String> used = tables.envelopes().map(Envelope::stagedBodyId).collect(Collectors.toSet());
            List<String> unused = tables.bodies.keySet().stream()
                    .filter(id -> !used.contains(id) && tables.bodies.get(id).keptUntil() <= database.now())
                    .limit(limit)
                    .toList();
            unused.forEach(tables.bodies::remove);
            return unused.size();
        });
    }

    @Override
    public List<BranchSummary> branches() {
        return connection.read(
                "branches",
                tables -> tables.branches.values().stream()
                        .map(branch ->
                                new BranchSummary(branch.id(), branch.nodeName(), branch.preparedAt(), branch.state()))
                        .toList());
    }

    @Override
    public Optional<Branch> branch(BranchId id) {
        return connection.read("branch", tables -> Optional.ofNullable(tables.branches.get(id)));
    }

    @Override
    public boolean forget(BranchId id) {
        return connection.update(
                "forget",
                tables -> tables.branches
                        .values()
                        .removeIf(branch -> branch.id().equals(id) && branch.state() != Branch.State.PREPARED));
    }

    @Override
    public List<LaneDepth> lanes() {
        return connection.read(
                "lanes",
                tables -> tables.rows.values().stream()
                        .collect(Collectors.groupingBy(row ->
                                new Position(row.destination(), row.envelope().lane(), 0)))
                        .entrySet()
                        .stream()
                        .map(lane -> new LaneDepth(
                                lane.getKey().destination(),
                                lane.getKey().lane(),
                                lane.getValue().size(),
                                lane.getValue().stream()
                                        .filter(StoredMessage::held)
                                        .count(),
                                lane.getValue().get(0).envelope().sentAt()))
                        .toList());
    }

    @Override
    public long bytesHeld() {
        return connection.read(
                "bytesHeld",
                tables -> tables.envelopes().mapToLong(Envelope::weight).sum()
                        + tables.bodies.values().stream()
                                .mapToLong(body -> body.bytes().length())
                                .sum());
    }

    @Override
    public void close() {
        connection.dropSession();
    }
}
