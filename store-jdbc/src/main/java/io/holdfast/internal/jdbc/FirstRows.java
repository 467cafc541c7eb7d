package io.holdfast.internal.jdbc;

import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.write.InboxWriter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** The first rows of a table that concurrent transactions insert into, and whether others may follow. No row comes without those that were committed before it. */
record FirstRows<T>(List<T> rows, boolean more) {
    /** A scan that takes locks rather than a snapshot can pass a row's place just before the row comes. A second scan sees that row. */
    static <T> FirstRows<T> of(
            StoreConnection connection,
            int limit,
            Query query,
            StoreConnection.RowReader<T> reader,
            Function<T, Inbox.End> place)
            throws SQLException {
        List<T> first = query.run(connection, reader);
        return first.isEmpty() || connection.dialect().snapshot().isPresent()
                ? new FirstRows<>(first, first.size() == limit)
                : confirmed(first, query.run(connection, reader), limit, place);
    }

    /** Takes from the second scan what does not go past the first. */
    static <T> FirstRows<T> confirmed(List<T> first, List<T> second, int limit, Function<T, Inbox.End> place) {
        Map<String, Long> ends = new HashMap<>();
        first.stream().map(place).forEach(end -> ends.put(end.writer(), end.number()));
        Set<String> cutOff = new HashSet<>();
        List<T> rows = new ArrayList<>();
        boolean more = first.size() == limit || second.size() == limit;
        for (T row : second) {
            Inbox.End at = place.apply(row);
            String node = InboxWriter.nodeOf(at.writer());
            Long end = ends.get(at.writer());
            if (end == null || at.number() > end) {
                cutOff.add(node);
            } else if (cutOff.contains(node)) {
                more = true;
            } else {
                rows.add(row);
            }
        }
        return new FirstRows<>(rows, more);
    }
}
