package io.holdfast.internal.jdbc;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.SendRow;
import io.holdfast.internal.store.Inbox;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows that applications insert with SQL. */
final class SendTable {
    static final int IDS_AT_ONCE = 50;
    private static final int PAGE_ROWS = 500;
    private static final long PAGE_LENGTH = 2 << 20;

    private record Listed(long id, long length) {}

    private SendTable() {}

    /** Lists the rows first, so that a page of large bodies is never in memory. */
    static List<SendRow> page(StoreConnection connection, SqlCatalog catalog, long afterId) throws SQLException {
        List<Long> ids = new ArrayList<>();
        long length = 0;
        for (Listed listed : list(connection, catalog, afterId)) {
            length += listed.length();
            if (length > PAGE_LENGTH && !ids.isEmpty()) {
                break;
            }
            ids.add(listed.id());
        }
        List<SendRow> rows = new ArrayList<>();
        for (int from = 0; from < ids.size(); from += IDS_AT_ONCE) {
            Object[] some = IntStream.range(from, from + IDS_AT_ONCE)
                    .mapToObj(at -> ids.get(Math.min(at, ids.size() - 1)))
                    .toArray();
            rows.addAll(connection.query(Sql.READ_SENDS, SendTable::read, some));
        }
        return rows;
    }

    /** MySQL reads a body to measure it, so the list grows in steps, and only while its rows are small. */
    private static List<Listed> list(StoreConnection connection, SqlCatalog catalog, long afterId) throws SQLException {
        for (int limit = PAGE_ROWS / 100; ; limit *= 10) {
            FirstRows<Listed> listed = FirstRows.of(
                    connection,
                    limit,
                    Query.of(catalog.dialect().firstRows(catalog.text(Sql.PAGE_SENDS), limit), afterId),
                    row -> new Listed(row.getLong(1), row.getLong(2) + row.getLong(3)),
                    row -> new Inbox.End(SendRow.WRITER, row.id()));
            if (!listed.more()
                    || limit == PAGE_ROWS
                    || listed.rows().stream().mapToLong(Listed::length).sum() > PAGE_LENGTH / 2) {
                return listed.rows();
            }
        }
    }

    private static SendRow read(ResultSet row) throws SQLException {
        return new SendRow(
                row.getLong(1),
                requireNonNullElse(row.getString(2), ""),
                row.getString(3),
                row.getString(4),
                row.getString(5),
                row.getString(6),
                row.getString(7),
                number(row, 8),
                number(row, 9),
                row.getString(10),
                row.getString(11));
    }

    private static @Nullable Long number(ResultSet row, int column) throws SQLException {
        long value = row.getLong(column);
        return row.wasNull() ? null : value;
    }

    /** Returns how many of the rows were gone. */
    static int delete(Writes writes, List<InboxRow> rows) throws SQLException {
        return writes.countMisses(Sql.DELETE_SEND, rows, row -> StoreConnection.values(row.number()));
    }
}
