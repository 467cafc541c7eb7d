package io.holdfast.internal.jdbc;

import io.holdfast.dialect.Dialect;
import io.holdfast.dialect.Durability;
import io.holdfast.dialect.Product;
import io.holdfast.dialect.SessionSetting;
import io.holdfast.internal.jdbc.ConnectionPool.Work;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * A database that has been reached and recognised. The lease, writes and reads each have reserved connections, so that
 * no kind of work waits for another, or for an application that has drained a shared pool.
 */
final class Database implements AutoCloseable {
    static final System.Logger LOG = System.getLogger("io.holdfast");

    private static final int SHARED_CONNECTIONS_OF_URL = 3;
    private static final int SHARED_CONNECTIONS_OF_POOL = 2;

    private final ConnectionSource source;
    private final Settings settings;
    private final Failures failures;
    private final SqlCatalog catalog;
    private final SuspectRows suspects;
    private final DrainedRows drained;
    private final boolean embedded;
    private final boolean clustered;
    private final SharedDatabase inJvm;
    private final ConnectionPool writer;
    private final ConnectionPool lease;
    private final ConnectionPool inbox;
    private final ConnectionPool shared;
    private final List<ReservedConnections> borrowed;
    private final FairLock scanLock = new FairLock();

    private final FairLock leaseRowLock = new FairLock();
    private volatile Optional<String> sync = Optional.empty();
    private volatile boolean countsBatches = true;
    private volatile long upkeepAtNanos = System.nanoTime();
    private final AtomicBoolean warnedOfRights = new AtomicBoolean();

    static Database connect(ConnectionSource source, DialectChoice choice, Settings settings) {
        String url = settings.find(Setting.STORE_URL).orElse("");
        if (choice.candidates().stream()
                .noneMatch(one -> one.lacksRowLocks() && one.driverClass(url).isPresent())) {
            return recognise(source, choice, settings);
        }
        // Such a driver cannot even open or close a connection while another connection has a transaction.
        SharedDatabase inJvm = SharedDatabase.join(url);
        try {
            return inJvm.lock()
                    .take(settings.millis(Setting.CALL_TIMEOUT_MILLIS), () -> recognise(source, choice, settings));
        } finally {
            inJvm.leave();
        }
    }

    private static Database recognise(ConnectionSource source, DialectChoice choice, Settings settings) {
        Failures failures = new Failures(settings, choice.candidates());
        try (Connection connection = source.connect()) {
            return new Database(source, choice, settings, failures, connection);
        } catch (SQLException e) {
            throw failures.ofConnect(e);
        }
    }

    private Database(
            ConnectionSource source, DialectChoice choice, Settings settings, Failures failures, Connection first)
            throws SQLException {
        DatabaseMetaData about = first.getMetaData();
        Dialect dialect = choice.of(new Product(about.getDatabaseProductName(), about.getDatabaseProductVersion()));
        this.embedded = dialect.isEmbedded(first);
        this.clustered = dialect.isClustered(first);
        this.source = source;
        this.settings = settings;
        this.failures = failures;
        this.catalog = new SqlCatalog(dialect, settings);
        this.suspects = new SuspectRows(catalog);
        this.drained = new DrainedRows(catalog);
        this.inJvm = SharedDatabase.join(String.valueOf(about.getURL()));
        boolean pool = source.isPool();
        ReservedConnections ofLease = new ReservedConnections(this, true, 1, pool);
        ReservedConnections ofWriter = new ReservedConnections(this, true, 1, pool);
        ReservedConnections ofReaders = new ReservedConnections(
                this, false, pool ? SHARED_CONNECTIONS_OF_POOL : SHARED_CONNECTIONS_OF_URL, pool);
        this.borrowed = pool ? List.of(ofLease, ofWriter, ofReaders) : List.of();
        this.lease = new ConnectionPool(this, ofLease, true, catalog.lockWait());
        this.writer = new ConnectionPool(this, ofWriter, true, catalog.briefLockWait());
        // A master rarely writes to the inbox and a standby writes no Batch, so one pooled connection serves both.
        this.inbox = new ConnectionPool(
                this, pool ? ofWriter : new ReservedConnections(this, true, 1, false), false, catalog.briefLockWait());
        this.shared = new ConnectionPool(this, ofReaders, false, catalog.lockWait());
    }

    /** If the locks of this connection can block the master, the database is told to end it when this node freezes. */
    StoreConnection open(boolean holdsOthersUp) {
        try {
            Optional<SessionSetting> silenceLimit =
                    holdsOthersUp ? dialect().silenceLimit(catalog.silenceLimit()) : Optional.empty();
            BorrowedConnection borrowed =
                    BorrowedConnection.setUp(source.connect(), dialect(), timeout(), catalog.lockWait(), silenceLimit);
            if (clustered) {
                borrowed.readCausally();
            }
            return new StoreConnection(this, borrowed);
        } catch (SQLException e) {
            throw failures.ofSetup(dialect(), e);
        }
    }

    Duration timeout() {
        return settings.millis(Setting.CALL_TIMEOUT_MILLIS);
    }

