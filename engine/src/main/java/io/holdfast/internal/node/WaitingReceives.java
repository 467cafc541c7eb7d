package io.holdfast.internal.node;

import io.holdfast.internal.lease.NodeStatus;
import io.holdfast.internal.lease.Role;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.work.Background;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Takes a consumer's request to its queue on the master, or to the RemoteMaster. Otherwise the request is parked until the role changes. */
final class WaitingReceives {
    private final Broker broker;
    private final Set<ReceiveRequest> parked = new LinkedHashSet<>();

    WaitingReceives(Broker broker) {
        this.broker = broker;
    }

    ReceiveRequest request(Receiver receiver) {
        ReceiveRequest request = new ReceiveRequest(receiver, broker);
        try {
            route(request);
        } catch (Error e) {
            request.forfeit();
            throw e;
        }
        return request;
    }

    private void route(ReceiveRequest request) {
        LocalMaster master = broker.master().orElse(null);
        if (master != null) {
            request.receiver()
                    .source()
                    .queueIn(master)
                    .ifPresentOrElse(queue -> request.sendTo(master, queue), () -> establish(request));
        } else if (park(request)) {
            review(request);
        } else {
            broker.remote().receive(request);
        }
    }

    /** Returns false if there is a master to ask after all. */
    private synchronized boolean park(ReceiveRequest request) {
        if (broker.master().isPresent() || broker.remote().isServing()) {
            return false;
        }
        request.park(() -> review(request));
        return parked.add(request);
    }

    private static void establish(ReceiveRequest request) {
        Background.whenDone(request.receiver().establish(), (recorded, failure) -> {
            if (failure == null || StoreException.of(failure).kind() == StoreException.Kind.NOT_MASTER) {
                request.endForRetry();
            } else {
                request.fail(StoreException.of(failure));
            }
        });
    }

    /** Only a standby that does not consume knows that it has nothing to give. In any other role the request waits for the next role. */
    private void review(ReceiveRequest request) {
        NodeStatus now = broker.status();
        boolean standby = now.role() == Role.STANDBY && !broker.remote().isEnabled();
        boolean refused = standby && request.receiver().source().isTemporary();
        boolean ending;
        synchronized (this) {
            ending = (request.hasEnded() || refused || (standby && request.isNoWait())) && parked.remove(request);
        }
        if (ending && refused) {
            request.fail(Broker.refusalOfTemporary(now));
        } else if (ending) {
            request.endEmpty();
        } else if (standby) {
            Background.run("Making a durable subscription", request.receiver().establish());
        }
    }

    void retryParked() {
        List<ReceiveRequest> waiting;
        synchronized (this) {
            waiting = List.copyOf(parked);
        }
        // Ended first, so that an Error in between leaves the other requests to the next call.
        waiting.forEach(ReceiveRequest::endForRetry);
        synchronized (this) {
            waiting.forEach(parked::remove);
        }
    }
}
