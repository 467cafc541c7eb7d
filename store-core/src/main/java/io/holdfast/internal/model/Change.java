package io.holdfast.internal.model;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The master's one way to alter a Store. A Change is applied whole or not at all.
 *
 * @param passesFence whether the Change must reach the Store even if it has nothing to store
 */
public record Change(
        List<Add> adds,
        DeliveryChanges deliveries,
        BranchChanges branches,
        InboxRowChanges inbox,
        RecordChanges records,
        GrantChanges grants,
        boolean passesFence)
        implements Batchable {
    public static final Change NONE = empty(false);

    /** Changes nothing, and so only proves that its writer still holds the lease. */
    public static final Change FENCE_ONLY = empty(true);

    static final int REF_WEIGHT = 64;

    /**
     * Puts a message at the end of a destination, which is made on first use. The master turns an Add to a topic into
     * an Add for each subscription before a Store sees the Change.
     *
     * @param publisher what a {@code noLocal} subscription knows its own messages by, or empty
     * @param dedupKey the digest of destination and {@code HoldfastDedupId}, or empty
     * @param sequence 0, or the sequence of a message which this message replaces and which the same Change removes
     */
    public record Add(
            DestinationName destination,
            Envelope envelope,
            String publisher,
            String dedupKey,
            long sequence,
            int deliveryCount) {
        public Add(DestinationName destination, Envelope envelope) {
            this(destination, envelope, "", "", 0, 0);
        }

        /** Returns the Add that makes that very row, under its own sequence. */
        public static Add as(StoredMessage row) {
            return new Add(row.destination(), row.envelope(), "", "", row.sequence(), row.deliveryCount());
        }

        /** Says whether the message is to be stored, with a body that is too large for its row. */
        public boolean needsStaging() {
            return canBeStaged() && envelope.body().length() > Body.MAX_INLINE_BYTES;
        }

        public boolean canBeStaged() {
            return isStored() && envelope.body() instanceof Body.Inline;
        }

        /** Says whether the message is meant for the Store, rather than for the master's memory. */
        public boolean isStored() {
            return envelope.persistent() && !destination.isTemporary();
        }

        /** For an Add that {@link #canBeStaged}. */
        public Add stagedBy(Function<Bytes, Body> stage) {
            return with(envelope.withBody(stage.apply(((Body.Inline) envelope.body()).bytes())));
        }

        public Add with(Envelope other) {
            return new Add(destination, other, publisher, dedupKey, sequence, deliveryCount);
        }
    }

    /** Records how often a message has been delivered. A message that has gone is passed over. */
    public record Count(MessageRef ref, int deliveryCount) {}

    /** Records that no message of the destination past this sequence is delivered without being counted. */
    public record Horizon(DestinationName destination, long sequence) {}

    /**
     * Removes or frees what a Branch holds.
     *
     * @param decided whether an {@link InboxEntry.Decision} has ended the Branch already; if not, it must still be
     *     prepared
     */
    public record Settlement(Branch branch, boolean committed, boolean decided) {
        /** See {@link #removingOrphan}. */
        public boolean removesOrphan() {
            return decided && branch.nodeName().isEmpty() && branch.id().equals(BranchId.LOST);
        }
    }

    /** Has the Store remember a key for that long, by its own clock. */
    public record DedupKey(String key, Duration window) {}

    private static Change empty(boolean passesFence) {
        List<Add> none = List.of();
        return new Change(
                none,
                DeliveryChanges.NONE,
                BranchChanges.NONE,
                InboxRowChanges.NONE,
                RecordChanges.NONE,
                GrantChanges.NONE,
                passesFence);
    }

    public static Change of(List<Add> adds, List<MessageRef> removes) {
        return NONE.withAdds(adds).withRemoves(removes);
    }

    public static Change counting(List<Count> counts) {
        return NONE.with(new DeliveryChanges(List.of(), List.copyOf(counts), List.of()));
    }

    /** Records the Branch and holds what it consumed. What the Branch adds gets no sequence yet. */
    public static Change prepare(Branch branch) {
        return NONE.withPrepares(List.of(branch));
    }

    public static Change commit(Branch branch) {
        return settling(new Settlement(branch, true, false)).withPrepares(branch.commitRecord());
    }

    public static Change rollback(Branch branch) {
        return settling(new Settlement(branch, false, false));
    }

    /** Removes a message that is held, whichever Branch holds it. The caller knows that the Branch is gone. */
    public static Change removingOrphan(MessageRef ref) {
        Branch lost = new Branch(BranchId.LOST, "", 0, List.of(), List.of(new Branch.Consumed(ref, 0)));
        return settling(new Settlement(lost, true, true));
    }

    private static Change settling(Settlement settlement) {
        return NONE.withAdds(settlement.committed() ? settlement.branch().adds() : List.of())
                .with(new BranchChanges(List.of(), List.of(settlement)));
    }

    /** Records a subscription in its state, in place of any record with its id. */
    public static Change recording(Subscription subscription) {
        return NONE.withSubscriptions(List.of(subscription));
    }

    /** Deletes a destination's record. The master leaves the deletion out unless the destination is empty. */
    public static Change dropping(DestinationName destination) {
        return NONE.withDrops(List.of(destination));
    }

    /** Deletes the row, and applies its sends, its decision or its keys. */
    public static Change draining(InboxRow row) {
        Change effect = NONE;
        if (row.entry() instanceof InboxEntry.Decision decision) {
            effect = settling(new Settlement(decision.branch(), decision.committed(), true));
        } else if (row.entry() instanceof InboxEntry.Send send) {
            effect = NONE.withAdds(send.adds());
        } else if (row.entry() instanceof InboxEntry.Remember remember) {
            effect = NONE.withDedupKeys(remember.keys());
        }
        return effect.with(new InboxRowChanges(List.of(row), List.of()));
    }

    public Change withAdds(List<Add> others) {
        return new Change(List.copyOf(others), deliveries, branches, inbox, records, grants, passesFence);
    }

    private Change with(DeliveryChanges others) {
        return new Change(adds, others, branches, inbox, records, grants, passesFence);
    }

    private Change with(BranchChanges others) {
        return new Change(adds, deliveries, others, inbox, records, grants, passesFence);
    }

    private Change with(InboxRowChanges others) {
        return new Change(adds, deliveries, branches, others, records, grants, passesFence);
    }

    private Change with(RecordChanges others) {
        return new Change(adds, deliveries, branches, inbox, others, grants, passesFence);
    }

    /** Adds only those messages now, and leaves a row for the rest. The row may replace a row that this Change drains. */
    public Change deferring(List<Add> now, InboxRow later) {
        List<InboxRow> deferred =
                Stream.concat(inbox.deferred().stream(), Stream.of(later)).toList();
        return withAdds(now).with(new InboxRowChanges(inbox.drained(), deferred));
    }

    public Change withRemoves(List<MessageRef> others) {
        return with(new DeliveryChanges(List.copyOf(others), deliveries.counts(), deliveries.horizons()));
    }

    public Change withHorizons(List<Horizon> others) {
        return with(new DeliveryChanges(deliveries.removes(), deliveries.counts(), List.copyOf(others)));
    }

    public Change withPrepares(List<Branch> others) {
        return with(new BranchChanges(others, branches.settlements()));
    }

    public Change withSubscriptions(List<Subscription> others) {
        return with(new RecordChanges(List.copyOf(others), records.dedupKeys(), records.drops()));
    }

    public Change withDedupKeys(List<DedupKey> others) {
        return with(new RecordChanges(records.subscriptions(), List.copyOf(others), records.drops()));
    }

    public Change withDrops(List<DestinationName> others) {
        return with(new RecordChanges(records.subscriptions(), records.dedupKeys(), List.copyOf(others)));
    }

    public Change withGrants(List<Grant> made, List<Grant> ended) {
        return new Change(adds, deliveries, branches, inbox, records, new GrantChanges(made, ended), passesFence);
    }

    /** Leaves out all that concerns non-persistent messages. A Branch's record stays. */
    Change persistentPart() {
        List<Add> stored = only(adds, add -> add.envelope().persistent());
        return new Change(
                stored, deliveries.persistentPart(), branches.persistentPart(), inbox, records, grants, passesFence);
    }

    static <T> List<T> only(List<T> items, Predicate<T> wanted) {
        for (T item : items) {
            if (!wanted.test(item)) {
                return items.stream().filter(wanted).toList();
            }
        }
        return items;
    }

    /** Joins Changes into one, keeping their order within each list. */
    public static Change merge(List<Change> changes) {
        if (changes.size() == 1) {
            return changes.get(0);
        }
        return new Change(
                join(changes, Change::adds),
                new DeliveryChanges(
                        join(changes, each -> each.deliveries.removes()),
                        join(changes, each -> each.deliveries.counts()),
                        join(changes, each -> each.deliveries.horizons())),
                new BranchChanges(
                        join(changes, each -> each.branches.prepares()),
                        join(changes, each -> each.branches.settlements())),
                new InboxRowChanges(
                        join(changes, each -> each.inbox.drained()), join(changes, each -> each.inbox.deferred())),
                new RecordChanges(
                        join(changes, each -> each.records.subscriptions()),
                        join(changes, each -> each.records.dedupKeys()),
                        join(changes, each -> each.records.drops())),
                new GrantChanges(join(changes, each -> each.grants.made()), join(changes, each -> each.grants.ended())),
                changes.stream().anyMatch(Change::passesFence));
    }

    static <C, T> List<T> join(List<C> changes, Function<C, List<T>> part) {
        List<T> all = new ArrayList<>();
        for (C change : changes) {
            all.addAll(part.apply(change));
        }
        return Collections.unmodifiableList(all);
    }

    /** Counts a Branch's messages at its prepare. What a commit or the inbox adds has been accepted already. */
    public boolean addsMoreThanItRemoves() {
        long gain = (long) adds.size() - deliveries.removes().size();
        for (Branch branch : branches.prepares()) {
            gain += branch.adds().size() - branch.consumed().size();
        }
        for (InboxRow row : inbox.deferred()) {
            gain += row.entry().carried().size();
        }
        return gain > 0 && inbox.drained().isEmpty() && branches.settlements().isEmpty();
    }

    @Override
    public boolean touchesStoredMessages() {
        return !deliveries.removes().isEmpty()
                || !deliveries.counts().isEmpty()
                || !grants.ended().isEmpty()
                || !branches.settlements().isEmpty()
                || branches.prepares().stream()
                        .anyMatch(branch -> !branch.consumed().isEmpty());
    }

    @Override
    public boolean isUrgent() {
        return !deliveries.horizons().isEmpty()
                || !deliveries.counts().isEmpty()
                || !grants.made().isEmpty();
    }

    @Override
    public boolean hasCaller() {
        return grants.isEmpty() && inbox.drained().isEmpty();
    }

    /** An inbox row is not from memory, and the next epoch would fail on the row too. */
    @Override
    public boolean restsOnMemory() {
        return inbox.drained().isEmpty();
    }

    @Override
    public int newRows() {
        return adds.size();
    }

    @Override
    public int messageCount() {
        int messages = adds.size() + deliveries.removes().size();
        for (Branch branch : branches.prepares()) {
            messages += branch.messageCount();
        }
        return Math.max(1, messages);
    }

    @Override
    public long weight() {
        return weigh(adds) + deliveries.weight() + branches.weight() + inbox.weight() + grants.weight();
    }

    static long weigh(List<Add> adds) {
        long weight = 0;
        for (Add add : adds) {
            weight += add.envelope().weight();
        }
        return weight;
    }
}
