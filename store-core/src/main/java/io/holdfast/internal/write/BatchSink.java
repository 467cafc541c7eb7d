package io.holdfast.internal.write;

import io.holdfast.internal.model.Batchable;
import java.util.List;

/** Where a writer's numbered batches go: to the queues under a lease, or to the inbox. */
public interface BatchSink<C extends Batchable> {
    /** Joins the changes of a batch into one. */
    C merge(List<C> changes);

    /** Says what a change comes to at this moment. The writer asks anew for each attempt. This fails like a write. */
    default C route(C change) {
        return change;
    }

    /** Says whether {@link #route} leaves a change small enough for one batch. This fails like a write. */
    default boolean fits(C change) {
        return true;
    }

    /**
     * Returns false if there was nothing to store, so that the batch's number is still free.
     *
     * @param previousRow the last row number that earlier batches have given out
     */
    boolean write(long batchNumber, long previousRow, C change);

    /** Says for good whether a batch of unknown outcome was committed. {@code NOT_MASTER} stops the writer. */
    boolean wasWritten(long batchNumber);
}
