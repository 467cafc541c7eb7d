package io.holdfast.internal.store;

import io.holdfast.internal.model.Batch;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoreException;
import io.holdfast.locker.Locker;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Durable storage for messages and prepared Branches. Calls block, fail with {@link StoreException}, and may come
 * from several threads, though never from one that is inside an application's transaction. A caller that needs only one of the parent
 * interfaces takes that interface.
 */
public interface Store
        extends StoredMessages, StoredBodies, StoredBranches, StoredDedupKeys, StoreUsage, AutoCloseable {

    /** Connects, then makes or checks the schema. Comes before any other call, and may be retried. */
    StoreInfo open();

    /**
     * Like {@link #open}, which refuses an earlier format, but upgrades that. Only a node calls this, since the earlier
     * release cannot open the Store afterwards. Fails with {@code UNAVAILABLE} while a node of that release is live.
     */
    default StoreInfo openAndUpgrade() {
        return open();
    }

    LeaseRow leaseRow();

    Inbox inbox();

    default StoredGrants grants() {
        return StoredGrants.NONE;
    }

    default Optional<Doorbell> doorbell() {
        return Optional.empty();
    }

    /** Says whether a standby, which may be another process, can read the Store and post to its inbox. */
    default boolean servesStandbys() {
        return true;
    }

    NodeList nodeList();

    Register register();

    /** Returns the Locker that the setting {@code locker=row-lock} asks for, or fails with {@code MISCONFIGURED}. */
    Locker rowLock();

    /** Applies the Batch durably and whole, if the lease is current and the Batch is the next in number. */
    void write(Lease lease, Batch batch);

    /** Says for good whether a Batch of unknown outcome was committed, even after a takeover. */
    boolean wasWritten(Lease lease, long batchNumber);

    /** Sums {@link #lanes} for every destination. */
    default List<Depth> depths() {
        List<LaneDepth> lanes = lanes();
        Map<DestinationName, Depth> depths = new LinkedHashMap<>();
        destinations().forEach(name -> depths.put(name, new Depth(name, 0, 0)));
        lanes.forEach(lane -> depths.merge(
                lane.destination(),
                new Depth(lane.destination(), lane.messages(), lane.held()),
                (one, other) ->
                        new Depth(one.destination(), one.messages() + other.messages(), one.held() + other.held())));
        return List.copyOf(depths.values());
    }

    /**
     * Has all later reads but the lease row's show the Store as it is now, if possible. From then on the Store serves
     * one thread, and takes no writes.
     */
    default boolean holdSnapshot() {
        return false;
    }

    default Optional<Reclaimer> reclaimer() {
        return Optional.empty();
    }

    /** Takes one bounded step of background work, and returns whether there is more. One thread calls this, often. */
    default boolean upkeep() {
        return false;
    }

    @Override
    void close();
}
