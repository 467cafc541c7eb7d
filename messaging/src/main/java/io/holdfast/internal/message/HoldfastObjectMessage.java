package io.holdfast.internal.message;

import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.ObjectMessage;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Holds only the serialized form, so each read gives a fresh object and forwarding deserializes nothing. */
final class HoldfastObjectMessage extends HoldfastMessage implements ObjectMessage {
    private static final byte[] NO_OBJECT = new FrameWriter(0).toFrame();

    private final TrustedClasses trusted;
    private byte[] frame = NO_OBJECT;

    HoldfastObjectMessage(TrustedClasses trusted) {
        this.trusted = trusted;
    }

    HoldfastObjectMessage(TrustedClasses trusted, byte[] serialized) {
        this.trusted = trusted;
        var out = new FrameWriter(serialized.length);
        out.write(serialized);
        this.frame = out.toFrame();
    }

    @Override
    public void setObject(@Nullable Serializable object) throws JMSException {
        checkBodyWritable();
        frame = object == null ? NO_OBJECT : ObjectCodec.serialize(object);
    }

    @Override
    public @Nullable Serializable getObject() throws MessageFormatException {
        return Frame.contentLength(frame) == 0 ? null : ObjectCodec.deserialize(frame, trusted);
    }

    @Override
    public <T> @Nullable T getBody(Class<T> type) throws JMSException {
        Serializable object = getObject();
        if (object == null) {
            return null;
        }
        checkAccepts(type, object.getClass());
        return type.cast(object);
    }

    @Override
    @SuppressWarnings("rawtypes") // The interface declares it so.
    public boolean isBodyAssignableTo(Class type) {
        try {
            Serializable object = getObject();
            return object == null || accepts(type, object.getClass());
        } catch (MessageFormatException e) {
            // The answer that the Javadoc asks for; getBody gives the reason.
            return false;
        }
    }

    @Override
    BodyType bodyType() {
        return BodyType.OBJECT;
    }

    @Override
    byte[] encodeBody() {
        return frame;
    }

    @Override
    void decodeBody(FrameReader in) {
        frame = in.takeFrame();
    }

    @Override
    void emptyBody() {
        frame = NO_OBJECT;
    }
}
