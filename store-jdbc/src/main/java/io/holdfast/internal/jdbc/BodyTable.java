package io.holdfast.internal.jdbc;

import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.StoreException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * Bodies stored apart from their messages. A Batch only counts the references to a large body. The bytes are written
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

    static void countReferences(StoreConnection connection, Map<String, Bytes> shared, Map<String, Integer> gainsById)
            throws SQLException {
        insertShared(connection, shared);
        List<Map.Entry<String, Integer>> gains = List.copyOf(gainsById.entrySet());
        List<Integer> found = connection.countEach(
                Sql.REFER_TO_BODY, gains, gain -> StoreConnection.values(gain.getValue(), gain.getKey()));
        List<String> lessShared = new ArrayList<>();
        for (int i = 0; i < gains.size(); i++) {
            Map.Entry<String, Integer> gain = gains.get(i);
            if (found.get(i) == 0 && gain.getValue() > 0) {
                throw Body.sweptTooSoon();
            }
            if (gain.getValue() < 0 && gain.getKey().startsWith(Body.Shared.ID_PREFIX)) {
                lessShared.add(gain.getKey());
            }
        }
        List<Integer> deleted =
                connection.countEach(Sql.DELETE_UNUSED_BODY, lessShared, id -> StoreConnection.values(id));
        IntStream gone = IntStream.range(0, deleted.size()).filter(i -> deleted.get(i) == 1);
        Chunks.delete(connection, gone.mapToObj(lessShared::get).toList());
    }

    private static void insertShared(StoreConnection connection, Map<String, Bytes> shared) throws SQLException {
        List<String> ids = List.copyOf(shared.keySet());
        connection.updateEach(Sql.INSERT_BODY, ids, id -> StoreConnection.values(id, 0L));
        connection.updateEach(Sql.INSERT_CHUNK, ids, id -> StoreConnection.values(id, 0, shared.get(id)));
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
