package io.holdfast.internal.client;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.Delivery;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.node.Work;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.xa.Transaction;
import io.holdfast.internal.xa.Transactions;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicReference;

/** Outside a transaction: each send commits by itself, and receipts commit when they are acknowledged. */
final class AcknowledgedMode implements SessionMode {
    /** Bounds the messages that a crash makes a DUPS_OK session see twice. */
    private static final int MOST_UNCONFIRMED = 64;

    private final Node node;
    private final int code;
    private final AtomicReference<Transaction> unacknowledged;
    private final BlockingQueue<CompletableFuture<Void>> unconfirmed = new LinkedBlockingQueue<>();

    AcknowledgedMode(Node node, int code) {
        this.node = node;
        this.code = code;
        this.unacknowledged = new AtomicReference<>(Transactions.begin(node));
    }

    @Override
    public int code() {
        return code;
    }

    @Override
    public boolean isAutomatic() {
        return code != Session.CLIENT_ACKNOWLEDGE;
    }

    @Override
    public void checkTransactionSize() {}

    @Override
    public void send(Change.Add add) throws JMSException {
        within(alone -> alone.send(add));
    }

    @Override
    public <T> T within(Work<T> work) throws JMSException {
        Transaction alone = Transactions.begin(node);
        try {
            T result = work.in(alone);
            Transactions.commit(node, alone);
            return result;
        } finally {
            alone.rollback();
        }
    }

    @Override
    public void receive(Delivery delivery) throws JMSException {
        Transaction left = requireNonNull(unacknowledged.get());
        if (isAutomatic() && left.hasReceived() && left.hasForfeited()) {
            // What an Error has left behind would fail this message's acknowledgement.
            recover();
        }
        // Another thread may be acknowledging, in which case the delivery joins the next transaction.
        for (boolean taken = false; !taken; ) {
            Transaction run = requireNonNull(unacknowledged.get());
            if (run.isFull()) {
                throw JmsErrors.full(node.transactionBudget());
            }
            taken = run.receive(delivery);
        }
    }

    private Transaction endRun() {
        return requireNonNull(unacknowledged.getAndSet(Transactions.begin(node)));
    }

    @Override
    public void processed() {
        if (code == Session.DUPS_OK_ACKNOWLEDGE) {
            acknowledgeLazily();
        } else if (isAutomatic()) {
            Transactions.commit(node, endRun());
        }
    }

    private void acknowledgeLazily() {
        unconfirmed.add(endRun().commit());
        awaitAllBut(MOST_UNCONFIRMED);
    }

    /** A message whose acknowledgement has failed comes again, as the mode allows. */
    private void awaitAllBut(int most) {
        for (CompletableFuture<Void> oldest; unconfirmed.size() > most && (oldest = unconfirmed.poll()) != null; ) {
            try {
                node.awaitWrite(oldest);
            } catch (StoreException e) {
                Background.report("Acknowledging a message", e);
                if (e.kind() == StoreException.Kind.OUTCOME_UNKNOWN) {
                    // The store is not answering, and the rest would each take as long.
                    return;
                }
            }
        }
    }

    @Override
    public void processingFailed() {
        if (isAutomatic()) {
            recover();
        }
    }

    @Override
    public void acknowledge() throws JMSException {
        try {
            if (!isAutomatic()) {
                Transactions.commit(node, endRun());
            }
        } catch (StoreException e) {
            throw JmsErrors.of(e);
        }
    }

    @Override
    public void commit() throws JMSException {
        throw JmsErrors.illegalState("The session is not transacted, so there is nothing to commit");
    }

    @Override
    public void rollback() throws JMSException {
        throw JmsErrors.illegalState("The session is not transacted, so there is nothing to roll back");
    }

    @Override
    public void recover() {
        endRun().rollback();
    }

    @Override
    public void close() {
        recover();
        awaitAllBut(0);
    }
}
