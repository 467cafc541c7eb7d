package io.holdfast.internal.admin;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.dispatch.DeadLetters;
import io.holdfast.internal.message.Messages;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.Position;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.selector.Selector;
import io.holdfast.internal.selector.StoredHeaders;
import io.holdfast.internal.store.Store;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.lang.invoke.MethodType;
import java.util.Comparator;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes one store's messages for operators, damaged messages too. No object is deserialized. */
final class MessageInspector {
    private static final int PAGE = 256;

    private final Store store;
    private final String storeName;
    private @Nullable Map<DestinationName, String> subscriptions;

    /** An instance serves one request. */
    MessageInspector(Store store, String storeName) {
        this.store = store;
        this.storeName = storeName;
    }

    /** Names a subscription as its application does, rather than by the id of its queue. */
    String titleOf(DestinationName queue) {
        if (queue.kind() != DestinationName.Kind.SUBSCRIPTION) {
            return queue.toString();
        }
        if (subscriptions == null) {
            subscriptions = store.subscriptions().stream()
                    .collect(Collectors.toMap(Subscription::queue, one -> one.key() + " on " + one.topic()));
        }
        return subscriptions.getOrDefault(queue, queue.toString());
    }

    String originOf(Envelope letter) {
        return DeadLetters.originOf(letter)
                .map(origin -> {
                    String title = titleOf(origin.queue());
                    // The subscription has ended, or is in another store.
                    return origin.destination().isTopic()
                                    && title.equals(origin.queue().toString())
                            ? title + " on " + origin.destination()
                            : title;
                })
                .orElse("");
    }

    /** Returns the place before a queue's first message. */
    static Position startOf(DestinationName queue) {
        return new Position(queue, Envelope.MAX_PRIORITY, 0);
    }

    /** Reads a queue in the order of delivery, the delayed messages last. Returns false if the visitor has said to stop. */
    boolean walk(Position after, Predicate<StoredMessage> visitor) {
        for (int lane = after.lane(); lane >= Envelope.LOWEST_LANE; lane--) {
            long sequence = lane == after.lane() ? after.sequence() : 0;
            List<StoredMessage> page;
            do {
                page = store.page(after.destination(), lane, sequence, Long.MAX_VALUE, PAGE);
                for (StoredMessage row : page) {
                    if (!visitor.test(row)) {
                        return false;
                    }
                    sequence = row.sequence();
                }
            } while (page.size() == PAGE);
        }
        return true;
    }

    void browse(DestinationName queue, Selector selector, long limit, int maxBodyBytes, Consumer<MessageInfo> reader) {
        AtomicLong wanted = new AtomicLong(limit);
        walk(startOf(queue), row -> {
            if (!new StoredHeaders(row).isKnownToMatch(selector)) {
                return true;
            }
            reader.accept(describe(row, maxBodyBytes));
            return wanted.decrementAndGet() > 0;
        });
    }

    List<MessageInfo> show(String messageId, int maxBodyBytes) {
        return withId(messageId).map(row -> describe(row, maxBodyBytes)).toList();
    }

    Stream<StoredMessage> withId(String messageId) {
        return store.locate(Envelope.idKey(messageId)).stream()
                .sorted(Comparator.comparingLong(Position::sequence))
                .flatMap(at -> store.page(at.destination(), at.lane(), at.sequence() - 1, at.sequence(), 1).stream());
    }

    MessageInfo describe(StoredMessage row, int maxBodyBytes) {
        Envelope envelope = row.envelope();
        byte[] encodedHeaders = envelope.headers().array();
        Map<String, String> headers = new LinkedHashMap<>();
        Map<String, String> properties = new TreeMap<>();
        Map<String, String> types = new TreeMap<>();
        String id = envelope.messageId();
        String type;
        String body = "";
        boolean cut = envelope.body().length() > maxBodyBytes;
        try {
            type = Messages.bodyTypeOf(encodedHeaders);
            Message message = Messages.headersOf(encodedHeaders, row.deliveryCount() + 1);
            id = requireNonNullElse(message.getJMSMessageID(), id);
            readHeaders(message, headers);
            readProperties(message, properties, types);
            if (!cut && !type.equals("object")) {
                byte[] encodedBody = bytesOf(envelope.body()).array();
                body = BodyText.of(new Messages(List.of()).decode(encodedHeaders, encodedBody));
            }
        } catch (JMSException e) {
            type = "damaged";
            body = String.valueOf(e.getMessage());
        } catch (StoreException e) {
            e.rethrowUnless(Kind.DAMAGED);
            type = "damaged";
            body = "It has just been consumed, or is damaged. " + e.getMessage();
        }
        return new MessageInfo(
                id,
                storeName,
                titleOf(row.destination()),
                row.destination().key(),
                row.sequence(),
                properties.containsKey(DeadLetters.ORIGIN_KEY) ? originOf(envelope) : "",
                row.held() ? "in doubt" : envelope.dueAt() != 0 ? "delayed" : "waiting",
                type,
                envelope.priority(),
                envelope.sentAt(),
                envelope.dueAt(),
                envelope.expiresAt(),
                row.deliveryCount(),
                headers,
                properties,
                types,
                envelope.body().length(),
                body,
                cut || type.equals("object"));
    }

    private Bytes bytesOf(Body body) {
        return body instanceof Body.Staged staged ? store.read(staged) : ((Body.Inline) body).bytes();
    }

    private static void readHeaders(Message message, Map<String, String> headers) throws JMSException {
        BiConsumer<String, @Nullable Object> header = (name, value) -> {
            if (value != null) {
                headers.put(name, value.toString());
            }
        };
        header.accept("JMSType", message.getJMSType());
        header.accept("JMSCorrelationID", message.getJMSCorrelationID());
        header.accept("JMSDestination", message.getJMSDestination());
        header.accept("JMSReplyTo", message.getJMSReplyTo());
    }

    private static void readProperties(Message message, Map<String, String> values, Map<String, String> types)
            throws JMSException {
        for (Enumeration<?> names = message.getPropertyNames(); names.hasMoreElements(); ) {
            String name = (String) names.nextElement();
            Object value = message.getObjectProperty(name);
            if (!name.equals("JMSXDeliveryCount")) {
                values.put(name, String.valueOf(value));
                types.put(
                        name,
                        value == null
                                ? "null"
                                : MethodType.methodType(value.getClass())
                                        .unwrap()
                                        .returnType()
                                        .getSimpleName());
            }
        }
    }
}
