package io.holdfast.internal.node;

import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.Position;
import jakarta.jms.InvalidClientIDException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Opens to the simulation what only this package can reach. */
public final class NodeInternals {
    private NodeInternals() {}

    public static String instanceOf(Broker broker) {
        return broker.instance();
    }

    /** Does what a timed receive does when its time is up. */
    public static void timeOut(ReceiveRequest request) {
        request.timeOut();
    }

    public static CompletableFuture<Void> post(Broker broker, InboxChange change) {
        return broker.post(change);
    }

    /** Claims a message from a standby, as a change by id does. */
    public static CompletableFuture<Optional<Delivery>> claim(Broker broker, Position position) {
        return broker.remote().claim(position);
    }

    public static void claimClientId(ConsumerRegistry registry, String id) throws InvalidClientIDException {
        registry.claimClientId(id);
    }
}
