package io.holdfast.internal.jdbc;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.NodeList;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** The node list. Each statement commits by itself, so a node that freezes holds no lock here. */
record NodeTable(Database database, LeaseTable leases, boolean canBeMaster) implements NodeList {
    private static final Duration KEPT = Duration.ofDays(1);

    /** Classes outside a jar have no version. */
    private static final String RELEASE =
            requireNonNullElse(NodeTable.class.getPackage().getImplementationVersion(), "unknown");

    @Override
    public long announce(Holder node, Duration term) {
        return database.briefWaits().idempotent(connection -> {
            String session = leases.sessionOf(connection);
            long now = connection.now();
            long expiresAt = now + term.toMillis();
            if (connection.update(Sql.RENEW_NODE, now, expiresAt, session, node.instance()) == 0) {
                for (String gone : connection.query(Sql.OLD_NODES, row -> row.getString(1), now - KEPT.toMillis())) {
                    remove(connection, gone);
                }
                try {
                    connection.update(
                            Sql.INSERT_NODE,
                            node.instance(),
                            node.nodeName(),
                            RELEASE,
                            canBeMaster ? 1 : 0,
                            now,
                            expiresAt,
                            session);
                } catch (SQLException e) {
                    // Another thread of this node may have made the row first.
                    if (connection.update(Sql.RENEW_NODE, now, expiresAt, session, node.instance()) == 0) {
                        throw e;
                    }
                }
            }
            return now;
        });
    }

    @Override
    public List<Entry> live() {
        return database.shared().read(connection -> {
            long now = connection.now() - database.dialect().clockSlack().toMillis();
            return connection.query(Sql.LIVE_NODES, row -> entryIn(row, now), now);
        });
    }

    private static Entry entryIn(ResultSet row, long now) throws SQLException {
        String name = row.getString(1);
        String instance = row.getString(2);
        long seenAt = row.getLong(3);
        return new Entry(
                name,
                instance,
                seenAt,
                now - seenAt,
                row.getInt(4) == 1,
                row.getString(5),
                row.getString(6),
                row.getLong(7));
    }

    @Override
    public void attach(String instance, long generation) {
        database.briefWaits().idempotent(connection -> connection.update(Sql.ATTACH_NODE, generation, instance));
    }

    @Override
    public void detach(String instance, long generation) {
        database.briefWaits().idempotent(connection -> connection.update(Sql.DETACH_NODE, instance, generation));
    }

    @Override
    public void leave(Holder node) {
        database.briefWaits().idempotent(connection -> remove(connection, node.instance()));
    }

    private static int remove(StoreConnection connection, String instance) throws SQLException {
        // One by one, so as not to wait for the locks of other nodes' writers.
        for (String writer : connection.query(Sql.LIST_WRITERS, row -> row.getString(1))) {
            if (writer.startsWith(instance)) {
                connection.update(Sql.DELETE_WRITER, writer);
            }
        }
        return connection.update(Sql.DELETE_NODE, instance);
    }
}
