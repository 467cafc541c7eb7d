package io.holdfast.internal.multistore;

import io.holdfast.internal.broker.Broker;
import io.holdfast.internal.broker.Directory;
import io.holdfast.internal.routing.Atlas;
import io.holdfast.internal.routing.Placement;
import io.holdfast.internal.store.DestinationName;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.time.Duration;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Finds the store of a destination, and records one for a destination that is new. See {@link Atlas}. */
final class Placements {
    private static final Duration RETRY = Duration.ofSeconds(1);

    private final Group group;
    private final Atlas atlas;
    private final Admission admission;
    private final Clock clock;
    private final Map<DestinationName, Broker> homes = new ConcurrentHashMap<>();
    private final Map<DestinationName, CompletableFuture<Broker>> underWay = new ConcurrentHashMap<>();

    Placements(Group group, Atlas atlas, Admission admission, Clock clock) {
        this.group = group;
        this.atlas = atlas;
        this.admission = admission;
        this.clock = clock;
    }

    Optional<Broker> known(DestinationName destination) {
        if (destination.isTemporary()) {
            return group.member(Directory.storeOfTemporary(destination))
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
        var unused = admission
                .awaitAny()
                .thenCompose(ready -> place(destination))
                .whenComplete((home, failure) -> {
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
                .thenCompose(found -> found.map(CompletableFuture::completedFuture)
                        .orElseGet(() -> {
                            Placement proposal = atlas.proposalFor(destination);
                            group.checkRoomFor(proposal);
                            return offer(proposal, atlas.arbitersOf(destination).iterator());
                        }))
                .thenCompose(this::confirmed)
                .thenCompose(settled -> admission.await(settled.store()));
    }

    /**
     * Reads the stores that may have a record, the likeliest first. Admitting one can bring to light a Layout that
     * names more.
     */
    private CompletableFuture<Optional<Placement>> lookUp(DestinationName destination, Set<String> asked) {
        Optional<Placement> recorded = atlas.settledPlaceOf(destination);
        List<String> left = atlas.arbitersOf(destination).stream()
                .filter(store -> !asked.contains(store))
                .toList();
        if (recorded.isPresent() || left.isEmpty()) {
            return CompletableFuture.completedFuture(recorded);
        }
        String store = left.stream().filter(admission::isAdmitted).findFirst().orElse(left.get(left.size() - 1));
        asked.add(store);
        if (isPassedOver(store)) {
            return lookUp(destination, asked);
        }
        return clock.until(() -> isReadOrNotNeeded(store, destination), () -> whyNeeded(store, destination))
                .thenCompose(ready -> atlas.placementsOf(destination).isEmpty()
                        ? reread(store, destination)
                        : CompletableFuture.completedFuture(null))
                .thenCompose(read -> lookUp(destination, asked));
    }

    private boolean isReadOrNotNeeded(String store, DestinationName destination) {
        if (!atlas.placementsOf(destination).isEmpty()) {
            return true;
        }
        admission.refusalOf(group.member(store).orElseThrow()).ifPresent(refusal -> {
            throw refusal;
        });
        return admission.isAdmitted(store);
    }

    private String whyNeeded(String store, DestinationName destination) {
        return "The %s may be in store '%s'. %s"
                .formatted(
                        destination, store, admission.whyNot(group.member(store).orElseThrow()));
    }

    private CompletableFuture<Void> reread(String store, DestinationName destination) {
        return group.brokerOf(store)
                .read(open -> open.register().find(Placement.keyOf(destination)))
                .thenAccept(fact -> atlas.learn(store, fact.stream().toList()))
                // The offer that follows is what counts.
                .exceptionally(unreachable -> null);
    }

    /** A store that was read at the start and is down now could differ only if a node with other settings is running. */
    private boolean isPassedOver(String store) {
        Member member = group.member(store).orElseThrow();
        return admission.isAdmitted(store)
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
        clock.later(RETRY, () -> {
            if (isPassedOver(store)) {
                offerLater(store, placed);
                return;
            }
            var unused = write(store, placed).whenComplete((standing, failure) -> {
                if (failure != null) {
                    offerLater(store, placed);
                } else if (!standing.equals(placed)) {
                    admission.reportConflicts();
                }
            });
        });
    }

    /** Rides out an outage, as a send does. */
    private CompletableFuture<Placement> record(String store, Placement place) {
        return admission
                .await(store)
                .thenCompose(admitted ->
                        record(store, place, clock.nanoTime() + clock.patience().toNanos()));
    }

    private CompletableFuture<Placement> record(String store, Placement place, long deadline) {
        return write(store, place).exceptionallyCompose(failure -> {
            StoreException cause = harmless(StoreException.of(failure));
            return cause.kind() == Kind.UNAVAILABLE && clock.nanoTime() - deadline < 0
                    ? clock.after(RETRY.dividedBy(5), () -> {}).thenCompose(waited -> record(store, place, deadline))
                    : CompletableFuture.failedFuture(cause);
        });
    }

    /** Completes with the record that stands there afterwards. */
    private CompletableFuture<Placement> write(String store, Placement place) {
        return group.brokerOf(store)
                .read(open -> open.register().offer(List.of(place.fact())))
                .thenApply(standing -> {
                    atlas.learn(store, standing);
                    return Placement.of(standing.get(0)).orElseThrow();
                });
    }

    /** The store that has the destination gets a record too, so that it serves while all others are down. */
    private CompletableFuture<Placement> confirmed(Placement place) {
        atlas.settledPlaceOf(place.destination());
        return (atlas.isRecordedIn(place.namedStore(), place)
                        ? CompletableFuture.completedFuture(place)
                        : record(place.namedStore(), place))
                .thenApply(recorded -> atlas.settledPlaceOf(place.destination()).orElseThrow());
    }
}
