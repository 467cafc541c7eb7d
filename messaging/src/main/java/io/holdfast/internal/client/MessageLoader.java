package io.holdfast.internal.client;

import io.holdfast.internal.message.HoldfastMessage;
import io.holdfast.internal.message.Messages;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.Position;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.node.Node;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.Optional;

/** Reads stored messages without taking them. */
record MessageLoader(Node node, Messages messages) {

    /** Reads the row that a position has now. */
    Optional<StoredMessage> rowAt(Position at) {
        return node
                .homeOf(at.destination())
                .query(store -> store.page(at.destination(), at.lane(), at.sequence() - 1, at.sequence(), 1))
                .stream()
                .findFirst();
    }

    /** Decodes a message without claiming it, so the body may have been deleted or replaced since the row was read. */
    Optional<Message> read(StoredMessage row) throws JMSException {
        try {
            return read(row.destination(), row.envelope(), row.deliveryCount());
        } catch (StoreException e) {
            e.rethrowUnless(StoreException.Kind.DAMAGED);
            StoredMessage now = rowAt(row.position()).orElse(null);
            if (now != null && now.envelope().body().equals(row.envelope().body())) {
                throw e;
            }
            return now == null ? Optional.empty() : read(now);
        }
    }

    Optional<Message> read(DestinationName queue, Envelope envelope, int deliveryCount) throws JMSException {
        Bytes body = node.homeOf(queue).read(broker -> broker.load(envelope.body()));
        HoldfastMessage message = messages.decode(envelope.headers().array(), body.array());
        message.delivered(deliveryCount + 1, () -> {});
        return Optional.of(message);
    }
}
