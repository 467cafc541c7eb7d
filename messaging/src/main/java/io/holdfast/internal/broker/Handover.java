package io.holdfast.internal.broker;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Winds a Tenure down, so that the next master finds nothing half done and flags nothing as redelivered. */
final class Handover {
    static final Duration PATIENCE = Duration.ofSeconds(3);

    private static final Duration POLL = Duration.ofMillis(5);

    private Handover() {}

    /** Waits that long at most for deliveries and Branches to end. The result fails if the last write does. */
    static CompletableFuture<Void> windDown(Tenure tenure, Duration patience) {
        tenure.stopDelivering();
        return quiet(tenure, tenure.services().scheduler().nanoTime() + patience.toNanos())
                .thenCompose(quiet -> tenure.withdrawHorizons());
    }

    private static CompletableFuture<Void> quiet(Tenure tenure, long deadlineNanos) {
        CompletableFuture<Void> quiet = new CompletableFuture<>();
        poll(tenure, deadlineNanos, quiet);
        return quiet;
    }

    private static void poll(Tenure tenure, long deadlineNanos, CompletableFuture<Void> quiet) {
        Services services = tenure.services();
        if (!tenure.isLive() || tenure.isQuiet() || services.scheduler().nanoTime() - deadlineNanos >= 0) {
            quiet.complete(null);
        } else {
            var unused = services.reader()
                    .after(POLL, () -> poll(tenure, deadlineNanos, quiet))
                    .exceptionally(stopped -> {
                        quiet.complete(null);
                        return null;
                    });
        }
    }
}
