package io.holdfast.internal.store;

import java.util.List;

/** What a node that is not master asks the master to do, through the inbox. */
public sealed interface Post {
    /** Sends nothing. A journal in front of the database moves its Branches there before it drains this. */
    Post FLUSH = new Send(List.of());

    /** The messages of one transaction, which has committed. */
    record Send(List<Change.Add> adds) implements Post {
        public Send {
            adds = List.copyOf(adds);
        }
    }

    /**
     * Settles a Branch. Posting it takes the Branch out of the prepared state, or is rejected.
     *
     * @param heuristic whether an operator decided, so that the Branch stays on record until it is forgotten
     */
    record Decision(Branch branch, boolean committed, boolean heuristic) implements Post {}

    /** Makes a durable subscription, unless there is one of that name. */
    record Subscribe(Subscription subscription) implements Post {}

    /** What a row reads as if it is damaged, or of a later format. */
    record Unreadable(String reason) implements Post {}
}
