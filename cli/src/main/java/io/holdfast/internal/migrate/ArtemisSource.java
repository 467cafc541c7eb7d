package io.holdfast.internal.migrate;

import static java.util.Objects.requireNonNull;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.holdfast.internal.admin.Refusal;
import io.holdfast.internal.model.Subscription;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Artemis. A durable subscription is read as the queue that backs it, so reading cannot change the subscription. */
public final class ArtemisSource extends Source {
    private static final int PAGE = 200;
    private static final int LEAST_ATTEMPTS = 5;
    private static final long REPLY_MILLIS = 30_000;

    /** Artemis's default for max-delivery-attempts. */
    private static final long DEFAULT_ATTEMPTS = 10;

    /** A node keeps such a queue for each other node of its cluster. */
    private static final Pattern TO_PEER = Pattern.compile(".*\\.internal\\.sf\\..*\\.([^.]+)");

    private final Set<String> shared;
    private final boolean keepPrefixes;

    /** Every queue of the last listing, by its {@link SourceDestination#place}. */
    private final Map<String, JsonObject> queues = new LinkedHashMap<>();

    /** Artemis does not record whether a subscription with a client id is shared, so the user must say. */
    public ArtemisSource(Access access, Set<String> shared, boolean keepPrefixes) throws JMSException {
        super(access, ArtemisConsumer.CLIENT + "ActiveMQXAConnectionFactory");
        this.shared = shared;
        this.keepPrefixes = keepPrefixes;
        // Override the URL: with preAcknowledge, Artemis deletes a message while sending it.
        BrokerClient.call(factory(), "setPreAcknowledge", false);
        BrokerClient.call(factory(), "setEnable1xPrefixes", false);
        // In a cluster the client would otherwise connect to any node, and to another one the next time.
        BrokerClient.call(factory(), "setUseTopologyForLoadBalancing", false);
    }

    @Override
    Optional<List<SourceDestination>> listDestinations() throws JMSException {
        queues.clear();
        long count = 1;
        for (int page = 1; (page - 1L) * PAGE < count; page++) {
            JsonObject listed = ask("listQueues", "{\"field\":\"\",\"operation\":\"\",\"value\":\"\"}", page, PAGE);
            for (JsonElement element : listed.getAsJsonArray("data")) {
                JsonObject queue = element.getAsJsonObject();
                queues.put(text(queue, "address") + "::" + text(queue, "name"), queue);
            }
            count = listed.get("count").getAsLong();
        }
        ArtemisNames names = names();
        List<SourceDestination> origins = new ArrayList<>();
        queues.forEach((place, queue) -> {
            if (is(queue, "durable")
                    && !is(queue, "temporary")
                    && !is(queue, "internalQueue")
                    && !TO_PEER.matcher(text(queue, "name")).matches()) {
                origins.add(destinationOf(place, queue, names));
            }
        });
        shared.forEach(named -> checkIsAmong(origins, "--shared", named));
        return Optional.of(origins);
    }

    private ArtemisNames names() {
        Map<String, String> schemes = new HashMap<>();
        for (JsonObject queue : queues.values()) {
            String scheme = isSubscription(queue) ? ArtemisNames.TOPIC : ArtemisNames.QUEUE;
            schemes.merge(text(queue, "address"), scheme, (one, other) -> one.equals(other) ? one : "");
        }
        return new ArtemisNames(keepPrefixes, shared, schemes);
    }

    private static SourceDestination destinationOf(String place, JsonObject queue, ArtemisNames names) {
        String name = text(queue, "name");
        long messages = number(queue, "messageCount", 0);
        long consumers = number(queue, "consumerCount", 0);
        if (!isSubscription(queue)) {
            return new SourceDestination(place, names.queue(name), null, messages, consumers);
        }
        Subscription subscription = names.subscription(name, text(queue, "address"), text(queue, "filter"));
        return SourceDestination.of(place, subscription, messages, consumers);
    }

