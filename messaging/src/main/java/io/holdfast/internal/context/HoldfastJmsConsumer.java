package io.holdfast.internal.context;

import static io.holdfast.internal.context.Unchecked.call;
import static io.holdfast.internal.context.Unchecked.run;

import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageListener;
import org.jspecify.annotations.Nullable;

/** A JMSConsumer over a MessageConsumer. */
record HoldfastJmsConsumer(MessageConsumer consumer) implements JMSConsumer {
    private static final long FOR_EVER = 0;
    private static final long NO_WAIT = -1;

    @Override
    public @Nullable String getMessageSelector() {
        return call(consumer::getMessageSelector);
    }

    @Override
    public @Nullable MessageListener getMessageListener() {
        return call(consumer::getMessageListener);
    }

    @Override
    public void setMessageListener(@Nullable MessageListener listener) {
        run(() -> consumer.setMessageListener(listener));
    }

    @Override
    public @Nullable Message receive() {
        return call(consumer::receive);
    }

    @Override
    public @Nullable Message receive(long timeoutMillis) {
        return call(() -> consumer.receive(timeoutMillis));
    }

    @Override
    public @Nullable Message receiveNoWait() {
        return call(consumer::receiveNoWait);
    }

    @Override
    public <T> @Nullable T receiveBody(Class<T> type) {
        return receiveBody(type, FOR_EVER);
    }

    @Override
    public <T> @Nullable T receiveBodyNoWait(Class<T> type) {
        return receiveBody(type, NO_WAIT);
    }

    @Override
    public <T> @Nullable T receiveBody(Class<T> type, long timeoutMillis) {
        if (!(consumer instanceof BodyReceiver receiver)) {
            throw new JMSRuntimeException("This consumer can receive only whole messages");
        }
        try {
            return receiver.receiveBody(type, timeoutMillis);
        } catch (JMSException e) {
            throw Unchecked.translate(e);
        }
    }

    @Override
    public void close() {
        run(consumer::close);
    }
}
