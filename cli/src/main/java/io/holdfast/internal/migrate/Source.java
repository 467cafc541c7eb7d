package io.holdfast.internal.migrate;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What differs between the two brokers. */
public abstract sealed class Source permits ClassicSource, ArtemisSource {
    /** Where a broker is. The login is empty if it needs none. */
    public record Access(String url, String user, String password) {
        @Override
        public String toString() {
            return "the source";
        }
    }

    private final Access access;
    private final XAConnectionFactory factory;

    Source(Access access, String factoryClass) {
        this.access = access;
        this.factory = (XAConnectionFactory) Foreign.create(factoryClass, access.url());
    }

    /** {@code jmxUrl} may be empty, and then only named queues can be drained. {@code noLocal} is empty if the user has not said. */
    public static Source classic(Access access, String jmxUrl, Set<String> noLocal) {
        return new ClassicSource(access, jmxUrl, noLocal);
    }

    /** Artemis does not record whether a subscription with a client id is shared, so the user must say. */
    public static Source artemis(Access access, Set<String> sharedSubscriptions) {
        return new ArtemisSource(access, sharedSubscriptions);
    }

    final Access access() {
        return access;
    }

    final XAConnectionFactory factory() {
        return factory;
    }

    final XAConnection connect() throws JMSException {
        return access.user().isEmpty()
                ? factory.createXAConnection()
                : factory.createXAConnection(access.user(), access.password());
    }

    /** Lists its durable queues and subscriptions, if it can be asked. */
    abstract Optional<List<Stock>> survey() throws JMSException;

    /** Refuses one whose messages the broker might destroy or reorder. */
    abstract void checkIsSafeToDrain(Stock stock) throws JMSException;

    long countAfterDrain(Stock stock, long moved) throws JMSException {
        return survey().orElseThrow().stream()
                .filter(now ->
                        now.place().equals(stock.place()) && now.argument().equals(stock.argument()))
                .mapToLong(Stock::messages)
                .sum();
    }

    /** Comes before anything else is done with the connection. */
    abstract void identify(Connection connection, Stock stock) throws JMSException;

    abstract MessageConsumer consume(Session session, Stock stock) throws JMSException;

    /** Reads it as it is, since its classes are the application's. */
    abstract byte[] payloadOf(ObjectMessage message) throws JMSException;
}
