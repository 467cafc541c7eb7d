package io.holdfast.internal.jdbc;

import io.holdfast.internal.dialect.Notifications;
import io.holdfast.internal.dialect.Tuning;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.store.Doorbell;
import io.holdfast.internal.work.PollPause;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The Doorbell of a database server. Each read of the lease also tells whether to poll. Where the database has notifications,
 * the Doorbell listens on the connection that writes to the inbox, which an idle node does not use.
 */
final class DatabaseDoorbell implements Doorbell {
    /** A node that has had traffic polls often for twice this long, and needs no ring. Rings make commits take turns. */
    private static final long QUIET_NANOS = PollPause.IDLE_AFTER_NANOS / 2;

    private final Database database;
    private final @Nullable Notifications notifications;
    private final String channel;
    private final LeaseTable leases;
    private final Map<String, Long> rungAtNanos = new ConcurrentHashMap<>();
    private final Set<String> heard = ConcurrentHashMap.newKeySet();
    private final Set<String> listeners = ConcurrentHashMap.newKeySet();
    private final Map<String, LeaseReader.Look> polledAfter = new ConcurrentHashMap<>();
    private volatile boolean refused;

    private DatabaseDoorbell(Database database, LeaseTable leases, UUID store) {
        this.leases = leases;
        this.database = database;
        this.notifications = database.dialect() instanceof Notifications own ? own : null;
        this.channel = "holdfast_" + store.toString().replace("-", "");
    }

    static Optional<DatabaseDoorbell> on(Database database, LeaseTable leases, UUID store) {
        return Tuning.of(database.dialect()).nestsQueries()
                ? Optional.of(new DatabaseDoorbell(database, leases, store))
                : Optional.empty();
    }

    /** Comes after the commit, so that a failure costs only the ring. */
    void ring(ConnectionPool pool, String node) {
        long now = System.nanoTime();
        Long last = rungAtNanos.get(node);
        if (notifications != null && (last == null || now - last >= QUIET_NANOS)) {
            rungAtNanos.values().removeIf(earlier -> now - earlier >= QUIET_NANOS);
            rungAtNanos.put(node, now);
            attempt(pool, connection -> connection.rows(notifications.notifyQuery(), row -> true, channel, node));
        }
    }

    @Override
    public void ringMaster() {
        ring(database.inbox(), MASTER);
    }

    @Override
    public boolean shouldPoll(String node, boolean overdue) {
        listeners.add(node);
        collect();
        boolean rung = heard.remove(node);
        LeaseReader.Look look = leases.recentLook().orElse(null);
        if (look == null) {
            return rung || overdue;
        }
        LeaseReader.Look before = polledAfter.get(node);
        boolean due = rung || (!look.equals(before) && callsForPoll(node, look, before));
        if (due) {
            polledAfter.put(node, look);
        }
        return due;
    }

    /** A grant comes with a Batch. A standby also polls halfway between two reads of the lease, which halves its wait. */
    private static boolean callsForPoll(String node, LeaseReader.Look look, LeaseReader.@Nullable Look before) {
        return node.equals(MASTER)
                ? look.posts()
                : before == null
                        || look.lastBatch() != before.lastBatch()
                        || System.nanoTime() - look.atNanos() >= PollPause.IDLE_NANOS / 2;
    }

    /** Takes the notifications from the driver, which would otherwise keep all that come while this node is busy. */
    void collect() {
        if (notifications != null && !listeners.isEmpty()) {
            attempt(database.inbox(), connection -> {
                connection.notifications(notifications, channel).stream()
                        .filter(listeners::contains)
                        .forEach(heard::add);
                return true;
            });
        }
    }

    private void attempt(ConnectionPool pool, ConnectionPool.Work<?> work) {
        try {
            if (!refused) {
                pool.ifIdle(work);
            }
        } catch (StoreException e) {
            refused = e.kind() != StoreException.Kind.UNAVAILABLE;
            Database.LOG.log(
                    refused ? Level.INFO : Level.DEBUG,
                    "Notifications do not work, so an idle node learns of messages only by polling. " + e.getMessage());
        }
    }
}
