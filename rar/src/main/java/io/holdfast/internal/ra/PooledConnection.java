package io.holdfast.internal.ra;

import io.holdfast.internal.client.Container;
import io.holdfast.internal.client.HoldfastConnection;
import io.holdfast.internal.client.MetaData;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.xa.HoldfastXAResource;
import io.holdfast.internal.xa.Transaction;
import io.holdfast.internal.xa.Transactions;
import jakarta.jms.JMSException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionEvent;
import jakarta.resource.spi.ConnectionEventListener;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.LocalTransactionException;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionMetaData;
import jakarta.transaction.Status;
import java.io.PrintWriter;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import javax.security.auth.Subject;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** What the server pools and enlists: one XAResource, and the handles whose work goes to it. */
public final class PooledConnection implements ManagedConnection {
    private final Engine engine;
    private final HoldfastXAResource xaResource;
    private final XAResource wrapped;
    private final LocalTransaction localTransaction = new PooledLocalTransaction();
    private final Set<HoldfastConnection> handles = ConcurrentHashMap.newKeySet();
    private final List<ConnectionEventListener> listeners = new CopyOnWriteArrayList<>();
    private @Nullable PrintWriter logWriter;

    /** Links a handle to its pooled connection, which the server may swap for another. */
    private static final class HandleLink implements Container.Enlisting {
        volatile PooledConnection owner;

        HandleLink(PooledConnection owner) {
            this.owner = owner;
        }

        /** The server enlists a handle when it is obtained, so a handle older than the transaction may be left out. */
        @Override
        public HoldfastXAResource xaResource() {
            HoldfastXAResource xaResource = owner.xaResource;
            if (xaResource.current().isEmpty() && threadHasTransaction()) {
                xaResource.missed(owner.engine.transactionStatus() == Status.STATUS_ACTIVE);
            }
            return xaResource;
        }

        @Override
        public boolean threadHasTransaction() {
            return ServerTransactions.isOngoing(owner.engine.transactionStatus());
        }
    }

    public PooledConnection(Engine engine) {
        this.engine = engine;
        this.xaResource = engine.newXaResource();
        this.wrapped = engine.wrap(xaResource);
    }

    public boolean belongsTo(Engine other) {
        return engine == other;
    }

    @Override
    public Object getConnection(@Nullable Subject subject, @Nullable ConnectionRequestInfo info) {
        HandleLink link = new HandleLink(this);
        String clientId = info instanceof ClientIdRequest request ? request.clientId() : null;
        HoldfastConnection handle =
                engine.client().connectManaged(link, clientId, closed -> link.owner.handleClosed(closed));
        handles.add(handle);
        return handle;
    }

    private void handleClosed(HoldfastConnection handle) {
        if (handles.remove(handle)) {
            ConnectionEvent event = new ConnectionEvent(this, ConnectionEvent.CONNECTION_CLOSED);
            event.setConnectionHandle(handle);
            listeners.forEach(listener -> listener.connectionClosed(event));
        }
    }

    @Override
    public void associateConnection(Object connection) throws ResourceException {
        if (!(connection instanceof HoldfastConnection handle
                && handle.container().orElse(null) instanceof HandleLink link)) {
            throw new ResourceException("Not a handle of a Holdfast connection: " + connection);
        }
        link.owner.handles.remove(handle);
        link.owner = this;
        handles.add(handle);
    }

    @Override
    public void cleanup() throws ResourceException {
        // Forget the handles first, since the server must not hear of a close that it asked for.
        List<HoldfastConnection> leaked = List.copyOf(handles);
        handles.clear();
        try {
            for (HoldfastConnection handle : leaked) {
                handle.close();
            }
        } catch (JMSException e) {
            throw new ResourceException("A connection handle did not close", e);
        }
        xaResource.useLocal(null);
    }

    @Override
    public void destroy() throws ResourceException {
        xaResource.failOpenBranches();
        localTransaction.rollback();
        cleanup();
    }

    @Override
    public XAResource getXAResource() {
        return wrapped;
    }

    @Override
    public LocalTransaction getLocalTransaction() {
        return localTransaction;
    }

    @Override
    public ManagedConnectionMetaData getMetaData() {
        return new ManagedConnectionMetaData() {
            @Override
            public String getEISProductName() {
                return "Holdfast";
            }

            @Override
            public String getEISProductVersion() {
                return MetaData.VERSION;
            }

            @Override
            public int getMaxConnections() {
                return 0;
            }

            @Override
            public String getUserName() {
                return "";
            }
        };
    }

    @Override
    public void addConnectionEventListener(ConnectionEventListener listener) {
        listeners.add(listener);
    }

    @Override
    public void removeConnectionEventListener(ConnectionEventListener listener) {
        listeners.remove(listener);
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return logWriter;
    }

    @Override
    public void setLogWriter(@Nullable PrintWriter writer) {
        logWriter = writer;
    }

    /** The transaction that a server uses in place of XA when a factory is configured at {@code LocalTransaction} level. */
    private final class PooledLocalTransaction implements LocalTransaction {

        private final AtomicReference<@Nullable Transaction> open = new AtomicReference<>();

        @Override
        public void begin() throws ResourceException {
            if (xaResource.current().isPresent()) {
                throw new LocalTransactionException("The connection is in a transaction already");
            }
            Transaction transaction = Transactions.begin(engine.client().node());
            open.set(transaction);
            xaResource.useLocal(transaction);
        }

        @Override
        public void commit() throws ResourceException {
            Transaction transaction = open.getAndSet(null);
            if (transaction == null) {
                throw new LocalTransactionException("No local transaction has begun");
            }
            xaResource.useLocal(null);
            try {
                Transactions.commit(engine.client().node(), transaction);
            } catch (StoreException e) {
                throw new LocalTransactionException(e.getMessage(), e);
            }
        }

        @Override
        public void rollback() {
            Transaction transaction = open.getAndSet(null);
            if (transaction != null) {
                xaResource.failLocal();
                transaction.rollback();
            }
        }
    }
}
