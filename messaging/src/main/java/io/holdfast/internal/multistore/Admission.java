package io.holdfast.internal.multistore;

import io.holdfast.internal.broker.Broker;
import io.holdfast.internal.lease.NodeStatus;
import io.holdfast.internal.lease.Role;
import io.holdfast.internal.routing.Atlas;
import io.holdfast.internal.routing.Placement;
import io.holdfast.internal.store.DestinationName;
import io.holdfast.internal.store.Register;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.Subscription;
import io.holdfast.internal.text.Text;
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

/** Reads each store's Register, and lets the store be used once it is known to be the one that the settings mean. */
final class Admission {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final Duration POLL = Duration.ofMillis(10);
    private static final Duration RETRY = Duration.ofMillis(250);

    private final Group group;
    private final Atlas atlas;
    private final Clock clock;
    private final long patientUntilNanos;
    private final Set<String> admitted = ConcurrentHashMap.newKeySet();
    private final Map<String, StoreException> failures = new ConcurrentHashMap<>();
    /** The new, empty stores that have yet to hear what the others hold. */
    private final Set<String> uninformed = ConcurrentHashMap.newKeySet();

    /** The stores that have just joined, each with the time until which it waits for the others to record that. */
    private final Map<String, Long> announcing = new ConcurrentHashMap<>();

    private final Set<String> reported = ConcurrentHashMap.newKeySet();

    Admission(Group group, Atlas atlas, Clock clock) {
        this.group = group;
        this.atlas = atlas;
        this.clock = clock;
        this.patientUntilNanos = clock.nanoTime() + clock.patience().toNanos() / 3;
    }

    void start() {
        group.members().forEach(this::visit);
    }

    private void visit(Member member) {
        if (!member.isOpen() || member.isOutOfReach()) {
            clock.later(
                    member.broker().status().role() == Role.STARTING ? POLL : POLL.multipliedBy(5),
                    () -> visit(member));
            return;
        }
        boolean idle = admitted.contains(member.name())
                && atlas.unknownTo(member.name()).isEmpty();
        CompletableFuture<Boolean> done =
                idle ? CompletableFuture.completedFuture(true) : member.broker().read(store -> admit(member, store));
        var unused = done.whenComplete((finished, failure) -> {
            if (failure == null) {
                failures.remove(member.name());
            } else {
                failures.put(member.name(), StoreException.of(failure));
            }
            clock.later(
                    failure == null && !finished && !uninformed.contains(member.name()) ? POLL : RETRY,
                    () -> visit(member));
        });
    }

    /** Returns false if it is waiting for other stores. */
    private boolean admit(Member member, Store store) {
        String name = member.name();
        if (!atlas.hasRead(name) || uninformed.contains(name)) {
            atlas.learn(name, store.open().idText(), store.register().all());
            reportConflicts();
        }
        // Another store may know that this name belongs to a different one, or which Layouts came before.
        if (atlas.isNewcomer(name)
                && clock.nanoTime() - patientUntilNanos < 0
                && !group.members().stream().allMatch(this::hasAnswered)) {
            return false;
        }
        if (atlas.refusalOf(name).isEmpty()) {
            Set<DestinationName> held = atlas.isNewcomer(name) ? heldBy(store) : Set.of();
            if (atlas.isNewcomer(name) && held.isEmpty() && !knowsTheGroup()) {
                uninformed.add(name);
                return false;
            }
            uninformed.remove(name);
            if (atlas.isNewcomer(name) || atlas.isRetired(name)) {
                announcing.put(name, clock.nanoTime() + clock.patience().toNanos() / 3);
            }
            List<Register.Fact> facts = atlas.joining(name, held);
            if (!facts.isEmpty()) {
                atlas.learn(name, store.register().offer(facts));
                reportConflicts();
            }
            if (isAnnouncing(name)) {
                return false;
            }
            openJournalsIn(name);
            admitted.add(name);
        }
        return true;
    }

    /** A store that took messages before the others knew of it could leave the settings unnoticed. */
    private boolean isAnnouncing(String store) {
        Long deadline = announcing.get(store);
        return deadline != null
                && clock.nanoTime() - deadline < 0
                && group.members().stream()
                        .filter(other -> other.isOpen() && !other.isOutOfReach() && !failures.containsKey(other.name()))
                        .anyMatch(
                                other -> atlas.refusalOf(other.name()).isEmpty() && !atlas.knows(other.name(), store));
    }

    /** Each store that is in use knows every earlier Layout and every relocation. */
    private boolean knowsTheGroup() {
        List<String> read = group.members().stream()
                .map(Member::name)
                .filter(atlas::hasRead)
                .toList();
        return read.size() == group.members().size() || !read.stream().allMatch(atlas::isNewcomer);
    }

    private boolean hasAnswered(Member member) {
        return atlas.hasRead(member.name())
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

    /** Each may have timers to fire and Branches to recover, whether or not anybody asks for its destination. */
    private void openJournalsIn(String store) {
        atlas.journalsIn(store).forEach(group::brokerOf);
    }

    void reportConflicts() {
        group.members().forEach(member -> atlas.refusalOf(member.name()).ifPresent(this::report));
        atlas.conflicts().forEach(this::report);
    }

    private void report(StoreException conflict) {
        if (reported.add(conflict.getMessage())) {
            LOG.log(Level.ERROR, conflict.getMessage());
        }
    }

    boolean isAdmitted(String store) {
        String name = Placement.namedStoreOf(store);
        return admitted.contains(name) && atlas.refusalOf(name).isEmpty();
    }

    /** Says why waiting would not get the store admitted. */
    Optional<StoreException> refusalOf(Member member) {
        NodeStatus status = member.broker().status();
        return atlas.refusalOf(member.name())
                .or(() -> status.role() == Role.MISCONFIGURED
                        ? Optional.of(new StoreException(StoreException.Kind.MISCONFIGURED, status.summary()))
                        : member.broker().refusalOfStandby().filter(refusal -> !admitted.contains(member.name())));
    }

    /** Completes with the Broker once the store is admitted. */
    CompletableFuture<Broker> await(String store) {
        Member member = group.member(store).orElse(null);
        if (member == null) {
            return CompletableFuture.failedFuture(new StoreException(
                    StoreException.Kind.MISCONFIGURED,
                    "This node's settings have no store '%s'".formatted(Text.printable(store))));
        }
        return clock.until(() -> isAdmittedOrRefused(member), () -> whyNot(member))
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
                if (!atlas.hasRead(other.name())) {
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

    /** It may be about to record destinations that it had before it was one of several. */
    private boolean isJoining(Member member) {
        String name = member.name();
        return atlas.hasRead(name)
                && !admitted.contains(name)
                && member.isOpen()
                && !failures.containsKey(name)
                && atlas.refusalOf(name).isEmpty();
    }

    /** Completes once any store is admitted, or is a journal that this node stands by for. */
    CompletableFuture<Void> awaitAny() {
        return clock.until(
                () -> {
                    if (group.members().stream().anyMatch(this::isJoining)) {
                        return false;
                    }
                    if (group.members().stream()
                            .anyMatch(member -> isAdmitted(member.name())
                                    || (member.isOutOfReach() && atlas.missing().isEmpty()))) {
                        return true;
                    }
                    List<StoreException> refusals = group.members().stream()
                            .flatMap(member -> refusalOf(member).stream())
                            .toList();
                    if (refusals.size() == group.members().size()) {
                        throw refusals.get(0);
                    }
                    return false;
                },
                () -> whyNot(group.members().iterator().next()));
    }
}
