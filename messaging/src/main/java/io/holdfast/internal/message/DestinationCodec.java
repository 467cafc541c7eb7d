package io.holdfast.internal.message;

import io.holdfast.jms.HoldfastQueue;
import io.holdfast.jms.HoldfastTopic;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.Queue;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.Topic;
import org.jspecify.annotations.Nullable;

/** The stored form of JMSDestination and JMSReplyTo: a kind and a name, whichever provider made the object. */
final class DestinationCodec {
    private static final int NONE = 0;
    private static final int QUEUE = 1;
    private static final int TOPIC = 2;
    private static final int TEMPORARY_QUEUE = 3;
    private static final int TEMPORARY_TOPIC = 4;

    private DestinationCodec() {}

    static void write(FrameWriter out, @Nullable Destination destination) throws JMSException {
        if (destination instanceof Queue queue) {
            write(out, queue instanceof TemporaryQueue ? TEMPORARY_QUEUE : QUEUE, queue.getQueueName());
        } else if (destination instanceof Topic topic) {
            write(out, topic instanceof TemporaryTopic ? TEMPORARY_TOPIC : TOPIC, topic.getTopicName());
        } else {
            // Message's Javadoc lets a provider drop a foreign destination, and this one has no name to keep.
            out.write(NONE);
        }
    }

    private static void write(FrameWriter out, int kind, @Nullable String name) {
        if (name == null || name.isEmpty()) {
            out.write(NONE);
        } else {
            out.write(kind);
            out.writeString(name);
        }
    }

    static @Nullable Destination read(FrameReader in) throws MessageFormatException {
        int kind = in.readUnsignedByte();
        return switch (kind) {
            case NONE -> null;
            case QUEUE -> new HoldfastQueue(readName(in));
            case TOPIC -> new HoldfastTopic(readName(in));
            case TEMPORARY_QUEUE -> new ReceivedTemporaryQueue(readName(in));
            case TEMPORARY_TOPIC -> new ReceivedTemporaryTopic(readName(in));
            default -> throw in.damaged("there is no destination kind " + kind);
        };
    }

    private static String readName(FrameReader in) throws MessageFormatException {
        String name = in.readName();
        if (name.isEmpty()) {
            throw in.damaged("a destination's name is empty");
        }
        return name;
    }

    private static JMSException notTheOwner(Destination destination) {
        return new JMSException("%s came from a message header; delete it through the object that its session created"
                .formatted(destination));
    }

    private static final class ReceivedTemporaryQueue extends HoldfastQueue implements TemporaryQueue {
        private static final long serialVersionUID = 1L;

        ReceivedTemporaryQueue(String name) {
            super(name);
        }

        @Override
        public void delete() throws JMSException {
            throw notTheOwner(this);
        }
    }

    private static final class ReceivedTemporaryTopic extends HoldfastTopic implements TemporaryTopic {
        private static final long serialVersionUID = 1L;

        ReceivedTemporaryTopic(String name) {
            super(name);
        }

        @Override
        public void delete() throws JMSException {
            throw notTheOwner(this);
        }
    }
}
