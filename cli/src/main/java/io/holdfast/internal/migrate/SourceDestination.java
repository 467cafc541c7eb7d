package io.holdfast.internal.migrate;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Subscription;
import org.jspecify.annotations.Nullable;

/**
 * A queue or a durable subscription at the source.
 *
 * @param place how the source's client names the destination
 * @param name the name that the application uses
 */
record SourceDestination(
        String place, String name, @Nullable Subscription subscription, long messages, long consumers) {
    static SourceDestination of(String place, Subscription subscription, long messages, long consumers) {
        return new SourceDestination(place, subscription.key().name(), subscription, messages, consumers);
    }

    static Subscription subscription(
            String clientId, String name, String topic, String selector, boolean noLocal, boolean shared) {
        var key = new Subscription.Key(clientId, name);
        String filter = selector.isBlank() ? "" : selector;
        String excluded = noLocal ? Subscription.publisherOf(clientId) : "";
        return new Subscription(
                "", key, DestinationName.topic(topic), filter, excluded, shared, Subscription.State.ACTIVE);
    }

    /** Returns the queue, or the subscription's topic. */
    DestinationName destination() {
        return subscription == null ? DestinationName.queue(name) : subscription.topic();
    }

    /** A queue answers to the source's name for it too. */
    boolean isNamed(String given) {
        return argument().equals(given)
                || (subscription == null && (place.equals(given) || place.endsWith("::" + given)));
    }

    /** As {@code --queue} or {@code --subscription} gives it. */
    String argument() {
        return subscription == null || subscription.key().clientId().isEmpty()
                ? name
                : subscription.key().clientId() + ":" + name;
    }

    @Override
    public String toString() {
        return subscription == null
                ? DestinationName.queue(name).toString()
                : subscription.key().toString();
    }
}
