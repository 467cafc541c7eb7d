package io.holdfast.internal.xa;

import io.holdfast.internal.memory.TransactionBudget;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.node.Broker;
import io.holdfast.internal.node.Brokers;
import io.holdfast.internal.node.Delivery;
import io.holdfast.internal.node.Receipt;
import io.holdfast.internal.node.StoreWork;
import io.holdfast.internal.work.Background;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sends and receipts that take effect together. A Transaction is used once, and may be shared between threads. */
public final class Transaction {
    private final Brokers brokers;
    private final TransactionBudget budget;
    private List<Change.Add> adds = new ArrayList<>();
    private List<Receipt> receipts = new ArrayList<>();
    private Set<String> deleted = new HashSet<>();
    private int sentEarly;
    private long sentBytes;
    private long receivedBytes;
    private boolean ended;

    public Transaction(Brokers brokers, TransactionBudget budget) {
        this.budget = budget;
        this.brokers = brokers;
    }

    public synchronized boolean isFull() {
        return budget.isFull(sentEarly + adds.size() + receipts.size(), sentBytes, receivedBytes);
    }

    /** Says whether there is no room to keep that message's body until the commit. */
    public synchronized boolean mustStage(Change.Add add) {
        return budget.mustStage(add, sentBytes, receivedBytes);
    }

    private synchronized void countSent(long bytes) {
        sentBytes += bytes;
        budget.add(bytes);
    }

    private synchronized void releaseBudget() {
        countSent(-sentBytes);
    }

    /** Returns the sends whose bodies must be staged before the transaction is written. */
    public synchronized List<Change.Add> unstaged(long mostCarriedBytes) {
        return ended || sentBytes <= mostCarriedBytes
                ? List.of()
                : adds.stream().filter(Change.Add::needsStaging).toList();
    }

    public synchronized boolean isEmpty() {
        return adds.isEmpty() && receipts.isEmpty();
    }

    /** Returns false, and drops the message, if the transaction has ended. The destination's store must have been found. */
    public synchronized boolean send(Change.Add add) {
        if (ended) {
            homeOf(add).bodies().abandon(add.envelope().body());
            return false;
        }
        countSent(add.envelope().weight());
        return adds.add(add);
    }

    /** Returns false if the transaction has ended; the caller still has the Delivery then. */
    public synchronized boolean receive(Delivery delivery) {
        if (ended) {
            return false;
        }
        Receipt receipt = delivery.receipt();
        receivedBytes += receipt.message().envelope().weight();
        return receipts.add(receipt);
    }

    /** Returns what the transaction is about to put in a queue under that message id. */
    public synchronized Optional<Change.Add> findSent(String messageId) {
        return adds.stream()
                .filter(add -> !add.destination().isTopic()
                        && add.envelope().messageId().equals(messageId))
                .findFirst();
    }

    /** Puts another message, or none, in place of a sent message. Returns false if the transaction has ended. */
    public synchronized boolean amend(Change.Add sent, Change.@Nullable Add other) {
        if (ended) {
            return false;
        }
        int index = adds.indexOf(sent);
        adds.remove(index);
        countSent(-sent.envelope().weight());
        homeOf(sent).bodies().abandon(sent.envelope().body());
        if (other != null) {
            adds.add(index, other);
            countSent(other.envelope().weight());
        }
        return true;
    }

    /** Like {@link #receive}, for a message that was claimed by its id. */
    public synchronized boolean delete(Delivery claim) {
        deleted.add(claim.stored().envelope().messageId());
        return receive(claim);
    }

    public synchronized boolean hasDeleted(String messageId) {
        return deleted.contains(messageId);
    }

    public synchronized boolean hasReceived() {
        return !receipts.isEmpty();
    }

    public synchronized boolean hasForfeited() {
        return receipts.stream().anyMatch(receipt -> receipt.attempt().isForfeited());
    }

