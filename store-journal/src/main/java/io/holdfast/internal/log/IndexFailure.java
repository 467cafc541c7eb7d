package io.holdfast.internal.log;

import java.nio.channels.ClosedChannelException;
import org.jspecify.annotations.Nullable;

/** The index cannot be trusted, and must be rebuilt from the log. */
final class IndexFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    IndexFailure(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** An interrupt closes the file, and says nothing about what is in it. */
    boolean showsDamage() {
        for (Throwable cause = getCause(); cause != null; cause = cause.getCause()) {
            if (cause instanceof ClosedChannelException) {
                return false;
            }
        }
        return true;
    }
}
