package io.holdfast.internal.multistore;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.MultiStoreTransaction;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.node.Brokers;
import io.holdfast.internal.node.LocalMaster;
import io.holdfast.internal.request.PauseList;
import io.holdfast.internal.routing.Layout;
import io.holdfast.internal.routing.Placement;
import io.holdfast.internal.routing.PlacementMap;
import io.holdfast.internal.settings.NamedStore;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.SettingException;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.NodeList;
import io.holdfast.internal.store.Register;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Moves destinations between stores, on a node that has all stores to itself. Each step may be repeated, so a run that
 * was cut short is finished by the next. Calls block.
 */
public final class Relocation {

    private final Brokers brokers;
    private final StoreGroup group;
    private final PlacementMap placementMap;
    private final StoreVerifier verifier;
    private final DestinationMover mover;
    private final RelocationWaits waiting;

    Relocation(
            Brokers brokers,
            StoreGroup group,
            PlacementMap placementMap,
            StoreVerifier verifier,
            MultiStoreCoordinator coordinator,
            RelocationWaits waiting) {
        this.brokers = brokers;
        this.group = group;
        this.placementMap = placementMap;
        this.verifier = verifier;
        this.waiting = waiting;
        this.mover = new DestinationMover(coordinator, waiting, timeout());
    }

    /** Returns how many messages this run has moved. */
    public long relocate(DestinationName destination, String store) {
        checkIsMember(store);
        takeAllStores();
        List<Placement> known = placementMap.placementsOf(destination);
        if (known.isEmpty()) {
            throw refusal("No store has %s.".formatted(destination));
        }
        Placement moving = placementMap.moved(destination, store, true);
        if (known.stream().noneMatch(place -> place.store().equals(moving.store()))) {
            group.checkRoomFor(moving);
        }
        // A node that was back before this record trusts its places, so the stores are drained and checked after it.
        record(List.of(placementMap.oneMoreMove()));
        List<LocalMaster> masters = takeAllStores();
        masters.forEach(master -> checkNothingIsInDoubt(master, destination));
        // A pause where the destination is not has had no effect, and must not gain any from this move.
        masters.stream()
                .filter(master -> known.stream()
                        .noneMatch(place -> place.moving() || place.store().equals(master.storeName())))
                .forEach(master -> mover.setPaused(master, destination, false));
        List<Register.Fact> facts = new ArrayList<>(List.of(moving.fact()));
        List<LocalMaster> ownJournals = masters.stream()
                .filter(master -> Placement.isOwnJournalOf(master.storeName(), destination))
                .toList();
        ownJournals.forEach(master -> facts.add(placementMap.emptying(master.storeName(), false)));
        facts.add(placementMap.oneMoreMove());
        record(facts);
        // A node that has started since the last check has learnt the old place.
        takeAllStores();

        waiting.begin();
        LocalMaster target = waiting.asMaster(waiting.briefly(verifier.await(moving.store())));
        long moved = 0;
        for (LocalMaster source : masters) {
            if (!source.broker().equals(target.broker())) {
                moved += mover.carry(destination, source, target);
            }
        }
        record(List.of(placementMap.moved(destination, store, false).fact()));
        ownJournals.stream()
                .filter(this::isSpent)
                .forEach(master -> record(List.of(placementMap.emptying(master.storeName(), true))));
        return moved;
    }

    /** Says whether a journal holds nothing more, not even dead letters to forward. */
    private boolean isSpent(LocalMaster master) {
        return waiting.read(master, Store::branches).isEmpty()
                && waiting.read(master, Store::destinations).stream()
                        .allMatch(name -> name.kind() != DestinationName.Kind.QUEUE
                                || waiting.briefly(master.reader().readIsEmpty(name)));
    }

    /** Relocates all that the store has to where the other stores' patterns put it, and lets it leave the settings. */
    public void retire(String store, BiConsumer<Placement, Long> onMoved) {
        checkIsMember(store);
        List<NamedStore> others = group.members().stream()
                .map(Member::store)
                .filter(one -> !one.name().equals(store))
                .toList();
        if (others.isEmpty()) {
            throw refusal("Store '%s' is the only one.".formatted(store));
        }
        List<LocalMaster> own = takeAllStores().stream()
                .filter(master -> Placement.namedStoreOf(master.storeName()).equals(store))
                .toList();
        Layout without = Layout.of(others);
        Map<DestinationName, String> plan = new LinkedHashMap<>();
        for (DestinationName destination : destinationsIn(store, own)) {
            String target = placementMap.placementsOf(destination).stream()
                    .map(Placement::namedStore)
                    .filter(home -> !home.equals(store))
                    .findFirst()
                    .or(() -> placementMap.storeIn(without, destination))
                    .orElseThrow(() -> refusal("No other store takes %s. Relocate it first.".formatted(destination)));
            plan.put(destination, target);
        }
        plan.forEach((destination, target) -> {
            if (placementMap.placementsOf(destination).isEmpty()) {
                record(List.of(placementMap.moved(destination, target, true).fact()));
            }
            long moved = relocate(destination, target);
            onMoved.accept(placementMap.placementsOf(destination).get(0), moved);
        });
        own.forEach(master -> awaitNone(master, branch -> true, "is still in store '" + master.storeName() + "'"));
        record(List.of(placementMap.retiring(store)));
    }

