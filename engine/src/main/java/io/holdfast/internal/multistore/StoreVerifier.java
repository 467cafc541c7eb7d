package io.holdfast.internal.multistore;

import io.holdfast.internal.lease.NodeStatus;
import io.holdfast.internal.lease.Role;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.node.Broker;
import io.holdfast.internal.routing.Placement;
import io.holdfast.internal.routing.PlacementMap;
import io.holdfast.internal.store.Register;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.text.Text;
import io.holdfast.internal.work.Background;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads each store's Register, and lets the store be used once it is known to be the store that the settings mean. */
final class StoreVerifier {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final Duration POLL = Duration.ofMillis(10);
    private static final Duration RETRY = Duration.ofMillis(250);

    private final StoreGroup group;
    private final PlacementMap placementMap;
    private final Timeouts timeouts;
    private final long waitsUntilNanos;
    private final Set<String> admitted = ConcurrentHashMap.newKeySet();
    private final Map<String, StoreException> failures = new ConcurrentHashMap<>();
    /** The new, empty stores that have yet to hear what the others hold. */
    private final Set<String> uninformed = ConcurrentHashMap.newKeySet();

    /** The stores that have just joined, each with the time until which it waits for the others to record that. */
    private final Map<String, Long> announcing = new ConcurrentHashMap<>();

    private final Set<String> reported = ConcurrentHashMap.newKeySet();

    StoreVerifier(StoreGroup group, PlacementMap placementMap, Timeouts timeouts) {
        this.group = group;
        this.placementMap = placementMap;
        this.timeouts = timeouts;
        this.waitsUntilNanos = timeouts.nanoTime() + timeouts.timeout().toNanos() / 3;
    }

    void start() {
        group.members().forEach(this::visit);
    }

    private void visit(Member member) {
        if (!member.isOpen() || member.isOutOfReach()) {
            boolean starting = member.broker().status().role() == Role.STARTING;
            timeouts.tasks().later(starting ? POLL : POLL.multipliedBy(5), () -> visit(member));
            return;
        }
        boolean idle = admitted.contains(member.name())
                && placementMap.unknownTo(member.name()).isEmpty();
        CompletableFuture<Boolean> done =
                idle ? CompletableFuture.completedFuture(true) : member.broker().read(store -> admit(member, store));
        Background.whenDone(done, (finished, failure) -> {
            if (failure == null) {
                failures.remove(member.name());
            } else {
                failures.put(member.name(), StoreException.of(failure));
            }
            boolean soon = failure == null && !finished && !uninformed.contains(member.name());
            timeouts.tasks().later(soon ? POLL : RETRY, () -> visit(member));
        });
    }

    /** Returns false if the store is waiting for other stores. */
    private boolean admit(Member member, Store store) {
        String name = member.name();
        if (!placementMap.hasRead(name) || uninformed.contains(name)) {
            placementMap.learn(name, store.open().idText(), store.register().all());
            reportConflicts();
        }
        // Another store may know that this name belongs to a different store, or which Layouts came before.
        if (placementMap.isNewcomer(name)
                && timeouts.nanoTime() - waitsUntilNanos < 0
                && !group.members().stream().allMatch(this::hasAnswered)) {
            return false;
        }
        if (placementMap.refusalOf(name).isEmpty()) {
            Set<DestinationName> held = placementMap.isNewcomer(name) ? heldBy(store) : Set.of();
            if (placementMap.isNewcomer(name) && held.isEmpty() && !knowsTheGroup()) {
                uninformed.add(name);
                return false;
            }
            uninformed.remove(name);
            if (placementMap.isNewcomer(name) || placementMap.isRetired(name)) {
                announcing.put(name, timeouts.nanoTime() + timeouts.timeout().toNanos() / 3);
            }
            List<Register.Fact> facts = placementMap.joining(name, held);
            if (!facts.isEmpty()) {
                placementMap.learn(name, store.register().offer(facts));
                reportConflicts();
            }
            if (isAnnouncing(name)) {
                return false;
            }
            // Each journal may have timers to fire and Branches to recover, whether or not anybody asks for its
            // destination.
            placementMap.journalsIn(name).forEach(group::brokerOf);
            admitted.add(name);
        }
        return true;
    }

