package io.holdfast.internal.migrate;

import static io.holdfast.internal.migrate.ClassicConsumer.COMMANDS;

import io.holdfast.internal.admin.Refusal;
import io.holdfast.internal.migrate.ClassicSubscriptions.Definition;
import io.holdfast.internal.model.Subscription;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.TabularData;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/**
 * ActiveMQ Classic, which empties a durable subscription that is opened with a different topic, selector or noLocal. So
 * these three values come from {@link ClassicSubscriptions}, and never from the user.
 */
public final class ClassicSource extends Source {
    private static final String NONE = "none";
    private static final int MAX_BROWSED = 400;

    private final String jmxUrl;
    private final Set<String> noLocal;

    /** The id of the broker whose destinations were last listed. */
    private String listedBrokerId = "";

    /** KahaDB keeps noLocal across a restart, and acknowledgements one by one. The JDBC store does neither. */
    private boolean onKahaDb;

    /** {@code jmxUrl} may be empty, and then only named queues can be drained. {@code noLocal} is empty if the user has not said. */
    public ClassicSource(Access access, String jmxUrl, Set<String> noLocal) throws JMSException {
        super(access, "org.apache.activemq.ActiveMQXAConnectionFactory");
        this.jmxUrl = jmxUrl;
        this.noLocal = noLocal;
        // The advisory consumer would have the id that ClassicConsumer takes.
        BrokerClient.call(factory(), "setWatchTopicAdvisories", false);
    }

    private interface JmxQuery<T> {
        T of(MBeanServerConnection beans, ObjectName broker) throws IOException, JMException;
    }

    @SuppressWarnings("BanJNDI") // The URL is the operator's own, and JMX has no other way in.
    private <T> T ask(JmxQuery<T> query) throws JMSException {
        try (XAConnection connection = connect()) {
            listedBrokerId = brokerId(connection);
        }
        Map<String, Object> login = access().user().isEmpty()
                ? Map.of()
                : Map.of(JMXConnector.CREDENTIALS, new String[] {access().user(), access().password()});
        try (JMXConnector connector = JMXConnectorFactory.connect(new JMXServiceURL(jmxUrl), login)) {
            MBeanServerConnection beans = connector.getMBeanServerConnection();
            for (ObjectName broker :
                    beans.queryNames(new ObjectName("org.apache.activemq:type=Broker,brokerName=*"), null)) {
                if (listedBrokerId.equals(beans.getAttribute(broker, "BrokerId"))) {
                    return query.of(beans, broker);
                }
            }
        } catch (IOException | JMException | SecurityException e) {
            throw BrokerClient.failure("The broker cannot be asked through --jmx", e);
        }
        throw Refusal.wrong("--jmx does not lead to the broker that --from names.");
    }

    @Override
    Optional<List<SourceDestination>> listDestinations() throws JMSException {
        if (jmxUrl.isEmpty()) {
            return Optional.empty();
        }
        List<SourceDestination> origins = ask(this::listDestinations);
        noLocal.stream()
                .filter(named -> !named.equals(NONE))
                .forEach(named -> checkIsAmong(origins, "--no-local", named));
        return Optional.of(origins);
    }

    @Override
    List<String> scheduledApart() throws JMSException {
        return ask((beans, broker) -> {
            ObjectName scheduler = (ObjectName) beans.getAttribute(broker, "JMSJobScheduler");
            return scheduler == null
                    ? List.of()
                    : ((TabularData) beans.getAttribute(scheduler, "AllJobs"))
                            .values().stream()
                                    .map(job -> (String) ((CompositeData) job).get("jobId"))
                                    .toList();
        });
    }

    /** The JDBC store records only the last message that a subscription has acknowledged, and drops all before it. */
    @Override
    int maxLeftBehind(SourceDestination origin) {
        return origin.subscription() == null || onKahaDb ? MAX_LEFT_BEHIND : 1;
    }

    private static String brokerId(XAConnection connection) throws JMSException {
        connection.start();
        // This call waits for the broker's greeting, which getBrokerInfo reads.
        BrokerClient.call(connection, "getResourceManagerId");
        return BrokerClient.get(BrokerClient.get(connection, "getBrokerInfo"), "getBrokerId")
                .toString();
    }

