package io.holdfast.internal.routing;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.settings.NamedStore;
import io.holdfast.internal.store.Register.Fact;
import io.holdfast.internal.text.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a node has read in the Registers of its stores. No store is the authority, so none is needed by all.
 *
 * <p>A new destination is offered to the store of each Layout that there has been, oldest first, and the first record
 * stands. So nodes with old and new settings agree, and while the settings never changed only its own store is asked.
 */
public final class PlacementMap {
    public static final int MAX_DESTINATIONS = 100_000;

    private final Map<String, NamedStore> configured = new LinkedHashMap<>();
    private final Layout layout;
    private final Set<String> deadLetterQueues = new HashSet<>();
    private final Map<String, Map<String, Fact>> byStore = new TreeMap<>();
    private final Map<String, String> ids = new HashMap<>();

    /** The newest of each Fact that all stores share. */
    private final NavigableMap<String, Fact> shared = new TreeMap<>();

    /** The stores that this node retires, and so must not enrol again. */
    private final Set<String> leaving = new HashSet<>();

    private final Set<DestinationName> placed = new LinkedHashSet<>();

    public PlacementMap(List<NamedStore> stores) {
        for (NamedStore store : stores) {
            configured.put(store.name(), store);
            deadLetterQueues.addAll(store.settings().queuesForDeadLetters());
        }
        this.layout = Layout.of(stores);
    }

    /** Takes all of a store's Register. */
    public synchronized void learn(String store, String id, List<Fact> facts) {
        ids.put(store, id);
        learn(store, facts);
    }

    public synchronized void learn(String store, List<Fact> facts) {
        Map<String, Fact> known = byStore.computeIfAbsent(store, unused -> new HashMap<>());
        for (Fact fact : facts) {
            if (fact.replaces(known.get(fact.key()))) {
                known.put(fact.key(), fact);
            }
            if (Membership.isShared(fact) && fact.replaces(shared.get(fact.key()))) {
                shared.put(fact.key(), fact);
            }
            Placement.of(fact).ifPresent(place -> placed.add(place.destination()));
        }
    }

    public synchronized boolean hasRead(String store) {
        return ids.containsKey(store);
    }

    private Optional<Fact> fact(String store, String key) {
        return Optional.ofNullable(byStore.getOrDefault(store, Map.of()).get(key));
    }

    private Stream<Fact> copiesOf(String key) {
        return byStore.values().stream().map(facts -> facts.get(key)).filter(Objects::nonNull);
    }

    /** Returns the copies with the highest version, one for each value. */
    private List<Fact> newest(String key) {
        long version = copiesOf(key).mapToLong(Fact::version).max().orElse(0);
        return copiesOf(key)
                .filter(fact -> fact.version() == version)
                .distinct()
                .toList();
    }

    private long nextVersion(String key) {
        return copiesOf(key).mapToLong(Fact::version).max().orElse(0) + 1;
    }

    /** Says whether a store that has been read is new to the group, or has been used alone since. */
    public synchronized boolean isNewcomer(String store) {
        return fact(store, Membership.SELF).map(Fact::value).orElse("").isEmpty();
    }

    public synchronized boolean isRetired(String store) {
        Fact fact = shared.get(Membership.STORE + store);
        return fact != null && fact.value().equals(Membership.RETIRED);
    }

    /** Says whether the store is retired, and has left the settings. */
    public synchronized boolean isGone(String store) {
        return !configured.containsKey(store) && isRetired(store);
    }

    /** Names the members that the settings leave out. */
    public synchronized List<String> missing() {
        return shared.values().stream()
                .flatMap(fact -> Membership.memberIn(fact).stream())
                .filter(name -> !configured.containsKey(name))
                .toList();
    }

