package io.holdfast.internal.broker;

import io.holdfast.internal.selector.Selector;
import io.holdfast.internal.store.DestinationName;
import io.holdfast.internal.store.Subscription;
import jakarta.jms.InvalidSelectorException;

/** A subscription, ready to judge a topic's messages. */
record Route(Subscription subscription, DestinationName queue, Selector selector) {
    static Route of(Subscription subscription) throws InvalidSelectorException {
        return new Route(subscription, subscription.queue(), Selector.parse(subscription.selector()));
    }

    boolean wants(String publisher, Candidate message) {
        return (publisher.isEmpty() || !publisher.equals(subscription.ignoredPublisher())) && message.matches(selector);
    }
}
