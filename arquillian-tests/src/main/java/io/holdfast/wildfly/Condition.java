package io.holdfast.wildfly;

import java.io.IOException;
import java.time.Duration;

/** Something that a demo waits for. */
interface Condition {
    boolean holds() throws IOException, InterruptedException;

    /** Returns whether the condition came to hold before the time was up. */
    static boolean await(Duration timeout, Condition condition) throws IOException, InterruptedException {
        long deadlineNanos = System.nanoTime() + timeout.toNanos();
        while (!condition.holds()) {
            if (System.nanoTime() - deadlineNanos >= 0) {
                return false;
            }
            Thread.sleep(200);
        }
        return true;
    }
}
