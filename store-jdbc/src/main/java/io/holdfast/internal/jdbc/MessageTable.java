package io.holdfast.internal.jdbc;

import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.MessageRef;
import io.holdfast.internal.model.Position;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.store.LaneDepth;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of the MESSAGE table. An instance writes within one Batch's transaction. */
record MessageTable(Writes writes, Destinations destinations) {

    /** A message and the Branch that holds it, or is about to. */
    private record Hold(MessageRef ref, int deliveryCount, String branchKey) {
        static List<Hold> of(List<Branch> branches) {
            List<Hold> holds = new ArrayList<>();
            for (Branch branch : branches) {
                String key = branch.id().digest();
                branch.consumed()
                        .forEach(consumed -> holds.add(new Hold(consumed.ref(), consumed.deliveryCount(), key)));
            }
            return holds;
        }
    }

    void insert(List<StoredMessage> messages) throws SQLException {
        writes.updateEach(Sql.INSERT_MESSAGE, messages, message -> {
            Envelope envelope = message.envelope();
            return StoreConnection.values(
                    destinations.idOf(message.destination()),
                    envelope.lane(),
                    message.sequence(),
                    envelope.messageId(),
                    envelope.sentAt(),
                    envelope.dueAt(),
                    envelope.expiresAt(),
                    envelope.groupKey(),
                    message.deliveryCount(),
                    envelope.stagedBodyId(),
                    envelope.body().length(),
                    envelope.headers(),
                    envelope.body() instanceof Body.Inline inline ? inline.bytes() : Bytes.EMPTY);
        });
    }

    void delete(List<MessageRef> refs) throws SQLException {
        expectAll(writes.countMisses(Sql.DELETE_MESSAGE, refs, this::row));
    }

    void deleteOrphans(List<Branch> lost) throws SQLException {
        writes.updateEach(Sql.DELETE_ORPHAN, Hold.of(lost), hold -> row(hold.ref()));
    }

    void count(List<Change.Count> counts) throws SQLException {
        Map<MessageRef, Change.Count> latest = new LinkedHashMap<>();
        counts.forEach(count -> latest.put(count.ref(), count));
        writes.updateEach(
                Sql.COUNT_DELIVERY, List.copyOf(latest.values()), count -> row(count.ref(), count.deliveryCount()));
    }

    void hold(List<Branch> branches) throws SQLException {
        expectAll(writes.countMisses(Sql.HOLD_MESSAGE, Hold.of(branches), hold -> row(hold.ref(), hold.branchKey())));
    }

    /** Returns how many messages were not held by their Branch, like {@link #releaseHeld}. */
    int deleteHeld(List<Branch> branches) throws SQLException {
        return writes.countMisses(Sql.DELETE_HELD, Hold.of(branches), hold -> row(hold.ref(), hold.branchKey()));
    }

    int releaseHeld(List<Branch> branches) throws SQLException {
        return writes.countMisses(
                Sql.RELEASE_HELD, Hold.of(branches), hold -> row(hold.ref(), hold.deliveryCount(), hold.branchKey()));
    }

    /** Returns the leading values, followed by the row's key. */
    private @Nullable Object[] row(MessageRef ref, Object... leading) {
        @Nullable Object[] values = Arrays.copyOf(leading, leading.length + 3);
        values[leading.length] = destinations.idOf(ref.destination());
        values[leading.length + 1] = ref.lane();
        values[leading.length + 2] = ref.sequence();
        return values;
    }

    static void expectAll(int missed) {
        if (missed > 0) {
            throw new StoreException(
                    StoreException.Kind.CONFLICT,
                    missed + " of the messages being consumed are gone, or held by another branch");
        }
    }

    static List<StoredMessage> page(
            StoreConnection connection, DestinationName destination, int lane, long after, long last, int limit)
            throws SQLException {
        Optional<Integer> id = Destinations.find(connection, destination);
        if (id.isEmpty()) {
            return List.of();
        }
        List<StoredMessage> rows = connection.queryFirst(
                limit,
                Sql.PAGE_MESSAGES,
                row -> read(connection, row, 1, new Position(destination, lane, row.getLong(1))),
                id.get(),
                lane,
                after,
                last);
        // Between the two queries, an empty destination may have been deleted and its number reused.
        boolean mayBeStale = last == Long.MAX_VALUE && !rows.isEmpty();
        return mayBeStale && !Destinations.find(connection, destination).equals(id)
                ? page(connection, destination, lane, after, last, limit)
                : rows;
    }

    static boolean isEmpty(StoreConnection connection, DestinationName destination) throws SQLException {
        Optional<Integer> id = Destinations.find(connection, destination);
        return id.isEmpty()
                || connection
                        .queryFirst(1, Sql.FIRST_MESSAGE, row -> row.getLong(1), id.get())
                        .isEmpty();
    }

    /** Reads the columns that follow the sequence's, from left to right, which is all that a driver that streams its rows allows. */
    static StoredMessage read(StoreConnection connection, ResultSet row, int sequenceColumn, Position at)
            throws SQLException {
        int column = sequenceColumn;
        String messageId = row.getString(++column);
        long sentAt = row.getLong(++column);
        long dueAt = row.getLong(++column);
        long expiresAt = row.getLong(++column);
        String groupKey = row.getString(++column);
        int deliveryCount = row.getInt(++column);
        boolean held = row.getString(++column) != null;
        String bodyId = row.getString(++column);
        int bodyLength = row.getInt(++column);
        Bytes headers = connection.bytes(row, ++column);
        Body body = bodyId == null
                ? new Body.Inline(connection.bytes(row, column + 1))
                : new Body.Staged(bodyId, bodyLength);
        int priority = at.lane() < 0 ? at.lane() - Envelope.LOWEST_LANE : at.lane();
        Envelope envelope = new Envelope(messageId, priority, sentAt, dueAt, expiresAt, groupKey, headers, body);
        return new StoredMessage(at.destination(), at.sequence(), envelope, deliveryCount, held);
    }

    static List<Position> locate(StoreConnection connection, String messageId) throws SQLException {
        record Row(int destination, int lane, long sequence) {}
        List<Row> rows = connection.query(
                Sql.LOCATE_MESSAGE, row -> new Row(row.getInt(1), row.getInt(2), row.getLong(3)), messageId);
        Map<Integer, DestinationName> names = Destinations.named(
                connection, rows.stream().map(Row::destination).toList());
        return rows.stream()
                .flatMap(row -> Stream.ofNullable(names.get(row.destination()))
                        .map(name -> new Position(name, row.lane(), row.sequence())))
                .toList();
    }

    static List<LaneDepth> lanes(StoreConnection connection) throws SQLException {
        record Row(int destination, int lane, long messages, long held, long oldestSentAt) {}
        List<Row> rows = connection.query(
                Sql.COUNT_MESSAGES,
                row -> new Row(row.getInt(1), row.getInt(2), row.getLong(3), row.getLong(4), row.getLong(5)));
        Map<Integer, DestinationName> names =
                Destinations.all(connection).stream().collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        return rows.stream()
                .flatMap(row -> Stream.ofNullable(names.get(row.destination()))
                        .map(name -> new LaneDepth(name, row.lane(), row.messages(), row.held(), row.oldestSentAt())))
                .toList();
    }
}