    /** Lists the destinations on record in the store, and those of which the store has misplaced messages or a pause. */
    private Set<DestinationName> destinationsIn(String store, List<LocalMaster> own) {
        Set<DestinationName> names = placementMap.destinations().stream()
                .filter(name -> placementMap.placementsOf(name).stream()
                        .anyMatch(place -> place.moving() || place.namedStore().equals(store)))
                .collect(Collectors.toCollection(LinkedHashSet::new));
        for (LocalMaster master : own) {
            waiting.read(master, Store::subscriptions).stream()
                    .filter(subscription -> subscription.state() == Subscription.State.ACTIVE)
                    .forEach(subscription -> names.add(subscription.topic()));
            waiting.read(master, Store::destinations).stream()
                    .filter(name -> name.kind() == DestinationName.Kind.QUEUE
                            && !waiting.briefly(master.reader().readIsEmpty(name)))
                    .forEach(names::add);
            waiting.read(master, open -> PauseList.in(open.register())).stream()
                    .filter(name -> name.kind() != DestinationName.Kind.SUBSCRIPTION)
                    .forEach(names::add);
        }
        return names;
    }

    private void checkIsMember(String store) {
        String names = group.members().stream().map(Member::name).collect(Collectors.joining(", "));
        if (group.members().stream().noneMatch(member -> member.name().equals(store))) {
            throw new SettingException(
                    "There is no store '%s'. The stores are: %s.".formatted(Text.printable(store), names));
        }
    }

    /** A node keeps what it knows of a destination's place until it stops, so no other node may be running. */
    private List<LocalMaster> takeAllStores() {
        waiting.begin();
        Duration term = group.members().stream()
                .map(member -> member.store().settings().millis(Setting.LEASE_MILLIS))
                .max(Comparator.naturalOrder())
                .orElseThrow();
        while (true) {
            try {
                return tryToTakeAllStores();
            } catch (StoreException e) {
                // The holder may be the last run, which was killed.
                if (e.kind() != StoreException.Kind.NOT_MASTER || !waiting.pause(term.plusSeconds(1))) {
                    throw e;
                }
            }
        }
    }

    private List<LocalMaster> tryToTakeAllStores() {
        List<LocalMaster> masters = waiting.briefly(brokers.everyStore()).stream()
                .map(waiting::asMaster)
                .toList();
        masters.forEach(master -> waiting.briefly(master.epoch().drain().drainedAnew(true)));
        checkIsAlone();
        return masters;
    }

    private void checkIsAlone() {
        for (Member member : group.members()) {
            String self = member.broker().nodeName();
            waiting.briefly(member.broker().read(store -> store.nodeList().live())).stream()
                    .map(NodeList.Entry::nodeName)
                    .filter(node -> !node.equals(self))
                    .findFirst()
                    .ifPresent(node -> {
                        throw new StoreException(
                                StoreException.Kind.NOT_MASTER,
                                "Node '%s' is running. Stop every node first.".formatted(Text.printable(node)));
                    });
        }
    }

    /** A Branch that committed later would put its messages where the destination no longer is. */
    private void checkNothingIsInDoubt(LocalMaster master, DestinationName destination) {
        Set<DestinationName> names = new HashSet<>(Set.of(destination));
        mover.subscriptionsOf(master, destination).forEach(subscription -> names.add(subscription.queue()));
        Predicate<Branch> concerned = branch -> branch.state() == Branch.State.PREPARED
                && Stream.concat(
                                branch.adds().stream().map(Change.Add::destination),
                                branch.consumed().stream().map(one -> one.ref().destination()))
                        .anyMatch(names::contains);
        awaitNone(master, concerned, "holds or sends messages of " + destination);
    }

    /** Recovery ends in a moment what an earlier run has left. */
    private void awaitNone(LocalMaster master, Predicate<Branch> concerned, String problem) {
        while (true) {
            Optional<Branch> found = waiting.read(
                    master,
                    store -> store.branches().stream()
                            .flatMap(summary -> store.branch(summary.id()).stream())
                            .filter(concerned)
                            .findFirst());
            if (found.isEmpty()) {
                return;
            }
            MultiStoreTransaction multiStore = found.get().multiStore();
            BranchId xid = multiStore == null ? found.get().id() : multiStore.xid();
            if (awaitsTransactionManager(multiStore) || !waiting.pause(timeout())) {
                throw refusal("Branch %s %s. Let its transaction manager settle it, or use 'holdfast xa'."
                        .formatted(requireNonNullElse(xid, found.get().id()), problem));
            }
        }
    }

    private boolean awaitsTransactionManager(@Nullable MultiStoreTransaction multiStore) {
        if (multiStore == null || placementMap.isGone(Placement.namedStoreOf(multiStore.decider()))) {
            return true;
        }
        BranchId xid = multiStore.xid();
        return xid != null
                && waiting.briefly(
                                group.brokerOf(multiStore.decider()).branches().find(xid))
                        .filter(branch -> branch.state() == Branch.State.PREPARED)
                        .isPresent();
    }

    private void record(List<Register.Fact> facts) {
        for (Member member : group.members()) {
            List<Register.Fact> standing = waiting.briefly(
                    member.broker().read(store -> store.register().offer(facts)));
            placementMap.learn(member.name(), standing);
            if (!standing.equals(facts)) {
                throw refusal("Something else has changed the records of store '%s'. Stop it, and run this again."
                        .formatted(member.name()));
            }
        }
    }

    /** Long enough for recovery to roll an abandoned intent back. */
    private Duration timeout() {
        Settings settings = brokers.all().get(0).settings();
        return settings.millis(Setting.CALL_TIMEOUT_MILLIS).multipliedBy(3);
    }

    static StoreException refusal(String message) {
        return StoreException.rejected(Text.printable(message));
    }
}