    @Override
    SourceDestination confirm(SourceDestination origin) throws JMSException {
        JsonObject queue = requireNonNull(queues.get(origin.place()));
        String address = text(queue, "address");
        JsonObject settings = ask("getAddressSettingsAsJSON", address);
        // Artemis counts a failed delivery for each message that an interrupted run gives back.
        long attempts = number(settings, "maxDeliveryAttempts", DEFAULT_ATTEMPTS);
        if ((attempts > 0 && (attempts < LEAST_ATTEMPTS || !keepsDeadLetters(settings)))
                || number(settings, "redeliveryDelay", 0) > 0) {
            throw Refusal.wrong(
                    "If this were interrupted, Artemis could drop or reorder messages of %s. First give address '%s' a redelivery-delay of 0 and max-delivery-attempts of -1."
                            .formatted(origin, address));
        }
        if (origin.messages() > 0
                && (is(queue, "purgeOnNoConsumers")
                        || (is(queue, "autoDelete") && number(settings, "autoDeleteQueuesMessageCount", 0) != 0))) {
            throw Refusal.wrong(
                    "When this command stops reading, Artemis would delete what is left of %s. First turn its purge-on-no-consumers off, and give address '%s' an auto-delete-queues-message-count of 0."
                            .formatted(origin, address));
        }
        return origin;
    }

    private boolean keepsDeadLetters(JsonObject settings) {
        String address = text(settings, "deadLetterAddress");
        return !address.isEmpty()
                && (is(settings, "autoCreateDeadLetterResources")
                        || queues.values().stream()
                                .anyMatch(queue -> text(queue, "address").equals(address)));
    }

    /** Takes {@code HOST:PORT} for WildFly's HTTP port, and anything with a scheme as a URL of the client's. */
    public static String urlOf(String given) {
        return given.contains("://")
                ? given
                : "tcp://" + given + "?httpUpgradeEnabled=true&httpUpgradeEndpoint=http-acceptor";
    }

    public String nodeId() throws JMSException {
        return askForText("getNodeID");
    }

    /** Returns the ids of the cluster's other nodes, running or not, each with the number of messages on their way to it. */
    public Map<String, Long> peers() throws JMSException {
        listDestinations();
        Map<String, Long> peers = new TreeMap<>();
        for (JsonObject queue : queues.values()) {
            Matcher forwarding = TO_PEER.matcher(text(queue, "name"));
            if (forwarding.matches()) {
                peers.merge(forwarding.group(1), number(queue, "messageCount", 0), Long::sum);
            }
        }
        return peers;
    }

    private JsonObject ask(String operation, Object... parameters) throws JMSException {
        return JsonParser.parseString(askForText(operation, parameters)).getAsJsonObject();
    }

    private String askForText(String operation, Object... parameters) throws JMSException {
        Class<?> helper = BrokerClient.load("org.apache.activemq.artemis.api.jms.management.JMSManagementHelper");
        try (XAConnection connection = connect()) {
            connection.start();
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            Queue replies = session.createTemporaryQueue();
            Message request = session.createMessage();
            request.setJMSReplyTo(replies);
            BrokerClient.call(helper, "putOperationInvocation", request, "broker", operation, parameters);
            // Session.createQueue refuses this address where queues are not made on demand, as in WildFly.
            Class<?> destinations = BrokerClient.load(ArtemisConsumer.CLIENT + "ActiveMQDestination");
            Queue management = (Queue) BrokerClient.get(destinations, "createQueue", "activemq.management");
            session.createProducer(management).send(request);
            Message reply = session.createConsumer(replies).receive(REPLY_MILLIS);
            if (reply == null || !(Boolean) BrokerClient.get(helper, "hasOperationSucceeded", reply)) {
                throw new JMSException(
                        "Artemis has not answered %s. The user needs the permission 'manage' on activemq.management."
                                .formatted(operation));
            }
            return BrokerClient.get(helper, "getResult", reply).toString();
        }
    }

    private static String text(JsonObject object, String field) {
        JsonElement value = object.get(field);
        return value == null || value.isJsonNull() ? "" : value.getAsString();
    }

    private static boolean is(JsonObject object, String field) {
        return text(object, field).equals("true");
    }

    private static long number(JsonObject object, String field, long ifAbsent) {
        return text(object, field).isEmpty() ? ifAbsent : Long.parseLong(text(object, field));
    }

    private static boolean isSubscription(JsonObject queue) {
        return text(queue, "routingType").equals("MULTICAST");
    }

    @Override
    SourceConsumer consume(XAConnection connection, SourceDestination origin) throws JMSException {
        return new ArtemisConsumer(connection, origin.place(), names());
    }
}