    /** Takes from a DataSource the connections that are missing. If the pool has none, the next call tries again. */
    void borrowAll() {
        try {
            borrowed.forEach(ReservedConnections::fill);
        } catch (StoreException e) {
            LOG.log(Level.DEBUG, "A connection could not be borrowed this time", e);
        }
    }

    /** Replaces a dead idle connection for writes early, while the DataSource still has connections to give. */
    void upkeep() {
        long now = System.nanoTime();
        if (!borrowed.isEmpty() && now - upkeepAtNanos >= catalog.silenceLimit().toNanos() / 4) {
            upkeepAtNanos = now;
            withLock(false, () -> {
                inbox.keepAlive();
                return true;
            });
            borrowAll();
        }
    }

    /** For a read of a whole table, which must leave a connection to the other reads. */
    <T> T scan(Supplier<T> read) {
        return borrowed.isEmpty() ? read.get() : scanLock.take(timeout(), read);
    }

    /** The shared connections with a brief lock wait, for writes on a thread that deliveries depend on. */
    ConnectionPool briefWaits() {
        return shared.withLockWait(catalog.briefLockWait());
    }

    /**
     * Only one of a node's sessions at a time may lock the lease row. If two were waiting when the node froze, the
     * second session would take the row as the first was ended, and the next master would wait twice.
     */
    <T> T withLock(boolean locksLease, Supplier<T> work) {
        if (dialect().lacksRowLocks()) {
            return inJvm.lock().take(timeout(), work);
        }
        return locksLease ? leaseRowLock.take(timeout(), work) : work.get();
    }

    /** For a read of rows that a writer may be changing. A lock in this JVM keeps out only this node's writer. */
    <T> T readBesideWriter(boolean writerIsHere, Work<T> work) {
        if (!dialect().readsCanDeadlock()) {
            return shared.read(work);
        }
        return leaseRowLock.take(
                timeout(), () -> shared.read(writerIsHere ? work : connection -> connection.readingUncommitted(work)));
    }

    /** A node that froze inside a transaction holds the lease row, though its lease has run out. */
    void endFrozenSessions() {
        try {
            dialect().endFrozenSessions().ifPresent(statement -> lease.read(Work.executing(statement)));
        } catch (StoreException e) {
            if (e.kind() == Kind.UNAVAILABLE) {
                throw e;
            }
            if (!warnedOfRights.getAndSet(true)) {
                LOG.log(
                        Level.WARNING,
                        "This user may not end the session of a frozen master, so a takeover may have to wait for it. "
                                + e.getMessage());
            }
        }
    }

    boolean outlastsFreezes() {
        return embedded
                || dialect().endFrozenSessions().isPresent()
                || dialect().silenceLimit(timeout()).isPresent();
    }

    /** Has the Dialect make commits durable, and returns its warnings. */
    List<String> ensureDurability() {
        if (clustered && settings.find(Setting.LOCKER).orElse("").equalsIgnoreCase("row-lock")) {
            throw StoreException.misconfigured(
                    "Setting locker is row-lock, but %s is a cluster, where a lock holds on one member only. Set it to lease."
                            .formatted(settings.describeStore()));
        }
        Durability found;
        try {
            found = shared.read(
                    connection -> dialect().ensureDurability(connection.jdbc(), settings.text(Setting.TABLE_PREFIX)));
        } catch (StoreException e) {
            if (e.kind() == Kind.UNAVAILABLE) {
                throw e;
            }
            found = Durability.doubted("Whether commits are durable could not be checked. " + e.getMessage());
        }
        if (found.refusal().isPresent()) {
            throw StoreException.misconfigured("The database at %s cannot be used. %s"
                    .formatted(settings.describeStore(), found.refusal().get()));
        }
        sync = found.sync();
        return found.warnings();
    }

    Optional<String> sync() {
        return sync;
    }

    /** Says whether the driver tells how many rows each statement of a batch has changed, as far as is known. */
    boolean countsBatches() {
        return countsBatches;
    }

    void distrustBatchCounts() {
        countsBatches = false;
    }

    Dialect dialect() {
        return catalog.dialect();
    }

    SqlCatalog catalog() {
        return catalog;
    }

    SuspectRows suspects() {
        return suspects;
    }

    DrainedRows drained() {
        return drained;
    }

    Failures failures() {
        return failures;
    }

    boolean embedded() {
        return embedded;
    }

    boolean clustered() {
        return clustered;
    }

    ConnectionPool writer() {
        return writer;
    }

    ConnectionPool lease() {
        return lease;
    }

    /** For the inbox, and for other transactions that take no lease row but could block the master. */
    ConnectionPool inbox() {
        return inbox;
    }

    ConnectionPool shared() {
        return shared;
    }

    @Override
    public void close() {
        try {
            withLock(false, this::closePools);
        } catch (StoreException lockNotFree) {
            closePools();
        }
        if (inJvm.leave() && embedded) {
            source.shutDown(dialect());
        }
    }

    private boolean closePools() {
        List.of(writer, lease, inbox, shared).forEach(ConnectionPool::close);
        return true;
    }
}
