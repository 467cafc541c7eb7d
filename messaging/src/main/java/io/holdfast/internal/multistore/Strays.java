package io.holdfast.internal.multistore;

import io.holdfast.internal.broker.Broker;
import io.holdfast.internal.broker.Brokers;
import io.holdfast.internal.broker.Move;
import io.holdfast.internal.broker.Tenure;
import io.holdfast.internal.routing.Atlas;
import io.holdfast.internal.store.DestinationName;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.Subscription;
import java.lang.System.Logger.Level;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * For one Tenure, forwards the messages of queues that belong to another store. Dead letters get there this way: they
 * are written to the store that they come from, so that no queue waits for another store.
 */
final class Strays {
    private static final System.Logger LOG = System.getLogger("io.holdfast");

    private final Brokers brokers;
    private final Atlas atlas;
    private final Spans spans;
    private final Tenure tenure;
    private final Set<DestinationName> suspects = new LinkedHashSet<>();
    private final Set<DestinationName> moving = new HashSet<>();
    private final Set<DestinationName> warnedOf = ConcurrentHashMap.newKeySet();
    private volatile boolean surveyed;

    Strays(Brokers brokers, Atlas atlas, Spans spans, Tenure tenure) {
        this.spans = spans;
        this.brokers = brokers;
        this.atlas = atlas;
        this.tenure = tenure;
    }

    synchronized void suspect(DestinationName queue) {
        suspects.add(queue);
    }

    /** For once the store is admitted. It does not wait for the moves. */
    CompletableFuture<Void> round() {
        if (surveyed) {
            takeSuspects().forEach(this::forward);
            return CompletableFuture.completedFuture(null);
        }
        var unused = tenure.broker()
                .read(Store::subscriptions)
                .thenAccept(all -> all.stream()
                        .filter(subscription -> subscription.state() == Subscription.State.ACTIVE)
                        .map(Subscription::topic)
                        .distinct()
                        .forEach(this::reportIfElsewhere));
        return tenure.broker().read(Store::destinations).thenAccept(names -> {
            names.stream()
                    .filter(name -> name.kind() == DestinationName.Kind.QUEUE)
                    .forEach(this::suspect);
            surveyed = true;
        });
    }

    /** A node that had this store alone may have subscribed after the others had placed the topic. */
    private void reportIfElsewhere(DestinationName topic) {
        var unused = brokers.homeOf(topic).thenAccept(home -> {
            if (!home.equals(tenure.broker())) {
                LOG.log(
                        Level.ERROR,
                        "Store '%s' has a subscription to %s, which is in store '%s'. Bring them together with 'holdfast relocate --topic'."
                                .formatted(tenure.broker().storeName(), topic, home.storeName()));
            }
        });
    }

    private synchronized List<DestinationName> takeSuspects() {
        List<DestinationName> taken = suspects.stream().filter(moving::add).toList();
        taken.forEach(suspects::remove);
        return taken;
    }

    private synchronized void ended(DestinationName queue) {
        moving.remove(queue);
    }

    /** One that is being relocated, or is on record in two stores, is the operator's to move. */
    private boolean staysHere(DestinationName queue) {
        return atlas.placementsOf(queue).stream()
                .anyMatch(place ->
                        place.moving() || place.store().equals(tenure.broker().storeName()));
    }

    private void forward(DestinationName queue) {
        if (staysHere(queue)) {
            ended(queue);
            return;
        }
        var unused = Move.isEmpty(tenure, queue)
                .thenCompose(empty -> empty
                        ? CompletableFuture.completedFuture(null)
                        : brokers.homeOf(queue).thenCompose(home -> moveTo(home, queue)))
                .whenComplete((moved, failure) -> {
                    ended(queue);
                    if (failure == null) {
                        warnedOf.remove(queue);
                    } else {
                        failed(queue, StoreException.of(failure));
                    }
                });
    }

    private CompletableFuture<Void> moveTo(Broker home, DestinationName queue) {
        return home.equals(tenure.broker())
                ? CompletableFuture.completedFuture(null)
                : Move.start(spans::commit, tenure, queue, home, queue).result();
    }

    private void failed(DestinationName queue, StoreException failure) {
        suspect(queue);
        boolean news = tenure.isLive() && failure.kind() != StoreException.Kind.CONFLICT && warnedOf.add(queue);
        LOG.log(
                news ? Level.WARNING : Level.DEBUG,
                "Messages for %s wait in store '%s' until they can be forwarded. %s"
                        .formatted(queue, tenure.broker().storeName(), failure.getMessage()));
    }
}
