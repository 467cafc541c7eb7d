package io.holdfast.internal.multistore;

import io.holdfast.internal.lease.Claims;
import io.holdfast.internal.routing.Membership;
import io.holdfast.internal.store.LeaseState;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreException;
import java.util.Optional;

/** Stops a node that was away during a relocation, since what it knows of the destinations' places is wrong. */
final class SinceLastMove implements Claims {
    private static final long UNREAD = -1;

    private final Store store;
    private final Claims own;
    private long moves = UNREAD;
    private long checkedEpoch = UNREAD;

    SinceLastMove(Store store, Claims own) {
        this.store = store;
        this.own = own;
    }

    /** A relocation takes the lease, so there has been none while one holder has kept it. */
    @Override
    public boolean wants(LeaseState seen) {
        if (seen.epoch() != checkedEpoch || seen.liveHolder().isEmpty()) {
            check();
            checkedEpoch = seen.epoch();
        }
        return own.wants(seen);
    }

    private void check() {
        long now;
        try {
            now = Membership.movesIn(store.register());
        } catch (StoreException e) {
            if (e.kind() == StoreException.Kind.NOT_MASTER) {
                // Another process has the journal.
                return;
            }
            throw e;
        }
        if (moves != UNREAD && now > moves) {
            throw new StoreException(
                    StoreException.Kind.MISCONFIGURED,
                    "Destinations have been relocated since this node started. Restart it.");
        }
        moves = now;
    }

    @Override
    public Optional<String> standsBehind() {
        return own.standsBehind();
    }

    @Override
    public boolean keeps() {
        return own.keeps();
    }

    @Override
    public void unreachable() {
        own.unreachable();
    }
}