    /** Says why the store must not be used, as far as is known. */
    public synchronized Optional<StoreException> refusalOf(String store) {
        if (!missing().isEmpty()) {
            return Optional.of(Membership.missing(missing()));
        }
        if (!hasRead(store)) {
            return Optional.empty();
        }
        String own = fact(store, Membership.SELF).map(Fact::value).orElse("");
        if (!own.isEmpty() && !own.equals(store)) {
            return Optional.of(misconfigured(
                    "Store '%s' is on record as '%s', and a store keeps its name. Set it as stores.%2$s.*."
                            .formatted(store, own)));
        }
        // The store's own Register vouches for the store in any case.
        boolean replaced = newest(Membership.STORE + store).stream()
                .anyMatch(fact ->
                        Membership.memberIn(fact).isPresent() && !fact.value().equals(ids.get(store)));
        return replaced
                ? Optional.of(misconfigured(
                        "Store '%s' is not the one that the other stores know by that name. Correct its place. If the old one is lost for good, run 'holdfast retire %1$s --lost'."
                                .formatted(store)))
                : Optional.empty();
    }

    /**
     * Returns what the store is to record in order to be used under the present settings.
     *
     * @param held the store's destinations, if the store is a newcomer
     */
    public synchronized List<Fact> joining(String store, Collection<DestinationName> held) {
        List<Fact> facts = new ArrayList<>();
        if (isNewcomer(store)) {
            if (!held.isEmpty()) {
                facts.add(layoutFact(0, Layout.ofOne(store)));
            }
            held.stream()
                    .filter(name -> fact(store, Placement.keyOf(name)).isEmpty())
                    .forEach(name -> facts.add(new Placement(name, 1, store, false).fact()));
            long version = fact(store, Membership.SELF).map(Fact::version).orElse(0L);
            facts.add(new Fact(Membership.SELF, version + 1, store));
        }
        String key = Membership.STORE + store;
        if (!shared.containsKey(key) || (isRetired(store) && !leaving.contains(store))) {
            facts.add(new Fact(key, nextVersion(key), requireNonNull(ids.get(store))));
        }
        if (history().noneMatch(layout.text()::equals)) {
            facts.add(layoutFact(history().count() + 1, layout));
        }
        Set<String> own = facts.stream().map(Fact::key).collect(Collectors.toSet());
        unknownTo(store).stream().filter(fact -> !own.contains(fact.key())).forEach(facts::add);
        return facts;
    }

    private static Fact layoutFact(long number, Layout layout) {
        String digest = Bytes.utf8(layout.text()).digest();
        return new Fact(
                String.format(Locale.ROOT, "%s%06d/%.16s", Membership.LAYOUT, number, digest), 1, layout.text());
    }

    /** Oldest first, by number and not by key, since a stored number may be in the digits of any locale. */
    private Stream<String> history() {
        return shared.values().stream()
                .filter(fact -> fact.key().startsWith(Membership.LAYOUT))
                .sorted(Comparator.comparingLong(
                        fact -> Long.parseLong(fact.key().split("/", -1)[1])))
                .map(Fact::value);
    }

    /** Returns the shared Facts that the store has yet to be told. */
    public synchronized List<Fact> unknownTo(String store) {
        return shared.values().stream()
                .filter(fact -> fact.replaces(fact(store, fact.key()).orElse(null))
                        && claimOf(store, fact.key()).isEmpty())
                .toList();
    }

    /** A store's record that it has a destination itself. Only a relocation may replace that. */
    private Optional<Placement> claimOf(String store, String key) {
        return fact(store, key)
                .flatMap(Placement::of)
                .filter(place -> !place.moving() && place.namedStore().equals(store));
    }

    /** Says whether one store has the newest record of another's membership. */
    public synchronized boolean knows(String store, String other) {
        return unknownTo(store).stream().noneMatch(fact -> fact.key().equals(Membership.STORE + other));
    }

    public synchronized Fact retiring(String store) {
        leaving.add(store);
        return new Fact(Membership.STORE + store, nextVersion(Membership.STORE + store), Membership.RETIRED);
    }

    public synchronized List<DestinationName> destinations() {
        return List.copyOf(placed);
    }

    /** Returns the destination's record, or several if stores disagree. Leaves out records of stores that have gone. */
    public synchronized List<Placement> placementsOf(DestinationName destination) {
        String key = Placement.keyOf(destination);
        Map<String, Placement> byPlace = new LinkedHashMap<>();
        newest(key).stream()
                .flatMap(fact -> Placement.of(fact).stream())
                .forEach(place -> byPlace.put(place.store(), place));
        if (byPlace.values().stream().noneMatch(Placement::moving)) {
            byStore.keySet()
                    .forEach(
                            store -> claimOf(store, key).ifPresent(place -> byPlace.putIfAbsent(place.store(), place)));
        }
        return byPlace.values().stream()
                .filter(place -> !isGone(place.namedStore()))
                .toList();
    }

