package io.holdfast.internal.jdbc;

import io.holdfast.internal.model.BodyReferences;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.InboxBatch;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.InboxEntryCodec;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.SendRow;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.store.Doorbell;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.write.InboxWriter;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The inbox's rows, and the counter of each writer. */
record InboxTable(Database database, UUID storeId, Optional<DatabaseDoorbell> doorbell) implements Inbox {
    private static final int INLINE_BYTES = 32 * 1024;
    private static final int PAGE_ROWS = 500;
    private static final long PAGE_BYTES = 2 << 20;

    private record Stored(String writer, long number, int length, Bytes content) {}

    @Override
    public void post(String writer, InboxBatch batch) {
        InboxChange change = batch.change();
        List<Stored> rows = rowsOf(writer, batch.previousRow(), change);
        List<InboxEntry.Decision> decisions = new ArrayList<>();
        for (InboxEntry entry : change.entries()) {
            if (entry instanceof InboxEntry.Decision decision) {
                decisions.add(decision);
            }
        }
        String node = InboxWriter.nodeOf(writer);
        Map<Long, Grant.State> marks = change.marks();
        Supplier<List<Object>> needed = () -> Stream.<Object>concat(
                        decisions.stream().map(decision -> decision.branch().id()),
                        marks.keySet().stream().map(number -> new Grant.Id(node, number)))
                .toList();
        database.suspects().transact(database.inbox(), needed, connection -> {
            // Twice, since a statement that has waited for an inquiry may miss the row.
            boolean advanced = advance(connection, writer, batch);
            if (!advanced && !advance(connection, writer, batch)) {
                throw new StoreException(
                        Kind.NOT_MASTER,
                        "The inbox has no record of this node's last write. Unless the node has been away for a day, the database has lost commits.");
            }
            connection.markFencePassed();
            database.suspects().probe(connection, new Destinations(connection, Map.of()), needed);
            GrantTable.mark(connection, node, marks);
            BranchTable.insert(connection, change.prepares());
            holdConsumed(connection, change.prepares());
            BranchTable.decide(connection, decisions);
            insert(connection, rows);
            BodyTable.countReferences(connection, Map.of(), BodyReferences.gains(change));
            return true;
        });
        doorbell.ifPresent(bell -> bell.ring(database.inbox(), Doorbell.MASTER));
    }

    private static boolean advance(StoreConnection connection, String writer, InboxBatch batch) throws SQLException {
        return connection.update(Sql.ADVANCE_WRITER, batch.number(), writer, batch.number() - 1) == 1;
    }

    /** The grants let this node mark the messages, which from then on are held like those of any other Branch. */
    private static void holdConsumed(StoreConnection connection, List<Branch> prepares) throws SQLException {
        Map<DestinationName, Integer> ids = new HashMap<>();
        for (Branch branch : prepares) {
            for (Branch.Consumed consumed : branch.consumed()) {
                DestinationName queue = consumed.ref().destination();
                if (!ids.containsKey(queue)) {
                    ids.put(queue, Destinations.find(connection, queue).orElse(0));
                }
            }
        }
        new MessageTable(connection, new Destinations(connection, ids)).hold(prepares);
    }

    @Override
    public void postWithin(Object transaction, String writer, long previousRow, InboxChange change) {
        List<Stored> rows = rowsOf(writer, previousRow, change);
        CallersTransaction.run(database, transaction, connection -> {
            CallersPost post = new CallersPost(database, storeId, connection);
            for (int i = 0; i < rows.size(); i++) {
                post.write(
                        valuesOf(rows.get(i)),
                        InboxWriter.nodeOf(writer),
                        change.entries().get(i).grants());
                writeChunks(connection, rows.get(i));
            }
            return true;
        });
    }

    private static List<Stored> rowsOf(String writer, long previousRow, InboxChange change) {
        List<Stored> rows = new ArrayList<>();
        for (InboxEntry entry : change.entries()) {
            Bytes content = InboxEntryCodec.encode(entry);
            rows.add(new Stored(writer, previousRow + rows.size() + 1, content.length(), content));
        }
        return rows;
    }

    @Override
    public void addCounter(String writer) {
        database.inbox().idempotent(connection -> {
            if (connection.queryOne(Sql.READ_WRITER, row -> true, writer).isEmpty()) {
                connection.update(Sql.INSERT_WRITER, writer);
            }
            return true;
        });
    }

    static void insertDeferred(Writes writes, List<InboxRow> rows) throws SQLException {
        Stream<Stored> stored = rows.stream()
                .map(row -> new Stored(row.writer(), row.number(), row.content().length(), row.content()));
        insert(writes, stored.toList());
    }

    private static void insert(Writes writes, List<Stored> rows) throws SQLException {
        writes.updateEach(Sql.INSERT_POST, rows, InboxTable::valuesOf);
        for (Stored row : rows) {
            writeChunks(writes, row);
        }
    }

    private static Object[] valuesOf(Stored row) {
        return new Object[] {
            row.writer(), row.number(), row.length(), row.length() > INLINE_BYTES ? Bytes.EMPTY : row.content()
        };
    }

