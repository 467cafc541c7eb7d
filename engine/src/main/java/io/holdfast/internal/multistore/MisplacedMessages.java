package io.holdfast.internal.multistore;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.node.Broker;
import io.holdfast.internal.node.Brokers;
import io.holdfast.internal.node.LocalMaster;
import io.holdfast.internal.routing.PlacementMap;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Futures;
import java.lang.System.Logger.Level;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * For one epoch, forwards the messages of queues that belong to another store. Dead letters get there this way: they
 * are written to the store that they come from, so that no queue waits for another store.
 */
final class MisplacedMessages {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final String LOOKING = "Looking for misplaced subscriptions";

    private final Brokers brokers;
    private final PlacementMap placementMap;
    private final MultiStoreCoordinator coordinator;
    private final LocalMaster master;
    private final Set<DestinationName> suspects = new LinkedHashSet<>();
    private final Set<DestinationName> moving = new HashSet<>();
    private final Set<DestinationName> warnedOf = ConcurrentHashMap.newKeySet();
    private volatile boolean surveyed;

    MisplacedMessages(
            Brokers brokers, PlacementMap placementMap, MultiStoreCoordinator coordinator, LocalMaster master) {
        this.coordinator = coordinator;
        this.brokers = brokers;
        this.placementMap = placementMap;
        this.master = master;
    }

    synchronized void suspect(DestinationName queue) {
        suspects.add(queue);
    }

    /** For once the store is admitted. The result does not wait for the moves. */
    CompletableFuture<Void> round() {
        if (surveyed) {
            takeSuspects().forEach(this::forward);
            return Futures.done();
        }
        Background.run(
                LOOKING,
                master.broker()
                        .read(Store::subscriptions)
                        .thenAccept(all -> all.stream()
                                .filter(subscription -> subscription.state() == Subscription.State.ACTIVE)
                                .map(Subscription::topic)
                                .distinct()
                                .forEach(this::reportIfElsewhere)));
        return master.broker().read(Store::destinations).thenAccept(names -> {
            names.stream()
                    .filter(name -> name.kind() == DestinationName.Kind.QUEUE)
                    .forEach(this::suspect);
            surveyed = true;
        });
    }

    /** A node that had this store alone may have subscribed after the others had placed the topic. */
    private void reportIfElsewhere(DestinationName topic) {
        Background.run(LOOKING, brokers.homeOf(topic).thenAccept(home -> {
            if (!home.equals(master.broker())) {
                LOG.log(
                        Level.ERROR,
                        "Store '%s' has a subscription to %s, which is in store '%s'. Bring them together with 'holdfast relocate --topic'."
                                .formatted(master.storeName(), topic, home.storeName()));
            }
        }));
    }

    private synchronized List<DestinationName> takeSuspects() {
        List<DestinationName> taken = suspects.stream().filter(moving::add).toList();
        taken.forEach(suspects::remove);
        return taken;
    }

    private synchronized void ended(DestinationName queue) {
        moving.remove(queue);
    }

    /** A queue that is being relocated, or is on record in two stores, is the operator's to move. */
    private boolean staysHere(DestinationName queue) {
        return placementMap.placementsOf(queue).stream()
                .anyMatch(place -> place.moving() || place.store().equals(master.storeName()));
    }

    private void forward(DestinationName queue) {
        if (staysHere(queue)) {
            ended(queue);
            return;
        }
        CompletableFuture<Void> move = master.reader()
                .readIsEmpty(queue)
                .thenCompose(empty ->
                        empty ? Futures.done() : brokers.homeOf(queue).thenCompose(home -> moveTo(home, queue)));
        Background.whenDone(move, (moved, failure) -> {
            ended(queue);
            if (failure == null) {
                warnedOf.remove(queue);
            } else {
                failed(queue, StoreException.of(failure));
            }
        });
    }

    private CompletableFuture<Void> moveTo(Broker home, DestinationName queue) {
        return home.equals(master.broker())
                ? Futures.done()
                : new QueueTransfer(master, queue, home, queue).run(coordinator);
    }

    private void failed(DestinationName queue, StoreException failure) {
        suspect(queue);
        boolean news = master.isLive() && failure.kind() != StoreException.Kind.CONFLICT && warnedOf.add(queue);
        LOG.log(
                news ? Level.WARNING : Level.DEBUG,
                "Messages for %s wait in store '%s' until they can be forwarded. %s"
                        .formatted(queue, master.storeName(), failure.getMessage()));
    }
}
