package io.holdfast.internal.journal;

import io.holdfast.internal.journal.MessageRows.State;
import io.holdfast.internal.log.Draft;
import io.holdfast.internal.model.Batch;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.MessageRef;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.store.Lease;

/** Works out what a Batch does to the tables, or refuses it. An instance serves one commit. */
record BatchPlan(Draft draft, Destinations destinations, boolean hasDatabase, long inDatabaseUpTo) {

    private static final String NOT_FREE = "A message that is being consumed is gone, or held by another branch";

    static BatchPlan alone(Draft draft) {
        return new BatchPlan(draft, new Destinations(draft), false, 0);
    }

    /** A message that the journal lacks counts as in the database if its sequence is at most lastSequenceCopied. */
    static BatchPlan beforeDatabase(Draft draft, long lastSequenceCopied) {
        return new BatchPlan(draft, new Destinations(draft), true, lastSequenceCopied);
    }

    boolean apply(Lease lease, Batch batch, long now) {
        Fence.advance(draft, lease, batch);
        Change change = batch.change();
        change.deliveries().horizons().forEach(destinations::move);
        change.deliveries().counts().forEach(this::count);
        change.branches().prepares().forEach(branch -> BranchRows.insert(draft, branch));
        for (InboxRow row : change.inbox().drained()) {
            Bytes key = JournalInbox.keyOf(row.writer(), row.number());
            expect(draft.delete(key) != null, "An inbox row that is being drained is gone");
        }
        change.inbox()
                .deferred()
                .forEach(row -> draft.put(JournalInbox.keyOf(row.writer(), row.number()), Bytes.EMPTY, row.content()));
        change.branches().settlements().forEach(this::settle);
        change.deliveries().removes().forEach(ref -> expect(remove(keyOf(ref), ref), NOT_FREE));
        batch.added().forEach(message -> MessageRows.put(draft, keyOf(message.ref()), message));
        // After the adds, since a restored Branch holds some of the added messages.
        change.branches().prepares().forEach(this::hold);
        change.records().dedupKeys().forEach(key -> DedupRows.insert(draft, key, now));
        change.records().subscriptions().forEach(subscription -> SubscriptionRows.record(draft, subscription));
        change.records().deletedDestinations().forEach(destinations::delete);
        BodyRows.countReferences(draft, change, hasDatabase);
        return true;
    }

    private Bytes keyOf(MessageRef ref) {
        return MessageRows.keyOf(destinations.numberOf(ref.destination()), ref.lane(), ref.sequence());
    }

    private boolean exists(Bytes key) {
        return draft.note(key) != null
                || (MessageRows.sequenceIn(key) <= inDatabaseUpTo && draft.note(Table.GONE.keyLike(key)) == null);
    }

    private State stateOf(Bytes key) {
        return State.decode(draft.note(Table.STATE.keyLike(key)));
    }

    private void set(Bytes key, State state) {
        draft.put(Table.STATE.keyLike(key), state.encode());
    }

    private void count(Change.Count count) {
        Bytes key = keyOf(count.ref());
        if (exists(key)) {
            set(key, new State(count.deliveryCount(), stateOf(key).holder()));
        }
    }

    private void hold(Branch branch) {
        String holder = branch.id().toString();
        for (Branch.Consumed consumed : branch.consumed()) {
            Bytes key = keyOf(consumed.ref());
            expect(exists(key) && !stateOf(key).isHeld(), NOT_FREE);
            set(key, new State(stateOf(key).deliveryCount(), holder));
        }
    }

    private void settle(Change.Settlement settlement) {
        Branch branch = settlement.branch();
        if (!settlement.decided()) {
            BranchRows.end(draft, branch);
        }
        String holder = branch.id().toString();
        for (Branch.Consumed consumed : branch.consumed()) {
            Bytes key = keyOf(consumed.ref());
            State state = stateOf(key);
            if (settlement.removesOrphan() ? !state.isHeld() : !state.holder().equals(holder)) {
                // A decision stands, whatever has become of its messages since.
                expect(settlement.decided(), "A message is not held by the branch that is being settled");
            } else if (settlement.committed()) {
                remove(key, consumed.ref());
            } else {
                set(key, new State(consumed.deliveryCount(), ""));
            }
        }
    }

    /** Returns whether the message was there and not held. Asking beforehand would double the reads of the index. */
    private boolean remove(Bytes key, MessageRef ref) {
        boolean free = !State.decode(draft.delete(Table.STATE.keyLike(key))).isHeld();
        if (draft.delete(key) == null) {
            free &= exists(key);
            draft.put(Table.GONE.keyLike(key), JournaledReads.noteOfGone(ref));
        }
        return free;
    }

    private static void expect(boolean condition, String otherwise) {
        if (!condition) {
            throw new StoreException(StoreException.Kind.CONFLICT, otherwise);
        }
    }
}
