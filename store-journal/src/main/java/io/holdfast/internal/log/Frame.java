package io.holdfast.internal.log;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * The header of records that count together or not at all.
 *
 * @param synced how much of its segment was known to be durable when it was written
 */
record Frame(int start, int end, int synced) {
    static final int HEADER_BYTES = 16;
    /** "HFJL". */
    static final int MAGIC = 0x48464a4c;

    static final int MAX_BYTES = 1 << 30;

    static long sizeOf(List<LogRecord> records) {
        long size = HEADER_BYTES;
        for (LogRecord record : records) {
            size += record.size();
        }
        return size;
    }

    /** The location counts, so that a frame or a record inside a message's body never passes for a real one. */
    static int checksum(Location location, ByteBuffer fields, ByteBuffer more) {
        CRC32C sum = new CRC32C();
        sum.update(ByteBuffer.allocate(2 * Integer.BYTES)
                .putInt(location.segment())
                .putInt(location.offset())
                .flip());
        sum.update(fields);
        sum.update(more);
        return (int) sum.getValue();
    }
}
