package io.holdfast.internal.migrate;

import static java.util.Objects.requireNonNullElse;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.holdfast.internal.admin.Refusal;
import io.holdfast.internal.store.Subscription;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Artemis. A durable subscription is a queue there, and is read as one, which cannot change it. */
final class ArtemisSource extends Source {
    private static final int PAGE = 200;
    private static final int LEAST_ATTEMPTS = 5;
    private static final long REPLY_MILLIS = 30_000;
    private static final Pattern CLIENT_AND_NAME = Pattern.compile("(?s)((?:\\\\.|[^\\\\.])*+)\\.(.*)");
    private static final Pattern NO_LOCAL = Pattern.compile("(?s)(?:(.*) AND )?__AMQ_CID<>'.*'");
    private static final Pattern TEXT_OR_WORD = Pattern.compile("'[^']*'|[\\w$]+");
    private static final Map<String, String> HEADERS = Map.of(
            "AMQDurable",
            "JMSDeliveryMode",
            "AMQPriority",
            "JMSPriority",
            "AMQTimestamp",
            "JMSTimestamp",
            "AMQUserID",
            "JMSMessageID",
            "AMQExpiration",
            "JMSExpiration",
            "AMQGroupID",
            "JMSXGroupID");

    private final Set<String> shared;

    ArtemisSource(Access access, Set<String> shared) {
        super(access, "org.apache.activemq.artemis.jms.client.ActiveMQXAConnectionFactory");
        this.shared = shared;
    }

    @Override
    Optional<List<Stock>> survey() throws JMSException {
        List<Stock> stocks = new ArrayList<>();
        for (int page = 1; ; page++) {
            JsonObject listed = ask("listQueues", "{\"field\":\"\",\"operation\":\"\",\"value\":\"\"}", page, PAGE);
            for (JsonElement queue : listed.getAsJsonArray("data")) {
                stockOf(queue.getAsJsonObject()).ifPresent(stocks::add);
            }
            if (listed.get("count").getAsLong() <= (long) page * PAGE) {
                return Optional.of(stocks);
            }
        }
    }

    /** To Artemis, what an interrupted run gives back has failed once. */
    @Override
    void checkIsSafeToDrain(Stock stock) throws JMSException {
        String address = stock.place().split("::", 2)[0];
        JsonObject settings = ask("getAddressSettingsAsJSON", address);
        long attempts = settings.has("maxDeliveryAttempts")
                ? settings.get("maxDeliveryAttempts").getAsLong()
                : -1;
        if ((attempts > 0 && attempts < LEAST_ATTEMPTS)
                || (settings.has("redeliveryDelay")
                        && settings.get("redeliveryDelay").getAsLong() > 0)) {
            throw Refusal.wrong(
                    "If this were interrupted, Artemis could drop or reorder messages of %s. First give address '%s' a redelivery-delay of 0 and max-delivery-attempts of -1."
                            .formatted(stock, address));
        }
    }

    private JsonObject ask(String operation, Object... parameters) throws JMSException {
        Class<?> helper = Foreign.load("org.apache.activemq.artemis.api.jms.management.JMSManagementHelper");
        try (XAConnection connection = connect()) {
            connection.start();
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            Queue replies = session.createTemporaryQueue();
            Message request = session.createMessage();
            request.setJMSReplyTo(replies);
            Foreign.call(helper, "putOperationInvocation", request, "broker", operation, parameters);
            session.createProducer(session.createQueue("activemq.management")).send(request);
            Message reply = session.createConsumer(replies).receive(REPLY_MILLIS);
            if (reply == null || !(Boolean) Foreign.get(helper, "hasOperationSucceeded", reply)) {
                throw new JMSException(
                        "Artemis has not answered %s. The user needs the permission 'manage' on activemq.management."
                                .formatted(operation));
            }
            return JsonParser.parseString(
                            Foreign.get(helper, "getResult", reply).toString())
                    .getAsJsonObject();
        }
    }

    private Optional<Stock> stockOf(JsonObject queue) {
        Function<String, String> text =
                field -> queue.has(field) && !queue.get(field).isJsonNull()
                        ? queue.get(field).getAsString()
                        : "";
        if (!text.apply("durable").equals("true")
                || text.apply("temporary").equals("true")
                || text.apply("internalQueue").equals("true")) {
            return Optional.empty();
        }
        String name = text.apply("name");
        String place = text.apply("address") + "::" + name;
        long messages = Long.parseLong(text.apply("messageCount"));
        long consumers = Long.parseLong(text.apply("consumerCount"));
        return Optional.of(
                text.apply("routingType").equals("MULTICAST")
                        ? Stock.of(
                                place,
                                subscription(name, text.apply("address"), text.apply("filter")),
                                messages,
                                consumers)
                        : new Stock(place, name, null, messages, consumers));
    }

    /** Undoes what Artemis's client makes of a subscription, so that the application will find it as it asks for it. */
    private Subscription subscription(String queue, String topic, String filter) {
        Matcher parts = CLIENT_AND_NAME.matcher(queue);
        String clientId = parts.matches() ? unescaped(parts.group(1)) : "";
        String name = unescaped(parts.matches() ? parts.group(2) : queue);
        Matcher noLocal = NO_LOCAL.matcher(filter);
        String selector = TEXT_OR_WORD
                .matcher(noLocal.matches() ? requireNonNullElse(noLocal.group(1), "") : filter)
                .replaceAll(word -> Matcher.quoteReplacement(
                        word.group().equals("'DURABLE'") && filter.contains("AMQDurable")
                                ? "'PERSISTENT'"
                                : word.group().equals("'NON_DURABLE'") && filter.contains("AMQDurable")
                                        ? "'NON_PERSISTENT'"
                                        : HEADERS.getOrDefault(word.group(), word.group())));
        return Stock.subscription(
                clientId,
                name,
                topic,
                selector,
                noLocal.matches(),
                clientId.isEmpty() || shared.contains(clientId + ":" + name));
    }

    private static String unescaped(String part) {
        return part.replaceAll("(?s)\\\\(.)", "$1");
    }

    @Override
    void identify(Connection connection, Stock stock) {}

    @Override
    MessageConsumer consume(Session session, Stock stock) throws JMSException {
        return session.createConsumer(session.createQueue(stock.place()));
    }

    @Override
    byte[] payloadOf(ObjectMessage message) {
        return (byte[]) requireNonNullElse(Foreign.field(message, "data"), new byte[0]);
    }
}
