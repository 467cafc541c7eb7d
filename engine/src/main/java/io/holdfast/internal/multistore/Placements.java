package io.holdfast.internal.multistore;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.node.Broker;
import io.holdfast.internal.node.ConsumerRegistry;
import io.holdfast.internal.routing.Placement;
import io.holdfast.internal.routing.PlacementMap;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Futures;
import java.time.Duration;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Finds the store of a destination, and records a store for a destination that is new. See {@link PlacementMap}. */
final class Placements {
    private static final Duration RETRY = Duration.ofSeconds(1);

    private final StoreGroup group;
    private final PlacementMap placementMap;
    private final StoreVerifier verifier;
    private final Timeouts timeouts;
    private final Map<DestinationName, Broker> homes = new ConcurrentHashMap<>();
    private final Map<DestinationName, CompletableFuture<Broker>> underWay = new ConcurrentHashMap<>();

    Placements(StoreGroup group, PlacementMap placementMap, StoreVerifier verifier, Timeouts timeouts) {
        this.group = group;
        this.placementMap = placementMap;
        this.verifier = verifier;
        this.timeouts = timeouts;
    }

    Optional<Broker> known(DestinationName destination) {
        if (destination.isTemporary()) {
            return group.member(ConsumerRegistry.storeOfTemporary(destination))
                    .or(() -> group.members().stream().findFirst())
                    .map(Member::broker);
        }
        return Optional.ofNullable(homes.get(destination));
    }

    CompletableFuture<Broker> find(DestinationName destination) {
        Optional<Broker> known = known(destination);
        if (known.isPresent()) {
            return CompletableFuture.completedFuture(known.get());
        }
        CompletableFuture<Broker> result = new CompletableFuture<>();
        CompletableFuture<Broker> earlier = underWay.putIfAbsent(destination, result);
        if (earlier != null) {
            return earlier.copy();
        }
        Background.whenDone(verifier.awaitAny().thenCompose(ready -> place(destination)), (home, failure) -> {
            if (failure == null) {
                homes.putIfAbsent(destination, home);
            }
            underWay.remove(destination);
            if (failure == null) {
                result.complete(homes.get(destination));
            } else {
                result.completeExceptionally(harmless(StoreException.of(failure)));
            }
        });
        return result.copy();
    }

    /** Whether or not a record was written, no message was. */
    private static StoreException harmless(StoreException failure) {
        return failure.kind() == Kind.OUTCOME_UNKNOWN
                ? new StoreException(Kind.UNAVAILABLE, failure.getMessage(), failure)
                : failure;
    }

    private CompletableFuture<Broker> place(DestinationName destination) {
        return lookUp(destination, new HashSet<>())
                .thenCompose(found ->
                        found.isPresent() ? CompletableFuture.completedFuture(found.get()) : propose(destination))
                .thenCompose(this::confirmed)
                .thenCompose(settled -> verifier.await(settled.store()));
    }

    private CompletableFuture<Placement> propose(DestinationName destination) {
        Placement proposal = placementMap.proposalFor(destination);
        group.checkRoomFor(proposal);
        return offer(proposal, placementMap.arbitersOf(destination).iterator());
    }

    /**
     * Reads the stores that may have a record, the likeliest first. Admitting a store can bring to light a Layout that
     * names more stores.
     */
    private CompletableFuture<Optional<Placement>> lookUp(DestinationName destination, Set<String> asked) {
        Optional<Placement> recorded = placementMap.settledPlaceOf(destination);
        List<String> left = placementMap.arbitersOf(destination).stream()
                .filter(store -> !asked.contains(store))
                .toList();
        if (recorded.isPresent() || left.isEmpty()) {
            return CompletableFuture.completedFuture(recorded);
        }
        String store = left.stream().filter(verifier::isAdmitted).findFirst().orElse(left.get(left.size() - 1));
        asked.add(store);
        if (isPassedOver(store)) {
            return lookUp(destination, asked);
        }
        return timeouts.until(() -> isReadOrNotNeeded(store, destination), () -> whyNeeded(store, destination))
                .thenCompose(ready ->
                        placementMap.placementsOf(destination).isEmpty() ? reread(store, destination) : Futures.done())
                .thenCompose(read -> lookUp(destination, asked));
    }

