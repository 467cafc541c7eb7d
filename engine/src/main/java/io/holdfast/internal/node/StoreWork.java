package io.holdfast.internal.node;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.MessageRef;
import io.holdfast.internal.model.MultiStoreTransaction;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.work.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What one store gets of a transaction. The work is written once or undone once, and a write that fails undoes it. */
public final class StoreWork {
    private final Broker broker;
    private final List<Change.Add> sends = new ArrayList<>();
    private final List<Receipt> receipts = new ArrayList<>();
    private volatile @Nullable Branch intent;
    private @Nullable Set<DestinationName> postedTo;

    public StoreWork(Broker broker) {
        this.broker = broker;
    }

    public Broker broker() {
        return broker;
    }

    public void send(Change.Add add) {
        sends.add(add);
    }

    public void receive(Receipt receipt) {
        receipts.add(receipt);
    }

    public boolean hasReceived() {
        return !receipts.isEmpty();
    }

    public CompletableFuture<Void> commit() {
        return write(committing(List.of()));
    }

    /** The first step of a transaction on several stores, in the store that decides. A failure undoes nothing. */
    public CompletableFuture<Void> recordIntent(MultiStoreTransaction multiStore) {
        Branch branch = stepOf(multiStore, MultiStoreTransaction.Step.INTENT);
        intent = branch;
        return broker.write(Work.preparing(branch));
    }

    /** Commits the work together with the commit record, unless recovery has rolled the intent back. */
    public CompletableFuture<Void> decide(MultiStoreTransaction multiStore) {
        Branch commitRecord = stepOf(multiStore, MultiStoreTransaction.Step.COMMIT_RECORD);
        return write(committing(List.of(commitRecord)).afterRollingBack(requireNonNull(intent)));
    }

    /** Records a Branch, which from then on is the Store's. On several stores, the Xid's Branch replaces the intent. */
    public CompletableFuture<Void> prepare(BranchId id, @Nullable MultiStoreTransaction multiStore) {
        List<Branch.Consumed> consumed = receipts.stream()
                .map(receipt -> new Branch.Consumed(
                        receipt.message().ref(), receipt.message().deliveryCount()))
                .toList();
        long now = broker.clock().currentTimeMillis();
        Work work = Work.preparing(
                new Branch(id, broker.nodeName(), now, sends, consumed, Branch.State.PREPARED, multiStore));
        return write(
                multiStore != null && id.equals(multiStore.xid())
                        ? work.afterRollingBack(requireNonNull(intent))
                        : work);
    }

    private Work committing(List<Branch> prepares) {
        List<MessageRef> refs = new ArrayList<>(receipts.size());
        receipts.forEach(receipt -> refs.add(receipt.message().ref()));
        return new Work(sends, refs, prepares, null);
    }

    private Branch stepOf(MultiStoreTransaction multiStore, MultiStoreTransaction.Step step) {
        return multiStore.branch(step, broker.nodeName(), broker.clock().currentTimeMillis());
    }

    private CompletableFuture<Void> write(Work work) {
        CompletableFuture<Void> result;
        try {
            result = receipts.isEmpty() ? broker.write(work) : writeWithReceipts(work);
        } catch (StoreException e) {
            result = CompletableFuture.failedFuture(e);
        }
        return Futures.onFailure(result, this::undo);
    }

    /** Without a grant, only the epoch that delivered a message can commit its receipt. */
    private CompletableFuture<Void> writeWithReceipts(Work work) {
        refuseIfForfeited();
        LocalMaster master = null;
        for (Receipt receipt : receipts) {
            if (!(receipt instanceof Receipt.Local local)) {
                return postWithGrants(work);
            }
            if (master != null && !master.equals(local.master())) {
                throw leaseChangedHands();
            }
            master = local.master();
        }
        return requireNonNull(master).epoch().send(work.forMaster());
    }

    private void refuseIfForfeited() {
        for (Receipt receipt : receipts) {
            if (receipt.attempt().isForfeited()) {
                throw new StoreException(
                        StoreException.Kind.NOT_MASTER, "An error, such as a full heap, has cut a delivery short");
            }
        }
    }

    static StoreException leaseChangedHands() {
        return new StoreException(
                StoreException.Kind.NOT_MASTER, "The lease changed hands between two receives of this transaction");
    }

    /** If this node has become master in the middle of the transaction, its later receives get grants too. */
    private CompletableFuture<Void> postWithGrants(Work work) {
        CompletableFuture<Void> granted = obtainGrants();
        List<Long> grants = grants();
        return granted.thenCompose(all -> broker.post(work.forInbox(grants))).handle((posted, failure) -> {
            if (failure != null) {
                throw asLoss(StoreException.of(failure));
            }
            broker.remote().settled(grants);
            broker.master().ifPresent(master -> master.epoch().expectInboxRow());
            return null;
        });
    }

    /** Puts what has come from this master's own queues under grants. */
    public CompletableFuture<Void> obtainGrants() {
        return Receipt.obtainGrants(receipts);
    }

    private List<Long> grants() {
        return receipts.stream()
                .map(receipt -> ((Receipt.Granted) receipt).grant())
                .toList();
    }

    /** Writes the work in the application's transaction, once {@link #obtainGrants} has ended. {@link #endedWithin} must follow, after a failure too. */
    public void writeWithin(Object transaction) {
        refuseIfForfeited();
        InboxChange change = committing(List.of()).forInbox(grants());
        Set<DestinationName> destinations =
                sends.stream().map(Change.Add::destination).collect(Collectors.toSet());
        // The transaction may go on for long, and the database has the bodies now.
        sends.clear();
        broker.recentEntries().opened(destinations);
        postedTo = destinations;
        broker.postWithin(transaction, change);
    }

    /** A transaction that is not known to have committed gives its messages back. If it did commit, their grants say so. */
    public void endedWithin(boolean committed) {
        if (committed) {
            broker.remote().settled(grants());
        } else {
            undo();
        }
        if (postedTo != null) {
            broker.recentEntries().closed(postedTo);
            broker.expectInboxRow();
        }
    }

    /** A node that has lost a message is told so as a master is that has lost the lease. */
    private static StoreException asLoss(StoreException failure) {
        return failure.kind() == StoreException.Kind.CONFLICT
                ? new StoreException(
                        StoreException.Kind.NOT_MASTER,
                        failure.getMessage() + ", since this node was silent for too long",
                        failure)
                : failure;
    }

    /** Puts back what was received. */
    public void undo() {
        Receipt.putBackFailed(receipts);
        sends.forEach(add -> broker.bodies().abandon(add.envelope().body()));
    }
}