    /** A store that took messages before the others knew of it could leave the settings unnoticed. */
    private boolean isAnnouncing(String store) {
        Long deadline = announcing.get(store);
        return deadline != null
                && timeouts.nanoTime() - deadline < 0
                && group.members().stream()
                        .filter(other -> other.isOpen() && !other.isOutOfReach() && !failures.containsKey(other.name()))
                        .anyMatch(other -> placementMap.refusalOf(other.name()).isEmpty()
                                && !placementMap.knows(other.name(), store));
    }

    /** Each store that is in use knows every earlier Layout and every relocation. */
    private boolean knowsTheGroup() {
        List<String> read = group.members().stream()
                .map(Member::name)
                .filter(placementMap::hasRead)
                .toList();
        return read.size() == group.members().size() || !read.stream().allMatch(placementMap::isNewcomer);
    }

    private boolean hasAnswered(Member member) {
        return placementMap.hasRead(member.name())
                || member.isOutOfReach()
                || (!member.isOpen() && member.broker().status().role() != Role.STARTING);
    }

    private static Set<DestinationName> heldBy(Store store) {
        return Stream.concat(
                        store.destinations().stream(),
                        store.subscriptions().stream().map(Subscription::topic))
                .filter(name -> name.kind() != DestinationName.Kind.SUBSCRIPTION)
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    void reportConflicts() {
        group.members().forEach(member -> placementMap.refusalOf(member.name()).ifPresent(this::report));
        placementMap.conflicts().forEach(this::report);
    }

    private void report(StoreException conflict) {
        if (reported.add(conflict.getMessage())) {
            LOG.log(Level.ERROR, conflict.getMessage());
        }
    }

    boolean isAdmitted(String store) {
        String name = Placement.namedStoreOf(store);
        return admitted.contains(name) && placementMap.refusalOf(name).isEmpty();
    }

    /** Says why waiting would not get the store admitted. */
    Optional<StoreException> refusalOf(Member member) {
        NodeStatus status = member.broker().status();
        return placementMap
                .refusalOf(member.name())
                .or(() -> status.role() == Role.MISCONFIGURED
                        ? Optional.of(StoreException.misconfigured(status.summary()))
                        : member.broker().refusalOfStandby().filter(refusal -> !admitted.contains(member.name())));
    }

    /** Completes with the Broker once the store is admitted. */
    CompletableFuture<Broker> await(String store) {
        Member member = group.member(store).orElse(null);
        if (member == null) {
            return CompletableFuture.failedFuture(StoreException.misconfigured(
                    "This node's settings have no store '%s'".formatted(Text.printable(store))));
        }
        return timeouts.until(() -> isAdmittedOrRefused(member), () -> whyNot(member))
                .thenApply(ready -> group.brokerOf(store));
    }

    private boolean isAdmittedOrRefused(Member member) {
        refusalOf(member).ifPresent(refusal -> {
            throw refusal;
        });
        return admitted.contains(member.name());
    }

    String whyNot(Member member) {
        if (!uninformed.isEmpty()) {
            for (Member other : group.members()) {
                if (!placementMap.hasRead(other.name())) {
                    return "A new store is used only once the others have been read. " + troubleOf(other);
                }
            }
        }
        return troubleOf(member);
    }

    private String troubleOf(Member member) {
        StoreException failure = failures.get(member.name());
        return member.isOpen() && failure != null
                ? failure.getMessage()
                : member.broker().status().summary();
    }

    /** A joining store may be about to record destinations that it had before it was one of several. */
    private boolean isJoining(Member member) {
        String name = member.name();
        return placementMap.hasRead(name)
                && !admitted.contains(name)
                && member.isOpen()
                && !failures.containsKey(name)
                && placementMap.refusalOf(name).isEmpty();
    }

    /** Completes once any store is admitted, or is a journal that this node stands by for. */
    CompletableFuture<Void> awaitAny() {
        return timeouts.until(
                this::isAnyUsable, () -> whyNot(group.members().iterator().next()));
    }

    private boolean isAnyUsable() {
        if (group.members().stream().anyMatch(this::isJoining)) {
            return false;
        }
        if (group.members().stream()
                .anyMatch(member -> isAdmitted(member.name())
                        || (member.isOutOfReach() && placementMap.missing().isEmpty()))) {
            return true;
        }
        List<StoreException> refusals = group.members().stream()
                .flatMap(member -> refusalOf(member).stream())
                .toList();
        if (refusals.size() == group.members().size()) {
            throw refusals.get(0);
        }
        return false;
    }
}
