package io.holdfast.internal.model;

/** A message's body: small and carried along, or staged in the Store beforehand. */
public sealed interface Body {
    /** The largest body that is kept in its index row. */
    int MAX_INLINE_BYTES = 16 * 1024;

    /** Work that weighs no more than this brings its large bodies along in its Batch. Heavier work stages them beforehand. */
    int MAX_CARRIED_BYTES = 2 * 1024 * 1024;

    int length();

    static StoreException sweptTooSoon() {
        return StoreException.rejected(
                "A large body was swept before its transaction committed: the transaction stayed open too long");
    }

    record Inline(Bytes bytes) implements Body {
        @Override
        public int length() {
            return bytes.length();
        }
    }

    /** Stored once, however many messages refer to it, and swept after the last of them has gone. */
    record Staged(String id, int length) implements Body {}

    /**
     * A body that a Batch brings along, and that is kept apart from its rows, because it is large or several Adds have it in
     * common. The Store keeps it once, gives it back as {@link Staged}, and frees it with the last of its messages.
     */
    record Shared(String id, Bytes bytes) implements Body {
        /** Starts the id, and tells such a body from one that was staged beforehand, without a read. */
        public static final String ID_PREFIX = "s-";

        @Override
        public int length() {
            return bytes.length();
        }
    }
}
