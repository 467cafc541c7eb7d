package io.holdfast.internal.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** All that a node can write without the lease: entries for the master, and prepared Branches. A receive needs a grant. */
public record InboxChange(List<InboxEntry> entries, List<Branch> prepares) implements Batchable {
    public InboxChange {
        for (Branch branch : prepares) {
            if (!branch.consumed().isEmpty()
                    && entries.stream()
                            .noneMatch(entry -> entry instanceof InboxEntry.Prepared prepared
                                    && prepared.branch().equals(branch.id()))) {
                throw new StoreException(
                        StoreException.Kind.REJECTED, "Only the master changes queues without a grant");
            }
        }
    }

    public static InboxChange of(InboxEntry entry) {
        boolean commits = entry instanceof InboxEntry.Decision decision && decision.committed();
        return new InboxChange(
                List.of(entry), commits ? ((InboxEntry.Decision) entry).branch().commitRecord() : List.of());
    }

    public static InboxChange prepare(Branch branch) {
        return new InboxChange(List.of(), List.of(branch));
    }

    /** The transactions that only receive share one row. */
    public static InboxChange merge(List<InboxChange> changes) {
        List<InboxEntry> entries = new ArrayList<>();
        List<Long> consumed = new ArrayList<>();
        for (InboxEntry entry : Change.join(changes, InboxChange::entries)) {
            if (entry instanceof InboxEntry.Send send
                    && send.adds().isEmpty()
                    && !send.grants().isEmpty()) {
                consumed.addAll(send.grants());
            } else {
                entries.add(entry);
            }
        }
        if (!consumed.isEmpty()) {
            entries.add(new InboxEntry.Send(List.of(), consumed));
        }
        return new InboxChange(entries, Change.join(changes, InboxChange::prepares));
    }

    /** Returns, by number, the state that each of the node's grants is to take. */
    public Map<Long, Grant.State> marks() {
        Map<Long, Grant.State> marks = new TreeMap<>();
        for (InboxEntry entry : entries) {
            entry.grants()
                    .forEach(number -> marks.put(
                            number,
                            entry instanceof InboxEntry.Prepared ? Grant.State.PREPARED : Grant.State.CONSUMED));
        }
        return marks;
    }

    @Override
    public boolean isUrgent() {
        return entries.stream().anyMatch(InboxEntry.Report.class::isInstance);
    }

    @Override
    public boolean hasCaller() {
        return !isUrgent();
    }

    @Override
    public boolean touchesStoredMessages() {
        return entries.stream().anyMatch(entry -> !entry.grants().isEmpty());
    }

    /** A conflict only says that the master has taken a message back. */
    @Override
    public boolean restsOnMemory() {
        return false;
    }

    @Override
    public int messageCount() {
        int messages = prepares.stream().mapToInt(Branch::messageCount).sum();
        for (InboxEntry entry : entries) {
            messages += entry instanceof InboxEntry.Send send
                    ? send.adds().size() + send.grants().size()
                    : 1;
        }
        return Math.max(1, messages);
    }

    @Override
    public long weight() {
        long weight = prepares.stream().mapToLong(Branch::weight).sum();
        for (InboxEntry entry : entries) {
            weight += entry instanceof InboxEntry.Decision decision
                    ? decision.branch().weight()
                    : Change.weigh(entry.carried());
        }
        return weight;
    }

    @Override
    public int newRows() {
        return entries.size();
    }
}
