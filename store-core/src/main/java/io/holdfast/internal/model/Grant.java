package io.holdfast.internal.model;

import org.jspecify.annotations.Nullable;

/**
 * A row that the master writes for one node. Most rows lend that node a message, and are then the fence of its
 * consumer. The others answer the node's requests.
 *
 * @param position where the message is, if the row lends a stored message
 * @param content for the node; no Store reads these bytes
 * @param length of the content as it is stored
 */
public record Grant(Id id, @Nullable Position position, Bytes content, int length) {
    public Grant(Id id, @Nullable Position position, Bytes content) {
        this(id, position, content, content.length());
    }

    /** Returns all that is needed to end the grant. The content may hold a whole message. */
    public Grant withoutContent() {
        return new Grant(id, position, Bytes.EMPTY, length);
    }

    /**
     * The key of a grant's row.
     *
     * @param node the node's {@code Holder.instance()}
     * @param number rises in the order of the Batches, and is never used twice for that node
     */
    public record Id(String node, long number) {}

    /** A grant leaves {@code OPEN} once, by compare-and-set, so only one of the others can happen. The names are stored. */
    public enum State {
        OPEN,
        /** The node has committed its receive. */
        CONSUMED,
        /** The node has prepared a Branch that holds the message. */
        PREPARED,
        /** The master has taken the message back. */
        REVOKED
    }

    /** A Grant as the Store has it now, with the stored message that it lends. */
    public record Row(Grant grant, State state, @Nullable StoredMessage message) {}
}
