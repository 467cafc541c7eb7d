package io.holdfast.internal.master;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.write.InboxWriter;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * One pass over what the inbox held at one moment. Newer rows are left to the next round, so that a busy writer
 * starves neither the others nor the master.
 */
final class InboxRound {
    private final Inbox inbox;
    private final SendRows sendRows;
    private final Consumer<InboxRow> onLeft;
    private final Deque<Inbox.End> ends = new ArrayDeque<>();

    /** By node, the destinations of the rows that this round has left in the inbox. Later rows must not pass those. */
    private final Map<String, Set<DestinationName>> heldUp = new HashMap<>();

    private boolean begun;
    private boolean deep;
    private boolean sqlRows;
    private long after;

    InboxRound(Inbox inbox, SendRows sendRows, Consumer<InboxRow> onLeft) {
        this.sendRows = sendRows;
        this.onLeft = onLeft;
        this.inbox = inbox;
    }

    boolean hasMorePages() {
        return !begun || deep || !ends.isEmpty() || sqlRows;
    }

    List<InboxRow> nextPage() {
        if (!begun) {
            Inbox.Page first = inbox.read();
            begun = true;
            deep = first.more();
            sqlRows = first.sqlRows();
            return first.rows();
        }
        // Only after the first page, so that the drain gets on even if this scan keeps failing.
        if (deep) {
            ends.addAll(inbox.ends());
            deep = false;
        }
        if (ends.isEmpty()) {
            // One page in each round, so that a large insert holds no node up.
            boolean due = sqlRows;
            sqlRows = false;
            return due ? sendRows.firstPage() : List.of();
        }
        Inbox.Page page = inbox.read(ends.element(), after);
        if (page.more() && !page.rows().isEmpty()) {
            after = page.rows().get(page.rows().size() - 1).number();
        } else {
            ends.remove();
            after = 0;
        }
        return page.rows();
    }

    /** For a row that cannot be drained now. */
    void leave(InboxRow row) {
        onLeft.accept(row);
        heldUp.computeIfAbsent(InboxWriter.nodeOf(row.writer()), node -> new HashSet<>())
                .addAll(row.entry().destinations());
    }

    /** Says whether draining the row would let it pass a row that has been left. */
    boolean isBehindOneLeft(InboxRow row) {
        Set<DestinationName> held = heldUpFor(InboxWriter.nodeOf(row.writer()));
        return !held.isEmpty() && !Collections.disjoint(held, row.entry().destinations());
    }

    Set<DestinationName> heldUpFor(String node) {
        return heldUp.getOrDefault(node, Set.of());
    }

    boolean hasLeftAny() {
        return !heldUp.isEmpty();
    }
}
