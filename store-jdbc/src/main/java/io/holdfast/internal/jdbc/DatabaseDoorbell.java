package io.holdfast.internal.jdbc;

import io.holdfast.internal.dialect.Notifications;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.store.Doorbell;
import io.holdfast.internal.work.PollPause;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The Doorbell of a database that has notifications. It listens on the connection that writes to the inbox, which an idle
 * node does not use, and so takes neither a connection nor a thread.
 */
final class DatabaseDoorbell implements Doorbell {
    /** A node that has had traffic polls often for twice this long, and needs no ring. Rings make commits take turns. */
    private static final long QUIET_NANOS = PollPause.IDLE_AFTER_NANOS / 2;

    private final Database database;
    private final Notifications notifications;
    private final String channel;
    private final LeaseTable leases;
    private final Map<String, Long> rungAtNanos = new ConcurrentHashMap<>();
    private final Set<String> heard = ConcurrentHashMap.newKeySet();
    private final Set<String> listeners = ConcurrentHashMap.newKeySet();
    private volatile boolean refused;

    private DatabaseDoorbell(Database database, LeaseTable leases, Notifications notifications, UUID store) {
        this.leases = leases;
        this.database = database;
        this.notifications = notifications;
        this.channel = "holdfast_" + store.toString().replace("-", "");
    }

    static Optional<DatabaseDoorbell> on(Database database, LeaseTable leases, UUID store) {
        return database.dialect() instanceof Notifications own
                ? Optional.of(new DatabaseDoorbell(database, leases, own, store))
                : Optional.empty();
    }

/** Comes after the commit, so that a failure costs only the ring. */
void ring(ConnectionPool pool, String node) {
long now = System.nanoTime(); Long last = rungAtNanos.get(node); if (last == null || now - last >= QUIET_NANOS) {
rungAtNanos.values().removeIf(earlier -> now - earlier >= QUIET_NANOS);
rungAtNanos.put(node, now);
attempt(pool, connection -> connection.rows(notifications.notifyQuery(), row -> true, channel, node)); } }





@Override
public void ringMaster() { ring(database.inbox(), MASTER); }

    /** The master reads its lease as often as it would poll, and that read looks at the inbox too. */
    @Override
    public boolean shouldPoll(String node, boolean overdue) {
        listeners.add(node);
        collect();
        return heard.remove(node) || (overdue && !(node.equals(MASTER) && leases.hasJustSeenEmptyInbox()));
    }

    /** Takes the notifications from the driver, which would otherwise keep all that come while this node is busy. */
    void collect() {
        if (!listeners.isEmpty()) {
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
