package io.holdfast.internal.client;

import io.holdfast.internal.context.Unchecked;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.selector.Selector;
import io.holdfast.jms.MessageStore;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Implements MessageStore by finding a session for each call. */
public abstract class MessageStores implements MessageStore {
    private interface Call<T> {
        T on(HoldfastSession session) throws JMSException;
    }

    public interface Connector {
        Connection connect() throws JMSException;
    }

    public static MessageStore over(Connector connector) {
        return new MessageStores() {
            @Override
            <T> T withSession(Call<T> call) throws JMSException {
                try (Connection connection = connector.connect()) {
                    return call.on(ours(connection.createSession()));
                }
            }
        };
    }

    public static MessageStore over(Session session) {
        HoldfastSession own = ours(session);
        return new MessageStores() {
            @Override
            <T> T withSession(Call<T> call) throws JMSException {
                own.checkOpen();
                return call.on(own);
            }
        };
    }

    private MessageStores() {}

    private static HoldfastSession ours(Session session) {
        return Unchecked.call(() -> SessionHandle.behind(session))
                .orElseThrow(() -> new JMSRuntimeException("A MessageStore needs a session of Holdfast's, not a "
                        + session.getClass().getName()));
    }

    abstract <T> T withSession(Call<T> call) throws JMSException;

    private <T> T call(Call<T> call) {
        try {
            return Unchecked.call(() -> withSession(call));
        } catch (StoreException e) {
            throw Unchecked.translate(JmsErrors.of(e));
        }
    }

    @Override
    public String add(Queue queue, Object body) {
        return call(session -> {
            Message message = session.client().messages().of(body);
            new HoldfastProducer(session, null)
                    .send(queue, message, DeliveryMode.PERSISTENT, message.getJMSPriority(), 0);
            return message.getJMSMessageID();
        });
    }

    @Override
    public Optional<Message> find(String id) {
        return call(session -> new MessageById(session, id).find());
    }

    @Override
    public boolean update(String id, Object body) {
        return call(session ->
                new MessageById(session, id).change(session.client().messages().of(body)));
    }

    @Override
    public boolean delete(String id) {
        return call(session -> new MessageById(session, id).change(null));
    }

    @Override
    public Page browse(Queue queue, @Nullable String selector, @Nullable String next, int limit) {
        return call(session ->
                BrowseIterator.page(session.client(), Client.nameOf(queue), Selector.parse(selector), next, limit));
    }

    @Override
    public String sendWithin(java.sql.Connection transaction, Destination destination, Object body) {
        return call(session -> session.client().sendWithin(transaction, destination, body));
    }
}
