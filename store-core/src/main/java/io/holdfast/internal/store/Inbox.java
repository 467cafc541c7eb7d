package io.holdfast.internal.store;

import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.InboxBatch;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.SendRow;
import java.util.List;
import java.util.OptionalLong;

/** How a node writes without the lease. The node never touches the queues: the master drains the inbox with a {@link Change}. */
public interface Inbox {

    /**
     * Comes before a writer's first post, and may be repeated. A database commits the counter here, so that there is a
     * row to wait on if the reply to that post is lost.
     */
    default void addCounter(String writer) {}

    /**
     * Applies the batch durably and whole. Like the lease row, the
     * writer's own counter admits only the next number, from 1; any other fails with {@code NOT_MASTER}. Fails with {@code CONFLICT} unless every grant that the batch marks is open.
     *
     * @param writer starts with the node's {@link Holder#instance()}, so that its counter goes with its node list entry
     */
    void post(String writer, InboxBatch batch);

    /**
     * Marks the grants and adds the rows inside a transaction of the application's, on the calling thread, and leaves that
     * transaction open. After any failure the transaction must roll back. See {@link #post} for {@code CONFLICT}.
     *
     * @param transaction what this kind of Store knows a transaction by; anything else is {@code REJECTED}
     * @param change has only {@link InboxEntry.Send} entries, whose bodies are all inline
     */
    void postWithin(Object transaction, String writer, long previousRow, InboxChange change);

    /**
     * Waits out a post under way, and gives the number of the writer's last Batch, or 0. A database gives nothing if it
     * has no counter: any node may drop the counters of one that has been silent for a day.
     */
    OptionalLong lastPosted(String writer);

    /** Only for a writer whose counter nobody drops. */
    default boolean wasPosted(String writer, long batchNumber) {
        return lastPosted(writer).orElse(0) >= batchNumber;
    }

    /**
     * The first rows by writer and number, and whether others may follow them.
     *
     * @param sqlRows false if {@link #sendRows} would find nothing
     */
    record Page(List<InboxRow> rows, boolean more, boolean sqlRows) {
        public Page(List<InboxRow> rows, boolean more) {
            this(rows, more, false);
        }
    }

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

    /** Reads a bounded number of the rows that applications have inserted with SQL, in the order of their ids. */
    default List<SendRow> sendRows(long afterId) {
        return List.of();
    }
}
