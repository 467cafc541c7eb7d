package io.holdfast.jms;

import io.holdfast.internal.client.MessageStores;
import io.holdfast.internal.context.Contexts;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The persistent messages of queues, by id, and the send that shares the application's own commit. In WildFly it is at
 * {@code java:/holdfast/MessageStore}, and works in the caller's transaction.
 *
 * <p>A <i>body</i> is a {@code String}, a {@code byte[]}, a {@code Map} or another {@code Serializable}, as for
 * {@link jakarta.jms.JMSProducer}, or else a whole {@link Message}. Failures are
 * {@link jakarta.jms.JMSRuntimeException}s.
 *
 * <p>Applications call it and do not implement it: a later release may add methods.
 */
public interface MessageStore {

    /** Each call commits by itself, unless the factory is a server's and the caller has a transaction. */
    static MessageStore of(ConnectionFactory factory) {
        return factory instanceof HoldfastConnectionFactory own
                ? MessageStores.over(own::connectAnonymously)
                : MessageStores.over(factory::createConnection);
    }

    /** Works in the context's transaction, local or XA. Without one, each call commits by itself. */
    static MessageStore of(JMSContext context) {
        return MessageStores.over(Contexts.sessionOf(context));
    }

    /** Works in the session's transaction, local or XA. Without one, each call commits by itself. */
    static MessageStore of(Session session) {
        return MessageStores.over(session);
    }

    /** Sends a persistent message, with no expiry and no delay, and returns its id. */
    String add(Queue queue, Object body);

    /** Reads a message without taking it, on any node. Sees the changes of the caller's own transaction. */
    Optional<Message> find(String id);

    /**
     * Replaces a message's body. The message keeps its id, headers, properties and place. On a standby, this waits
     * for the master.
     *
     * @return false if there is no such message
     * @throws jakarta.jms.IllegalStateRuntimeException if the message is being delivered or changed, or is in doubt
     */
    boolean update(String id, Object body);

    /** Deletes a message. Returns and throws as {@link #update} does. */
    boolean delete(String id);

    /** Messages in the order of delivery, and then delayed ones. {@code next} is empty on the last page. */
    record Page(List<Message> messages, Optional<String> next) {
        public Page {
            messages = List.copyOf(messages);
        }
    }

    /**
     * Reads committed messages without taking them, on any node. A page may be cut short to bound its size.
     *
     * @param selector null for all messages
     * @param next null for the first page, and then that of the page before
     * @param limit from 1 to 10,000
     */
    Page browse(Queue queue, @Nullable String selector, @Nullable String next, int limit);

    /**
     * Sends a persistent message inside the open transaction of a connection to the store's own database, on any node
     * and with no XA. The message is delivered if, and after, that transaction commits, and has no expiry or delay.
     *
     * @return the message's id
     */
    String sendWithin(java.sql.Connection transaction, Destination destination, Object body);
}
