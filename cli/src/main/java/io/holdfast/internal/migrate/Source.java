package io.holdfast.internal.migrate;

import io.holdfast.internal.admin.Refusal;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import java.util.List;
import java.util.Optional;

/** What differs between the two brokers. */
public abstract sealed class Source permits ClassicSource, ArtemisSource {
    /** The broker keeps the messages that stay in its memory until their consumer closes. */
    static final int MAX_LEFT_BEHIND = 500;

    /** A broker's address and login. The login is empty if the broker needs none. */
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
        this.factory = BrokerClient.factory(factoryClass, access.url());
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

    /** Lists the durable queues and subscriptions, if the broker can be asked. */
    abstract Optional<List<SourceDestination>> listDestinations() throws JMSException;

    /** Returns the destination as the store must have it, or refuses if the broker might destroy or reorder messages. */
    abstract SourceDestination confirm(SourceDestination origin) throws JMSException;

    /** Returns how many of the destination's messages may stay at the source before reading stops. */
    int maxLeftBehind(SourceDestination origin) {
        return MAX_LEFT_BEHIND;
    }

    /** Returns the ids of the scheduled messages that the broker keeps outside every destination. */
    List<String> scheduledApart() throws JMSException {
        return List.of();
    }

    long countAfterDrain(SourceDestination origin) throws JMSException {
        return listDestinations().orElseThrow().stream()
                .filter(now ->
                        now.place().equals(origin.place()) && now.argument().equals(origin.argument()))
                .mapToLong(SourceDestination::messages)
                .sum();
    }

    /** The connection is unused, and closing it closes the consumer. */
    abstract SourceConsumer consume(XAConnection connection, SourceDestination origin) throws JMSException;

    /** Refuses an option that names a subscription which the source does not have. */
    static void checkIsAmong(List<SourceDestination> origins, String option, String named) {
        if (origins.stream().noneMatch(origin -> origin.subscription() != null && origin.isNamed(named))) {
            throw Refusal.notFound(
                    "%s names '%s', which is no durable subscription at the source.".formatted(option, named));
        }
    }
}
