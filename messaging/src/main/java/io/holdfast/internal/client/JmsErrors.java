package io.holdfast.internal.client;

import io.holdfast.internal.memory.TransactionBudget;
import io.holdfast.internal.model.StoreException;
import jakarta.jms.JMSException;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.TransactionRolledBackException;

/** The one place where the Store's failures become the API's. The error code is the failure's kind. */
public final class JmsErrors {
    private JmsErrors() {}

    static JMSException of(StoreException failure) {
        String code = failure.kind().name();
        return failure.kind() == StoreException.Kind.FULL
                ? caused(new ResourceAllocationException(failure.getMessage(), code), failure)
                : caused(new JMSException(failure.getMessage(), code), failure);
    }

    /** For a commit, where it matters whether the work is known to be undone. */
    static JMSException ofCommit(StoreException failure) {
        if (failure.kind() == StoreException.Kind.OUTCOME_UNKNOWN) {
            return of(failure);
        }
        String reason = "The transaction was rolled back. " + failure.getMessage();
        return caused(new TransactionRolledBackException(reason, failure.kind().name()), failure);
    }

    /** A conflict is the master's word that another node uses the subscription. */
    static JMSException ofSubscription(StoreException failure) {
        return failure.kind() == StoreException.Kind.CONFLICT
                ? caused(illegalState(failure.getMessage()), failure)
                : of(failure);
    }

    static JMSException illegalState(String message) {
        return new jakarta.jms.IllegalStateException(message);
    }

    static JMSException noServerFacilities() {
        return new JMSException(
                "Holdfast has no connection consumers or session listeners, which the specification makes optional. Use holdfast.rar.",
                "UNSUPPORTED");
    }

    static JMSException full(TransactionBudget budget) {
        return new ResourceAllocationException("A transaction, or a run of unacknowledged messages, may hold "
                + budget.describeLimits() + ". Commit or acknowledge sooner.");
    }

    public static JMSException caused(JMSException error, Exception cause) {
        error.setLinkedException(cause);
        error.initCause(cause);
        return error;
    }
}
