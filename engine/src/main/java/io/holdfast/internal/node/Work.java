package io.holdfast.internal.node;

import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.MessageRef;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one commit does in one store. A transaction builds this value once, and the direct or the inbox path takes it. */
public record Work(
        List<Change.Add> sends,
        List<MessageRef> receives,
        List<Branch> prepares,
        InboxEntry.@Nullable Decision decision) {
    static Work preparing(Branch branch) {
        return new Work(List.of(), List.of(), List.of(branch), null);
    }

    static Work deciding(Branch branch, boolean commit) {
        return new Work(List.of(), List.of(), List.of(), new InboxEntry.Decision(branch, commit, false));
    }

    Work afterRollingBack(Branch branch) {
        return new Work(sends, receives, prepares, new InboxEntry.Decision(branch, false, false));
    }

    Change forMaster() {
        Change own = Change.of(sends, receives).withPrepares(prepares);
        if (decision == null) {
            return own;
        }
        return Change.merge(List.of(
                decision.committed() ? Change.commit(decision.branch()) : Change.rollback(decision.branch()), own));
    }

    /** For work that has received nothing. */
    InboxChange forInbox() {
        return forInbox(List.of());
    }

    /** @param grants those of the messages that the work has received */
    InboxChange forInbox(List<Long> grants) {
        List<InboxEntry> entries = new ArrayList<>(InboxEntry.Send.inParts(sends));
        if (!receives.isEmpty()) {
            // The first row, since it has the messages to queues, and one of those may replace a message that was
            // received.
            List<Change.Add> first =
                    entries.isEmpty() ? List.of() : entries.remove(0).carried();
            entries.add(0, new InboxEntry.Send(first, grants));
        } else if (!grants.isEmpty()) {
            entries.add(new InboxEntry.Prepared(prepares.get(0).id(), grants));
        }
        InboxChange own = new InboxChange(
                entries,
                prepares.stream().map(Branch::withoutNonPersistentConsumed).toList());
        return decision == null ? own : InboxChange.merge(List.of(InboxChange.of(decision), own));
    }
}
