package io.holdfast.internal.jdbc;

import io.holdfast.internal.model.StoreException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The connections kept for one kind of work. With a DataSource they are borrowed early and never exceeded, since the
 * application may drain the pool at any time. With a URL, extra connections are opened briefly when all are in use.
 */
final class ReservedConnections {
    private final Database database;
    private final boolean holdOthersUp;
    private final int kept;
    private final Semaphore permits;
    private final Deque<StoreConnection> idle = new ArrayDeque<>();
    private boolean closed;

    ReservedConnections(Database database, boolean holdOthersUp, int kept, boolean ofPool) {
        this.database = database;
        this.holdOthersUp = holdOthersUp;
        this.kept = kept;
        this.permits = new Semaphore(ofPool ? kept : Integer.MAX_VALUE, true);
    }

    /** Runs work that uses one StoreConnection at a time. */
    <T> T reserve(Duration timeout, Supplier<T> work) {
        try {
            if (!permits.tryAcquire(timeout.toNanos(), TimeUnit.NANOSECONDS)) {
                throw StoreException.unavailable("Holdfast's connections have all been busy for callTimeoutMillis");
            }
        } catch (InterruptedException e) {
            throw StoreException.interrupted(e);
        }
        try {
            return work.get();
        } finally {
            permits.release();
        }
    }

    /** Like {@link #reserve}, but does nothing if it would have to wait. */
    void reserveIfFree(Runnable work) {
        if (permits.tryAcquire()) {
            try {
                work.run();
            } finally {
                permits.release();
            }
        }
    }

    StoreConnection open() {
        return database.open(holdOthersUp);
    }

    synchronized @Nullable StoreConnection takeIdle() {
        if (closed) {
            throw StoreException.unavailable("The store is closed");
        }
        return idle.poll();
    }

    /** Closes a StoreConnection that there is no room for. */
    void giveBack(StoreConnection connection) {
        if (!keep(connection)) {
            connection.close();
        }
    }

    private synchronized boolean keep(StoreConnection connection) {
        return !closed && idle.size() < kept && idle.add(connection);
    }

    /** Replaces lost connections from a DataSource, and may wait as long as the pool does. */
    void fill() {
        for (int i = 0; i < kept; i++) {
            reserveIfFree(() -> {
                if (lacksOne()) {
                    giveBack(open());
                }
            });
        }
    }

    private synchronized boolean lacksOne() {
        return !closed && idle.size() <= permits.availablePermits();
    }

    /** A StoreConnection that is in use is closed when its work ends. */
    void close() {
        List<StoreConnection> connections;
        synchronized (this) {
            closed = true;
            connections = List.copyOf(idle);
            idle.clear();
        }
        connections.forEach(StoreConnection::close);
    }
}
