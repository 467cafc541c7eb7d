package io.holdfast.internal.message;

import jakarta.jms.MessageFormatException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.OutputStream;
import java.io.Serializable;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Java serialization of an ObjectMessage's payload. Holdfast uses Java serialization nowhere else. */
final class ObjectCodec {
    private ObjectCodec() {}

    static byte[] serialize(Serializable object, BodyLimit limit) throws MessageFormatException {
        var blocks = new Blocks(limit);
        try (var out = new ObjectOutputStream(blocks)) {
            out.writeObject(object);
        } catch (IOException | RuntimeException | StackOverflowError e) {
            String problem =
                    "Cannot serialize a %s: %s".formatted(object.getClass().getTypeName(), e);
            throw Failures.causedBy(e, new MessageFormatException(problem));
        }
        return blocks.toFrame();
    }

    /** Keeps what is written up to the limit, and only counts the rest. One growing array would need twice the room. */
    private static final class Blocks extends OutputStream {
        private final BodyLimit limit;
        private final List<byte[]> blocks = new ArrayList<>();
        private long size;

        Blocks(BodyLimit limit) {
            this.limit = limit;
        }

        @Override
        public void write(int value) {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            size += length;
            if (size > limit.maxBytes()) {
                blocks.clear();
            } else {
                blocks.add(Values.slice(bytes, offset, length));
            }
        }

        byte[] toFrame() throws MessageFormatException {
            limit.check(size);
            var frame = new FrameWriter((int) size);
            blocks.forEach(frame::write);
            return frame.toFrame();
        }
    }

    static @Nullable Serializable deserialize(byte[] frame, TrustedClasses trusted) throws MessageFormatException {
        int length = Frame.contentLength(frame);
        var filter = new PayloadFilter(trusted, length);
        Serializable object;
        try (var in = new ApplicationInputStream(new ByteArrayInputStream(frame, Frame.CONTENT_OFFSET, length))) {
            filter.guard(in);
            object = (Serializable) in.readObject();
        } catch (IOException | ClassNotFoundException | RuntimeException | LinkageError | StackOverflowError e) {
            // The stack overflows on a collection that holds itself and is hashed, whatever the depth limit.
            throw Failures.causedBy(e, undeserializable(Objects.requireNonNullElse(filter.refusal(), e.toString())));
        }
        // A class's readObject can swallow a refusal, and would leave half an object.
        String refusal = filter.refusal();
        if (refusal != null) {
            throw undeserializable(refusal);
        }
        return object;
    }

    private static MessageFormatException undeserializable(String reason) {
        return new MessageFormatException("Cannot deserialize the ObjectMessage: " + reason);
    }

    /** In a server, Holdfast's own class loader cannot see the application's classes. */
    private static final class ApplicationInputStream extends ObjectInputStream {
        private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();

        ApplicationInputStream(InputStream in) throws IOException {
            super(in);
        }

        @Override
        protected Class<?> resolveClass(ObjectStreamClass description) throws IOException, ClassNotFoundException {
            try {
                return Class.forName(description.getName(), false, loader);
            } catch (ClassNotFoundException e) {
                // This finds the primitive types, and serves a thread that has no context loader.
                return super.resolveClass(description);
            }
        }

        @Override
        @SuppressWarnings("deprecation") // Nothing else gives a proxy's class without an instance.
        protected Class<?> resolveProxyClass(String[] names) throws IOException, ClassNotFoundException {
            try {
                var interfaces = new Class<?>[names.length];
                for (int i = 0; i < names.length; i++) {
                    interfaces[i] = Class.forName(names[i], false, loader);
                }
                return Proxy.getProxyClass(loader, interfaces);
            } catch (ClassNotFoundException | IllegalArgumentException e) {
                return super.resolveProxyClass(names);
            }
        }
    }
}
