package io.holdfast.internal.journal;

import io.holdfast.internal.log.SharedLock;
import io.holdfast.internal.log.View;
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
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.DiskUse;
import io.holdfast.internal.store.Doorbell;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.store.LaneDepth;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.store.LeaseRow;
import io.holdfast.internal.store.LeaseState;
import io.holdfast.internal.store.NodeList;
import io.holdfast.internal.store.Reclaimer;
import io.holdfast.internal.store.Register;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreInfo;
import io.holdfast.internal.store.StoredGrants;
import io.holdfast.locker.Locker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A database with a journal in front. On the master, reads join the two; any other node sees the database alone. */
final class JournaledStore implements Store {
    private final Store database;
    private final Folder folder;
    private final String nodeName;
    private final JournaledLease lease;
    private final JournaledWrites writes;

    JournaledStore(Store database, Folder folder, Settings settings) {
        SharedLock checkpointLock = new SharedLock();
        this.database = database;
        this.folder = folder;
        this.nodeName = settings.find(Setting.NODE_NAME).orElse("");
        this.lease = new JournaledLease(database, folder, settings.millis(Setting.LEASE_MILLIS), checkpointLock);
        this.writes = new JournaledWrites(database, folder, lease, checkpointLock);
    }

    @Override
    public StoreInfo open() {
        StoreInfo info = database.open();
        List<String> warnings = concat(info.warnings(), folder.warnings()).toList();
        return new StoreInfo(
                info.id(),
                info.formatVersion(),
                info.dialect(),
                info.singleProcess(),
                info.outlastsFreezes(),
                warnings);
    }

    @Override
    public StoreInfo openAndUpgrade() {
        database.openAndUpgrade();
        return open();
    }

    @Override
    public LeaseRow leaseRow() {
        return lease;
    }

    @Override
    public Inbox inbox() {
        return database.inbox();
    }

    @Override
    public StoredGrants grants() {
        return database.grants();
    }

    @Override
    public Optional<Doorbell> doorbell() {
        return database.doorbell();
    }

    @Override
    public NodeList nodeList() {
        return database.nodeList();
    }

    @Override
    public Register register() {
        return database.register();
    }

    @Override
    public List<DestinationName> destinations() {
        return joined(
                database::destinations,
                (stored, view) -> concat(stored, Destinations.all(view).values())
                        .distinct()
                        .toList());
    }

    @Override
    public Locker rowLock() {
        return database.rowLock();
    }

    @Override
    public void write(Lease held, Batch batch) {
        writes.write(held, batch);
    }

    @Override
    public boolean wasWritten(Lease held, long batchNumber) {
        return writes.wasWritten(held, batchNumber);
    }

    private static <T> Stream<T> concat(Collection<T> first, Collection<T> second) {
        return Stream.concat(first.stream(), second.stream());
    }

    /** Reads the database first. No checkpoint runs meanwhile, so the result is as of the read of the journal. */
    private <T> T joined(Supplier<T> inDatabase, BiFunction<T, View, T> withJournal) {
        return writes.reading(
                journal -> {
                    T stored = inDatabase.get();
                    return journal.read(view -> withJournal.apply(stored, view));
                },
                inDatabase);
    }

    /** Reads further pages of the database while the journal knows their rows to be consumed. */
    private <T> List<T> paged(
            Function<Optional<T>, List<T>> following,
            BiFunction<View, T, Optional<T>> updated,
            Function<View, List<T>> inJournal,
            Comparator<T> order,
            int limit) {
        return writes.reading(
                journal -> {
                    List<T> stored = new ArrayList<>();
                    for (Optional<T> last = Optional.empty(); ; ) {
                        List<T> page = following.apply(last);
                        stored.addAll(page);
                        boolean toEnd = page.size() < limit;
                        Optional<List<T>> result = journal.read(view -> {
                            stored.removeIf(item -> updated.apply(view, item).isEmpty());
                            if (!toEnd && stored.size() < limit) {
                                return Optional.empty();
                            }
                            Stream<T> current = stored.stream().flatMap(item -> updated.apply(view, item).stream());
                            Stream<T> all = Stream.concat(current, inJournal.apply(view).stream());
                            return Optional.of(all.sorted(order).limit(limit).toList());
                        });
                        if (result.isPresent()) {
                            return result.get();
                        }
                        last = Optional.of(page.get(page.size() - 1));
                    }
                },
                () -> following.apply(Optional.empty()));
    }

    @Override
    public List<StoredMessage> page(DestinationName destination, int lane, long after, long last, int limit) {
        return this.<StoredMessage>paged(
                previous -> database.page(
                        destination, lane, previous.map(StoredMessage::sequence).orElse(after), last, limit),
                (view, row) -> JournaledReads.isGone(view, row.position())
                        ? Optional.empty()
                        : Optional.of(JournaledReads.updated(view, row)),
                view -> MessageRows.page(view, destination, lane, after, last, limit),
                Comparator.comparingLong(StoredMessage::sequence),
                limit);
    }

