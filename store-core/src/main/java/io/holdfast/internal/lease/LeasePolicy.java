package io.holdfast.internal.lease;

import io.holdfast.internal.store.LeaseState;
import java.util.Optional;

/** Says when a node with several Stores wants the lease of a Store. Runs on the keeper's thread. */
public interface LeasePolicy {

    /** Returns the master behind which to stand by without even opening the Store, if there is one. */
    default Optional<String> standsBehind() {
        return Optional.empty();
    }

    /** Says, at each reading of the lease row off the master, whether to try for the lease. May throw as a Store does. */
    boolean wants(LeaseState seen);

    /** Says, at each renewal, whether to keep the lease. */
    default boolean keeps() {
        return true;
    }

    default void unreachable() {}

    /** Fails if what the node knows of the destinations' places is out of date. Any thread may call this. */
    default void checkPlacements() {}
}
