package io.holdfast.internal.jdbc;

import io.holdfast.internal.dialect.Tuning;
import io.holdfast.internal.jdbc.StoreConnection.RowReader;
import io.holdfast.internal.model.Batch;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.JournalMark;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.store.LeaseRow;
import io.holdfast.internal.store.LeaseState;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The lease row, which is also the fence, and the record of the epochs that have ended. */
final class LeaseTable implements LeaseRow {
    static final int EPOCHS_KEPT = 1000;

    private static final Duration LOCK_WAIT = Duration.ofSeconds(1);
    private static final long NO_EPOCH = -1;
    static final int BATCHES_FOR_ONE_KEY = 10_000;

    private final Database database;
    private final Schema schema;

    private final boolean watchesSessions;
    private final LeaseReader reader;
    private final AtomicLong claimedEpoch = new AtomicLong(NO_EPOCH);
    private volatile long lastBatch;
    private volatile int key = 2;

    LeaseTable(Database database, Schema schema, boolean fastTakeover) {
        // A member of a cluster sees only its own sessions.
        this.watchesSessions = fastTakeover
                && !database.clustered()
                && database.dialect().sessionQuery().isPresent()
                && database.dialect().liveSessionQuery().isPresent()
                && new OptionalStatement(
                                database,
                                "The database does not name this node's session, so a takeover after a crash waits for the lease to run out.")
                        .allows(database.dialect().sessionQuery().orElseThrow());
        this.database = database;
        this.schema = schema;
        this.reader = new LeaseReader(database);
    }

    @Override
    public LeaseState read() {
        LeaseState state = reader.read(mayBeHeld());
        claimedEpoch.updateAndGet(claimed -> state.epoch() > claimed ? NO_EPOCH : claimed);
        return state;
    }

    Optional<LeaseReader.Look> recentLook() {
        return reader.recentLook();
    }

    /** Says whether this node has claimed the lease, and has not seen another do so since. */
    boolean mayBeHeld() {
        return claimedEpoch.get() != NO_EPOCH;
    }

    @Override
    public Optional<Lease> claim(LeaseState seen, Holder holder, String token, Duration term) {
        if (seen.liveHolder().isEmpty()) {
            database.endFrozenSessions();
        }
        Optional<Lease> won;
        try {
            won = claim(seen, holder, token, term, true);
        } catch (StoreException e) {
            if (!e.isRowLocked()) {
                throw e;
            }
            won = claim(seen, holder, token, term, false);
        }
        won.ifPresent(lease -> {
            database.drained().forget();
            claimedEpoch.set(lease.epoch());
        });
        return won;
    }

    /** Without {@code tidy}, old epochs and open horizons stay, so that a lock on their rows cannot stop a takeover. */
    private Optional<Lease> claim(LeaseState seen, Holder holder, String token, Duration term, boolean tidy) {
        return database.lease().withLockWait(LOCK_WAIT).transact(connection -> {
            int rows = connection.update(
                    Sql.CLAIM_LEASE,
                    holder.nodeName(),
                    holder.process(),
                    holder.instance(),
                    seen.epoch(),
                    seen.expiresAt());
            if (rows != 1) {
                return Optional.empty();
            }
            schema.checkVersionOn(connection);
            // The row is locked from here on, so the old epoch's numbers are final.
            Lease ended = current(connection);
            connection.update(Sql.INSERT_EPOCH, seen.epoch(), ended.token(), ended.lastBatch());
            if (tidy) {
                connection.markFencePassed();
                deleteOldEpochs(connection, seen.epoch() - EPOCHS_KEPT);
                Destinations.lowerHorizons(connection, ended.lastSequence());
            }
            connection.update(Sql.SET_TOKEN, token);
            recordSession(connection);
            restartTerm(connection, term);
            return Optional.of(new Lease(ended.epoch(), token, ended.lastBatch(), ended.lastSequence()));
        });
    }

    /** Those of format 1 stay: a 1.0.0 node sees no later takeovers, and would take a missing record for a lost batch. */
    private static void deleteOldEpochs(StoreConnection connection, long last) throws SQLException {
        if (last >= 0) {
            connection.update(Sql.DELETE_EPOCHS, FormatUpgrade.firstEpoch(connection), last);
        }
    }

    @Override
    public boolean extend(Lease lease, Duration term) {
        if (database.dialect().silenceLimit(term).isPresent()) {
            database.writer().keepAlive();
        }
        return database.lease().transact(connection -> {
            // The lock before the clock: a time read before a long wait for the row would be stale.
            int rows = updateRow(connection, Sql.LOCK_LEASE, lease.epoch(), lease.token());
            if (rows == 1) {
                if (watchesSessions) {
                    recordSession(connection);
                }
                restartTerm(connection, term);
                moveIfDue(connection);
            }
            return rows == 1;
        });
    }

    void written(Batch batch) {
        lastBatch = batch.number();
    }

    /** A statement that has waited for the row finds none if the row has moved meanwhile. */
    private int updateRow(StoreConnection connection, Sql sql, Object... values) throws SQLException {
        int rows = connection.update(sql, values);
        return rows == 0 && Tuning.of(database.dialect()).leaseRowMove().isPresent()
                ? connection.update(sql, values)
                : rows;
    }

