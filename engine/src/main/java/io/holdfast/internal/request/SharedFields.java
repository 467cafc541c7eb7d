package io.holdfast.internal.request;

import static io.holdfast.internal.model.Encoding.readText;
import static io.holdfast.internal.model.Encoding.writeText;

import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Encoding;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.model.SubscriptionCodec;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.Function;

/** The stored forms that reports and notices have in common. */
final class SharedFields {
    private SharedFields() {}

    static void write(DataOutputStream out, Registration registration) throws IOException {
        if (registration instanceof Registration.ClientId client) {
            out.writeByte('C');
            writeText(out, client.id());
        } else if (registration instanceof Registration.Temporary temporary) {
            out.writeByte('T');
            writeText(out, temporary.name().key());
        } else if (registration instanceof Registration.Subscriber subscriber) {
            out.writeByte(subscriber.durable() ? 'D' : 'S');
            Encoding.writeBytes(out, SubscriptionCodec.encode(subscriber.subscription()));
        }
    }

    static Registration registration(ByteBuffer in) {
        byte kind = in.get();
        return switch (kind) {
            case 'C' -> new Registration.ClientId(readText(in));
            case 'T' -> new Registration.Temporary(destination(in));
            case 'D', 'S' -> new Registration.Subscriber(subscription(in), kind == 'D');
            default -> throw unknownKind();
        };
    }

    static Subscription subscription(ByteBuffer in) {
        return SubscriptionCodec.decode(Encoding.readBytes(in).array(), Subscription.State.ACTIVE);
    }

    static DestinationName destination(ByteBuffer in) {
        return DestinationName.ofKey(readText(in));
    }

    static IllegalArgumentException unknownKind() {
        return new IllegalArgumentException("A field is of a kind that this release does not know");
    }

    /** Returns nothing if the bytes are damaged, or of a later release. */
    static <T> Optional<T> read(Bytes stored, Function<ByteBuffer, T> reader) {
        try {
            return Optional.of(reader.apply(ByteBuffer.wrap(stored.array())));
        } catch (StoreException | IllegalArgumentException | BufferUnderflowException unreadable) {
            return Optional.empty();
        }
    }
}
