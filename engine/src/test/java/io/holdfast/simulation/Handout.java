package io.holdfast.simulation;

import io.holdfast.internal.model.Grant;
import io.holdfast.internal.node.Delivery;
import io.holdfast.internal.node.Receipt;
import io.holdfast.internal.node.Receiver;
import java.util.Optional;

/** A message that a consumer has been handed, for one transaction. */
record Handout(Receiver receiver, Work work, Delivery delivery) {
    /** Returns nothing for a delivery on the master. */
    Optional<Grant.Id> grant() {
        return delivery.receipt() instanceof Receipt.Granted granted
                ? Optional.of(new Grant.Id(work.node.instance(), granted.grant()))
                : Optional.empty();
    }

    /** Says whether the database would accept its commit. Any other delivery is stale, and must only fail to commit. */
    boolean isValid(Tables tables) {
        return delivery.receipt() instanceof Receipt.Local local
                ? tables.isHeldUnder(local.master().epoch().lease())
                : grant().flatMap(tables::stateOf).orElse(null) == Grant.State.OPEN;
    }

    /** Returns the epoch that chose the consumer. */
    long epoch(GrantPromises grants) {
        return delivery.receipt() instanceof Receipt.Local local
                ? local.master().epoch().lease().epoch()
                : grants.epochOf(grant().orElseThrow());
    }

    @Override
    public String toString() {
        return delivery.stored().envelope().messageId() + " with " + work + " on " + work.node.name;
    }
}
