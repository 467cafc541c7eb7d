package io.holdfast.internal.store;

import java.util.List;

/** How a node writes without the lease. It never touches the queues: the master drains it with a {@link Change}. */
public interface Inbox {

    /**
     * Applies a Batch of Posts, and of prepares that consume nothing, durably and whole. Like the lease row, the
     * writer's own counter admits only the next number, from 1; any other fails with {@code NOT_MASTER}.
     *
     * @param writer starts with the node's {@link Holder#instance()}, so that its counter goes with its roster entry
     */
    void post(String writer, Batch batch);

    /**
     * Adds a row inside a transaction of the application's, on the calling thread, and leaves that transaction open.
     *
     * @param transaction what this kind of Store knows a transaction by; anything else is {@code REJECTED}
     */
    void postWithin(Object transaction, String writer, long number, Post post);

    /** Says for good whether a Batch of unknown outcome was committed. */
    boolean wasPosted(String writer, long batchNumber);

    /** Fails with {@code REJECTED} unless {@link #post} takes such a Change. */
    static void checkMayPost(Change change) {
        if (change.prepares().stream().anyMatch(branch -> !branch.consumed().isEmpty())
                || !change.adds().isEmpty()
                || !change.removes().isEmpty()
                || !change.settlements().isEmpty()) {
            throw new StoreException(StoreException.Kind.REJECTED, "Only the master changes queues");
        }
    }

    /** The first rows by writer and number, and whether others may follow them. */
    record Page(List<InboxRow> rows, boolean more) {}

    /** Reads a bounded number of rows and bytes, but at least one row if there is any. */
    Page read();

    /** The last row that one writer has waiting. */
    record End(String writer, long number) {}

    /** Lists them by writer, which takes as long as the inbox is deep. */
    List<End> ends();

    /** Like {@link #read()}, but only one writer's rows, and none past that end. */
    default Page read(End end) {
        return read(end, 0);
    }

    /** Like {@link #read(End)}, from the row that follows that number. */
    Page read(End end, long after);
}
