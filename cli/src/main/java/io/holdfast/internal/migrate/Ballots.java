package io.holdfast.internal.migrate;

import io.holdfast.internal.admin.StoreAdmin;
import io.holdfast.internal.store.Branch;
import io.holdfast.internal.store.BranchId;
import io.holdfast.internal.store.BranchSummary;
import io.holdfast.internal.store.Bytes;
import io.holdfast.internal.store.Change;
import io.holdfast.internal.store.Post;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.UUID;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/**
 * Makes a transaction at the source and a send to the store one. An empty Branch with the same Xid is prepared here
 * first. Once the source has prepared, that Branch is committed together with the send, and stays on record until the
 * source has committed too. So whoever finds a branch at the source can tell which way it must go.
 */
final class Ballots {
    private final StoreAdmin target;
    private final Store store;
    private final String storePart;
    private final Bytes sourcePart;

    Ballots(StoreAdmin target, String sourceUrl) {
        this.target = target;
        this.store = target.store();
        this.storePart = store.open().idText().replace("-", "");
        this.sourcePart =
                Bytes.utf8(Bytes.utf8(sourceUrl.replaceFirst("\\?.*", "")).digest());
    }

    /** Comes before the source's branch starts: Artemis keeps one that is not prepared too, and does not list it. */
    Branch open() {
        BranchId xid = new BranchId(
                BranchId.MIGRATION_FORMAT,
                Bytes.utf8(storePart + UUID.randomUUID().toString().replace("-", "")),
                sourcePart);
        Branch ballot = new Branch(xid, "migrate", System.currentTimeMillis(), List.of(), List.of());
        target.master().post(Change.prepare(ballot));
        return ballot;
    }

    /** For a branch that has ended at the source. If this fails, {@link #recover} finishes the work. */
    void commit(XAResource source, Branch ballot, List<Change.Add> adds) throws XAException {
        source.prepare(ballot.id());
        target.master()
                .post(Change.merge(List.of(
                        Change.posting(new Post.Decision(ballot, true, true)), Change.posting(new Post.Send(adds)))));
        settle(source, ballot.id(), true);
        store.forget(ballot.id());
    }

    /** Finishes a branch the way that its ballot says, which is back unless it has been committed. */
    void finish(XAResource source, BranchId xid) throws XAException {
        settle(source, xid, isCommittedOrEnded(xid));
        store.forget(xid);
    }

    /** Finishes what earlier runs have left. */
    void recover(XAResource source) throws XAException {
        // These first: one that is committed by now, and that the source then does not list, is committed there too.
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
        for (BranchSummary ballot : earlier) {
            if (ballot.state() == Branch.State.HEURISTIC_COMMIT) {
                store.forget(ballot.id());
            } else if (store.branch(ballot.id()).isPresent()) {
                finish(source, ballot.id());
            }
        }
    }

    /** Rolls the ballot back unless it has been committed, so that the answer stays true though its run is alive. */
    private boolean isCommittedOrEnded(BranchId xid) {
        try {
            store.branch(xid)
                    .filter(ballot -> ballot.state() == Branch.State.PREPARED)
                    .ifPresent(ballot -> target.master().post(Change.posting(new Post.Decision(ballot, false, true))));
        } catch (StoreException e) {
            if (e.kind() != Kind.REJECTED) {
                throw e;
            }
        }
        return store.branch(xid)
                .filter(ballot -> ballot.state() == Branch.State.HEURISTIC_COMMIT)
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
