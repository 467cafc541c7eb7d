package io.holdfast.internal.work;

import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;

/** Takes a Worker's step so that nothing which goes wrong in it can end the thread. */
final class StepGuard {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final long PAUSE_AFTER_FAILURE = TimeUnit.SECONDS.toNanos(1);

    private final String complaint;

    /** An Error can come between starting work and asking to be woken at its end, so no later sleep may be endless. */
    private volatile boolean wasCutShort;

    /** The text is made now, since a full heap would have no room for it. */
    StepGuard(String workerName) {
        this.complaint = workerName + " failed and will try again";
    }

    long take(Worker worker) {
        try {
            long pause = worker.step();
            return wasCutShort ? Math.min(pause, PAUSE_AFTER_FAILURE) : pause;
        } catch (RuntimeException | Error e) {
            wasCutShort |= e instanceof Error;
            report(e);
            return PAUSE_AFTER_FAILURE;
        }
    }

    private void report(Throwable failure) {
        try {
            LOG.log(Level.ERROR, complaint, failure);
        } catch (RuntimeException | Error ignored) {
            // The log needs heap too, and nothing else would bring this Worker back.
        }
    }
}
