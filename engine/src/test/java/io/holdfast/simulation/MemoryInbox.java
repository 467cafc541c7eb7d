package io.holdfast.simulation;

import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.InboxBatch;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.write.InboxWriter;
import io.holdfast.simulation.MemoryDatabase.Defect;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Predicate;

/** The inbox of the in-memory Store. */
record MemoryInbox(Connection connection) implements Inbox {
    // Small, so that a short run drains several pages.
    private static final int PAGE_ROWS = 5;
    private static final long PAGE_BYTES = 2 << 20;

    @Override
    public void post(String writer, InboxBatch batch) {
        connection.post(writer, batch, tables -> {
            Changes.expect(
                    tables.writers.getOrDefault(writer, 0L) == batch.number() - 1,
                    Kind.NOT_MASTER,
                    "The inbox has no record of this node's last write: the database has lost commits");
            tables.writers.put(writer, batch.number());
            batch.change()
                    .marks()
                    .forEach((number, state) -> Changes.expect(
                            tables.moveIfOpen(new Grant.Id(InboxWriter.nodeOf(writer), number), state)
                                    || connection.database.defect == Defect.NO_COMPARE_AND_SET,
                            Kind.CONFLICT,
                            "The master has taken back a message that is being consumed"));
            Changes.post(tables, writer, batch);
        });
    }

    @Override
    public void postWithin(Object transaction, String writer, long previousRow, InboxChange change) {
        throw new StoreException(Kind.REJECTED, "The in-memory store shares no transaction");
    }

    @Override
    public OptionalLong lastPosted(String writer) {
        return OptionalLong.of(
                connection.database.defect == Defect.NO_LOST_REPLY_CHECK
                        ? 0
                        : connection.read("lastPosted", tables -> tables.writers.getOrDefault(writer, 0L)));
    }

    @Override
    public List<End> ends() {
        return connection.read("inbox ends", tables -> {
            Map<String, End> ends = new LinkedHashMap<>();
            tables.inbox.forEach(row -> ends.put(row.writer(), new End(row.writer(), row.number())));
            return List.copyOf(ends.values());
        });
    }

    @Override
    public Page read() {
        return read(row -> true);
    }

    @Override
    public Page read(End end, long after) {
        return read(row -> row.writer().equals(end.writer()) && row.number() > after && row.number() <= end.number());
    }

    private Page read(Predicate<InboxRow> wanted) {
        return connection.read("inbox", tables -> {
            List<InboxRow> rows = new ArrayList<>();
            long bytes = 0;
            for (InboxRow row : tables.inbox.stream().filter(wanted).toList()) {
                bytes += row.content().length();
                if (rows.size() == PAGE_ROWS || (bytes > PAGE_BYTES && !rows.isEmpty())) {
                    return new Page(rows, true);
                }
                rows.add(row);
            }
            return new Page(rows, false);
        });
    }
}