    private List<SourceDestination> listDestinations(MBeanServerConnection beans, ObjectName broker)
            throws IOException, JMException {
        onKahaDb = !beans.queryNames(new ObjectName(broker + ",service=PersistenceAdapter,instanceName=*KahaDB*"), null)
                .isEmpty();
        List<SourceDestination> origins = new ArrayList<>();
        for (ObjectName queue : (ObjectName[]) beans.getAttribute(broker, "Queues")) {
            String name = (String) beans.getAttribute(queue, "Name");
            origins.add(new SourceDestination(
                    name, name, null, number(beans, queue, "QueueSize"), number(beans, queue, "ConsumerCount")));
        }
        for (String state : List.of("InactiveDurableTopicSubscribers", "DurableTopicSubscribers")) {
            for (ObjectName bean : (ObjectName[]) beans.getAttribute(broker, state)) {
                String clientId = (String) beans.getAttribute(bean, "ClientId");
                String name = (String) beans.getAttribute(bean, "SubscriptionName");
                String topic = (String) beans.getAttribute(bean, "DestinationName");
                String selector = Objects.toString(beans.getAttribute(bean, "Selector"), "");
                Subscription listed = SourceDestination.subscription(clientId, name, topic, selector, false, false);
                long messages = number(beans, bean, "PendingQueueSize");
                int consumers = state.startsWith("Inactive") ? 0 : 1;
                origins.add(SourceDestination.of(listed.topic().name(), listed, messages, consumers));
            }
        }
        return origins;
    }

    private static long number(MBeanServerConnection beans, ObjectName bean, String attribute)
            throws IOException, JMException {
        return ((Number) beans.getAttribute(bean, attribute)).longValue();
    }

    @Override
    SourceDestination confirm(SourceDestination origin) throws JMSException {
        Subscription listed = origin.subscription();
        if (listed == null) {
            if (origin.place().matches("(?s).*[*>,?].*")
                    || !origin.place().equals(origin.place().trim())) {
                throw Refusal.wrong(
                        "To Classic the name of %s is a pattern, a list or another name, which would mix queues. Name each one exactly."
                                .formatted(origin));
            }
            return origin;
        }
        Subscription.Key key = listed.key();
        boolean usesNoLocal = applicationUsesNoLocal(origin, definitionOf(key));
        Subscription confirmed = SourceDestination.subscription(
                key.clientId(), key.name(), listed.topic().name(), listed.selector(), usesNoLocal, false);
        return SourceDestination.of(origin.place(), confirmed, origin.messages(), origin.consumers());
    }

    /** The store's subscription must match what the application asks for, or the application would replace it. */
    private boolean applicationUsesNoLocal(SourceDestination origin, Definition definition) {
        boolean said = noLocal.contains(origin.argument());
        boolean known = definition.noLocal() || !definition.restored() || onKahaDb;
        if (!known && noLocal.isEmpty()) {
            throw Refusal.wrong(
                    "Since its restart, Classic does not know whether the application made %s with noLocal. Name each that has it with --no-local, or give --no-local none."
                            .formatted(origin));
        }
        if (known && !noLocal.isEmpty() && said != definition.noLocal()) {
            throw Refusal.wrong(
                    "Classic has %s %s noLocal, and --no-local says otherwise. Correct that option, or leave it out."
                            .formatted(origin, definition.noLocal() ? "with" : "without"));
        }
        return said || definition.noLocal();
    }

    private Definition definitionOf(Subscription.Key key) throws JMSException {
        try (XAConnection connection = connect()) {
            Definition definition = ClassicSubscriptions.ask(connection, key);
            checkIsSameBroker(connection);
            return definition;
        }
    }

    private void checkIsSameBroker(XAConnection connection) throws JMSException {
        if (!brokerId(connection).equals(listedBrokerId)) {
            throw new JMSException("--from now leads to another broker, or it has restarted. Run this again.");
        }
    }

    @Override
    long countAfterDrain(SourceDestination origin) throws JMSException {
        return jmxUrl.isEmpty() ? browse(origin) : super.countAfterDrain(origin);
    }

    private long browse(SourceDestination origin) throws JMSException {
        try (XAConnection connection = connect()) {
            connection.start();
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            Enumeration<?> rest =
                    session.createBrowser(session.createQueue(origin.place())).getEnumeration();
            long count = 0;
            for (; count < MAX_BROWSED && rest.hasMoreElements(); count++) {
                rest.nextElement();
            }
            return count;
        }
    }

    @Override
    SourceConsumer consume(XAConnection connection, SourceDestination origin) throws JMSException {
        Object info = BrokerClient.create(COMMANDS + "ConsumerInfo");
        Subscription subscription = origin.subscription();
        if (subscription == null) {
            BrokerClient.call(info, "setDestination", BrokerClient.create(COMMANDS + "ActiveMQQueue", origin.place()));
            return new ClassicConsumer(connection, info, 1);
        }
        // While this connection has the client id, no application can change the subscription.
        connection.setClientID(subscription.key().clientId());
        checkIsSameBroker(connection);
        Definition definition = definitionOf(subscription.key());
        BrokerClient.call(info, "setSubscriptionName", subscription.key().name());
        BrokerClient.call(info, "setDestination", definition.topic());
        BrokerClient.call(info, "setNoLocal", definition.noLocal());
        if (definition.selector() != null) {
            BrokerClient.call(info, "setSelector", definition.selector());
        }
        return new ClassicConsumer(
                connection, info, definition.restored() ? ClassicSubscriptions.RESTORED_CONSUMER : 1);
    }
}
