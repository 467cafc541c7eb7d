package io.holdfast.internal.dispatch;

import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Clock;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/** Where one epoch stands: whether it lives, holds its lease and delivers, and the last sequence that it has given out. */
public final class EpochState {
    private final Clock clock;
    private final long inheritedSequence;
    private volatile boolean live = true;
    private volatile boolean delivering = true;
    private volatile boolean broken;
    private volatile boolean storeFailing;
    private volatile long confirmedUntilNanos;
    private volatile long lastSequence;

    public EpochState(Clock clock, long inheritedSequence) {
        this.clock = clock;
        this.inheritedSequence = inheritedSequence;
        this.lastSequence = inheritedSequence;
        this.confirmedUntilNanos = clock.nanoTime();
    }

    public boolean isLive() {
        return live;
    }

    public boolean isDelivering() {
        return delivering;
    }

    /** Past the lease, a successor may have consumed what this epoch holds in memory. A broken epoch cannot trust its memory either. */
    public boolean isWithinLease() {
        return live && clock.nanoTime() - confirmedUntilNanos < 0 && !broken;
    }

    /** Says whether the writer is waiting out an outage, so that a delivery could not commit. */
    public boolean isStoreFailing() {
        return storeFailing;
    }

    public void setStoreFailing(boolean failing) {
        storeFailing = failing;
    }

    /** Returns whether the lease had lapsed, so that consumers may be waiting. */
    public boolean confirmLease(long untilNanos) {
        long before = confirmedUntilNanos;
        confirmedUntilNanos = untilNanos;
        return clock.nanoTime() - before >= 0;
    }

    /** No earlier master has delivered a message past this sequence. */
    public long inheritedSequence() {
        return inheritedSequence;
    }

    public long lastSequence() {
        return lastSequence;
    }

    public void committedUpTo(long sequence) {
        lastSequence = sequence;
    }

    public void stopDelivering() {
        delivering = false;
    }

    public void end() {
        live = false;
        delivering = false;
    }

    /** For an Error that may have left this epoch's memory half changed. This method takes no heap. */
    public void markBroken() {
        broken = true;
    }

    public boolean isBroken() {
        return broken;
    }

    /** Like {@link Background#whenDone}, for a sequel that the epoch cannot do without. */
    public <T> void whenDone(CompletableFuture<T> work, BiConsumer<T, Throwable> sequel) {
        Background.whenDone(work, (result, failure) -> {
            try {
                sequel.accept(result, failure);
            } catch (Error e) {
                markBroken();
                throw e;
            }
        });
    }
}
