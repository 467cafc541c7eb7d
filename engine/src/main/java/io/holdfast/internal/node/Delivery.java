package io.holdfast.internal.node;

import io.holdfast.internal.dispatch.RedeliveryPolicy;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.request.ConsumerReport;
import io.holdfast.internal.work.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A message in a consumer's hands. A Delivery ends in exactly one of the ways below. */
public final class Delivery {
    private volatile Receipt receipt;
    private final StoredMessage message;
    private final Bytes body;

    Delivery(Receipt receipt, StoredMessage message, Bytes body) {
        this.receipt = receipt;
        this.message = message;
        this.body = body;
    }

    public StoredMessage stored() {
        return message;
    }

    public Bytes headers() {
        return message.envelope().headers();
    }

    public Bytes body() {
        return body;
    }

    /** Returns 1 for a first delivery. */
    public int count() {
        return receipt.message().deliveryCount();
    }

    /** For a message that the application has not seen, so this attempt does not count. */
    public void putBackUnseen() {
        try {
            if (receipt instanceof Receipt.Local local) {
                local.queue().undeliver(message);
            } else {
                giveBack(ConsumerReport.Outcome.UNSEEN, "");
            }
            receipt.attempt().markPutBack();
        } catch (Error e) {
            receipt.forfeit();
            throw e;
        }
    }

    /** Says whether the message may still be shown to the application, which a long pause since its dispatch can change. */
    public boolean isCurrent() {
        return receipt instanceof Receipt.Local local
                ? local.master().epoch().state().isWithinLease()
                : receipt.broker().heartbeat().isWithinTerm();
    }

    /** For a failure before the application saw the message. The attempt counts, as the message may be the cause. */
    public void putBackFailed() {
        Receipt.putBackFailed(List.of(receipt));
    }

    /** Returns false if the message is in the dead-letter queue already, and so has nowhere to go. */
    public boolean setAside(String reason) {
        if (receipt instanceof Receipt.Local local) {
            return local.queue().setAside(message, reason);
        }
        giveBack(ConsumerReport.Outcome.UNREADABLE, reason);
        return !RedeliveryPolicy.of(receipt.broker().settings(), message.destination())
                .isDeadLetterQueue();
    }

    private void giveBack(ConsumerReport.Outcome outcome, String reason) {
        receipt.broker().remote().giveBack(List.of((Receipt.Granted) receipt), outcome, reason);
    }

    /**
     * Puts a delivery of the master's own under a grant, so that a transaction other than the master's Batch can consume it.
     * After a failure the caller still has the Delivery.
     */
    public CompletableFuture<Void> obtainGrant() {
        List<CompletableFuture<Void>> writes = new ArrayList<>(1);
        if (receipt instanceof Receipt.Local local) {
            receipt = local.broker().remote().borrow(local, message, writes);
        }
        return Futures.all(writes.stream());
    }

    public Receipt receipt() {
        return receipt;
    }
}
