package io.holdfast.internal.admin;

import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.routing.Membership;
import io.holdfast.internal.routing.Placement;
import io.holdfast.internal.settings.NamedStore;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.SettingException;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.StoreProvider;
import io.holdfast.internal.work.ThreadScheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** All stores of one set of settings. Only a change takes a lease, and only of a store on which no node runs. */
public final class Administration implements AutoCloseable {
    private final Settings all;
    private final List<Settings> chosen;
    private final CommandNode temporaryMaster;
    private final Map<String, StoreAdmin> opened = new LinkedHashMap<>();

    /** Opens nothing yet. Commands work on the {@code chosen} stores. */
    public Administration(Settings all, List<Settings> chosen) {
        this.all = all;
        this.chosen = chosen;
        this.temporaryMaster = new CommandNode(all);
    }

    /** Includes the journals of single destinations. The first failure is thrown after the other stores are done. */
    public void each(Consumer<StoreAdmin> work) {
        List<StoreException> failures = new ArrayList<>();
        each(work, (settings, failure) -> failures.add(failure));
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
    }

    public void each(Consumer<StoreAdmin> work, BiConsumer<Settings, StoreException> onFailure) {
        Deque<Settings> left = new ArrayDeque<>(chosen);
        while (!left.isEmpty()) {
            Settings settings = left.remove();
            try {
                StoreAdmin store = open(settings);
                work.accept(store);
                journalsIn(store).forEach(left::push);
            } catch (StoreException e) {
                onFailure.accept(settings, e);
            }
        }
    }

    public StoreAdmin only() {
        return open(onlyOf(chosen));
    }

    public static Settings onlyOf(List<Settings> stores) {
        if (stores.size() > 1) {
            throw new SettingException("This command works on one store. Add --store with one of: %s."
                    .formatted(stores.stream().map(Settings::storeName).collect(Collectors.joining(", "))));
        }
        return stores.get(0);
    }

    public List<Settings> chosen() {
        return chosen;
    }

    /** A store that is slow to open holds up no other. */
    public StoreAdmin open(Settings settings) {
        StoreAdmin admin = adminOf(settings);
        admin.store().open();
        return admin;
    }

    private synchronized StoreAdmin adminOf(Settings settings) {
        // A journal in front of a database belongs to the node that writes it.
        return opened.computeIfAbsent(
                settings.storeName(),
                name -> new StoreAdmin(
                        settings,
                        StoreProvider.storeFor(settings.without(Setting.JOURNAL_DIRECTORY)),
                        ThreadScheduler.onDaemonThreads(),
                        temporaryMaster,
                        all));
    }

    /** Lists the store's journals that each hold a single destination. */
    public List<Settings> journalsIn(StoreAdmin store) {
        String name = store.name();
        NamedStore parent = all.stores().stream()
                .filter(named -> named.name().equals(name) && named.isJournal())
                .findFirst()
                .orElse(null);
        if (parent == null || !store.isReadable()) {
            return List.of();
        }
        return store.store().register().all().stream()
                .flatMap(fact -> Membership.journalIn(fact).stream())
                .distinct()
                .filter(home -> home.startsWith(name + "/"))
                .sorted(Comparator.reverseOrder())
                .map(home -> parent.journalIn(Placement.folderOf(home)))
                .toList();
    }

    /** Asks every store. A store that is down is ignored if another store has an answer. */
    public <T> List<T> find(Function<StoreAdmin, List<T>> question) {
        List<T> found = new ArrayList<>();
        try {
            each(store -> found.addAll(question.apply(store)));
        } catch (StoreException e) {
            if (found.isEmpty()) {
                throw e;
            }
        }
        return found;
    }

    public DestinationAdmin destination(Address address) {
        List<DestinationAdmin> found = new ArrayList<>();
        List<StoreException> failures = new ArrayList<>();
        each(store -> store.find(address).ifPresent(found::add), (settings, failure) -> failures.add(failure));
        if (found.isEmpty() && failures.isEmpty() && address.kind() == DestinationName.Kind.QUEUE) {
            each(store -> store.findAtMaster(address).ifPresent(found::add));
        }
        // Dead letters pass through the store that they come from, and leave a record there.
        Optional<DestinationAdmin> atHome =
                found.stream().filter(DestinationAdmin::isAtHome).findFirst();
        if (atHome.isEmpty() && !failures.isEmpty()) {
            throw failures.get(0);
        }
        if (found.isEmpty()) {
            throw Refusal.notFound("There is no %s. Letter case counts.".formatted(address));
        }
        return atHome.orElse(found.get(0));
    }

    /** Returns the store in which nodes will look for a queue or a topic. A new destination is placed first. */
    public StoreAdmin homeOf(DestinationName destination) {
        return all.stores().isEmpty() ? only() : open(temporaryMaster.storeOf(destination));
    }

    /** Finds a queue's message, or a topic's in each subscription that has it. */
    public List<MessageInfo> show(String messageId, int maxBodyBytes) {
        List<MessageInfo> found = find(store -> store.messages().show(messageId, maxBodyBytes));
        if (found.isEmpty()) {
            throw Refusal.notFound("No stored message has the id '%.300s'.".formatted(messageId));
        }
        return found;
    }

    /** Returns the branches of the store that has the Xid. */
    public BranchAdmin branchesWith(String xid) {
        BranchId id = BranchAdmin.parse(xid);
        List<BranchAdmin> found = find(store -> store.branches().has(id) ? List.of(store.branches()) : List.of());
        return found.stream().findFirst().orElseThrow(() -> BranchAdmin.missing(id));
    }

    /** Has every store's master hand its lease over, all at once. Returns the stores' status afterwards. */
    public List<StoreStatus> handOver() {
        List<StoreAdmin> stores = new ArrayList<>();
        each(stores::add);
        stores.forEach(StoreAdmin::checkMayHandOver);
        List<Supplier<StoreStatus>> underWay =
                stores.stream().map(StoreAdmin::beginHandOver).toList();
        return underWay.stream().map(Supplier::get).toList();
    }

    /** Stops the temporary master, if a change has needed one. */
    public void releaseLeases() {
        temporaryMaster.stop();
    }

    @Override
    public synchronized void close() {
        opened.values().forEach(StoreAdmin::close);
        releaseLeases();
        opened.values().forEach(admin -> admin.store().close());
        opened.clear();
    }
}
