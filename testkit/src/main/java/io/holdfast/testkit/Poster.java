package io.holdfast.testkit;

import io.holdfast.internal.model.InboxBatch;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.store.Store;

/** Numbers an inbox writer's Batches, as a standby does, but on the test's own thread. */
public final class Poster {
    private final String writer;
    private long lastBatch;
    private long lastRow;

    public Poster(String writer) {
        this.writer = writer;
    }

    public void post(Store store, InboxChange change) {
        InboxBatch batch = new InboxBatch(lastBatch + 1, lastRow, change);
        if (lastBatch == 0) {
            store.inbox().addCounter(writer);
        }
        store.inbox().post(writer, batch);
        lastBatch = batch.number();
        lastRow += change.newRows();
    }
}
