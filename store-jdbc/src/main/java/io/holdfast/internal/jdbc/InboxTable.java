package io.holdfast.internal.jdbc;

import io.holdfast.internal.jdbc.StoreConnection.RowReader;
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
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.store.Doorbell;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.write.InboxWriter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
        if (batch.number() == 1) {
            registerWriter(writer);
        }
        List<Stored> rows = new ArrayList<>();
        List<InboxEntry.Decision> decisions = new ArrayList<>();
        for (InboxEntry entry : change.entries()) {
            Bytes content = InboxEntryCodec.encode(entry);
            rows.add(new Stored(writer, batch.previousRow() + rows.size() + 1, content.length(), content));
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
            if (connection.update(Sql.ADVANCE_WRITER, batch.number(), writer, batch.number() - 1) != 1) {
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
    public void postWithin(Object transaction, String writer, long number, InboxEntry entry) {
        Bytes content = InboxEntryCodec.encode(entry);
        CallersTransaction.run(database, storeId, transaction, connection -> {
            insert(connection, List.of(new Stored(writer, number, content.length(), content)));
            return true;
        });
    }

    /** Commits before the first Batch, so that there is a row to wait on if that Batch's reply is lost. */
    private void registerWriter(String writer) {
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
        writes.updateEach(Sql.INSERT_POST, rows, row -> {
            Bytes inline = row.length() > INLINE_BYTES ? Bytes.EMPTY : row.content();
            return StoreConnection.values(row.writer(), row.number(), row.length(), inline);
        });
        for (Stored row : rows) {
            if (row.length() > INLINE_BYTES) {
                String owner = chunkOwner(row.writer(), row.number());
                Chunks.write(writes, owner, row.content().array());
            }
        }
    }

    private static String chunkOwner(String writer, long number) {
        return Bytes.utf8(writer + "/" + number).digest();
    }

    @Override
    public boolean wasPosted(String writer, long batchNumber) {
        return database.inbox().withLockWait(database.catalog().lockWait()).idempotent(connection -> {
            // Changing the row waits out the Batch's transaction.
            connection.update(Sql.INQUIRE_WRITER, writer);
            return connection
                    .queryOne(Sql.READ_WRITER, row -> row.getLong(1) >= batchNumber, writer)
                    .orElse(false);
        });
    }

    @Override
    public List<End> ends() {
        return database.shared()
                .read(connection -> connection.query(Sql.LAST_POSTS, row -> new End(row.getString(1), row.getLong(2))));
    }

    @Override
    public Page read() {
        return read(Sql.PAGE_POSTS);
    }

    @Override
    public Page read(End end, long after) {
        return read(Sql.PAGE_WRITERS_POSTS, end.writer(), after, end.number());
    }

    private Page read(Sql query, Object... values) {
        return database.shared().read(connection -> {
            RowReader<Stored> reader =
                    row -> new Stored(row.getString(1), row.getLong(2), row.getInt(3), connection.bytes(row, 4));
            List<Stored> found = connection.queryFirst(PAGE_ROWS, query, reader, values);
            List<InboxRow> rows = new ArrayList<>();
            long bytes = 0;
            for (Stored stored : found) {
                bytes += Math.max(stored.length(), 0);
                if (bytes > PAGE_BYTES && !rows.isEmpty()) {
                    return new Page(rows, true);
                }
                Bytes content = stored.length() > INLINE_BYTES
                        ? Chunks.readWhatIsThere(connection, chunkOwner(stored.writer(), stored.number()))
                        : stored.content();
                rows.add(new InboxRow(stored.writer(), stored.number(), InboxEntryCodec.decode(content), content));
            }
            return new Page(rows, rows.size() == PAGE_ROWS);
        });
    }

    /** By key and never by a high-water mark, since rows of different writers commit in any order. */
    static void delete(Writes writes, List<InboxRow> rows) throws SQLException {
        int missed =
                writes.countMisses(Sql.DELETE_POST, rows, row -> StoreConnection.values(row.writer(), row.number()));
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
