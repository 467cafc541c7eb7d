package io.holdfast.internal.jdbc;

import io.holdfast.internal.dialect.Tuning;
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
import io.holdfast.internal.store.Doorbell;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.store.LaneDepth;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.store.LeaseRow;
import io.holdfast.internal.store.NodeList;
import io.holdfast.internal.store.Reclaimer;
import io.holdfast.internal.store.Register;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreInfo;
import io.holdfast.internal.store.StoredGrants;
import io.holdfast.locker.Locker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The Store on a database. Each call goes to the class for its table. */
final class JdbcStore implements Store {
    private static final int ROW_BYTES = 300;

    private record Connected(Database database, Schema schema, FormatUpgrade upgrade) {}

    private record Opened(
            Database database,
            StoreInfo info,
            LeaseTable leases,
            BatchWriter writer,
            BodyTable bodies,
            Optional<DatabaseDoorbell> doorbell,
            Optional<TableVacuum> vacuum) {}

    private final ConnectionSource source;
    private final DialectChoice choice;
    private final Settings settings;
    private final BusyDetector busyDetector;
    private volatile @Nullable Opened opened;
    private boolean upgrades;

    /** Kept while the upgrade waits for older nodes, which may be for hours, so that each look needs no new login. */
    private @Nullable Connected waiting;

    JdbcStore(ConnectionSource source, DialectChoice choice, Settings settings, BusyDetector busyDetector) {
        this.busyDetector = busyDetector;
        this.choice = choice;
        this.source = source;
        this.settings = settings;
    }

    @Override
    public synchronized StoreInfo openAndUpgrade() {
        upgrades = true;
        return open();
    }

    @Override
    public synchronized StoreInfo open() {
        if (opened == null) {
            Connected connected = waiting == null ? connect() : waiting;
            waiting = null;
            try {
                opened = openOn(connected);
            } catch (RuntimeException e) {
                if (waiting == null) {
                    connected.database().close();
                }
                throw e;
            }
        }
        return opened().info();
    }

    private Connected connect() {
        Database database = Database.connect(source, choice, settings);
        Schema schema = new Schema(database, settings);
        return new Connected(database, schema, new FormatUpgrade(database, settings, schema));
    }

    private Opened openOn(Connected connected) {
        Database database = connected.database();
        Set<String> oldNodes = upgrades ? database.withLock(false, connected.upgrade()::attempt) : Set.of();
        if (!oldNodes.isEmpty()) {
            waiting = connected;
            throw connected.upgrade().waitingFor(oldNodes);
        }
        Schema.Stamp stamp = database.withLock(false, connected.schema()::open);
        StoreInfo info = new StoreInfo(
                stamp.id(),
                stamp.version(),
                database.dialect().name(),
                database.embedded(),
                database.outlastsFreezes(),
                database.ensureDurability());
        LeaseTable leases = new LeaseTable(database, connected.schema(), settings.flag(Setting.FAST_TAKEOVER));
        database.borrowAll();
        Duration term = settings.millis(Setting.LEASE_MILLIS);
        BatchWriter writer = new BatchWriter(database, leases, term, busyDetector);
        return new Opened(
                database,
                info,
                leases,
                writer,
                new BodyTable(database),
                DatabaseDoorbell.on(database, leases, stamp.id()),
                Tuning.of(database.dialect()).vacuum().map(vacuum -> new TableVacuum(database, vacuum)));
    }

    private Opened opened() {
        Opened current = opened;
        if (current == null) {
            throw StoreException.unavailable("The store at " + settings.describeStore() + " is not open");
        }
        return current;
    }

    private <T> T query(ConnectionPool.Work<T> work) {
        return opened().database().shared().read(work);
    }

    private <T> T readBesideWriter(ConnectionPool.Work<T> work) {
        Opened current = opened();
        return current.database().readBesideWriter(current.leases().mayBeHeld(), work);
    }

    @Override
    public LeaseRow leaseRow() {
        return opened().leases();
    }

    @Override
    public Inbox inbox() {
        return new InboxTable(opened().database(), opened().info().id(), opened().doorbell());
    }

    @Override
    public Optional<Doorbell> doorbell() {
        return opened().doorbell().map(bell -> bell);
    }

    @Override
    public NodeList nodeList() {
        return new NodeTable(opened().database(), opened().leases(), settings.flag(Setting.CAN_BE_MASTER));
    }

    @Override
    public StoredGrants grants() {
        return new GrantTable(opened().database());
    }

    @Override
    public Register register() {
        return new RegisterTable(opened().database());
    }

