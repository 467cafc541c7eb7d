package io.holdfast.internal.store;

import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.InboxBatch;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.InboxRow;
import java.util.List;

/** How a node writes without the lease. The node never touches the queues: the master drains the inbox with a {@link Change}. */
public interface Inbox {

    /**
     * Applies the batch durably and whole. Like the lease row, the
     * writer's own counter admits only the next number, from 1; any other fails with {@code NOT_MASTER}. Fails with {@code CONFLICT} unless every grant that the batch marks is open.
     *
     * @param writer starts with the node's {@link Holder#instance()}, so that its counter goes with its node list entry
     */
    void post(String writer, InboxBatch batch);

    /**
     * Adds a row inside a transaction of the application's, on the calling thread, and leaves that transaction open.
     *
     * @param transaction what this kind of Store knows a transaction by; anything else is {@code REJECTED}
     */
    void postWithin(Object transaction, String writer, long number, InboxEntry entry);

    /** Says for good whether a Batch of unknown outcome was committed. */
    boolean wasPosted(String writer, long batchNumber);

    /** The first rows by writer and number, and whether others may follow them. */
    record Page(List<InboxRow> rows, boolean more) {}

    /** Reads a bounded number of rows and bytes, but at least one row if there is any. */
    Page read();

    /** The last row that one writer has waiting. */
    record End(String writer, long number) {}

    /** Lists the Ends by writer, which takes as long as the inbox is deep. */
    List<End> ends();

    /** Like {@link #read()}, but only one writer's rows, and none past that end. */
    default Page read(End end) {
        return read(end, 0);
    }

    /** Like {@link #read(End)}, from the row that follows that number. */
    Page read(End end, long after);
}
