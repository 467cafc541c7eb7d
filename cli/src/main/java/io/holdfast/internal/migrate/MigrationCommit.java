package io.holdfast.internal.migrate;

import io.holdfast.internal.admin.StoreAdmin;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.BranchSummary;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.store.Store;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.UUID;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/**
 * Commits a transaction at the source and a send to the store atomically. First the intent, an empty Branch with the
 * same Xid, is prepared in the store. Once the source has prepared, the intent is committed together with the send, and
 * stays on record until the source has committed too. So the intent tells recovery how to settle a branch that it finds
 * at the source.
 */
final class MigrationCommit {
    private final StoreAdmin target;
    private final Store store;
    private final String storePart;
    private final Bytes sourcePart;

    MigrationCommit(StoreAdmin target, String sourceUrl) {
        this.target = target;
        this.store = target.store();
        this.storePart = store.open().idText().replace("-", "");
        this.sourcePart =
                Bytes.utf8(Bytes.utf8(sourceUrl.replaceFirst("\\?.*", "")).digest());
    }

    /** Records the intent before the source's branch starts: Artemis keeps unprepared branches, but does not list them. */
    Branch open() {
        Bytes globalId = Bytes.utf8(storePart + UUID.randomUUID().toString().replace("-", ""));
        BranchId xid = new BranchId(BranchId.MIGRATION_FORMAT, globalId, sourcePart);
        Branch intent = new Branch(xid, "migrate", System.currentTimeMillis(), List.of(), List.of());
        target.master().post(InboxChange.prepare(intent));
        return intent;
    }

    /** For a branch that has ended at the source. If this fails, {@link #recover} finishes the work. */
    void commit(XAResource source, Branch intent, List<Change.Add> adds) throws XAException {
        source.prepare(intent.id());
        InboxChange decision = InboxChange.of(new InboxEntry.Decision(intent, true, true));
        target.master().post(InboxChange.merge(List.of(decision, InboxChange.of(new InboxEntry.Send(adds)))));
        settle(source, intent.id(), true);
        store.forget(intent.id());
    }

    /** Commits the source's branch if the intent is committed, and otherwise rolls the branch back. */
    void finish(XAResource source, BranchId xid) throws XAException {
        settle(source, xid, isCommittedOrEnded(xid));
        store.forget(xid);
    }

    /** Finishes what earlier runs have left. */
    void recover(XAResource source) throws XAException {
        // List the intents first. If an intent is committed by now and the source then does not list its branch, the
        // source has committed too.
        List<BranchSummary> earlier = store.branches().stream()
                .filter(branch ->
                        branch.id().isOfMigration() && branch.id().qualifier().equals(sourcePart))
                .toList();
        for (Xid found : source.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN)) {
            BranchId xid = BranchId.of(found);
            if (xid.isOfMigration()
                    && new String(xid.globalId().array(), StandardCharsets.UTF_8).startsWith(storePart)) {
                finish(source, xid);
            }
        }
        for (BranchSummary intent : earlier) {
            if (intent.state() == Branch.State.HEURISTIC_COMMIT) {
                store.forget(intent.id());
            } else if (store.branch(intent.id()).isPresent()) {
                finish(source, intent.id());
            }
        }
    }

    /** Rolls back an undecided intent, so that the answer stays true even if the run that made the intent is alive. */
    private boolean isCommittedOrEnded(BranchId xid) {
        try {
            store.branch(xid)
                    .filter(intent -> intent.state() == Branch.State.PREPARED)
                    .ifPresent(intent ->
                            target.master().post(InboxChange.of(new InboxEntry.Decision(intent, false, true))));
        } catch (StoreException e) {
            e.rethrowUnless(Kind.REJECTED);
        }
        return store.branch(xid)
                .filter(intent -> intent.state() == Branch.State.HEURISTIC_COMMIT)
                .isPresent();
    }

    private static void settle(XAResource source, BranchId xid, boolean commit) throws XAException {
        try {
            if (commit) {
                source.commit(xid, false);
            } else {
                source.rollback(xid);
            }
        } catch (XAException e) {
            // Another run has come first.
            if (e.errorCode != XAException.XAER_NOTA) {
                throw e;
            }
        }
    }
}
