package io.holdfast.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.StoreException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Bodies stored apart from their messages. A Batch only counts the references to a body that was staged. Those bytes are written
 * and deleted outside any Batch, without the lease row.
 */
record BodyTable(Database database) {

    Body.Staged stage(Bytes body, Duration grace) {
        String id = UUID.randomUUID().toString();
        try {
            return database.shared().transact(connection -> {
                connection.update(Sql.INSERT_BODY, id, connection.now() + grace.toMillis());
                Chunks.write(connection, id, body.array());
                return new Body.Staged(id, body.length());
            });
        } catch (StoreException e) {
            // Nothing refers to the body yet, so for the caller nothing was written, whatever became of the commit.
            throw e.kind() == StoreException.Kind.OUTCOME_UNKNOWN
                    ? new StoreException(StoreException.Kind.UNAVAILABLE, e.getMessage(), e)
                    : e;
        }
    }

    void abandon(Body.Staged body) {
        database.briefWaits().idempotent(connection -> connection.update(Sql.ABANDON_BODY, body.id()));
    }

    Bytes read(Body.Staged body) {
        return database.shared()
                .read(connection -> Chunks.read(connection, body.id(), body.length()))
                .map(Bytes::wrap)
                .orElseThrow(() -> StoreException.damaged("Chunks of body " + body.id() + " are missing or cut short"));
    }

    /** Stores the bodies that a Batch brings along, and deletes those of that kind which lose their last reference. */
    static void countReferences(Writes writes, Map<String, Bytes> shared, Map<String, Integer> gains)
            throws SQLException {
        writes.updateEach(
                Sql.INSERT_SHARED_BODY, List.copyOf(shared.keySet()), id -> StoreConnection.values(id, gains.get(id)));
        Chunks.write(writes, shared);
        Map<Boolean, List<String>> byGain = gains.keySet().stream()
                .filter(id -> !shared.containsKey(id))
                .collect(Collectors.partitioningBy(id -> requireNonNull(gains.get(id)) > 0));
        Function<String, @Nullable Object[]> values = id -> StoreConnection.values(gains.get(id), id);
        if (writes.countMisses(Sql.REFER_TO_BODY, requireNonNull(byGain.get(true)), values) > 0) {
            throw Body.sweptTooSoon();
        }
        List<String> others = requireNonNull(byGain.get(false));
        writes.updateEach(Sql.REFER_TO_BODY, others, values);
        List<String> lessShared = others.stream()
                .filter(id -> requireNonNull(gains.get(id)) < 0 && id.startsWith(Body.Shared.ID_PREFIX))
                .toList();
        deleteIfUnused(writes, lessShared);
    }

    /** A Script hears no counts and needs a subquery, which not every database can run. */
    private static void deleteIfUnused(Writes writes, List<String> ids) throws SQLException {
        if (writes instanceof StoreConnection connection) {
            List<Integer> deleted = connection.countEach(Sql.DELETE_UNUSED_BODY, ids, id -> StoreConnection.values(id));
            Chunks.delete(
                    connection,
                    IntStream.range(0, ids.size())
                            .filter(i -> deleted.get(i) == 1)
                            .mapToObj(ids::get)
                            .toList());
        } else {
            writes.updateEach(Sql.DELETE_UNUSED_BODY, ids, id -> StoreConnection.values(id));
            writes.updateEach(Sql.DELETE_UNUSED_CHUNKS, ids, id -> StoreConnection.values(id, id));
        }
    }

    int sweep(int limit) {
        long now = database.shared().read(StoreConnection::now);

        int swept = 0;
        for (String id : database.shared()
                .read(connection -> connection.queryFirst(limit, Sql.UNUSED_BODIES, row -> row.getString(1), now))) {
            // Not in one transaction, whose locks would stop the next master's sweep if this node froze.
            swept += database.briefWaits().idempotent(connection -> {
                if (connection.update(Sql.CONDEMN_BODY, id) == 0) {
                    return 0;
                }
                Chunks.delete(connection, List.of(id));
                return connection.update(Sql.DELETE_BODY, id);
            });
        }
        return swept;
    }
}