    @Override
    public List<DestinationName> destinations() {
        return query(Destinations::all).stream().map(Map.Entry::getValue).toList();
    }

    @Override
    public Locker rowLock() {
        return new RowLock(opened().database());
    }

    @Override
    public void write(Lease lease, Batch batch) {
        Opened current = opened();
        current.writer().write(lease, batch);
        current.doorbell()
                .ifPresent(bell -> batch.change()
                        .grants()
                        .made()
                        .forEach(grant -> bell.ring(
                                current.database().writer(), grant.id().node())));
    }

    @Override
    public boolean wasWritten(Lease lease, long batchNumber) {
        return opened().leases().wasWritten(lease, batchNumber);
    }

    @Override
    public List<StoredMessage> page(DestinationName destination, int lane, long after, long last, int limit) {
        return readBesideWriter(connection -> MessageTable.page(connection, destination, lane, after, last, limit));
    }

    @Override
    public boolean isEmpty(DestinationName destination) {
        return readBesideWriter(connection -> MessageTable.isEmpty(connection, destination));
    }

    @Override
    public List<Position> locate(String messageId) {
        return readBesideWriter(connection -> MessageTable.locate(connection, messageId));
    }

    @Override
    public List<Timer> timers(Timer after, int limit) {
        return readBesideWriter(connection -> TimerTable.page(connection, after, limit));
    }

    @Override
    public List<Subscription> subscriptions() {
        return query(SubscriptionTable::list);
    }

    @Override
    public Set<String> rememberedDedupKeys(Set<String> keys) {
        return query(connection -> DedupTable.remembered(connection, keys));
    }

    @Override
    public List<Change.DedupKey> dedupKeys(String after, int limit) {
        return query(connection -> DedupTable.page(connection, after, limit));
    }

    /** Uses a connection that the database ends if this node freezes, since the next master may need these rows. */
    @Override
    public int sweepDedupKeys(int limit) {
        return opened().database().inbox().transact(connection -> DedupTable.sweep(connection, limit));
    }

    @Override
    public long horizon(DestinationName destination) {
        return query(connection -> Destinations.horizon(connection, destination));
    }

    @Override
    public Body.Staged stage(Bytes body, Duration grace) {
        return opened().bodies().stage(body, grace);
    }

    @Override
    public void abandon(Body.Staged body) {
        opened().bodies().abandon(body);
    }

    @Override
    public Bytes read(Body.Staged body) {
        return opened().bodies().read(body);
    }

    @Override
    public int sweep(int limit) {
        return opened().bodies().sweep(limit);
    }

    @Override
    public List<BranchSummary> branches() {
        return query(BranchTable::list);
    }

    @Override
    public Optional<Branch> branch(BranchId id) {
        return query(connection -> BranchTable.find(connection, id));
    }

    @Override
    public boolean forget(BranchId id) {
        return opened().database().briefWaits().transact(connection -> BranchTable.forget(connection, id));
    }

    @Override
    public List<LaneDepth> lanes() {
        return opened().database().scan(() -> readBesideWriter(MessageTable::lanes));
    }

    @Override
    public boolean holdSnapshot() {
        Database database = opened().database();
        Optional<String> statement = database.dialect().snapshot();
        statement.ifPresent(database.shared()::pin);
        return statement.isPresent();
    }

    /** No portable SQL gives the size of a row, so headers and indexes count by a flat rate. */
    @Override
    public long bytesHeld() {
        StoreConnection.RowReader<Long> weight = row -> (long) row.getDouble(1) + ROW_BYTES * row.getLong(2);
        return opened().database()
                .scan(() -> readBesideWriter(connection ->
                        connection.queryOne(Sql.WEIGH_MESSAGES, weight).orElse(0L)
                                + connection.queryOne(Sql.WEIGH_POSTS, weight).orElse(0L)));
    }

    @Override
    public Optional<Reclaimer> reclaimer() {
        return opened().vacuum().map(vacuum -> vacuum);
    }

    @Override
    public boolean upkeep() {
        opened().database().upkeep();
        opened().doorbell().ifPresent(DatabaseDoorbell::collect);
        if (opened().leases().mayBeHeld()) {
            opened().database().drained().checkIdsIfDue(opened().database().shared());
        }
        return false;
    }

    @Override
    public synchronized void close() {
        if (waiting != null) {
            waiting.database().close();
            waiting = null;
        }
        Opened current = opened;
        opened = null;
        if (current != null) {
            current.vacuum().ifPresent(TableVacuum::close);
            current.database().close();
        }
    }
}
