package io.holdfast.internal.ra;

import io.holdfast.internal.broker.Receiver;
import io.holdfast.internal.client.Demand;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.store.Subscription;
import jakarta.jms.JMSException;
import jakarta.resource.spi.InvalidPropertyException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a bean consumes, as which client, and how many messages at once. */
public record Intake(Demand demand, @Nullable String clientId, int sessions, boolean namedByDefault) {
    /** Two beans of one class would get one name, and so each only a part of the messages. */
    public boolean wouldShareUnasked(Intake other) {
        return namedByDefault && other.namedByDefault && Objects.equals(demand.name(), other.demand.name());
    }

    Receiver open(Node node) throws InvalidPropertyException {
        try {
            return demand.open(node, clientId, clientId == null ? "" : Subscription.publisherOf(clientId));
        } catch (JMSException e) {
            throw new InvalidPropertyException(
                    "The bean cannot consume from %s. %s".formatted(demand.destination(), e.getMessage()), e);
        }
    }
}
