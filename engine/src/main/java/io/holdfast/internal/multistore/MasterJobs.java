package io.holdfast.internal.multistore;

import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.node.Broker;
import io.holdfast.internal.node.Brokers;
import io.holdfast.internal.node.LocalMaster;
import io.holdfast.internal.routing.PlacementMap;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Futures;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Does a master's periodic jobs for each store that this node has the lease of. */
final class MasterJobs {

    private static final Duration PERIOD = Duration.ofMillis(250);

    private final Brokers brokers;
    private final PlacementMap placementMap;
    private final StoreVerifier verifier;
    private final MultiStoreCoordinator coordinator;
    private final Timeouts timeouts;
    private final Map<Broker, Jobs> byStore = new ConcurrentHashMap<>();

    private final class Jobs {
        final LocalMaster master;
        final MultiStoreRecovery recovery;
        final MisplacedMessages misplaced;
        CompletableFuture<Void> round = Futures.done();

        Jobs(LocalMaster master) {
            this.master = master;
            this.recovery = new MultiStoreRecovery(master.broker(), coordinator, verifier, timeouts);
            this.misplaced = new MisplacedMessages(brokers, placementMap, coordinator, master);
        }
    }

    MasterJobs(
            Brokers brokers,
            PlacementMap placementMap,
            StoreVerifier verifier,
            MultiStoreCoordinator coordinator,
            Timeouts timeouts) {
        this.brokers = brokers;
        this.placementMap = placementMap;
        this.verifier = verifier;
        this.coordinator = coordinator;
        this.timeouts = timeouts;
    }

    private Optional<Jobs> jobsOf(Broker broker) {
        return broker.master()
                .map(master -> byStore.compute(
                        broker, (same, last) -> last != null && last.master.equals(master) ? last : new Jobs(master)));
    }

    void suspect(Broker at, DestinationName queue) {
        jobsOf(at).ifPresent(jobs -> jobs.misplaced.suspect(queue));
    }

    void start() {
        timeouts.tasks().repeat(PERIOD, this::round);
    }

    private void round() {
        byStore.values().removeIf(jobs -> !jobs.master.isLive());
        for (Broker broker : brokers.all()) {
            jobsOf(broker)
                    .filter(jobs -> jobs.round.isDone() && verifier.isAdmitted(broker.storeName()))
                    .ifPresent(this::begin);
        }
    }

    private void begin(Jobs jobs) {
        jobs.round = CompletableFuture.allOf(
                jobs.recovery.round(), jobs.misplaced.round(), endReplacedSubscriptions(jobs.master));
        Background.run("A master's work on several stores", jobs.round);
    }

    /** A durable subscription whose topic has changed to a topic in another store ends, as it would within one store. */
    private CompletableFuture<Void> endReplacedSubscriptions(LocalMaster master) {
        return Futures.all(brokers.consumers().durablesInUse().stream()
                .filter(wanted -> brokers.knownHomeOf(wanted.topic())
                        .filter(home -> !home.equals(master.broker()))
                        .isPresent())
                .flatMap(wanted -> master.knownSubscription(wanted.key()).stream()
                        .filter(old -> !old.topic().equals(wanted.topic())))
                .map(old -> master.write(Change.recording(old.in(Subscription.State.ENDED)))));
    }
}
