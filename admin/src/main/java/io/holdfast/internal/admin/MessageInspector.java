package io.holdfast.internal.admin;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.message.Messages;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.selector.Selector;
import io.holdfast.internal.selector.StoredHeaders;
import io.holdfast.internal.store.Store;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Describes one store's messages for operators, damaged messages too. No object is deserialized. */
record MessageInspector(Store store, String storeName) {
    private static final int PAGE = 256;

    void browse(DestinationName queue, Selector selector, long limit, int maxBodyBytes, Consumer<MessageInfo> reader) {
        long wanted = limit;
        for (int lane = Envelope.MAX_PRIORITY; lane >= Envelope.LOWEST_LANE; lane--) {
            for (long after = 0; wanted > 0; ) {
                List<StoredMessage> page = store.page(queue, lane, after, Long.MAX_VALUE, PAGE);
                List<StoredMessage> chosen = page.stream()
                        .filter(row -> new StoredHeaders(row).isKnownToMatch(selector))
                        .limit(wanted)
                        .toList();
                chosen.forEach(row -> reader.accept(describe(row, maxBodyBytes)));
                wanted -= chosen.size();
                if (page.size() < PAGE) {
                    break;
                }
                after = page.get(PAGE - 1).sequence();
            }
        }
    }

    List<MessageInfo> show(String messageId, int maxBodyBytes) {
        return store.locate(Envelope.idKey(messageId)).stream()
                .flatMap(at -> store.page(at.destination(), at.lane(), at.sequence() - 1, at.sequence(), 1).stream())
                .map(row -> describe(row, maxBodyBytes))
                .toList();
    }

    private MessageInfo describe(StoredMessage row, int maxBodyBytes) {
        Envelope envelope = row.envelope();
        byte[] encodedHeaders = envelope.headers().array();
        Map<String, String> headers = new LinkedHashMap<>();
        Map<String, String> properties = new TreeMap<>();
        String id = envelope.messageId();
        String type;
        String body = "";
        boolean cut = envelope.body().length() > maxBodyBytes;
        try {
            type = Messages.bodyTypeOf(encodedHeaders);
            Message message = Messages.headersOf(encodedHeaders, row.deliveryCount() + 1);
            id = requireNonNullElse(message.getJMSMessageID(), id);
            readHeaders(message, headers, properties);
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
                row.destination().toString(),
                row.held() ? "in doubt" : envelope.dueAt() != 0 ? "delayed" : "waiting",
                type,
                envelope.priority(),
                envelope.sentAt(),
                envelope.dueAt(),
                envelope.expiresAt(),
                row.deliveryCount(),
                headers,
                properties,
                envelope.body().length(),
                body,
                cut || type.equals("object"));
    }

    private Bytes bytesOf(Body body) {
        return body instanceof Body.Staged staged ? store.read(staged) : ((Body.Inline) body).bytes();
    }

    private static void readHeaders(Message message, Map<String, String> headers, Map<String, String> properties)
            throws JMSException {
        BiConsumer<String, @Nullable Object> header = (name, value) -> {
            if (value != null) {
                headers.put(name, value.toString());
            }
        };
        header.accept("JMSType", message.getJMSType());
        header.accept("JMSCorrelationID", message.getJMSCorrelationID());
        header.accept("JMSDestination", message.getJMSDestination());
        header.accept("JMSReplyTo", message.getJMSReplyTo());
        for (Enumeration<?> names = message.getPropertyNames(); names.hasMoreElements(); ) {
            String name = (String) names.nextElement();
            properties.put(name, String.valueOf(message.getObjectProperty(name)));
        }
        properties.remove("JMSXDeliveryCount");
    }
}
