package io.holdfast.internal.jdbc;

import io.holdfast.internal.jdbc.StoreConnection.RowReader;
import io.holdfast.internal.model.Change;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The duplicate keys of recent sends. */
final class DedupTable {
    static final int KEYS_AT_ONCE = 32;

    private DedupTable() {}

    static void insert(Writes writes, List<Change.DedupKey> keys, long now) throws SQLException {
        // A key whose window is over may not have been swept yet.
        writes.updateEach(Sql.DELETE_DEDUP, keys, key -> StoreConnection.values(key.key()));
        writes.updateEach(
                Sql.INSERT_DEDUP,
                keys,
                key -> StoreConnection.values(key.key(), now + key.window().toMillis()));
    }

    static Set<String> remembered(StoreConnection connection, Set<String> keys) throws SQLException {
        Map<String, Long> keptUntil = new HashMap<>();
        List<String> all = List.copyOf(keys);
        for (int from = 0; from < all.size(); from += KEYS_AT_ONCE) {
            keptUntil.putAll(read(connection, all.subList(from, Math.min(all.size(), from + KEYS_AT_ONCE))));
        }
        if (!keptUntil.isEmpty()) {
            long now = connection.now();
            keptUntil.values().removeIf(until -> until <= now);
        }
        return keptUntil.keySet();
    }

    private static Map<String, Long> read(StoreConnection connection, List<String> keys) throws SQLException {
        if (keys.size() == 1) {
            return connection
                    .queryOne(Sql.READ_DEDUP, row -> Map.of(keys.get(0), row.getLong(1)), keys.get(0))
                    .orElse(Map.of());
        }
        Object[] padded = IntStream.range(0, KEYS_AT_ONCE)
                .mapToObj(i -> keys.get(Math.min(i, keys.size() - 1)))
                .toArray();
        return connection
                .query(Sql.READ_DEDUPS, row -> Map.entry(row.getString(1).strip(), row.getLong(2)), padded)
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Math::max));
    }

    static List<Change.DedupKey> page(StoreConnection connection, String after, int limit) throws SQLException {
        long now = connection.now();
        RowReader<Change.DedupKey> reader =
                row -> new Change.DedupKey(row.getString(1), Duration.ofMillis(row.getLong(2) - now));
        // Oracle takes an empty text for NULL.
        return connection.queryFirst(limit, Sql.PAGE_DEDUPS, reader, after.isEmpty() ? " " : after);
    }

    /** By key, since a delete by range would lock more than it deletes on some databases. */
    static int sweep(StoreConnection connection, int limit) throws SQLException {
        long now = connection.now();
        List<String> old = connection.queryFirst(limit, Sql.OLD_DEDUPS, row -> row.getString(1), now);
        connection.updateEach(Sql.SWEEP_DEDUP, old, key -> StoreConnection.values(key, now));
        return old.size();
    }
}
