package io.holdfast.internal.jdbc;

import io.holdfast.internal.dialect.Tuning;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.locker.Locker;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Elects the node that holds the lock of one row, in a transaction that it never commits. */
final class RowLock implements Locker {
    private static final Duration LOCK_WAIT = Duration.ofMillis(200);

    private final Database database;
    private @Nullable StoreConnection connection;

    RowLock(Database database) {
        if (database.dialect().lacksRowLocks()
                || database.dialect().lockWait(LOCK_WAIT).isEmpty()) {
            throw StoreException.misconfigured(
                    "Setting locker is row-lock, which needs row locks with a time-out, and dialect %s has none. Set it to lease."
                            .formatted(database.dialect().name()));
        }
        this.database = database;
    }

    @Override
    public boolean tryAcquire(boolean leaseIsFree) {
        if (leaseIsFree) {
            database.endFrozenSessions();
        }
        StoreConnection trying = connection == null ? database.open(true) : connection;
        connection = trying;
        try {
            trying.begin(true, LOCK_WAIT);
            Optional<String> query = Tuning.of(database.dialect()).mutexQuery();
            if (query.isEmpty()) {
                return trying.update(Sql.LOCK_MUTEX) == 1;
            }
            boolean won = trying.rows(database.catalog().expand(query.get()), row -> row.getBoolean(1))
                    .get(0);
            if (!won) {
                trying.rollback();
            }
            return won;
        } catch (SQLException e) {
            giveUpTry(trying, e);
            return false;
        }
    }

    /** A connection that can still roll back has only waited in vain, and serves the next try. */
    private void giveUpTry(StoreConnection trying, SQLException cause) {
        StoreException failure = database.failures().ofStatement(database.dialect(), cause, trying::isAlive);
        try {
            trying.rollback();
        } catch (SQLException e) {
            release();
            throw failure;
        }
        failure.rethrowUnless(Kind.UNAVAILABLE);
    }

    @Override
    public boolean renew() {
        try {
            return connection != null && connection.now() != 0;
        } catch (SQLException e) {
            // The lock went with the session.
            return false;
        }
    }

    @Override
    public void close() {
        release();
    }

    @Override
    public void release() {
        if (connection != null) {
            connection.close();
            connection = null;
        }
    }
}
