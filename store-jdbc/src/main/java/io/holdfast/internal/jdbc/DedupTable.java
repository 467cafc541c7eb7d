package io.holdfast.internal.jdbc;

import io.holdfast.internal.store.Change;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The duplicate keys of recent sends. */
final class DedupTable {
    private DedupTable() {}

    static void insert(Link link, List<Change.DedupKey> keys) throws SQLException {
        if (!keys.isEmpty()) {
            long now = link.now();
            // A key whose window is over may not have been swept yet.
            link.updateEach(Sql.DELETE_DEDUP, keys, key -> Link.values(key.key()));
            link.updateEach(
                    Sql.INSERT_DEDUP,
                    keys,
                    key -> Link.values(key.key(), now + key.window().toMillis()));
        }
    }

    static Set<String> remembered(Link link, Set<String> keys) throws SQLException {
        long now = link.now();
        Set<String> found = new HashSet<>();
        for (String key : keys) {
            if (link.queryOne(Sql.READ_DEDUP, row -> row.getLong(1) > now, key).orElse(false)) {
                found.add(key);
            }
        }
        return found;
    }

    static List<Change.DedupKey> page(Link link, String after, int limit) throws SQLException {
        long now = link.now();
        // Oracle takes an empty text for NULL.
        return link.queryFirst(
                limit,
                Sql.PAGE_DEDUPS,
                row -> new Change.DedupKey(row.getString(1), Duration.ofMillis(row.getLong(2) - now)),
                after.isEmpty() ? " " : after);
    }

    /** By key, since a delete by range would lock more than it deletes on some databases. */
    static int sweep(Link link, int limit) throws SQLException {
        long now = link.now();
        List<String> old = link.queryFirst(limit, Sql.OLD_DEDUPS, row -> row.getString(1), now);
        link.updateEach(Sql.SWEEP_DEDUP, old, key -> Link.values(key, now));
        return old.size();
    }
}
