package io.holdfast.internal.model;

import static java.util.Objects.requireNonNullElse;

import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** A Store call failed. The kind says what is known of its effect, and so what the caller may do next. */
public final class StoreException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public enum Kind {
        /** Nothing was written, and the same call may work later. */
        UNAVAILABLE,
        /** The write may or may not have been committed. */
        OUTCOME_UNKNOWN,
        /** Nothing was written: this node does not hold the lease. */
        NOT_MASTER,
        /** Nothing was written: the call itself is at fault, and would fail again. */
        REJECTED,
        /** Nothing was written: a message or Branch is not in the state that the Change assumes. */
        CONFLICT,
        /** Nothing was written: a limit has been reached, or the disk is full. */
        FULL,
        /** Stored bytes cannot be read. */
        DAMAGED,
        /** Nothing was written, and someone must change a setting or the database. */
        MISCONFIGURED
    }

    private final Kind kind;
    private final boolean rowLocked;

    public StoreException(Kind kind, String message) {
        this(kind, message, null);
    }

    public StoreException(Kind kind, String message, @Nullable Throwable cause) {
        this(kind, message, cause, false);
    }

    private StoreException(Kind kind, String message, @Nullable Throwable cause, boolean rowLocked) {
        super(message, cause);
        this.kind = kind;
        this.rowLocked = rowLocked;
    }

    public static StoreException unavailable(String message) {
        return new StoreException(Kind.UNAVAILABLE, message);
    }

    public static StoreException rejected(String message) {
        return new StoreException(Kind.REJECTED, message);
    }

    public static StoreException damaged(String message) {
        return new StoreException(Kind.DAMAGED, message);
    }

    public static StoreException misconfigured(String message) {
        return new StoreException(Kind.MISCONFIGURED, message);
    }

    /** Also restores the thread's interrupt. */
    public static StoreException interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new StoreException(Kind.UNAVAILABLE, "The thread was interrupted while it waited", cause);
    }

    /** Is {@code UNAVAILABLE}, but only for a write that needs the rows which another session has locked. */
    public static StoreException ofLockedRow(String message, @Nullable Throwable cause) {
        return new StoreException(Kind.UNAVAILABLE, message, cause, true);
    }

    /** Unwraps the failure of a future. Of anything unforeseen, the outcome counts as unknown. */
    public static StoreException of(Throwable failure) {
        Throwable cause = failure.getCause();
        if (cause != null && (failure instanceof CompletionException || failure instanceof ExecutionException)) {
            return of(cause);
        }
        return failure instanceof StoreException known
                ? known
                : new StoreException(Kind.OUTCOME_UNKNOWN, "Unexpected failure: " + failure, failure);
    }

    public Kind kind() {
        return kind;
    }

    /** For a caller that can deal with one kind of failure only. */
    public void rethrowUnless(Kind expected) {
        if (kind != expected) {
            throw this;
        }
    }

    public boolean isRowLocked() {
        return rowLocked;
    }

    @Override
    public String getMessage() {
        return requireNonNullElse(super.getMessage(), kind.name());
    }
}
