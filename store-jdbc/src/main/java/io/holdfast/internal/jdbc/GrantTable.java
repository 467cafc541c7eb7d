package io.holdfast.internal.jdbc;

import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Encoding;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.GrantChanges;
import io.holdfast.internal.model.Position;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.store.StoredGrants;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The rows of the GRANT table. A row's content begins with its message's destination, which spares the reader a join. */
record GrantTable(Database database) implements StoredGrants {
    private static final int INLINE_BYTES = 32 * 1024;

    private static final int PAGE_ROWS = 256;
    private static final long PAGE_BYTES = 2 << 20;

    static void write(Writes writes, Destinations destinations, GrantChanges changes) throws SQLException {
        writes.updateEach(Sql.INSERT_GRANT, changes.made(), grant -> {
            Position at = grant.position();
            Bytes content = Bytes.wrap(Encoding.of(out -> {
                Encoding.writeText(out, at == null ? "" : at.destination().key());
                Encoding.writeBytes(out, isChunked(grant) ? Bytes.EMPTY : grant.content());
            }));
            return StoreConnection.values(
                    grant.id().node(),
                    grant.id().number(),
                    at == null ? 0 : destinations.idOf(at.destination()),
                    at == null ? 0 : at.lane(),
                    at == null ? 0L : at.sequence(),
                    grant.content().length(),
                    content);
        });
        for (Grant grant : changes.made()) {
            if (isChunked(grant)) {
                Chunks.write(writes, chunkOwner(grant.id()), grant.content().array());
            }
        }
        writes.updateEach(
                Sql.DELETE_GRANT,
                changes.ended(),
                grant -> StoreConnection.values(grant.id().node(), grant.id().number()));
        Chunks.delete(
                writes,
                changes.ended().stream()
                        .filter(GrantTable::isChunked)
                        .map(grant -> chunkOwner(grant.id()))
                        .toList());
    }

    private static boolean isChunked(Grant grant) {
        return grant.length() > INLINE_BYTES;
    }

    private static String chunkOwner(Grant.Id id) {
        return Bytes.utf8("grant " + id.node() + "/" + id.number()).digest();
    }

    /** The consumer's fence: the rows stay locked until the commit, so the master cannot take them back meanwhile. */
    static void mark(Writes writes, String node, Map<Long, Grant.State> marks) throws SQLException {
        expectAll(writes.countMisses(
                Sql.MARK_GRANT,
                List.copyOf(marks.entrySet()),
                mark -> StoreConnection.values(mark.getValue().name(), node, mark.getKey())));
    }

    static void expectAll(long missed) {
        if (missed > 0) {
            throw new StoreException(
                    StoreException.Kind.CONFLICT,
                    "The master has taken back " + missed + " of the messages being consumed");
        }
    }

    @Override
    public Map<Grant.Id, Grant.State> revoke(List<Grant.Id> grants) {
        // On a connection that the database ends if this node freezes, since consumers need these rows.
        return database.suspects().transact(database.inbox(), () -> List.copyOf(grants), connection -> {
            connection.markFencePassed();
            database.suspects().probe(connection, new Destinations(connection, Map.of()), () -> List.copyOf(grants));
            List<Integer> revoked = connection.countEach(
                    Sql.MARK_GRANT,
                    grants,
                    id -> StoreConnection.values(Grant.State.REVOKED.name(), id.node(), id.number()));
            Map<Grant.Id, Grant.State> states = new HashMap<>();
            for (int i = 0; i < grants.size(); i++) {
                Grant.Id id = grants.get(i);
                Optional<Grant.State> state = revoked.get(i) == 1
                        ? Optional.of(Grant.State.REVOKED)
                        : connection.queryOne(Sql.PROBE_GRANT, row -> state(row.getString(1)), id.node(), id.number());
                state.ifPresent(found -> states.put(id, found));
            }
            return states;
        });
    }

    /** A state that was damaged lets no commit through, as if it were revoked. */
    private static Grant.State state(String stored) {
        return Stream.of(Grant.State.values())
                .filter(state -> state.name().equals(stored.strip()))
                .findFirst()
                .orElse(Grant.State.REVOKED);
    }

    @Override
    public List<String> nodes() {
        return database.shared()
                .read(connection -> connection.query(
                        Sql.LIST_GRANTEES, row -> row.getString(1).strip()));
    }

    @Override
    public List<Grant.Row> read(String node, long after) {
        return database.readBesideWriter(true, connection -> {
            List<Grant.Row> rows = new ArrayList<>();
            long bytes = 0;
            for (Grant.Row stored : connection.queryFirst(
                    PAGE_ROWS, Sql.PAGE_GRANTS, row -> stored(connection, row, node), node, after)) {
                bytes += stored.grant().length();
                if (bytes > PAGE_BYTES && !rows.isEmpty()) {
                    break;
                }
                rows.add(isChunked(stored.grant()) ? withChunks(connection, stored) : stored);
            }
            return rows;
        });
    }

    /** The grant may have ended since its row was read, and then has no content. */
    private static Grant.Row withChunks(StoreConnection connection, Grant.Row stored) throws SQLException {
        Grant grant = stored.grant();
        Bytes content = Chunks.read(connection, chunkOwner(grant.id()), grant.length())
                .map(Bytes::wrap)
                .orElse(Bytes.EMPTY);
        return new Grant.Row(
                new Grant(grant.id(), grant.position(), content, grant.length()), stored.state(), stored.message());
    }

    private static Grant.Row stored(StoreConnection connection, ResultSet row, String node) throws SQLException {
        Grant.Id id = new Grant.Id(node, row.getLong(1));
        Grant.State state = state(row.getString(2));
        int destinationId = row.getInt(3);
        int lane = row.getInt(4);
        long sequence = row.getLong(5);
        int length = row.getInt(6);
        ByteBuffer in = ByteBuffer.wrap(connection.bytes(row, 7).array());
        DestinationName destination;
        Bytes content;
        try {
            String key = Encoding.readText(in);
            destination = destinationId == 0 ? null : DestinationName.ofKey(key);
            content = Encoding.readBytes(in);
        } catch (BufferUnderflowException | IllegalArgumentException damaged) {
            // The grant still keeps its message from other consumers, and must not stop a takeover.
            destination = Destinations.named(connection, List.of(destinationId)).get(destinationId);
            content = Bytes.EMPTY;
        }
        Position at = destination == null ? null : new Position(destination, lane, sequence);
        StoredMessage message = at == null || row.getLong(8) == 0 ? null : MessageTable.read(connection, row, 8, at);
        return new Grant.Row(new Grant(id, at, content, length), state, message);
    }
}
