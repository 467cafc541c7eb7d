package io.holdfast.internal.dialect;

import java.util.List;
import java.util.stream.Collectors;

/** Autovacuum comes once a minute at most, when a busy queue has left a gigabyte of deleted rows. Only a table's owner may vacuum it. */
final class PostgresVacuum implements Vacuum {
    /** Shortening a table takes a lock that cancels queries on replicas, so a table below this size keeps its room. */
    private static final long SMALL_TABLE_BYTES = 128 << 20;

    /** A rebuild reads this much in well under a second. */
    private static final long MOST_REBUILT_BYTES = 256 << 20;

    private static final long SMALL_INDEXES_BYTES = 32 << 20;

    @Override
    public String horizonQuery() {
        return """
                SELECT CAST(held AS text) FROM (
                  SELECT unnest(ARRAY[backend_xmin, backend_xid]) AS held FROM pg_stat_activity
                  WHERE (datname = current_database() OR datname IS NULL) AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum)
                  UNION ALL SELECT transaction FROM pg_prepared_xacts WHERE database = current_database()
                  UNION ALL SELECT xmin FROM pg_replication_slots) holders
                WHERE held IS NOT NULL ORDER BY age(held) DESC LIMIT 1""";
    }

    /**
     * Each vacuum reads the whole of each index, so a deep backlog waits for more deleted rows. The lock comes first, to pass a
     * table that another session maintains. SKIP_LOCKED would also give way to autovacuum, which is far slower, and which ends
     * once it has been waited for during deadlock_timeout.
     */
    @Override
    public String dueQuery(List<String> tables) {
        return """
                SELECT ARRAY[
                  format('DO %%L', format('BEGIN SET LOCAL lock_timeout = %%s; LOCK TABLE %%s IN SHARE UPDATE EXCLUSIVE MODE; END',
                    CAST(1000 + 1000 * EXTRACT(epoch FROM CAST(current_setting('deadlock_timeout') AS interval)) AS bigint), CAST(oid AS regclass))),
                  format('VACUUM (TRUNCATE %%s, INDEX_CLEANUP on) %%s', CAST(pg_table_size(oid) > %s AS text), CAST(oid AS regclass))]
                FROM %s AND pg_stat_get_dead_tuples(oid) > 200 + pg_stat_get_live_tuples(oid) / 5""".formatted(SMALL_TABLE_BYTES, owned(tables));
    }

    /**
     * An index never shrinks by itself. Rebuilding holds writers up, so that waits until the table is small and nearly empty.
     * CONCURRENTLY would leave a broken index behind if it were cut short.
     */
    @Override
    public String rebuildQuery(List<String> tables) {
        return """
                SELECT ARRAY[format('DO %%L', format('BEGIN SET LOCAL lock_timeout = 100; REINDEX TABLE %%s; END', CAST(oid AS regclass)))]
                FROM %s AND pg_stat_get_live_tuples(oid) < 50000 AND pg_relation_size(oid) <= %s
                  AND pg_indexes_size(oid) + COALESCE(pg_indexes_size(reltoastrelid), 0) > %s + pg_table_size(oid) / 2""".formatted(owned(tables), MOST_REBUILT_BYTES, SMALL_INDEXES_BYTES);
    }

    private static String owned(List<String> tables) {
        return tables.stream()
                .map(table -> "CAST('" + table + "' AS regclass)")
                .collect(Collectors.joining(", ", "pg_class WHERE pg_has_role(relowner, 'USAGE') AND oid IN (", ")"));
    }
}
