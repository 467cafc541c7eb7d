package io.holdfast.internal.node;

import io.holdfast.internal.dispatch.DispatchQueue;
import io.holdfast.internal.message.DeliveryAttempt;
import io.holdfast.internal.message.DeliveryFailure;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.request.ConsumerReport;
import io.holdfast.internal.work.Futures;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What a transaction keeps of a Delivery: no body, which may be large, and the way to give the message back. */
public sealed interface Receipt {
    Broker broker();

    /** Bears the count that includes this attempt. */
    StoredMessage message();

    DeliveryAttempt attempt();

    /** A message from this node's own queue. Only the epoch that delivered the message can commit its receipt. */
    record Local(
            LocalMaster master,
            DispatchQueue queue,
            @Override StoredMessage message,
            @Override DeliveryAttempt attempt) implements Receipt {
        Local(LocalMaster master, DispatchQueue queue, StoredMessage message) {
            this(master, queue, message, new DeliveryAttempt());
        }

        @Override
        public Broker broker() {
            return master.broker();
        }
    }

    /** A message that this node has under a grant, which outlives the epoch. A claim has the consumer 0. */
    record Granted(
            @Override Broker broker,
            long consumer,
            long grant,
            @Override StoredMessage message,
            @Override DeliveryAttempt attempt)
            implements Receipt {
        Granted(Broker broker, long consumer, long grant, StoredMessage message) {
            this(broker, consumer, grant, message, new DeliveryAttempt());
        }
    }

    /** For an attempt that is being rolled back now. Returns null on a full heap, since the message must go back all the same. */
    default @Nullable DeliveryFailure failure() {
        try {
            return new DeliveryFailure(
                    broker().nodeName(),
                    broker().clock().currentTimeMillis(),
                    attempt().thrown());
        } catch (OutOfMemoryError e) {
            return null;
        }
    }

    /**
     * For an Error, such as a full heap, that may have left the message with nobody, or unseen in a transaction. No
     * transaction can consume the receipt from now on, and the message comes again. This method takes no heap.
     */
    default void forfeit() {
        if (!attempt().forfeit()) {
            return;
        }
        if (this instanceof Local local) {
            local.master().epoch().state().markBroken();
        } else {
            broker().remote().forfeit((Granted) this);
        }
    }

    @SuppressWarnings("ForEachIterable") // An iterator takes heap.
    static void forfeit(List<Receipt> receipts) {
        for (int i = 0; i < receipts.size(); i++) {
            receipts.get(i).forfeit();
        }
    }

    /** Gives one store's messages back together, so that they come out again in their order. The attempts count. */
    static void putBackFailed(List<Receipt> receipts) {
        try {
            if (receipts.stream().noneMatch(receipt -> receipt.attempt().defer(() -> putBackFailed(receipts)))) {
                putBackNow(receipts);
                receipts.forEach(receipt -> receipt.attempt().markPutBack());
            }
        } catch (Error e) {
            forfeit(receipts);
            throw e;
        }
    }

    private static void putBackNow(List<Receipt> receipts) {
        Map<DispatchQueue, List<DispatchQueue.RolledBack>> byQueue = new LinkedHashMap<>();
        List<Granted> granted = new ArrayList<>(0);
        for (Receipt receipt : receipts) {
            if (receipt instanceof Local local) {
                byQueue.computeIfAbsent(local.queue(), queue -> new ArrayList<>())
                        .add(new DispatchQueue.RolledBack(local.message(), local.failure()));
            } else {
                granted.add((Granted) receipt);
            }
        }
        if (!granted.isEmpty()) {
            granted.get(0).broker().remote().giveBack(granted, ConsumerReport.Outcome.FAILED, "");
        }
        byQueue.forEach(DispatchQueue::rolledBack);
    }

    /** Replaces each receipt from this master's own queues by one under a grant. The result completes once the grants are written. */
    static CompletableFuture<Void> obtainGrants(List<Receipt> receipts) {
        List<CompletableFuture<Void>> granting = new ArrayList<>(0);
        receipts.replaceAll(receipt -> receipt instanceof Local local
                ? local.broker().remote().borrow(local, local.message(), granting)
                : receipt);
        return Futures.all(granting.stream()).exceptionally(failure -> {
            throw new StoreException(
                    StoreException.Kind.NOT_MASTER, StoreException.of(failure).getMessage(), failure);
        });
    }
}
