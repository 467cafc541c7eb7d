package io.holdfast.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.node.ConsumerRegistry;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.node.Receiver;
import io.holdfast.internal.selector.Selector;
import io.holdfast.internal.topics.TopicPattern;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import org.jspecify.annotations.Nullable;

/**
 * What a consumer or a message-driven bean asks for.
 *
 * @param name of the subscription, for a kind that has one
 */
public record ConsumerSpec(
        DestinationName destination,
        Selector selector,
        Sharing sharing,
        @Nullable String name,
        boolean noLocal) {
    /** The kind of subscription, if the destination is a topic. */
    public enum Sharing {
        PLAIN,
        SHARED,
        DURABLE,
        SHARED_DURABLE;

        boolean isShared() {
            return this == SHARED || this == SHARED_DURABLE;
        }

        boolean isDurable() {
            return this == DURABLE || this == SHARED_DURABLE;
        }
    }

    /** Returns at once. A durable subscription is recorded by {@link Receiver#establish} or by the first request. */
    public Receiver open(Node node, @Nullable String clientId, String publisher) throws JMSException {
        if (destination.isTopic()
                && TopicPattern.hasWildcard(destination.name())
                && !node.settings().stores().isEmpty()) {
            throw new InvalidDestinationException(
                    "A subscription to %s would miss the topics in other stores. Wildcards need a node with one store."
                            .formatted(destination));
        }
        ConsumerRegistry consumers = node.consumers();
        return destination.isTopic()
                ? consumers.subscribe(subscription(clientId, publisher), sharing.isDurable())
                : consumers.receive(destination, selector);
    }

    Subscription subscription(@Nullable String clientId, String publisher) throws JMSException {
        if (sharing == Sharing.DURABLE && clientId == null) {
            throw JmsErrors.illegalState("A durable subscription that is not shared needs a client id");
        }
        if (sharing.isDurable() && destination.isTemporary()) {
            throw new InvalidDestinationException("A temporary topic cannot have a durable subscription");
        }
        return new Subscription(
                "",
                sharing == Sharing.PLAIN ? new Subscription.Key("", "") : keyOf(clientId, name),
                destination,
                selector.text(),
                noLocal ? publisher : "",
                sharing.isShared(),
                Subscription.State.ACTIVE);
    }

    static Subscription.Key keyOf(@Nullable String clientId, @Nullable String name) throws JMSException {
        if (name == null || !isName(name)) {
            throw new InvalidDestinationException("A subscription's name must be well-formed text of 1 to %s characters"
                    .formatted(Subscription.MAX_NAME_LENGTH));
        }
        return new Subscription.Key(requireNonNullElse(clientId, ""), name);
    }

    /** Half a surrogate pair would be stored as another name. */
    static boolean isName(String text) {
        return !text.isEmpty()
                && text.length() <= Subscription.MAX_NAME_LENGTH
                && UTF_8.newEncoder().canEncode(text);
    }
}
