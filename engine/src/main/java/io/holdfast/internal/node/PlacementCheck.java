package io.holdfast.internal.node;

import io.holdfast.internal.lease.LeasePolicy;
import io.holdfast.internal.master.StoreContext;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.work.Futures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps a node from confirming what it has posted to a store that the destination has left. A relocation goes ahead only
 * while no other node is on the node list, so one check holds for as long as the node's entry did when the check began.
 */
final class PlacementCheck {
    private final StoreContext context;
    private final Heartbeat heartbeat;
    private final LeasePolicy policy;
    private volatile long holdsUntilNanos;

    PlacementCheck(StoreContext context, Heartbeat heartbeat, LeasePolicy policy) {
        this.context = context;
        this.heartbeat = heartbeat;
        this.policy = policy;
        this.holdsUntilNanos = heartbeat.listedUntilNanos();
    }

    CompletableFuture<Void> afterPost() {
        if (context.settings().storeName().isEmpty() || holds()) {
            return Futures.done();
        }
        return context.reader().after(Duration.ZERO, this::check).exceptionally(failure -> {
            throw new StoreException(
                    StoreException.Kind.OUTCOME_UNKNOWN,
                    "The work was written, but perhaps to the wrong store. "
                            + StoreException.of(failure).getMessage(),
                    failure);
        });
    }

    private boolean holds() {
        return context.scheduler().nanoTime() - holdsUntilNanos < 0;
    }

    private void check() {
        if (!holds()) {
            long until = heartbeat.listedUntilNanos();
            policy.checkPlacements();
            holdsUntilNanos = until;
        }
    }
}