    /** Names the journals of single destinations that are inside the store. */
    public synchronized List<String> journalsIn(String store) {
        return byStore.getOrDefault(store, Map.of()).values().stream()
                .flatMap(fact -> Membership.journalIn(fact).stream())
                .filter(home -> home.startsWith(store + "/"))
                .sorted()
                .distinct()
                .toList();
    }

    /** Returns the record that keeps a destination's own journal open while it is emptied, or that lets it go. */
    public synchronized Fact emptying(String journal, boolean done) {
        String key = Membership.JOURNAL + journal;
        return new Fact(key, nextVersion(key), done ? Membership.RETIRED : "open");
    }

    public synchronized Fact oneMoreMove() {
        return new Fact(Membership.MOVES, nextVersion(Membership.MOVES), "");
    }

    /** Names each destination whose record cannot be followed. */
    public synchronized List<StoreException> conflicts() {
        List<StoreException> conflicts = new ArrayList<>();
        for (DestinationName destination : placed) {
            try {
                settledPlaceOf(destination);
            } catch (StoreException e) {
                conflicts.add(e);
            }
        }
        return conflicts;
    }

    /** Throws if the destination has a record that cannot be followed. */
    public synchronized Optional<Placement> settledPlaceOf(DestinationName destination) {
        List<Placement> places = placementsOf(destination);
        if (places.size() > 1) {
            throw misconfigured(
                    "The %s is on record in both store '%s' and store '%s'. Bring it together with 'holdfast relocate'."
                            .formatted(
                                    destination,
                                    places.get(0).store(),
                                    places.get(1).store()));
        }
        for (Placement place : places) {
            if (place.moving()) {
                throw misconfigured(
                        "The %s is on its way to store '%s'. Let 'holdfast relocate' end, or run it again, and then restart this node."
                                .formatted(destination, place.namedStore()));
            }
            if (!configured.containsKey(place.namedStore())) {
                throw misconfigured("The %s is in store '%s', which this node's settings leave out."
                        .formatted(destination, place.namedStore()));
            }
        }
        return places.stream().findFirst();
    }

    public synchronized boolean isRecordedIn(String store, Placement place) {
        return fact(store, place.fact().key()).filter(place.fact()::equals).isPresent();
    }

    /** Returns the record that would put the destination there, in place of all that are known. */
    public synchronized Placement moved(DestinationName destination, String store, boolean moving) {
        String place = Placement.placeIn(requireNonNull(configured.get(store)), destination);
        return new Placement(destination, nextVersion(Placement.keyOf(destination)), place, moving);
    }

    /** Returns where the settings put a destination that has no record, or throws. */
    public synchronized Placement proposalFor(DestinationName destination) {
        if (placed.size() >= MAX_DESTINATIONS) {
            throw StoreException.rejected("The %s cannot be made: the stores have %s destinations already."
                    .formatted(destination, MAX_DESTINATIONS));
        }
        String store = storeIn(layout, destination)
                .orElseThrow(() -> StoreException.rejected(
                        "No store takes %s. Add a pattern for it to a store's destinations, or leave one store without any."
                                .formatted(destination)));
        return moved(destination, store, false);
    }

    /** A queue for dead letters has a place even if no pattern gives it one. */
    public Optional<String> storeIn(Layout chosen, DestinationName destination) {
        return chosen.storeFor(destination)
                .or(() -> !destination.isTopic() && deadLetterQueues.contains(destination.name())
                        ? Optional.of(chosen.firstStore())
                        : Optional.empty());
    }

    /** Lists the stores that may have a record of a destination, in the order in which a new record is offered. */
    public synchronized List<String> arbitersOf(DestinationName destination) {
        return Stream.concat(history().map(Layout::parse), Stream.of(layout))
                .flatMap(one -> storeIn(one, destination).stream())
                .filter(configured::containsKey)
                .distinct()
                .toList();
    }

    private static StoreException misconfigured(String message) {
        return StoreException.misconfigured(Text.printable(message));
    }
}
