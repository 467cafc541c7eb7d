package io.holdfast.internal.jdbc;

import io.holdfast.internal.store.StoreException;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Lends a Link to a piece of work, and is the one place that begins, commits and closes. It needs no upper bound,
 * since only a node's few threads use it.
 */
final class LinkPool {
    interface Work<T> {
        T apply(Link link) throws SQLException;
    }

    /** What its transactions may lock that another node needs. */
    enum Locks {
        LEASE_ROW,
        BRANCH_ROWS,
        NOTHING_SHARED
    }

    private final Database database;
    private final Locks locks;
    private final int maxIdle;
    private final Deque<Link> idle = new ArrayDeque<>();
    private boolean closed;
    private volatile @Nullable Link pinned;

    LinkPool(Database database, Locks locks, int maxIdle) {
        this.database = database;
        this.locks = locks;
        this.maxIdle = maxIdle;
    }

    /** Runs each statement in a transaction of its own. */
    <T> T read(Work<T> work) {
        return database.inTurn(false, () -> run(work, false));
    }

    /** For writes that commit one by one, so that no lock outlasts its statement, and that are harmless to repeat. */
    <T> T idempotent(Work<T> work) {
        return read(link -> {
            T result = work.apply(link);
            link.sync();
            return result;
        });
    }

    /** Runs the work in one transaction. It may be run twice, if the first run is sure to have had no effect. */
    <T> T transact(Work<T> work) {
        return database.inTurn(locks == Locks.LEASE_ROW, () -> run(work, true));
    }

    /** Keeps an idle link from being ended for its silence. One that is found dead is dropped. */
    void keepAlive() {
        Link kept = takeIdle();
        try {
            if (kept != null) {
                runOn(kept, Link::now, false);
            }
        } catch (StoreException e) {
            System.getLogger("io.holdfast").log(Level.DEBUG, "An idle connection was found dead", e);
        }
    }

    /** Runs all later work in one transaction, which that statement begins, and which is never committed. */
    void pin(String opening) {
        pinned = database.open(false);
        read(link -> {
            link.begin(true);
            link.execute(opening);
            return true;
        });
    }

    private <T> T run(Work<T> work, boolean transactional) {
        Link only = pinned;
        if (only != null) {
            try {
                return work.apply(only);
            } catch (SQLException e) {
                throw database.failures().ofStatement(database.dialect(), e, only::isAlive);
            }
        }
        Link kept = takeIdle();
        if (kept != null) {
            try {
                return runOn(kept, work, transactional);
            } catch (StoreException e) {
                // A link may have died while it was idle, which says nothing about the database now.
                if (e.kind() != StoreException.Kind.UNAVAILABLE) {
                    throw e;
                }
            }
        }
        return runOn(database.open(locks != Locks.NOTHING_SHARED), work, transactional);
    }

    private <T> T runOn(Link link, Work<T> work, boolean transactional) {
        boolean committing = false;
        boolean clean = false;
        try {
            link.begin(transactional);
            T result = work.apply(link);
            if (transactional) {
                committing = true;
                link.commit();
            }
            clean = true;
            return result;
        } catch (Link.CountsUnknown e) {
            System.getLogger("io.holdfast")
                    .log(
                            Level.INFO,
                            "The driver gives no row counts for batches, so Holdfast will delete and update singly");
        } catch (SQLException e) {
            throw committing
                    ? database.failures().ofCommit(e)
                    : database.failures().ofStatement(database.dialect(), e, link::isAlive);
        } finally {
            // After a failure a cached statement may hold half a batch, so the link is not used again.
            if (!clean || !keep(link)) {
                link.close();
            }
        }
        return runOn(database.open(locks != Locks.NOTHING_SHARED), work, transactional);
    }

    private synchronized @Nullable Link takeIdle() {
        if (closed) {
            throw new StoreException(StoreException.Kind.UNAVAILABLE, "The store is closed");
        }
        return idle.poll();
    }

    private synchronized boolean keep(Link link) {
        return !closed && idle.size() < maxIdle && idle.add(link);
    }

    /** A link that is in use is closed when its work ends. */
    void close() {
        List<Link> links;
        synchronized (this) {
            closed = true;
            links = List.copyOf(idle);
            idle.clear();
        }
        links.forEach(Link::close);
        Optional.ofNullable(pinned).ifPresent(Link::close);
    }
}
