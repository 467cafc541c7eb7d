package io.holdfast.internal.jdbc;

import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Lends a StoreConnection to a piece of work, and is the one place that begins, commits and closes. */
final class ConnectionPool {
    interface Work<T> {
        T apply(StoreConnection connection) throws SQLException;

        static Work<Boolean> executing(String sql) {
            return connection -> {
                connection.execute(sql);
                return true;
            };
        }
    }

    private final Database database;
    private final ReservedConnections connections;
    private final boolean locksLease;
    private final Duration lockWait;
    private volatile @Nullable StoreConnection pinned;

    ConnectionPool(Database database, ReservedConnections connections, boolean locksLease, Duration lockWait) {
        this.database = database;
        this.connections = connections;
        this.locksLease = locksLease;
        this.lockWait = lockWait;
    }

    /** Returns a pool of the same connections, with another limit on the wait for a lock. */
    ConnectionPool withLockWait(Duration other) {
        return new ConnectionPool(database, connections, locksLease, other);
    }

    /** Runs each statement in a transaction of its own. */
    <T> T read(Work<T> work) {
        return database.withLock(false, () -> run(work, false));
    }

    /** For writes that commit one by one, so that no lock outlasts its statement, and that are harmless to repeat. */
    <T> T idempotent(Work<T> work) {
        return read(connection -> {
            T result = work.apply(connection);
            connection.sync();
            return result;
        });
    }

    /** Runs the work in one transaction. The work may run twice, if the first run is sure to have had no effect. */
    <T> T transact(Work<T> work) {
        return database.withLock(locksLease, () -> run(work, true));
    }

    /** Pings an idle connection so that the database does not time it out. A dead connection is dropped. */
    void keepAlive() {
        try {
            ifIdle(StoreConnection::now);
        } catch (StoreException e) {
            Database.LOG.log(Level.DEBUG, "An idle connection was found dead", e);
        }
    }

    /** Like {@link #read}, but does nothing unless a connection is open and free. */
    void ifIdle(Work<?> work) {
        connections.reserveIfFree(() -> {
            StoreConnection kept = connections.takeIdle();
            if (kept != null) {
                runOn(kept, work, false);
            }
        });
    }

    /** Runs all later work in one transaction, which {@code opening} begins and which is never committed. */
    void pin(String opening) {
        pinned = database.open(false);
        read(connection -> {
            connection.begin(true, lockWait);
            connection.execute(opening);
            return true;
        });
    }

    private <T> T run(Work<T> work, boolean transactional) {
        StoreConnection only = pinned;
        if (only != null) {
            try {
                return work.apply(only);
            } catch (SQLException e) {
                throw database.failures().ofStatement(database.dialect(), e, only::isAlive);
            }
        }
        return connections.reserve(database.timeout(), () -> runOnAny(work, transactional));
    }

    private <T> T runOnAny(Work<T> work, boolean transactional) {
        StoreConnection kept = connections.takeIdle();
        if (kept != null) {
            try {
                return runOn(kept, work, transactional);
            } catch (StoreException e) {
                // A connection may have died while it was idle, which says nothing about the database now.
                if (e.kind() != Kind.UNAVAILABLE || isLockOfSoundConnection(e)) {
                    throw e;
                }
            }
        }
        return runOn(connections.open(), work, transactional);
    }

    private <T> T runOn(StoreConnection connection, Work<T> work, boolean transactional) {
        boolean committing = false;
        boolean reusable = false;
        try {
            connection.begin(transactional, lockWait);
            T result = work.apply(connection);
            if (transactional) {
                committing = true;
                connection.commit();
            }
            reusable = true;
            return result;
        } catch (StoreConnection.CountsUnknown e) {
            Database.LOG.log(
                    Level.INFO,
                    "The driver gives no row counts for batches, so Holdfast will delete and update singly");
        } catch (SQLException e) {
            StoreException failure = committing ? database.failures().ofCommit(e) : ofStatement(connection, e);
            reusable = blamesTheWork(failure) && connection.reset();
            throw failure;
        } catch (StoreException e) {
            reusable = blamesTheWork(e) && connection.reset();
            throw e;
        } finally {
            if (reusable) {
                connections.giveBack(connection);
            } else {
                connection.close();
            }
        }
        return runOn(connections.open(), work, transactional);
    }

    private StoreException ofStatement(StoreConnection connection, SQLException error) {
        StoreException failure = database.failures().ofStatement(database.dialect(), error, connection::isAlive);
        return connection.hasPassedFence() && isLockTimeout(failure)
                ? StoreException.ofLockedRow(
                        "Another session has locked a row that this write needs. "
                                + database.failures().said(error),
                        failure.getCause())
                : failure;
    }

    private boolean isLockTimeout(StoreException failure) {
        return failure.kind() == Kind.UNAVAILABLE
                && failure.getCause() instanceof SQLException error
                && database.dialect().isLockTimeout(error);
    }

    /** The application may take a connection that returns to its pool, so a sound connection is kept. */
    private boolean blamesTheWork(StoreException failure) {
        return EnumSet.of(Kind.REJECTED, Kind.CONFLICT, Kind.NOT_MASTER, Kind.DAMAGED)
                        .contains(failure.kind())
                || isLockOfSoundConnection(failure);
    }

    /** Before the fence, a lock time-out in a cluster may also mean that the member has lost the others. */
    private boolean isLockOfSoundConnection(StoreException failure) {
        return failure.isRowLocked() || (isLockTimeout(failure) && !database.clustered());
    }

    void close() {
        connections.close();
        Optional.ofNullable(pinned).ifPresent(StoreConnection::close);
    }
}
