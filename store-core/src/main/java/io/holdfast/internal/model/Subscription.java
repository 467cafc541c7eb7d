package io.holdfast.internal.model;

import io.holdfast.internal.text.Text;

/**
 * A subscription to a topic. Its messages wait in a destination of its own.
 *
 * @param id differs each time that a subscription is made, so that none inherits the messages of an earlier
 *     subscription
 * @param selector empty for none, like {@code ignoredPublisher}
 * @param ignoredPublisher the {@link Change.Add#publisher()} whose messages the subscription does not want
 */
public record Subscription(
        String id,
        Key key,
        DestinationName topic,
        String selector,
        String ignoredPublisher,
        boolean shared,
        State state) {
    public static final int MAX_NAME_LENGTH = 255;

    /** What an application knows a subscription by. The client id is empty if there is none. */
    public record Key(String clientId, String name) {
        @Override
        public String toString() {
            return Text.printable(
                    "subscription '" + name + (clientId.isEmpty() ? "'" : "' of client '" + clientId + "'"));
        }
    }

    /** The names are stored. */
    public enum State {
        ACTIVE,
        /** The subscription gets no more messages, and its messages are being deleted. */
        ENDED,
        /** Recording this state deletes the subscription's record and destination. */
        PURGED
    }

    /** Returns the {@link Change.Add#publisher()} of a connection that has a client id. */
    public static String publisherOf(String clientId) {
        return "client " + clientId;
    }

    public DestinationName queue() {
        String client = key.clientId().isEmpty() ? "" : key.clientId() + " ";
        return new DestinationName(DestinationName.Kind.SUBSCRIPTION, id + " " + client + key.name());
    }

    public Subscription withId(String other) {
        return new Subscription(other, key, topic, selector, ignoredPublisher, shared, state);
    }

    public Subscription in(State other) {
        return new Subscription(id, key, topic, selector, ignoredPublisher, shared, other);
    }

    /** Says whether both ask for the same messages in the same way. */
    public boolean isLike(Subscription other) {
        return topic.equals(other.topic)
                && selector.equals(other.selector)
                && ignoredPublisher.equals(other.ignoredPublisher)
                && shared == other.shared;
    }

    /** Throws if only one of the two subscriptions is shared, which the specification forbids under one name. */
    public void checkMayBecome(Subscription other) {
        if (shared != other.shared) {
            throw StoreException.rejected(
                    "The durable %s exists, and is %s. Unsubscribe it first, or choose another name."
                            .formatted(key, shared ? "shared" : "not shared"));
        }
    }
}
