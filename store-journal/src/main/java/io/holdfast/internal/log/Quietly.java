package io.holdfast.internal.log;

import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** For clean-ups whose failure changes nothing. */
final class Quietly {
    private Quietly() {}

    static void close(@Nullable Closeable resource) {
        try {
            if (resource != null) {
                resource.close();
            }
        } catch (IOException | RuntimeException e) {
            Journal.LOG.log(Level.DEBUG, "A file of the journal did not close cleanly", e);
        }
    }
}
