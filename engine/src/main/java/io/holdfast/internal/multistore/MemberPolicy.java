package io.holdfast.internal.multistore;

import io.holdfast.internal.lease.LeasePolicy;
import io.holdfast.internal.lease.NodeStatus;
import io.holdfast.internal.lease.Role;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.Broker;
import io.holdfast.internal.routing.Membership;
import io.holdfast.internal.store.LeaseState;
import io.holdfast.internal.store.Store;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** The lease policy of one of several stores. The policy stops a node that was away during a relocation, since what that node knows of the destinations' places is wrong. */
final class MemberPolicy implements LeasePolicy {
    private static final long UNREAD = -1;

    private final Store store;
    private final LeasePolicy own;
    private final Optional<Broker> firstJournal;
    private final AtomicBoolean stale;
    private final AtomicLong moves = new AtomicLong(UNREAD);

    /** The flag is the whole node's, since a store that the node had never read cannot show a relocation. */
    MemberPolicy(Store store, LeasePolicy own, Optional<Broker> firstJournal, AtomicBoolean stale) {
        this.stale = stale;
        this.store = store;
        this.own = own;
        this.firstJournal = firstJournal;
    }

    @Override
    public boolean wants(LeaseState seen) {
        checkPlacements();
        return own.wants(seen);
    }

    @Override
    public void checkPlacements() {
        check();
        if (stale.get()) {
            throw StoreException.misconfigured("Destinations have been relocated since this node started. Restart it.");
        }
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
        moves.compareAndSet(UNREAD, now);
        if (now > moves.get()) {
            stale.set(true);
        }
    }

    /** A journal goes to the process that opens it first, so only the process that has the first journal opens the rest. */
    @Override
    public Optional<String> standsBehind() {
        return firstJournal
                .map(Broker::status)
                .filter(status -> status.role() == Role.STARTING || status.role() == Role.STANDBY)
                .map(NodeStatus::master);
    }

    @Override
    public boolean keeps() {
        return own.keeps() && !stale.get();
    }

    @Override
    public void unreachable() {
        own.unreachable();
    }
}