    /** One query answers for a destination that the database has nothing of. */
    @Override
    public boolean isEmpty(DestinationName destination) {
        return joined(
                        () -> database.isEmpty(destination),
                        (noneStored, view) -> noneStored && MessageRows.isEmpty(view, destination))
                || Store.super.isEmpty(destination);
    }

    @Override
    public List<Timer> timers(Timer after, int limit) {
        return this.<Timer>paged(
                previous -> database.timers(previous.orElse(after), limit),
                (view, timer) -> JournaledReads.isGone(view, timer.message()) ? Optional.empty() : Optional.of(timer),
                view -> MessageRows.timers(view, after, limit),
                Timer.ORDER,
                limit);
    }

    @Override
    public List<Position> locate(String messageId) {
        return joined(
                () -> database.locate(messageId),
                (stored, view) -> Stream.concat(
                                stored.stream().filter(at -> !JournaledReads.isGone(view, at)),
                                MessageRows.locate(view, messageId).stream())
                        .toList());
    }

    @Override
    public List<Subscription> subscriptions() {
        return database.subscriptions();
    }

    @Override
    public Set<String> rememberedDedupKeys(Set<String> keys) {
        return joined(
                () -> database.rememberedDedupKeys(keys),
                (stored, view) -> concat(stored, DedupRows.remembered(view, keys, folder.now()))
                        .collect(Collectors.toSet()));
    }

    @Override
    public List<Change.DedupKey> dedupKeys(String after, int limit) {
        return joined(() -> database.dedupKeys(after, limit), (stored, view) -> {
            Map<String, Change.DedupKey> keys = new TreeMap<>();
            concat(stored, DedupRows.page(view, after, limit, folder.now())).forEach(key -> keys.put(key.key(), key));
            return keys.values().stream().limit(limit).toList();
        });
    }

    @Override
    public int sweepDedupKeys(int limit) {
        return database.sweepDedupKeys(limit);
    }

    @Override
    public long horizon(DestinationName destination) {
        return joined(
                () -> database.horizon(destination),
                (stored, view) -> Destinations.horizon(view, destination).orElse(stored));
    }

    @Override
    public Body.Staged stage(Bytes body, Duration grace) {
        return database.stage(body, grace);
    }

    @Override
    public void abandon(Body.Staged body) {
        database.abandon(body);
    }

    @Override
    public Bytes read(Body.Staged body) {
        // A body that was staged is always in the database, and reading it must not hold a checkpoint up.
        if (!body.id().startsWith(Body.Shared.ID_PREFIX)) {
            return database.read(body);
        }
        return writes.reading(
                journal -> journal.read(view -> BodyRows.has(view, body.id())
                                ? Optional.of(BodyRows.readShared(view, body))
                                : Optional.<Bytes>empty())
                        .orElseGet(() -> database.read(body)),
                () -> database.read(body));
    }

    @Override
    public int sweep(int limit) {
        return database.sweep(limit);
    }

    @Override
    public List<BranchSummary> branches() {
        return writes.reading(
                journal -> concat(database.branches(), journal.read(BranchRows::list))
                        .toList(),
                () -> {
                    checkShowsAll();
                    return database.branches();
                });
    }

    @Override
    public Optional<Branch> branch(BranchId id) {
        return writes.reading(
                journal -> journal.read(view -> BranchRows.find(view, id)).or(() -> database.branch(id)),
                () -> database.branch(id).or(() -> {
                    checkShowsAll();
                    return Optional.empty();
                }));
    }

    private void checkShowsAll() {
        LeaseState state = database.leaseRow().read();
        state.checkShowsBranchesOf(nodeName);
        if (state.mark() != null && lease.read().mark() == null) {
            throw StoreException.unavailable(
                    "The prepared branches cannot be read until this node has taken the journal over");
        }
    }

    @Override
    public boolean forget(BranchId id) {
        return database.forget(id);
    }

    @Override
    public List<LaneDepth> lanes() {
        writes.copyMessages();
        return joined(database::lanes, (stored, view) -> {
            Map<Position, LaneDepth> lanes = new LinkedHashMap<>();
            concat(stored, MessageRows.lanes(view))
                    .forEach(lane -> lanes.merge(
                            new Position(lane.destination(), lane.lane(), 0),
                            lane,
                            (older, newer) -> new LaneDepth(
                                    older.destination(),
                                    older.lane(),
                                    older.messages() + newer.messages(),
                                    older.held() + newer.held(),
                                    older.oldestSentAt())));
            return List.copyOf(lanes.values());
        });
    }

    @Override
    public long bytesHeld() {
        return database.bytesHeld() + folder.use().map(DiskUse::held).orElse(0L);
    }

    @Override
    public Optional<DiskUse> diskUse() {
        return lease.held().flatMap(held -> folder.use());
    }

    @Override
    public Optional<Reclaimer> reclaimer() {
        return database.reclaimer();
    }

    @Override
    public boolean upkeep() {
        lease.closeIfCutOff();
        writes.checkpointIfDue();
        boolean more = folder.upkeep();
        return database.upkeep() || more;
    }

    @Override
    public void close() {
        lease.close();
        database.close();
    }
}
