package io.holdfast.internal.log;

import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.StoreException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The first record of a segment, which lists the segments before it. The list shows a file that is missing or cut
 * short, and hides what a deposed writer appends to an old segment.
 *
 * @param lengths of the earlier segments, by number
 */
record Manifest(UUID journalId, NavigableMap<Integer, Integer> lengths) {
    Bytes encode() {
        Fields out = new Fields()
                .int32(Journal.FORMAT_VERSION)
                .int64(journalId.getMostSignificantBits())
                .int64(journalId.getLeastSignificantBits());
        lengths.forEach((segment, length) -> out.int32(segment).int32(length));
        return out.bytes();
    }

    /** Returns null if the record is null or is not a Manifest. */
    static @Nullable Manifest in(@Nullable LocatedRecord first) {
        if (first == null || first.record().kind() != LogRecord.Kind.START) {
            return null;
        }
        ByteBuffer in = Fields.reading(first.record().note());
        try {
            int version = in.getInt();
            if (version != Journal.FORMAT_VERSION) {
                throw StoreException.misconfigured(
                        "The journal's segment %s has format %s, and this release reads format %s. Upgrade Holdfast on this node."
                                .formatted(
                                        Segments.nameOf(first.location().segment()), version, Journal.FORMAT_VERSION));
            }
            Manifest manifest = new Manifest(new UUID(in.getLong(), in.getLong()), new TreeMap<>());
            while (in.hasRemaining()) {
                manifest.lengths.put(in.getInt(), in.getInt());
            }
            return manifest;
        } catch (BufferUnderflowException e) {
            return null;
        }
    }
}
