package io.holdfast.internal.log;

import java.nio.ByteBuffer;

/** Where a record starts. Locations sort in the order of the log. */
public record Location(int segment, int offset) implements Comparable<Location> {
    static final Location START = new Location(0, 0);

    static Location read(ByteBuffer in) {
        return new Location(in.getInt(), in.getInt());
    }

    Fields writeTo(Fields out) {
        return out.int32(segment).int32(offset);
    }

    @Override
    public int compareTo(Location other) {
        return segment == other.segment
                ? Integer.compare(offset, other.offset)
                : Integer.compare(segment, other.segment);
    }

    @Override
    public String toString() {
        return Segments.nameOf(segment) + " at offset " + offset;
    }
}
