package io.holdfast.internal.xa;

import io.holdfast.internal.memory.TransactionBudget;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.Delivery;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.node.StoreWork;
import io.holdfast.internal.work.Background;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The messaging work of one {@link HostTransaction}. The work is written through that transaction's connection, and so
 * commits with the application's rows. The host calls {@link #beforeCommit} and {@link #ended}.
 */
public final class JoinedTransaction {
    private final Node node;
    private final HostTransaction host;
    private final List<StoreWork> written = new ArrayList<>();

    /** The work before each savepoint, as far as it has not been written. */
    private final List<Transaction> sealed = new ArrayList<>();

    /** Sends from before this savepoint were written after it, so a rollback to it, or to a later one, may undo too much. */
    private int firstSpoiled = Integer.MAX_VALUE;

    /** The work that has not been written yet. */
    private Transaction pending;

    private @Nullable StoreException failure;
    private boolean committing;
    private boolean received;
    private boolean ended;

    public JoinedTransaction(Node node, HostTransaction host) {
        this.node = node;
        this.host = host;
        this.pending = Transactions.begin(node);
    }

    /** Takes over what a session has received before the host's transaction began. Must come before any other work. */
    public synchronized void adopt(Transaction begun) {
        pending.rollback();
        pending = begun;
        received = begun.hasReceived();
    }

    /** Follows a savepoint of the host's, and returns a mark for {@link #rollBackTo}. */
    public synchronized int savepoint() {
        if (sealed.size() >= TransactionBudget.MAX_MESSAGES) {
            fail(StoreException.rejected("A transaction can send or receive between at most "
                    + TransactionBudget.MAX_MESSAGES + " savepoints"));
        } else if (!pending.isEmpty()) {
            sealed.add(pending);
            pending = Transactions.begin(node);
        }
        return sealed.size();
    }

    /** Writes the sends so far, to free their memory. Doing this before a savepoint keeps that savepoint usable. */
    public synchronized void writeSends() {
        List<StoreWork> parts = new ArrayList<>();
        for (int i = 0; i < sealed.size(); i++) {
            if (parts.addAll(sealed.get(i).handOverSends())) {
                firstSpoiled = Math.min(firstSpoiled, i + 1);
            }
        }
        parts.addAll(pending.handOverSends());
        if (!parts.isEmpty()) {
            write(() -> parts);
        }
    }

    /** Undoes the work since the mark. The database has undone what was written since. */
    public synchronized void rollBackTo(int savepoint) {
        if (savepoint >= firstSpoiled) {
            fail(
                    StoreException.rejected(
                            "A rollback to a savepoint has undone messages from before that savepoint. Use nested transactions throughout"));
            return;
        }
        pending.rollback();
        pending = Transactions.begin(node);
        while (sealed.size() > savepoint) {
            sealed.remove(sealed.size() - 1).rollback();
        }
    }

    /** Whoever adds to this work must then call {@link #changed}. */
    public synchronized Transaction pending() {
        return pending;
    }

    public synchronized boolean hasReceived() {
        return received;
    }

    /** Returns false if the transaction has ended. Sends that do not fit in memory are written at once. */
    public synchronized boolean send(Change.Add add) {
        boolean full = pending.mustStage(add);
        boolean taken = pending.send(add);
        if (taken && full && !committing) {
            writeSends();
        }
        changed();
        return taken;
    }

    /**
     * Waits for the message's grant, since a snapshot that the application takes later must show that row. Unless this
     * returns true, the caller still has the Delivery.
     */
    public boolean receive(Delivery delivery) {
        node.awaitWrite(delivery.obtainGrant());
        synchronized (this) {
            boolean taken = pending.receive(delivery);
            received |= taken;
            try {
                changed();
            } catch (StoreException e) {
                // The Delivery is this transaction's now, and goes back with its rollback.
                Background.report("Consuming during a commit", e);
            }
            return taken;
        }
    }

    /** Work that comes after {@link #beforeCommit}, as from a JPA listener during the flush, is written at once. */
    public synchronized void changed() {
        if (committing && !pending.isEmpty()) {
            write(this::handOverAll);
        }
    }

    /** Throws {@link StoreException} if the transaction must roll back. */
    public synchronized void beforeCommit() {
        committing = true;
        if (failure != null) {
            throw failure;
        }
        while (!sealed.isEmpty()) {
            write(sealed.remove(0)::handOver);
        }
        changed();
    }

    /** Undoes the work that has not been written, and keeps the host's transaction from committing. Does nothing after its end. */
    public synchronized void fail(StoreException cause) {
        if (!ended && failure == null) {
            failure = cause;
            pending.rollback();
            host.setRollbackOnly();
        }
    }

    private List<StoreWork> handOverAll() {

        List<StoreWork> parts = pending.handOver();
        pending = Transactions.begin(node);
        return parts;
    }

    /** Does not wait for the node's role: after an outage, the node may need the very connection that this transaction holds. */
    private void write(Supplier<List<StoreWork>> work) {
        boolean whole = false;
        try {
            List<StoreWork> parts = work.get();
            written.addAll(parts);
            parts.forEach(part -> node.awaitWrite(part.obtainGrants()));
            host.withConnection(connection -> parts.forEach(part -> part.writeWithin(connection)));
            whole = true;
        } catch (StoreException e) {
            fail(e);
            throw e;
        } finally {
            if (!whole) {
                fail(StoreException.unavailable("The transaction's messages could not be written"));
            }
        }
    }

    /** Takes false for an unknown outcome too. */
    public synchronized void ended(boolean committed) {
        ended = true;
        written.forEach(part -> part.endedWithin(committed));
        written.clear();
        sealed.forEach(Transaction::rollback);
        sealed.clear();
        pending.rollback();
    }
}
