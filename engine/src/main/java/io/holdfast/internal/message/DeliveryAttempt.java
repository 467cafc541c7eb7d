package io.holdfast.internal.message;

import jakarta.jms.Message;
import org.jspecify.annotations.Nullable;

/** Joins one delivery to the exception that failed it, since a rollback does not know its cause. */
public final class DeliveryAttempt {
    private volatile @Nullable Thrown thrown;
    private volatile @Nullable Thread completing;
    private @Nullable Runnable afterwards;
    private volatile boolean putBack;
    private volatile boolean forfeited;
    private volatile @Nullable Runnable onForfeit;

    /** Ends a transaction, whose rollback may come before its exception. */
    public interface Completion<E extends Exception> {
        void run() throws E;
    }

    /** A message that Holdfast has not delivered gets an attempt that nothing reads. */
    public static DeliveryAttempt of(Message message) {
        DeliveryAttempt own = message instanceof HoldfastMessage delivered ? delivered.attempt() : null;
        return own == null ? new DeliveryAttempt() : own;
    }

    /** The first exception stands, since later ones follow from it. */
    public void failed(Throwable failure) {
        if (thrown == null) {
            thrown = Thrown.of(failure);
        }
    }

    public @Nullable Thrown thrown() {
        return thrown;
    }

    public void markPutBack() {
        putBack = true;
    }

    /** The action must take no heap. */
    public void whenForfeited(Runnable action) {
        onForfeit = action;
    }

    /** Returns false, and runs no action, if the message is known to have gone back, or was forfeited before. */
    public boolean forfeit() {
        boolean first = !putBack && !forfeited;
        forfeited = true;
        Runnable action = onForfeit;
        if (first && action != null) {
            action.run();
        }
        return first;
    }

    public boolean isForfeited() {
        return forfeited;
    }

    /** If the completion rolls the delivery back, the message goes back only once the exception is known. */
    public <E extends Exception> void complete(Completion<E> completion) throws E {
        completing = Thread.currentThread();
        try {
            completion.run();
        } catch (Throwable e) {
            failed(e);
            throw e;
        } finally {
            completing = null;
            Runnable deferred = afterwards;
            afterwards = null;
            if (deferred != null) {
                deferred.run();
            }
        }
    }

    /** Returns false, and leaves the action to the caller, unless this thread is inside {@link #complete}. */
    public boolean defer(Runnable giveBack) {
        boolean inside = Thread.currentThread().equals(completing) && afterwards == null;
        if (inside) {
            afterwards = giveBack;
        }
        return inside;
    }
}
