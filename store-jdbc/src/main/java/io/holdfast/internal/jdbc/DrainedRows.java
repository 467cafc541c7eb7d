package io.holdfast.internal.jdbc;

import io.holdfast.internal.dialect.Tuning;
import io.holdfast.internal.jdbc.KeyRuns.Run;
import io.holdfast.internal.model.InboxRowChanges;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Leads reads of the INBOX and SEND tables around the rows that this node has drained since it took the lease. While any
 * session holds an old snapshot, PostgreSQL keeps deleted rows in its indexes, and each read would walk them all. A
 * high-water mark would not do, since a row with a low number may commit late.
 */
final class DrainedRows {
    static final int SHORTEST_SKIPPED = 1000;

    private static final int MOST_SKIPPED = 16;
    private static final long CHECK_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final SqlCatalog catalog;
    private final boolean wanted;
    private final KeyRuns posts = new KeyRuns();
    private final KeyRuns sends = new KeyRuns();
    private volatile long checkedAtNanos = System.nanoTime() - CHECK_NANOS;

    DrainedRows(SqlCatalog catalog) {
        this.catalog = catalog;
        this.wanted =
                catalog.nestsQueries() && Tuning.of(catalog.dialect()).vacuum().isPresent();
    }

    /** For a Batch that has committed. What it defers may go back under a drained row's key. */
    void written(InboxRowChanges changes) {
        if (wanted) {
            changes.drained().stream()
                    .filter(row -> changes.deferred().stream()
                            .noneMatch(rest -> rest.number() == row.number()
                                    && rest.writer().equals(row.writer())))
                    .forEach(row -> (row.isSendRow() ? sends : posts).add(row.writer(), row.number()));
        }
    }

    /** For a new epoch, which may have begun because the database has lost the deletes. */
    void forget() {
        posts.clear();
        sends.clear();
    }

    /** An application may use an id of the SEND table again, as after {@code TRUNCATE ... RESTART IDENTITY}. */
    void checkIdsIfDue(ConnectionPool connections) {
        List<Query> runs = skipped(sends).stream()
                .map(run -> Query.of(
                        catalog.expand("SELECT id FROM {prefix}SEND WHERE id >= ? AND id <= ? LIMIT 1"),
                        run.first(),
                        run.last()))
                .toList();
        if (runs.isEmpty() || System.nanoTime() - checkedAtNanos < CHECK_NANOS) {
            return;
        }
        try {
            if (!connections
                    .read(connection -> Query.union(runs).run(connection, row -> true))
                    .isEmpty()) {
                sends.clear();
            }
        } finally {
            checkedAtNanos = System.nanoTime();
        }
    }

    /** Returns queries that together find what the given one would in the INBOX table. In an unusual collation they may overlap. */
    List<Query> ofInbox(Query query) {
        List<Query> ranges = new ArrayList<>();
        Run previous = null;
        for (Run run : skipped(posts)) {
            if (previous != null && previous.writer().equals(run.writer())) {
                ranges.add(Query.of(
                        "writer_id = ? AND post_no > ? AND post_no < ?", run.writer(), previous.last(), run.first()));
            } else {
                if (previous == null) {
                    ranges.add(Query.of("writer_id < ?", run.writer()));
                } else {
                    ranges.add(restOfWriter(previous));
                    ranges.add(Query.of("writer_id > ? AND writer_id < ?", previous.writer(), run.writer()));
                }
                ranges.add(Query.of("writer_id = ? AND post_no < ?", run.writer(), run.first()));
            }
            previous = run;
        }
        if (previous != null) {
            ranges.add(restOfWriter(previous));
            ranges.add(Query.of("writer_id > ?", previous.writer()));
        }
        return within("{prefix}INBOX", ranges, query);
    }

    private static Query restOfWriter(Run run) {
        return Query.of("writer_id = ? AND post_no > ?", run.writer(), run.last());
    }

    /** As {@link #ofInbox}, for the SEND table. This only tells whether to read: an id that is used again would lose its turn. */
    List<Query> ofSendTable(Query query) {
        List<Query> ranges = new ArrayList<>();
        Run previous = null;
        for (Run run : skipped(sends)) {
            ranges.add(
                    previous == null
                            ? Query.of("id < ?", run.first())
                            : Query.of("id > ? AND id < ?", previous.last(), run.first()));
            previous = run;
        }
        if (previous != null) {
            ranges.add(Query.of("id > ?", previous.last()));
        }
        return within("{prefix}SEND", ranges, query);
    }

    /** Returns the query for the first rows of the INBOX table that this one finds. */
    Query firstOfInbox(int limit, Sql sql, Object... values) {
        List<Query> parts = ofInbox(Query.of(catalog.dialect().firstRows(catalog.text(sql), limit), values));
        return parts.size() == 1
                ? parts.get(0)
                : Query.union(parts)
                        .map(text -> catalog.dialect().firstRows(text + " ORDER BY writer_id, post_no", limit));
    }

    private static List<Run> skipped(KeyRuns runs) {
        return runs.longest(MOST_SKIPPED, SHORTEST_SKIPPED);
    }

    private List<Query> within(String table, List<Query> ranges, Query query) {
        String from = catalog.expand("FROM " + table);
        return ranges.isEmpty()
                ? List.of(query)
                : ranges.stream()
                        .map(range -> new Query(
                                query.text()
                                        .replace(
                                                from, "FROM (SELECT * %s WHERE %s) part".formatted(from, range.text())),
                                Stream.concat(range.values().stream(), query.values().stream())
                                        .toList()))
                        .toList();
    }
}
