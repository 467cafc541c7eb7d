package io.holdfast.benchmarks;

import static java.util.Objects.requireNonNull;

import io.holdfast.jms.HoldfastConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.function.Function;

/** A standby beside a master that is about to stop. */
final class Successor implements AutoCloseable {
    private static final long TIMEOUT_MILLIS = 60_000;

    private final HoldfastConnectionFactory master;
    private final HoldfastConnectionFactory standby;

    Successor(Properties settings) {
        this.master = open(settings, "former");
        this.standby = open(settings, "successor");
    }

    private static HoldfastConnectionFactory open(Properties settings, String nodeName) {
        Properties own = new Properties();
        own.putAll(settings);
        own.setProperty("nodeName", nodeName);
        HoldfastConnectionFactory factory = new HoldfastConnectionFactory(own);
        factory.createContext().close();
        return factory;
    }

    /** Stops the master, and consumes one message on the standby. Returns when the stop began. */
    long takeOver(Queue queue, Numbers numbers) {
        return takeOver(context -> context.createConsumer(queue), numbers::consumed);
    }

    long takeOver(Function<JMSContext, JMSConsumer> consumer, Consumer<byte[]> consumed) {
        try (JMSContext context = standby.createContext()) {
            JMSConsumer waiting = consumer.apply(context);
            long start = System.nanoTime();
            master.close();
            consumed.accept(requireNonNull(
                    waiting.receiveBody(byte[].class, TIMEOUT_MILLIS), "The standby has not taken over"));
            return start;
        }
    }

    HoldfastConnectionFactory factory() {
        return standby;
    }

    @Override
    public void close() {
        master.close();
        standby.close();
    }
}
