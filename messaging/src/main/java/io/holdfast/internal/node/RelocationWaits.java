package io.holdfast.internal.node;

import io.holdfast.internal.broker.Broker;
import io.holdfast.internal.broker.Tenure;
import io.holdfast.internal.multistore.Relocation;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** The waits of a Relocation. */
final class RelocationWaits implements Relocation.Waiting {
    private static final Duration PAUSE = Duration.ofMillis(100);

    private final Node node;
    private final Waits waits;
    private long begunAtNanos;

    RelocationWaits(Node node, Waits waits) {
        this.node = node;
        this.waits = waits;
    }

    @Override
    public <T> T briefly(CompletableFuture<T> step) {
        return waits.explained(step);
    }

    @Override
    public Tenure asMaster(Broker store) {
        return node.at(store).awaitMaster("Stop every node first.");
    }

    @Override
    public boolean pause(Duration limit) {
        if (System.nanoTime() - begunAtNanos >= limit.toNanos()) {
            return false;
        }
        LockSupport.parkNanos(PAUSE.toNanos());
        return true;
    }

    @Override
    public void begin() {
        begunAtNanos = System.nanoTime();
    }
}
