package io.holdfast.internal.jdbc;

import io.holdfast.internal.model.Bytes;
import java.io.ByteArrayOutputStream;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Bytes of any length, cut into rows that fit every database's packets. */
final class Chunks {
    static final int CHUNK_BYTES = 512 * 1024;

    private Chunks() {}

    static void write(Writes writes, String ownerId, byte[] bytes) throws SQLException {
        write(writes, Map.of(ownerId, Bytes.wrap(bytes)));
    }

    static void write(Writes writes, Map<String, Bytes> byOwner) throws SQLException {
        record Chunk(String ownerId, int number, Bytes whole) {
            Bytes content() {
                int from = number * CHUNK_BYTES;
                return whole.length() <= CHUNK_BYTES
                        ? whole
                        : Bytes.wrap(
                                Arrays.copyOfRange(whole.array(), from, Math.min(whole.length(), from + CHUNK_BYTES)));
            }
        }
        List<Chunk> chunks = new ArrayList<>();
        byOwner.forEach((ownerId, whole) -> {
            for (int from = 0; from < whole.length(); from += CHUNK_BYTES) {
                chunks.add(new Chunk(ownerId, from / CHUNK_BYTES, whole));
            }
        });
        writes.updateEach(
                Sql.INSERT_CHUNK,
                chunks,
                chunk -> StoreConnection.values(chunk.ownerId(), chunk.number(), chunk.content()));
    }

    /** Returns nothing unless every chunk is there and of the right length. */
    static Optional<byte[]> read(StoreConnection connection, String ownerId, int length) throws SQLException {
        if (length < 0) {
            return Optional.empty();
        }
        byte[] bytes = new byte[length];
        for (int from = 0; from < length; from += CHUNK_BYTES) {
            int expected = Math.min(CHUNK_BYTES, length - from);
            Optional<Bytes> chunk =
                    connection.queryOne(Sql.READ_CHUNK, row -> connection.bytes(row, 1), ownerId, from / CHUNK_BYTES);
            if (chunk.isEmpty() || chunk.get().length() != expected) {
                return Optional.empty();
            }
            System.arraycopy(chunk.get().array(), 0, bytes, from, expected);
        }
        return Optional.of(bytes);
    }

    /** Reads the chunks that exist, for content that has its own checksum and is worth keeping even in part. */
    static Bytes readWhatIsThere(StoreConnection connection, String ownerId) throws SQLException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (int number = 0; ; number++) {
            Optional<Bytes> chunk =
                    connection.queryOne(Sql.READ_CHUNK, row -> connection.bytes(row, 1), ownerId, number);
            if (chunk.isEmpty()) {
                return Bytes.wrap(bytes.toByteArray());
            }
            bytes.writeBytes(chunk.get().array());
        }
    }

    static void delete(Writes writes, List<String> ownerIds) throws SQLException {
        writes.updateEach(Sql.DELETE_CHUNKS, ownerIds, id -> StoreConnection.values(id));
    }
}