    private boolean isReadOrNotNeeded(String store, DestinationName destination) {
        if (!placementMap.placementsOf(destination).isEmpty()) {
            return true;
        }
        verifier.refusalOf(group.member(store).orElseThrow()).ifPresent(refusal -> {
            throw refusal;
        });
        return verifier.isAdmitted(store);
    }

    private String whyNeeded(String store, DestinationName destination) {
        return "The %s may be in store '%s'. %s"
                .formatted(
                        destination, store, verifier.whyNot(group.member(store).orElseThrow()));
    }

    private CompletableFuture<Void> reread(String store, DestinationName destination) {
        return group.brokerOf(store)
                .read(open -> open.register().find(Placement.keyOf(destination)))
                .thenAccept(fact -> placementMap.learn(store, fact.stream().toList()))
                // The offer that follows is what counts.
                .exceptionally(unreachable -> null);
    }

    /** A store that was read at the start and is down now could differ only if a node with other settings is running. */
    private boolean isPassedOver(String store) {
        Member member = group.member(store).orElseThrow();
        return verifier.isAdmitted(store)
                && (!member.isOpen() || !member.broker().isInTouch());
    }

    private CompletableFuture<Placement> offer(Placement proposal, Iterator<String> arbiters) {
        if (!arbiters.hasNext()) {
            return CompletableFuture.completedFuture(proposal);
        }
        String store = arbiters.next();
        if (!store.equals(proposal.namedStore()) && isPassedOver(store)) {
            return offer(proposal, arbiters).thenCompose(this::confirmed).thenApply(placed -> {
                offerLater(store, placed);
                return placed;
            });
        }
        return record(store, proposal).thenCompose(standing -> offer(standing, arbiters));
    }

    private void offerLater(String store, Placement placed) {
        timeouts.tasks().later(RETRY, () -> {
            if (isPassedOver(store)) {
                offerLater(store, placed);
                return;
            }
            Background.whenDone(write(store, placed), (standing, failure) -> {
                if (failure != null) {
                    offerLater(store, placed);
                } else if (!standing.equals(placed)) {
                    verifier.reportConflicts();
                }
            });
        });
    }

    /** Rides out an outage, as a send does. */
    private CompletableFuture<Placement> record(String store, Placement place) {
        long timeoutNanos = timeouts.timeout().toNanos();
        return verifier.await(store).thenCompose(admitted -> record(store, place, timeouts.nanoTime() + timeoutNanos));
    }

    private CompletableFuture<Placement> record(String store, Placement place, long deadline) {
        return write(store, place).exceptionallyCompose(failure -> {
            StoreException cause = harmless(StoreException.of(failure));
            return cause.kind() == Kind.UNAVAILABLE && timeouts.nanoTime() - deadline < 0
                    ? timeouts.tasks()
                            .after(RETRY.dividedBy(5), () -> {})
                            .thenCompose(waited -> record(store, place, deadline))
                    : CompletableFuture.failedFuture(cause);
        });
    }

    /** Completes with the record that stands there afterwards. */
    private CompletableFuture<Placement> write(String store, Placement place) {
        return group.brokerOf(store)
                .read(open -> open.register().offer(List.of(place.fact())))
                .thenApply(standing -> {
                    placementMap.learn(store, standing);
                    return Placement.of(standing.get(0)).orElseThrow();
                });
    }

    /** The store that has the destination gets a record too, so that it serves while all others are down. */
    private CompletableFuture<Placement> confirmed(Placement place) {
        placementMap.settledPlaceOf(place.destination());
        return (placementMap.isRecordedIn(place.namedStore(), place)
                        ? CompletableFuture.completedFuture(place)
                        : record(place.namedStore(), place))
                .thenApply(recorded ->
                        placementMap.settledPlaceOf(place.destination()).orElseThrow());
    }
}
