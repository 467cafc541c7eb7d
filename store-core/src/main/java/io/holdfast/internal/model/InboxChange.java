package io.holdfast.internal.model;

import java.util.List;

/** All that a node can write without the lease: entries for the master, and prepared Branches that only send. */
public record InboxChange(List<InboxEntry> entries, List<Branch> prepares) implements Batchable {
    public InboxChange {
        if (prepares.stream().anyMatch(branch -> !branch.consumed().isEmpty())) {
            throw StoreException.rejected("Only the master changes queues");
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

    public static InboxChange merge(List<InboxChange> changes) {
        return new InboxChange(Change.join(changes, InboxChange::entries), Change.join(changes, InboxChange::prepares));
    }

    @Override
    public int messageCount() {
        int messages = prepares.stream().mapToInt(Branch::messageCount).sum();
        for (InboxEntry entry : entries) {
            messages += entry instanceof InboxEntry.Send send ? send.adds().size() : 1;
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
