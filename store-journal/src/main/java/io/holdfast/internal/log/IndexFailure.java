package io.holdfast.internal.log;

import org.jspecify.annotations.Nullable;

/** The index cannot be trusted, and must be rebuilt from the log. */
final class IndexFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    IndexFailure(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