    /** A claim or a challenge that is waiting for the row then fails, as it would have on the new expiry. */
    private void moveIfDue(StoreConnection connection) throws SQLException {
        int next = Math.toIntExact(2 + lastBatch / BATCHES_FOR_ONE_KEY);
        Tuning.LeaseRowMove move = Tuning.of(database.dialect()).leaseRowMove().orElse(null);
        if (next != key && move != null) {
            connection.write(database.catalog().expand(move.statement()), StoreConnection.values(next, next));
            key = next;
        }
    }

    @Override
    public void mark(Lease lease, @Nullable JournalMark mark) {
        database.lease().transact(connection -> {
            // LOCK_LEASE moves the expiry too, so a claim by a node that saw the old mark fails.
            if (updateRow(connection, Sql.LOCK_LEASE, lease.epoch(), lease.token()) != 1) {
                throw new StoreException(Kind.NOT_MASTER, "The lease of epoch %s is over".formatted(lease.epoch()));
            }
            return connection.update(
                    Sql.MARK_JOURNAL, mark == null ? null : mark.nodeName(), mark == null ? null : mark.token());
        });
    }

    private void recordSession(StoreConnection connection) throws SQLException {
        connection.update(Sql.SET_SESSION, sessionOf(connection));
    }

    /** Returns null if sessions are not watched. */
    @Nullable
    String sessionOf(StoreConnection connection) throws SQLException {
        return watchesSessions
                ? connection
                        .rows(database.dialect().sessionQuery().orElseThrow(), row -> Long.toString(row.getLong(1)))
                        .get(0)
                : null;
    }

    @Override
    public boolean recordsSessions() {
        return watchesSessions;
    }

    @Override
    public boolean hasSession(String session) {
        return !watchesSessions || reader.hasSession(session);
    }

    @Override
    public boolean shorten(LeaseState seen, Duration left) {
        return database.lease().withLockWait(LOCK_WAIT).transact(connection -> {
            long expiresAt = connection.now() + left.toMillis();
            return connection.update(Sql.SHORTEN_LEASE, expiresAt, seen.epoch(), seen.expiresAt()) == 1;
        });
    }

    /** The transaction must hold the lease row. */
    void restartTerm(StoreConnection connection, Duration term) throws SQLException {
        connection.update(Sql.SET_EXPIRY, connection.now() + term.toMillis());
    }

    @Override
    public void release(Lease lease) {
        database.lease().withLockWait(LOCK_WAIT).transact(connection -> {
            return updateRow(connection, Sql.RELEASE_LEASE, lease.epoch(), lease.token());
        });
    }

    /** The first statement of every Batch. It locks the row until the commit, so no takeover can come between. */
    void fence(StoreConnection connection, Lease lease, Batch batch) throws SQLException {
        int rows = updateRow(connection, Sql.FENCE, fenceValues(lease, batch));
        if (rows != 1) {
            throw new StoreException(Kind.NOT_MASTER, explainFence(current(connection), lease, batch));
        }
        connection.markFencePassed();
    }

    static Object[] fenceValues(Lease lease, Batch batch) {
        return new Object[] {batch.number(), batch.lastSequence(), lease.epoch(), lease.token(), batch.number() - 1};
    }

    private static String explainFence(Lease now, Lease lease, Batch batch) {
        boolean sameEpoch = now.token().equals(lease.token());
        if (now.epoch() < lease.epoch() || (sameEpoch && now.lastBatch() < batch.number() - 1)) {
            return "The database has lost commits: it is at epoch %s, batch %s, after confirming epoch %s, batch %s"
                    .formatted(now.epoch(), now.lastBatch(), lease.epoch(), batch.number() - 1);
        }
        return "The store refused batch %s of epoch %s: that lease is over, and the store is at epoch %s, batch %s"
                .formatted(batch.number(), lease.epoch(), now.epoch(), now.lastBatch());
    }

    boolean wasWritten(Lease lease, long batchNumber) {
        return database.writer().withLockWait(database.catalog().lockWait()).idempotent(connection -> {
            // Changing the row waits out the Batch's transaction on every database; a locking read does not.
            int rows = updateRow(connection, Sql.INQUIRE);
            Lease now = current(connection);
            if (rows == 0) {
                throw StoreException.unavailable("The lease's row keeps changing its key");
            }
            if (now.epoch() == lease.epoch() && now.token().equals(lease.token())) {
                return now.lastBatch() >= batchNumber;
            }
            if (now.epoch() - lease.epoch() > EPOCHS_KEPT) {
                throw new StoreException(
                        Kind.OUTCOME_UNKNOWN, "Epoch %s is too long ago to be on record".formatted(lease.epoch()));
            }
            // An epoch with no record was lost with the database's tail, and its batches with it.
            return connection
                    .queryOne(Sql.READ_EPOCH, row -> row.getLong(1) >= batchNumber, lease.epoch(), lease.token())
                    .orElse(false);
        });
    }

    private static Lease current(StoreConnection connection) throws SQLException {
        RowReader<Lease> lease = row -> new Lease(row.getLong(1), row.getString(2), row.getLong(3), row.getLong(4));
        return connection.queryOne(Sql.READ_FENCE, lease).orElseThrow(LeaseTable::rowIsGone);
    }

    static StoreException rowIsGone() {
        return StoreException.misconfigured("The row of the LEASE table has been deleted. Restore it from a backup.");
    }
}
