package io.holdfast.internal.store;

/** Frees the room of deleted rows. Only the master calls this, on a thread that nothing else depends on. */
public interface Reclaimer {
    /** May take minutes. Returns whether another call may find more to do, even if nothing is written meanwhile. */
    boolean reclaim();

    /** Ends a call under way, whose connection may have died unnoticed. Does not block. */
    void abandon();
}
