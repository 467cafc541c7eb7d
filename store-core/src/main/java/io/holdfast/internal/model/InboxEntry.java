package io.holdfast.internal.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a node that is not master asks the master to do, through the inbox. */
public sealed interface InboxEntry {

    /** Returns the messages whose large bodies the entry's row keeps. A Decision has the references that its Branch had. */
    default List<Change.Add> carried() {
        if (this instanceof Restore restore) {
            return Stream.concat(restore.held().stream(), restore.branch().adds().stream())
                    .toList();
        }
        return this instanceof Send send ? send.adds() : List.of();
    }

    /** Returns the queues and topics at which the entry must keep its place among its node's other entries. */
    default Set<DestinationName> destinations() {
        if (this instanceof Subscribe subscribe) {
            return Set.of(subscribe.subscription().topic());
        }
        List<Change.Add> adds = this instanceof Decision decision && decision.committed()
                ? decision.branch().adds()
                : carried();
        return adds.stream().map(Change.Add::destination).collect(Collectors.toSet());
    }

    /** Returns the numbers of its node's grants that posting the entry marks, and that draining the entry ends. */
    default List<Long> grants() {
        return List.of();
    }

    /** The messages of one transaction, which has committed, and the grants of the messages that it has consumed. */
    record Send(List<Change.Add> adds, @Override List<Long> grants) implements InboxEntry {
        /** Sends nothing. A journal in front of the database moves its Branches there before it drains this entry. */
        public static final Send FLUSH = new Send(List.of());

        private static final long PART_BYTES = 1L << 20;

        public Send {
            adds = List.copyOf(adds);
            grants = List.copyOf(grants);
        }

        public Send(List<Change.Add> adds) {
            this(adds, List.of());
        }

        /** Keeps each row of messages to topics small, since the drain may take a row in steps and put its rest back each time. */
        public static List<Send> inParts(List<Change.Add> adds) {
            List<List<Change.Add>> parts = new ArrayList<>();
            long bytes = 0;
            for (Change.Add add : adds) {
                boolean topic = add.destination().isTopic();
                if (parts.isEmpty() || (topic && bytes >= PART_BYTES)) {
                    parts.add(new ArrayList<>());
                    bytes = 0;
                }
                parts.get(topic ? parts.size() - 1 : 0).add(add);
                bytes += topic ? add.envelope().weight() : 0;
            }
            return parts.stream().map(Send::new).toList();
        }
    }

    /**
     * Settles a Branch. Posting the entry takes the Branch out of the prepared state, or is rejected.
     *
     * @param heuristic whether an operator decided, so that the Branch stays on record until it is forgotten
     */
    record Decision(Branch branch, boolean committed, boolean heuristic) implements InboxEntry {}

    /** Tells that the Branch, which is posted with this entry, holds the messages of these grants. */
    record Prepared(BranchId branch, @Override List<Long> grants) implements InboxEntry {}

    /** What a node's consumers want of the master. No Store reads the bytes. */
    record Report(Bytes content) implements InboxEntry {}

    /** Makes a durable subscription, unless there is one of that name. */
    record Subscribe(Subscription subscription) implements InboxEntry {}

    /** An operator's request, which the master carries out once the row is drained. No Store reads the bytes. */
    record Admin(Bytes content) implements InboxEntry {}

    /** Records a prepared Branch from another Store, with the messages that it holds there. */
    record Restore(Branch branch, List<Change.Add> held) implements InboxEntry {
        public Restore {
            held = List.copyOf(held);
        }
    }

    /** Brings duplicate keys from another Store. */
    record Remember(List<Change.DedupKey> keys) implements InboxEntry {
        public Remember {
            keys = List.copyOf(keys);
        }
    }

    /** What a row reads as if it is damaged, or of a later format. */
    record Unreadable(String reason) implements InboxEntry {}
}
