package io.holdfast.internal.client;

import io.holdfast.internal.node.Node;
import io.holdfast.internal.xa.HoldfastXAResource;
import io.holdfast.internal.xa.Transaction;
import jakarta.jms.JMSException;

/** Work that goes to the Branch which a transaction manager has started. */
final class EnlistedMode extends ManagedMode {
    private final HoldfastXAResource xaResource;

    EnlistedMode(Node node, HoldfastXAResource xaResource) {
        super(node);
        this.xaResource = xaResource;
    }

    @Override
    Transaction transaction() throws JMSException {
        return xaResource.current().orElseThrow(this::noTransaction);
    }

    private JMSException noTransaction() {
        if (xaResource.wasLeftOut()) {
            return JmsErrors.illegalState("The server has not enlisted this connection in the caller's transaction."
                    + " Create the connection or JMSContext inside the transaction, or inject the JMSContext");
        }
        return xaResource.lastFailed()
                ? ended()
                : JmsErrors.illegalState("The session's XAResource is not enlisted in a transaction");
    }
}
