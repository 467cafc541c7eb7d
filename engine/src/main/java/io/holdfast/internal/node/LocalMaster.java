package io.holdfast.internal.node;

import io.holdfast.internal.dispatch.DispatchQueue;
import io.holdfast.internal.master.InheritedGrant;
import io.holdfast.internal.master.Maintenance;
import io.holdfast.internal.master.MasterEpoch;
import io.holdfast.internal.master.MessageReader;
import io.holdfast.internal.master.StoreContext;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.Position;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.request.MetricsReport;
import io.holdfast.internal.request.NodeUse;
import io.holdfast.internal.store.Lease;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** This node as the master of one store, for one epoch: the direct way to the master. The inbox is the other way. */
public final class LocalMaster {
    private static final Duration HANDOVER_TIMEOUT = Duration.ofSeconds(3);

    private final Broker broker;
    private final MasterEpoch epoch;
    private final AdminRequestHandler requests;
    private final NodeProxies proxies;

    LocalMaster(Broker broker, StoreContext context, Lease lease, Maintenance maintenance) {
        this.broker = broker;
        this.epoch = new MasterEpoch(context, lease, maintenance, new EpochListener());
        this.requests = new AdminRequestHandler(this, context);
        this.proxies = new NodeProxies(this, context);
    }

    /** If this throws, the caller must {@link #end} the epoch. */
    void start(List<InheritedGrant> granted) {
        try {
            proxies.inherit(granted, broker.remote()::consumerOf);
        } finally {
            // Also after a failure, since only an epoch that has started can end.
            epoch.start();
        }
        if (broker.heartbeat().hasSeenOthers()) {
            epoch.expectInboxRow();
        }
    }

    /** See {@link MasterEpoch#end}. */
    CompletableFuture<Void> end(String reason) {
        CompletableFuture<Void> ended = epoch.end(reason);
        return CompletableFuture.allOf(ended, proxies.stop());
    }

    /** Winds the epoch down for a node that stays, and leaves the next master a record of this node's names. */
    CompletableFuture<Void> prepareHandover() {
        return epoch.windDown(HANDOVER_TIMEOUT)
                .thenCompose(quiet -> broker.remote().recordRegistrations(this));
    }

    NodeProxies proxies() {
        return proxies;
    }

    public MetricsReport report() {
        return epoch.report().withUses(useByNode());
    }

    /** Counts each queue's consumers, and the messages that they have, by the name of their node. */
    public Map<DestinationName, Map<String, NodeUse>> useByNode() {
        Map<DestinationName, Map<String, NodeUse>> uses = new HashMap<>();
        Function<DispatchQueue, Map<String, NodeUse>> of =
                queue -> uses.computeIfAbsent(queue.name(), name -> new TreeMap<>());
        for (DispatchQueue queue : epoch.queues()) {
            queue.consumersByNode()
                    .forEach((node, count) -> of.apply(queue)
                            .merge(node.isEmpty() ? broker.nodeName() : node, new NodeUse(count, 0), NodeUse::plus));
            int delivered = queue.deliveredHere();
            if (delivered > 0) {
                of.apply(queue).merge(broker.nodeName(), new NodeUse(0, delivered), NodeUse::plus);
            }
        }
        Map<String, String> names = new HashMap<>(Map.of(broker.instance(), broker.nodeName()));
        proxies.all().forEach(node -> names.put(node.instance(), node.name()));
        names.forEach((instance, name) -> epoch.grants().of(instance).stream()
                .flatMap(granted -> Stream.ofNullable(granted.queue()))
                .forEach(queue -> of.apply(queue).merge(name, new NodeUse(0, 1), NodeUse::plus)));
        return uses;
    }

    public Broker broker() {
        return broker;
    }

    public String storeName() {
        return broker.storeName();
    }

    public MasterEpoch epoch() {
        return epoch;
    }

    public MessageReader reader() {
        return epoch.reader();
    }

    public boolean isLive() {
        return epoch.state().isLive();
    }

    /** See {@link ChangeWriter#write}. */
    public CompletableFuture<Void> write(Change change) {
        return epoch.write(change);
    }

    /** Returns nothing until the subscriptions have been read. */
    public Optional<Subscription> knownSubscription(Subscription.Key key) {
        return epoch.subscriptions().ifLoaded().flatMap(known -> known.find(key));
    }

    /**
     * Takes a waiting message, to be changed in a transaction. The Delivery has no body, and the message's count stays
     * as it is. The result fails with {@code CONFLICT} if the message is not waiting.
     */
    public CompletableFuture<Optional<Delivery>> claim(Position position) {
        DispatchQueue queue = epoch.queue(position.destination());
        return queue.claims()
                .find(() -> epoch.reader().readRows(List.of(position)), true)
                .thenApply(found -> {
                    if (!found.busy().isEmpty()) {
                        throw new StoreException(
                                StoreException.Kind.CONFLICT,
                                found.busy().get(0).description());
                    }
                    return found.waiting().stream()
                            .findFirst()
                            .map(message ->
                                    new Delivery(new Receipt.Local(this, queue, message), message, Bytes.EMPTY));
                });
    }

    private final class EpochListener implements MasterEpoch.Listener {
        @Override
        public void fenced(String reason) {
            broker.resign(epoch.lease(), reason);
        }

        @Override
        public void arrived(DestinationName queue) {
            broker.brokers().arrived(broker, queue);
        }

        @Override
        public CompletableFuture<Boolean> isHomeOf(DestinationName destination) {
            return broker.brokers().homeOf(destination).thenApply(broker::equals);
        }

        @Override
        public boolean isElsewhere(DestinationName destination) {
            return broker.brokers().isElsewhere(broker, destination);
        }

        @Override
        public void requested(InboxEntry.Admin request) {
            requests.drained(request);
        }

        @Override
        public void reported(String node, InboxEntry entry) {
            proxies.reported(node, entry);
        }
    }
}
