package io.holdfast.internal.node;

import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.request.Registration;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.JMSException;
import java.util.concurrent.CompletableFuture;

/** Claims client ids for this node's connections. An id is unique among all nodes that consume from a store. */
public record ClientIds(Node node) {
    public void claim(String id) throws JMSException {
        for (int attempt = 1; ; attempt++) {
            try {
                claimHere(id);
                tellMasters(id);
                return;
            } catch (StoreException e) {
                forget(id);
                if (e.kind() == StoreException.Kind.CONFLICT) {
                    throw new InvalidClientIDException(e.getMessage());
                }
                if (e.kind() != StoreException.Kind.NOT_MASTER || attempt == StoreAccess.MAX_MASTERS) {
                    throw e;
                }
            }
        }
    }

    /** The id's owner may be a node that has crashed, or a connection whose close is still in the inbox. */
    private void claimHere(String id) throws JMSException {
        try {
            node.consumers().claimClientId(id);
        } catch (InvalidClientIDException taken) {
            node.brokers().all().forEach(broker -> node.at(broker).checkOtherNodes());
            node.consumers().claimClientId(id);
        }
    }

    /** A store that is down hears of the id when it is back. */
    private void tellMasters(String id) {
        for (Broker broker : node.brokers().all()) {
            CompletableFuture<Void> accepted = broker.remote().register(new Registration.ClientId(id));
            if (broker.isInTouch()) {
                node.at(broker).awaitAnswer(accepted);
            }
        }
    }

    public void release(String id) {
        forget(id);
        node.brokers().all().forEach(broker -> node.at(broker).tellMaster());
    }

    private void forget(String id) {
        node.brokers().all().forEach(broker -> broker.remote().release(new Registration.ClientId(id)));
        node.consumers().releaseClientId(id);
    }
}
