package io.holdfast.internal.model;

import static io.holdfast.internal.model.Encoding.readText;
import static io.holdfast.internal.model.Encoding.writeText;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;

/** The stored form of a Subscription, but for its state. docs/internals/formats.md describes it. */
public final class SubscriptionCodec {
    private static final int VERSION = 1;

    private SubscriptionCodec() {}

    public static Bytes encode(Subscription subscription) {
        return Bytes.wrap(Encoding.of(out -> {
            out.writeByte(VERSION);
            writeText(out, subscription.id());
            writeText(out, subscription.key().clientId());
            writeText(out, subscription.key().name());
            writeText(out, subscription.topic().name());
            writeText(out, subscription.selector());
            writeText(out, subscription.ignoredPublisher());
            out.writeBoolean(subscription.shared());
        }));
    }

    /** Throws {@link IllegalArgumentException} if the bytes cannot be read. */
    public static Subscription decode(byte[] stored, Subscription.State state) {
        ByteBuffer in = ByteBuffer.wrap(stored);
        try {
            int version = in.get();
            if (version != VERSION) {
                throw new IllegalArgumentException(
                        "it has format %s and this release reads %s; upgrade this node".formatted(version, VERSION));
            }
            String id = readText(in);
            Subscription.Key key = new Subscription.Key(readText(in), readText(in));
            DestinationName topic = DestinationName.topic(readText(in));
            return new Subscription(id, key, topic, readText(in), readText(in), in.get() != 0, state);
        } catch (BufferUnderflowException e) {
            throw new IllegalArgumentException("it ends too early", e);
        }
    }
}
