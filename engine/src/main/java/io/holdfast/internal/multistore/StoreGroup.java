package io.holdfast.internal.multistore;

import io.holdfast.internal.lease.LeasePolicy;
import io.holdfast.internal.limit.SlowAccess;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.node.Broker;
import io.holdfast.internal.node.Brokers;
import io.holdfast.internal.routing.LeaseBalance;
import io.holdfast.internal.routing.Placement;
import io.holdfast.internal.settings.NamedStore;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.work.Scheduler;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Starts the Brokers of a node's stores, and finds them by name. */
final class StoreGroup {
    static final int MAX_OWN_JOURNALS = 256;

    private final Brokers owner;
    private final Scheduler scheduler;
    private final Function<Settings, Store> stores;
    private final Holder self;
    private final Map<String, Member> members = new LinkedHashMap<>();
    private final Map<String, Broker> ownJournals = new LinkedHashMap<>();
    private boolean stopped;

    StoreGroup(Brokers owner, Settings settings, Scheduler scheduler, Function<Settings, Store> stores) {
        this.owner = owner;
        this.scheduler = scheduler;
        this.stores = stores;
        this.self = Holder.inThisProcess(settings.text(Setting.NODE_NAME), scheduler.uniqueId());
        LeaseBalance balance =
                new LeaseBalance(self.nodeName(), settings.flag(Setting.SPREAD_LEASES), scheduler::nanoTime);
        AtomicBoolean stale = new AtomicBoolean();
        List<NamedStore> journalsFirst = settings.stores().stream()
                .sorted(Comparator.comparing(store -> !store.isJournal()))
                .toList();
        for (NamedStore store : journalsFirst) {
            LeaseBalance.Seat storeLease =
                    balance.add(store.settings().millis(Setting.LEASE_MILLIS), !store.isJournal());
            Optional<Broker> firstJournal =
                    store.isJournal() ? brokers().stream().findFirst() : Optional.empty();
            Store opened = stores.apply(store.settings());
            LeasePolicy policy = new MemberPolicy(opened, storeLease, firstJournal, stale);
            members.put(
                    store.name(), new Member(store, broker(opened, store.settings(), policy, storeLease::attendedBy)));
        }
    }

    private Broker broker(Store store, Settings settings, LeasePolicy policy, Consumer<Set<String>> heartbeat) {
        Broker.Ties ties = new Broker.Ties(owner, self, policy, heartbeat);
        return new Broker(store, settings, SlowAccess.around(scheduler, settings), ties);
    }

    void start() {
        members.values().forEach(member -> member.broker().start());
    }

    Collection<Member> members() {
        return members.values();
    }

    Optional<Member> member(String store) {
        return Optional.ofNullable(members.get(Placement.namedStoreOf(store)));
    }

    synchronized List<Broker> brokers() {
        return Stream.concat(members.values().stream().map(Member::broker), ownJournals.values().stream())
                .toList();
    }

    /** For the name of a member, or of a journal inside one, which this opens. */
    Broker brokerOf(String store) {
        Member member = member(store).orElseThrow();
        return member.name().equals(store) ? member.broker() : ownJournal(member, store);
    }

    private synchronized Broker ownJournal(Member parent, String store) {
        Broker broker = ownJournals.get(store);
        if (broker == null) {
            if (stopped) {
                throw StoreException.unavailable("The node has stopped");
            }
            Settings own = parent.store().journalIn(Placement.folderOf(store));
            broker = broker(stores.apply(own), own, seen -> true, nodes -> {});
            broker.start();
            ownJournals.put(store, broker);
        }
        return broker;
    }

    /** Refuses a place that would be one journal too many. */
    synchronized void checkRoomFor(Placement place) {
        if (!place.store().equals(place.namedStore()) && ownJournals.size() >= MAX_OWN_JOURNALS) {
            throw StoreException.rejected(
                    "The %s cannot be made: %s destinations have a journal of their own already. Narrow the patterns of store '%s'."
                            .formatted(place.destination(), MAX_OWN_JOURNALS, place.namedStore()));
        }
    }

    /** No journal is opened from here on. */
    synchronized void stop() {
        stopped = true;
    }
}