    /** Lists the stores that the transaction only sends to, and that this node is not master of. */
    public synchronized List<Broker> storesToPostTo() {
        return adds.isEmpty()
                        || adds.stream().allMatch(add -> homeOf(add).master().isPresent())
                ? List.of()
                : parts().stream()
                        .filter(part -> !part.hasReceived())
                        .map(StoreWork::broker)
                        .filter(broker -> broker.master().isEmpty())
                        .toList();
    }

    /** Commits in one phase, on any node unless the transaction has received. On any failure what was received goes back. */
    public CompletableFuture<Void> commit() {
        return end(parts -> parts.isEmpty() ? CompletableFuture.completedFuture(null) : brokers.commit(parts));
    }

    /** Like {@link #commit}, but records a Branch, which from then on is the Store's. The transaction must not be empty. */
    public CompletableFuture<Void> prepare(BranchId id) {
        return end(parts -> brokers.prepare(parts, id));
    }

    /** Puts what has come from this master's own queues under grants, as {@link StoreWork#obtainGrants} would later. */
    public synchronized CompletableFuture<Void> obtainGrants() {
        return Receipt.obtainGrants(receipts);
    }

    /** Ends the transaction, and leaves its work for the caller to write or undo. */
    List<StoreWork> handOver() {
        List<StoreWork> parts = takeParts();
        releaseBudget();
        return parts;
    }

    /** Leaves the new messages so far for the caller to write. A message that replaces another stays with the receipts. */
    synchronized List<StoreWork> handOverSends() {
        Map<Broker, StoreWork> parts = new LinkedHashMap<>(4);
        for (Change.Add add : adds) {
            if (add.sequence() == 0) {
                parts.computeIfAbsent(homeOf(add), StoreWork::new).send(add);
                countSent(-add.envelope().weight());
                sentEarly++;
            }
        }
        adds.removeIf(add -> add.sequence() == 0);
        return List.copyOf(parts.values());
    }

    /** Does nothing if the transaction has ended already. */
    public void rollback() {
        List<StoreWork> parts;
        List<Receipt> received;
        synchronized (this) {
            if (ended) {
                return;
            }
            received = receipts;
            parts = takeParts();
            releaseBudget();
        }
        try {
            parts.forEach(StoreWork::undo);
        } catch (Error e) {
            Receipt.forfeit(received);
            throw e;
        }
    }

    /** For an Error after which nobody may end the transaction. See {@link Receipt#forfeit}. */
    synchronized void forfeit() {
        Receipt.forfeit(receipts);
    }

    private CompletableFuture<Void> end(Function<List<StoreWork>, CompletableFuture<Void>> write) {
        List<StoreWork> parts;
        List<Receipt> received;
        synchronized (this) {
            received = receipts;
            parts = takeParts();
        }
        try {
            CompletableFuture<Void> written = write.apply(parts);
            Background.whenDone(written, (none, failure) -> releaseBudget());
            return written;
        } catch (RuntimeException e) {
            releaseBudget();
            throw e;
        } catch (Error e) {
            Receipt.forfeit(received);
            releaseBudget();
            throw e;
        }
    }

    /** Ends the transaction and lets go of its messages, since a pooled XAResource may refer to it for long. */
    private synchronized List<StoreWork> takeParts() {
        if (ended) {
            throw new IllegalStateException("The transaction has ended already");
        }
        ended = true;
        try {
            List<StoreWork> parts = parts();
            adds = new ArrayList<>();
            deleted = new HashSet<>();
            receipts = new ArrayList<>();
            receivedBytes = 0;
            return parts;
        } catch (Error e) {
            forfeit();
            throw e;
        }
    }

    private Broker homeOf(Change.Add add) {
        return brokers.knownHomeOf(add.destination()).orElseThrow();
    }

    private List<StoreWork> parts() {
        Map<Broker, StoreWork> parts = new LinkedHashMap<>(4);
        receipts.forEach(receipt ->
                parts.computeIfAbsent(receipt.broker(), StoreWork::new).receive(receipt));
        adds.forEach(add -> parts.computeIfAbsent(homeOf(add), StoreWork::new).send(add));
        return List.copyOf(parts.values());
    }
}
