package io.holdfast.internal.context;

import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XAJMSContext;
import jakarta.jms.XASession;
import javax.transaction.xa.XAResource;

/** Opens a JMSContext, which from then on owns the connection it was given. */
public final class Contexts {
    private Contexts() {}

    /** Refuses an invalid mode with a JMSRuntimeException, and then closes the connection. */
    public static JMSContext open(Connection connection, int sessionMode) {
        try {
            return HoldfastContext.inMode(new SharedConnection(connection), sessionMode);
        } catch (RuntimeException e) {
            Unchecked.closeAfter(e, connection);
            throw e;
        }
    }

    public static XAJMSContext openXa(XAConnection connection) {
        return new XaContext(connection);
    }

    public static Session sessionOf(JMSContext context) {
        if (context instanceof HoldfastContext own) {
            return own.session();
        }
        throw new JMSRuntimeException(
                "This JMSContext is not Holdfast's own. In a server, use the MessageStore at java:/holdfast/MessageStore.");
    }

    /** A context whose transactions belong to a transaction manager. */
    private static final class XaContext extends HoldfastContext implements XAJMSContext {
        XaContext(XAConnection connection) {
            super(new ContextSession(new SharedConnection(connection), connection::createXASession));
        }

        @Override
        public JMSContext getContext() {
            return this;
        }

        @Override
        public XAResource getXAResource() {
            return ((XASession) session()).getXAResource();
        }
    }
}