    private static void writeChunks(Writes writes, Stored row) throws SQLException {
        if (row.length() > INLINE_BYTES) {
            Chunks.write(
                    writes,
                    chunkOwner(row.writer(), row.number()),
                    row.content().array());
        }
    }

    private static String chunkOwner(String writer, long number) {
        return Bytes.utf8(writer + "/" + number).digest();
    }

    @Override
    public OptionalLong lastPosted(String writer) {
        return database.inbox().withLockWait(database.catalog().lockWait()).idempotent(connection -> {
            // Changing the row waits out the Batch's transaction.
            connection.update(Sql.INQUIRE_WRITER, writer);
            return connection
                    .queryOne(Sql.READ_WRITER, row -> OptionalLong.of(row.getLong(1)), writer)
                    .orElse(OptionalLong.empty());
        });
    }

    @Override
    public List<End> ends() {
        Query query = Query.union(
                database.drained().ofInbox(Query.of(database.catalog().text(Sql.LAST_POSTS))));
        Map<String, Long> last = new TreeMap<>();
        database.shared()
                .read(connection -> query.run(connection, row -> new End(row.getString(1), row.getLong(2))))
                .forEach(end -> last.merge(end.writer(), end.number(), Math::max));
        return last.entrySet().stream()
                .map(end -> new End(end.getKey(), end.getValue()))
                .toList();
    }

    /** Looks at the SEND table in the same request where it can, since an idle master does this several times a second. */
    @Override
    public Page read() {
        SqlCatalog catalog = database.catalog();
        return database.shared().read(connection -> {
            if (!catalog.nestsQueries()) {
                return pageOf(connection, firstRows(connection, Sql.PAGE_POSTS), true);
            }
            List<Query> both = new ArrayList<>();
            both.add(database.drained().firstOfInbox(PAGE_ROWS, Sql.PAGE_POSTS));
            both.addAll(database.drained()
                    .ofSendTable(Query.of(catalog.dialect()
                            .firstRows(catalog.expand("SELECT '', id, 0, NULL FROM {prefix}SEND ORDER BY id"), 1))));
            List<Stored> found = Query.union(both).run(connection, row -> stored(connection, row));
            boolean sqlRows = found.removeIf(row -> row.writer().isEmpty());
            found.sort(Comparator.comparing(Stored::writer).thenComparingLong(Stored::number));
            return pageOf(connection, new FirstRows<>(found, found.size() == PAGE_ROWS), sqlRows);
        });
    }

    @Override
    public List<SendRow> sendRows(long afterId) {
        return database.shared().read(connection -> SendTable.page(connection, database.catalog(), afterId));
    }

    @Override
    public Page read(End end, long after) {
        return database.shared()
                .read(connection -> pageOf(
                        connection,
                        firstRows(connection, Sql.PAGE_WRITERS_POSTS, end.writer(), after, end.number()),
                        false));
    }

    private static Stored stored(StoreConnection connection, ResultSet row) throws SQLException {
        return new Stored(row.getString(1), row.getLong(2), row.getInt(3), connection.bytes(row, 4));
    }

    private FirstRows<Stored> firstRows(StoreConnection connection, Sql query, Object... values) throws SQLException {
        return FirstRows.of(
                connection,
                PAGE_ROWS,
                database.drained().firstOfInbox(PAGE_ROWS, query, values),
                row -> stored(connection, row),
                row -> new End(row.writer(), row.number()));
    }

    private static Page pageOf(StoreConnection connection, FirstRows<Stored> found, boolean sqlRows)
            throws SQLException {
        List<InboxRow> rows = new ArrayList<>();
        Set<End> seen = new HashSet<>();
        long bytes = 0;
        for (Stored stored : found.rows()) {
            if (!seen.add(new End(stored.writer(), stored.number()))) {
                continue;
            }
            bytes += Math.max(stored.length(), 0);
            if (bytes > PAGE_BYTES && !rows.isEmpty()) {
                return new Page(rows, true, sqlRows);
            }
            Bytes content = stored.length() > INLINE_BYTES
                    ? Chunks.readWhatIsThere(connection, chunkOwner(stored.writer(), stored.number()))
                    : stored.content();
            rows.add(new InboxRow(stored.writer(), stored.number(), InboxEntryCodec.decode(content), content));
        }
        return new Page(rows, found.more(), sqlRows);
    }

    /** By key and never by a high-water mark, since rows of different writers commit in any order. */
    static void delete(Writes writes, List<InboxRow> drained) throws SQLException {
        List<InboxRow> rows = drained.stream().filter(row -> !row.isSendRow()).toList();
        int missed = SendTable.delete(
                        writes, drained.stream().filter(InboxRow::isSendRow).toList())
                + writes.countMisses(Sql.DELETE_POST, rows, row -> StoreConnection.values(row.writer(), row.number()));
        if (missed > 0) {
            throw new StoreException(Kind.CONFLICT, missed + " of the inbox rows being drained are gone");
        }
        List<String> chunked = rows.stream()
                .filter(row -> row.content().length() > INLINE_BYTES || row.entry() instanceof InboxEntry.Unreadable)
                .map(row -> chunkOwner(row.writer(), row.number()))
                .toList();
        Chunks.delete(writes, chunked);
    }
}
