package io.holdfast.benchmarks.peers;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.BitSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** Makes numbered messages, and checks that each is consumed exactly once. */
final class Tally {

    private static final String NUMBER = "number";
    private static final String MADE_AT = "madeAt";

    private final AtomicInteger made = new AtomicInteger();
    private final BitSet consumed = new BitSet();
    private int consumedCount;

    private final Variant variant;

    Tally() {
        this(Variant.PLAIN);
    }

    Tally(Variant variant) {
        this.variant = variant;
    }

    Message next(Session session) throws JMSException {
        byte[] body = new byte[variant.bodyBytes()];
        ThreadLocalRandom.current().nextBytes(body);
        BytesMessage message = session.createBytesMessage();
        message.writeBytes(body);
        message.setIntProperty(NUMBER, made.getAndIncrement());
        message.setLongProperty(MADE_AT, System.nanoTime());
        if (variant == Variant.DUPLICATE_KEYS) {
            message.setStringProperty("HoldfastDedupId", "key " + message.getIntProperty(NUMBER));
        }
        return message;
    }

    static long madeAt(Message message) throws JMSException {
        return message.getLongProperty(MADE_AT);
    }

    void consumed(Message message) throws JMSException {
        int number = message.getIntProperty(NUMBER);
        if (((BytesMessage) message).getBodyLength() != variant.bodyBytes()) {
            throw new IllegalStateException("Message " + number + " has lost part of its body");
        }
        synchronized (this) {
            if (consumed.get(number)) {
                throw new IllegalStateException("Message " + number + " came twice");
            }
            consumed.set(number);
            consumedCount++;
        }
    }

    synchronized int outstanding() {
        return made.get() - consumedCount;
    }
}
