package io.holdfast.internal.multistore;

import io.holdfast.internal.lease.Role;
import io.holdfast.internal.master.Maintenance;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.node.Branches;
import io.holdfast.internal.node.Broker;
import io.holdfast.internal.node.Brokers;
import io.holdfast.internal.node.Node;
import io.holdfast.internal.node.StoreWork;
import io.holdfast.internal.routing.Placement;
import io.holdfast.internal.routing.PlacementMap;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.work.Futures;
import io.holdfast.internal.work.Scheduler;
import io.holdfast.internal.work.TaskQueue;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A node with {@code stores.*}. */
public final class SeveralStores extends Brokers {
    /** A decision is best kept where it is synced, and where every node can read it. */
    private static final Comparator<StoreWork> BEST_DECIDER_FIRST = Comparator.comparing(
            StoreWork::broker,
            Comparator.comparing((Broker broker) -> !broker.settings().flag(Setting.SYNC))
                    .thenComparing(broker -> broker.settings().journalFolder().isPresent()));

    private final PlacementMap placementMap;
    private final StoreGroup group;
    private final Timeouts timeouts;
    private final StoreVerifier verifier;
    private final Placements placements;
    private final MultiStoreCoordinator coordinator;
    private final JournalUsers journalUsers;
    private final BranchLocator locator;
    private final MasterJobs masterJobs;

    private SeveralStores(
            Settings settings, Scheduler scheduler, Maintenance maintenance, Function<Settings, Store> stores) {
        super(settings, scheduler, maintenance);
        this.placementMap = new PlacementMap(settings.stores());

        this.group = new StoreGroup(this, settings, scheduler, stores);
        this.timeouts = new Timeouts(scheduler, settings.millis(Setting.CALL_TIMEOUT_MILLIS));
        this.verifier = new StoreVerifier(group, placementMap, timeouts);
        this.placements = new Placements(group, placementMap, verifier, timeouts);
        this.coordinator = new MultiStoreCoordinator(placementMap, verifier, timeouts, scheduler);
        this.journalUsers = new JournalUsers(group, verifier, timeouts);
        this.locator = new BranchLocator(this, coordinator, journalUsers, timeouts);
        this.masterJobs = new MasterJobs(this, placementMap, verifier, coordinator, timeouts);
    }

    /** Returns at once; the Stores are opened in the background. */
    public static SeveralStores start(
            Settings settings, Scheduler scheduler, Maintenance maintenance, Function<Settings, Store> stores) {
        SeveralStores started = new SeveralStores(settings, scheduler, maintenance, stores);
        started.timeouts.tasks().start();
        started.group.start();
        started.verifier.start();
        started.masterJobs.start();
        started.journalUsers.start();
        return started;
    }

    public Relocation relocation(Node node) {
        return new Relocation(this, group, placementMap, verifier, coordinator, new RelocationWaits(node));
    }

    @Override
    public List<Broker> all() {
        return group.brokers();
    }

    @Override
    public CompletableFuture<List<Broker>> everyStore() {
        return Futures.all(group.members().stream().map(member -> verifier.await(member.name())))
                .thenCompose(admitted -> Futures.all(all().stream()
                        .map(broker -> timeouts.until(
                                () -> broker.status().role() != Role.STARTING,
                                () -> broker.status().summary()))))
                .thenApply(open -> all());
    }

    @Override
    public CompletableFuture<List<Broker>> storesToRecover() {
        return journalUsers
                .databasesAlone()
                .thenCompose(
                        enough -> enough.map(CompletableFuture::completedFuture).orElseGet(this::everyStore));
    }

    @Override
    public CompletableFuture<Void> ready() {
        return verifier.awaitAny();
    }

    @Override
    public CompletableFuture<Broker> homeOf(DestinationName destination) {
        return placements.find(destination);
    }

    @Override
    public Optional<Broker> knownHomeOf(DestinationName destination) {
        return placements.known(destination);
    }

    @Override
    public boolean isElsewhere(Broker at, DestinationName destination) {
        // A new master drains its inbox before the verifier has read the store.
        List<Placement> places = placementMap.hasRead(Placement.namedStoreOf(at.storeName()))
                ? placementMap.placementsOf(destination)
                : at.store().register().find(Placement.keyOf(destination)).flatMap(Placement::of).stream()
                        .toList();
        return !places.isEmpty()
                && places.stream().noneMatch(place -> place.store().equals(at.storeName()));
    }

    @Override
    public void arrived(Broker at, DestinationName queue) {
        if (queue.kind() == DestinationName.Kind.QUEUE
                && !queue.isTemporary()
                && !at.equals(placements.known(queue).orElse(null))) {
            masterJobs.suspect(at, queue);
        }
    }

    @Override
    public CompletableFuture<Void> commit(List<StoreWork> parts) {
        return coordinator.afterOverdue(
                parts, () -> parts.size() == 1 ? parts.get(0).commit() : coordinator.commit(deciderFirst(parts)));
    }

    @Override
    public CompletableFuture<Void> prepare(List<StoreWork> parts, BranchId id) {
        return coordinator.afterOverdue(parts, () -> locator.prepare(deciderFirst(parts), id));
    }

    private static List<StoreWork> deciderFirst(List<StoreWork> parts) {
        return parts.size() == 1
                ? parts
                : parts.stream().sorted(BEST_DECIDER_FIRST).toList();
    }

    @Override
    public CompletableFuture<Branches.Outcome> settle(BranchId id, boolean commit) {
        return locator.settle(id, commit);
    }

    @Override
    public TaskQueue timer() {
        return timeouts.tasks();
    }

    @Override
    public CompletableFuture<Void> stop() {
        group.stop();
        return timeouts.tasks().stop();
    }
}
