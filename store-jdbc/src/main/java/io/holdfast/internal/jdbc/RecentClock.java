package io.holdfast.internal.jdbc;

import java.sql.SQLException;
import java.util.concurrent.TimeUnit;

/** The database's time for one thread, from a reading of the last second. It may be ahead by one round trip. */
final class RecentClock {
    private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(1);

    private long readAtNanos = System.nanoTime() - FRESH_NANOS;
    private long reading;

    long now(StoreConnection connection) throws SQLException {
        long nanos = System.nanoTime();
        if (nanos - readAtNanos >= FRESH_NANOS) {
            reading = connection.now();
            readAtNanos = nanos;
        }
        return reading + TimeUnit.NANOSECONDS.toMillis(nanos - readAtNanos);
    }
}
