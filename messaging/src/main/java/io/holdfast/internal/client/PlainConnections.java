package io.holdfast.internal.client;

import io.holdfast.internal.context.Unchecked;
import jakarta.jms.JMSException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The open connections that no container manages, so that they can be closed with their node. */
public final class PlainConnections implements AutoCloseable {
    private final Client client;
    private final Set<HoldfastConnection> open = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    public PlainConnections(Client client) {
        this.client = client;
    }

    public HoldfastConnection connect(Domain domain, @Nullable String clientId) throws JMSException {
        checkOpen();
        HoldfastConnection connection = client.connect(domain, clientId, open::remove);
        open.add(connection);
        if (closed) {
            connection.close();
        }
        checkOpen();
        return connection;
    }

    public void checkOpen() throws JMSException {
        if (closed) {
            throw JmsErrors.illegalState("The connection factory is closed");
        }
    }

    @Override
    public void close() {
        closed = true;
        open.forEach(connection -> Unchecked.run(connection::close));
    }
}
