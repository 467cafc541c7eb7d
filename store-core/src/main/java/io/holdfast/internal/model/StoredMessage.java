package io.holdfast.internal.model;

/**
 * An index row.
 *
 * @param deliveryCount the attempts on record; a first delivery is not recorded
 * @param held whether a prepared Branch has consumed it
 */
public record StoredMessage(
        DestinationName destination, long sequence, Envelope envelope, int deliveryCount, boolean held) {

    /** Returns the message with that count, and no longer held. */
    public StoredMessage withDeliveryCount(int count) {
        return new StoredMessage(destination, sequence, envelope, count, false);
    }

    public StoredMessage withoutContent() {
        return new StoredMessage(
                destination, sequence, envelope.with(Bytes.EMPTY, new Body.Inline(Bytes.EMPTY)), deliveryCount, held);
    }

    /** Drops the bytes of a large body that the Store has. */
    public StoredMessage withoutLargeBody() {
        return envelope.body() instanceof Body.Shared body && body.length() > Body.MAX_INLINE_BYTES
                ? new StoredMessage(
                        destination,
                        sequence,
                        envelope.withBody(new Body.Staged(body.id(), body.length())),
                        deliveryCount,
                        held)
                : this;
    }

    public MessageRef ref() {
        String bodyId = envelope.stagedBodyId();
        return new MessageRef(
                destination, envelope.lane(), sequence, bodyId, envelope.timerAt(), envelope.persistent());
    }

    public Position position() {
        return new Position(destination, envelope.lane(), sequence);
    }
}
