package io.holdfast.internal.migrate;

import io.holdfast.internal.admin.Refusal;
import io.holdfast.internal.store.Subscription;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.zip.InflaterInputStream;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/**
 * ActiveMQ Classic. It empties a durable subscription that is opened with another topic, selector or noLocal than it has.
 * JMX shows the first two. It hides the last while nobody is subscribed, so the user must say.
 */
final class ClassicSource extends Source {
    private static final String NONE = "none";
    private static final int MOST_BROWSED = 400;

    private final String jmxUrl;
    private final Set<String> noLocal;

    ClassicSource(Access access, String jmxUrl, Set<String> noLocal) {
        super(access, "org.apache.activemq.ActiveMQXAConnectionFactory");
        this.jmxUrl = jmxUrl;
        this.noLocal = noLocal;
        // The client would otherwise make dead letters of what several interrupted runs have seen.
        Foreign.call(Foreign.get(factory(), "getRedeliveryPolicy"), "setMaximumRedeliveries", -1);
    }

    @Override
    @SuppressWarnings("BanJNDI") // The URL is the operator's own, and JMX has no other way in.
    Optional<List<Stock>> survey() throws JMSException {
        if (jmxUrl.isEmpty()) {
            return Optional.empty();
        }
        Map<String, Object> login = access().user().isEmpty()
                ? Map.of()
                : Map.of(JMXConnector.CREDENTIALS, new String[] {access().user(), access().password()});
        try (JMXConnector connector = JMXConnectorFactory.connect(new JMXServiceURL(jmxUrl), login)) {
            List<Stock> stocks = survey(connector.getMBeanServerConnection());
            for (String named : noLocal) {
                if (!named.equals(NONE)
                        && stocks.stream()
                                .noneMatch(stock -> stock.subscription() != null
                                        && stock.argument().equals(named))) {
                    throw new Refusal(
                            Refusal.Reason.NOT_FOUND,
                            "--no-local names '%s', which is no durable subscription at the source.".formatted(named));
                }
            }
            return Optional.of(stocks);
        } catch (IOException | JMException | SecurityException e) {
            throw (JMSException) new JMSException("The broker cannot be asked through --jmx: " + e).initCause(e);
        }
    }

    private List<Stock> survey(MBeanServerConnection beans) throws IOException, JMException, JMSException {
        ObjectName broker = new ObjectName("org.apache.activemq:type=Broker,brokerName=*");
        String id = brokerId();
        for (ObjectName candidate : beans.queryNames(broker, null)) {
            if (id.equals(beans.getAttribute(candidate, "BrokerId"))) {
                return survey(beans, candidate);
            }
        }
        throw Refusal.wrong("--jmx does not lead to the broker that --from names.");
    }

    private String brokerId() throws JMSException {
        try (XAConnection connection = connect()) {
            connection.start();
            // This call waits for the broker's greeting, which the next one reads.
            Foreign.call(connection, "getResourceManagerId");
            return Foreign.get(Foreign.get(connection, "getBrokerInfo"), "getBrokerId")
                    .toString();
        }
    }

    private List<Stock> survey(MBeanServerConnection beans, ObjectName broker) throws IOException, JMException {
        List<Stock> stocks = new ArrayList<>();
        for (ObjectName queue : (ObjectName[]) beans.getAttribute(broker, "Queues")) {
            String name = (String) beans.getAttribute(queue, "Name");
            stocks.add(new Stock(
                    name, name, null, number(beans, queue, "QueueSize"), number(beans, queue, "ConsumerCount")));
        }
        for (String state : List.of("InactiveDurableTopicSubscribers", "DurableTopicSubscribers")) {
            for (ObjectName bean : (ObjectName[]) beans.getAttribute(broker, state)) {
                String clientId = (String) beans.getAttribute(bean, "ClientId");
                String name = (String) beans.getAttribute(bean, "SubscriptionName");
                Subscription subscription = Stock.subscription(
                        clientId,
                        name,
                        (String) beans.getAttribute(bean, "DestinationName"),
                        Objects.toString(beans.getAttribute(bean, "Selector"), ""),
                        noLocal.contains(clientId + ":" + name),
                        false);
                stocks.add(Stock.of(
                        subscription.topic().name(),
                        subscription,
                        number(beans, bean, "PendingQueueSize"),
                        state.startsWith("Inactive") ? 0 : 1));
            }
        }
        return stocks;
    }

    private static long number(MBeanServerConnection beans, ObjectName bean, String attribute)
            throws IOException, JMException {
        return ((Number) beans.getAttribute(bean, attribute)).longValue();
    }

    @Override
    void checkIsSafeToDrain(Stock stock) {
        if (stock.subscription() == null && stock.place().matches("(?s).*[*>,?].*")) {
            throw Refusal.wrong(
                    "To Classic the name of %s is a pattern or a list, which would mix queues. Name each one."
                            .formatted(stock));
        }
        if (stock.subscription() != null && noLocal.isEmpty()) {
            throw Refusal.wrong(
                    "Classic does not show whether the application made %s with noLocal, and deletes its messages if it is opened otherwise. Name each that has it with --no-local, or give --no-local none."
                            .formatted(stock));
        }
    }

    @Override
    long countAfterDrain(Stock stock, long moved) throws JMSException {
        long left = jmxUrl.isEmpty() ? browse(stock) : super.countAfterDrain(stock, moved);
        if (stock.subscription() != null && stock.messages() > 0 && moved + left == 0) {
            throw new JMSException(
                    "Classic counted %d messages of %s, and has none now. They had expired, or --no-local is wrong and it has deleted them."
                            .formatted(stock.messages(), stock));
        }
        return left;
    }

    private long browse(Stock stock) throws JMSException {
        try (XAConnection connection = connect()) {
            connection.start();
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            long count = 0;
            for (Enumeration<?> rest = session.createBrowser(session.createQueue(stock.place()))
                            .getEnumeration();
                    count < MOST_BROWSED && rest.hasMoreElements();
                    count++) {
                rest.nextElement();
            }
            return count;
        }
    }

    @Override
    void identify(Connection connection, Stock stock) throws JMSException {
        Subscription subscription = stock.subscription();
        if (subscription != null) {
            connection.setClientID(subscription.key().clientId());
        }
    }

    @Override
    MessageConsumer consume(Session session, Stock stock) throws JMSException {
        Subscription subscription = stock.subscription();
        if (subscription != null) {
            return session.createDurableSubscriber(
                    session.createTopic(stock.place()),
                    subscription.key().name(),
                    subscription.selector().isEmpty() ? null : subscription.selector(),
                    !subscription.ignoredPublisher().isEmpty());
        }

        return session.createConsumer(session.createQueue(stock.place()));
    }

    @Override
    byte[] payloadOf(ObjectMessage message) throws JMSException {
        Object content = Foreign.call(message, "getContent");
        if (content == null) {
            return new byte[0];
        }
        InputStream bytes = new ByteArrayInputStream(
                (byte[]) Foreign.get(content, "getData"), (Integer) Foreign.get(content, "getOffset"), (Integer)
                        Foreign.get(content, "getLength"));
        try (InputStream in = (Boolean) Foreign.get(message, "isCompressed") ? new InflaterInputStream(bytes) : bytes) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw (JMSException) new JMSException(
                            "The body of message %s cannot be read: %s".formatted(message.getJMSMessageID(), e))
                    .initCause(e);
        }
    }
}
