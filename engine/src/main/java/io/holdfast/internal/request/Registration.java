package io.holdfast.internal.request;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Subscription;

/** A name that a node uses, and that the master must know of for as long as it does. */
public sealed interface Registration {
    record ClientId(String id) implements Registration {}

    record Temporary(DestinationName name) implements Registration {}

    /** The subscription's id only tells this consumer's registration from another's. */
    record Subscriber(Subscription subscription, boolean durable) implements Registration {}
}
