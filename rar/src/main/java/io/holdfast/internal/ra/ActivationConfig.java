package io.holdfast.internal.ra;

import io.holdfast.internal.client.ConsumerSpec;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.node.Receiver;
import jakarta.jms.JMSException;
import jakarta.resource.spi.InvalidPropertyException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a bean consumes, as which client, and how many messages at once. */
public record ActivationConfig(
        ConsumerSpec spec, @Nullable String clientId, int sessions, boolean exclusive, boolean namedByDefault) {
    /** Two beans of one class would get the same default name, and each would see only a part of the messages. */
    public boolean wouldShareUnasked(ActivationConfig other) {
        return namedByDefault && other.namedByDefault && Objects.equals(spec.name(), other.spec.name());
    }

    Receiver open(Node node) throws InvalidPropertyException {
        try {
            return spec.open(node, clientId, clientId == null ? "" : Subscription.publisherOf(clientId));
        } catch (JMSException e) {
            throw new InvalidPropertyException(
                    "The bean cannot consume from %s. %s".formatted(spec.destination(), e.getMessage()), e);
        }
    }
}
