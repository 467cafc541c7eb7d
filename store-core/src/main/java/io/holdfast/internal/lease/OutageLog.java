package io.holdfast.internal.lease;

import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.work.Scheduler;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;

/** Logs an outage of the Store: one line when it begins, and a summary at growing intervals. */
final class OutageLog {
    private static final System.Logger LOG = System.getLogger("io.holdfast.lease");
    private static final Duration FIRST_INTERVAL = Duration.ofSeconds(15);
    private static final Duration LONGEST_INTERVAL = Duration.ofMinutes(5);

    private final Scheduler scheduler;
    private final UnaryOperator<String> subject;
    private long failures;
    private long beganNanos;
    private long loggedNanos;
    private long intervalNanos;

    /** @param subject makes a sentence about the node */
    OutageLog(Scheduler scheduler, UnaryOperator<String> subject) {
        this.scheduler = scheduler;
        this.subject = subject;
    }

    /** @param opening what the node is said to do, if the outage begins here */
    void failed(String opening, StoreException failure) {
        long now = scheduler.nanoTime();
        if (failures++ == 0) {
            beganNanos = now;
            intervalNanos = FIRST_INTERVAL.toNanos();
            log(opening + " " + failure.getMessage());
        } else if (now - loggedNanos >= intervalNanos) {
            intervalNanos = Math.min(2 * intervalNanos, LONGEST_INTERVAL.toNanos());
            log("has been without its store for %s s, in which %s tries have failed. %s"
                    .formatted(seconds(), failures, failure.getMessage()));
        }
    }

    private void log(String doing) {
        loggedNanos = scheduler.nanoTime();
        LOG.log(Level.WARNING, subject.apply(doing));
    }

    /** Returns how many seconds the outage has lasted, or nothing if there was none. */
    OptionalLong end() {
        OptionalLong lasted = failures == 0 ? OptionalLong.empty() : OptionalLong.of(seconds());
        failures = 0;
        return lasted;
    }

    private long seconds() {
        return TimeUnit.NANOSECONDS.toSeconds(scheduler.nanoTime() - beganNanos);
    }
}
