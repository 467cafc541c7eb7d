package io.holdfast.internal.xa;

import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import java.util.EnumSet;
import java.util.Set;
import javax.transaction.xa.XAException;

/** Makes XAExceptions that carry a reason. */
final class XaErrors {
    private static final Set<Kind> OF_OUTAGE = EnumSet.of(Kind.UNAVAILABLE, Kind.OUTCOME_UNKNOWN, Kind.NOT_MASTER);

    private XaErrors() {}

    static XAException of(int code, String message) {
        XAException error = new XAException(message);
        error.errorCode = code;
        return error;
    }

    /** A transaction manager logs each failure with its stack, which for an outage is a hundred lines that say nothing. */
    static XAException of(int code, StoreException cause) {
        XAException error = of(code, cause.getMessage());
        if (OF_OUTAGE.contains(cause.kind())) {
            error.setStackTrace(new StackTraceElement[0]);
        } else {
            error.initCause(cause);
        }
        return error;
    }
}
