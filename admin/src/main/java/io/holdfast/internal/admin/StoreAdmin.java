package io.holdfast.internal.admin;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.request.AdminReply;
import io.holdfast.internal.request.AdminTask;
import io.holdfast.internal.request.MetricsReport;
import io.holdfast.internal.request.PauseList;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.LaneDepth;
import io.holdfast.internal.store.LeaseState;
import io.holdfast.internal.store.NodeList;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreInfo;
import io.holdfast.internal.work.Scheduler;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Administers one open store. Closing this object leaves the Store open. */
public record StoreAdmin(Settings settings, Store store, MasterClient master, Settings all, NodeSessions sessions)
        implements AutoCloseable {
    private static final Duration REPORT_TIMEOUT = Duration.ofSeconds(2);
    private static final List<String> UNITS = List.of("", "KiB", "MiB", "GiB", "TiB");
    private static final List<Setting> LIMITS =
            List.of(Setting.STORE_LIMIT, Setting.MEMORY_LIMIT, Setting.TEMP_LIMIT, Setting.MAX_MESSAGE_BYTES);

    public StoreAdmin(
            Settings settings, Store store, Scheduler scheduler, TemporaryMaster temporaryMaster, Settings all) {
        this(settings, store, new MasterClient(settings, store, scheduler, temporaryMaster), all, new NodeSessions());
    }

    public String name() {
        return settings.storeName();
    }

    public BranchAdmin branches() {
        return new BranchAdmin(store, name(), master, all);
    }

    MessageInspector messages() {
        return new MessageInspector(store, name());
    }

    boolean isReadable() {
        return store.servesStandbys()
                || store.leaseRow().read().liveHolder().stream().allMatch(Holder::isInThisProcess);
    }

    public StoreStatus status() {
        StoreInfo info = store.open();
        LeaseState lease = store.leaseRow().read();
        Optional<Holder> holder =
                lease.masterOf(info).filter(live -> !sessions.isGone(store, live.instance(), lease.session()));
        boolean readable = isReadable();
        Map<String, String> limits = new LinkedHashMap<>();
        for (Setting limit : LIMITS) {
            limits.put(limit.key(), settings.find(limit).isPresent() ? inUnits(settings.bytes(limit)) : "none");
        }
        Map<String, NodeInfo> members = new TreeMap<>();
        if (holder.isPresent() || !info.singleProcess()) {
            List<NodeList.Entry> listed = store.nodeList().live();
            sessions.keepOnly(Stream.concat(
                            listed.stream().map(NodeList.Entry::instance),
                            lease.masterOf(info).map(Holder::instance).stream())
                    .toList());
            // A node that has crashed and started again is listed twice for a while, and its later entry counts.
            listed.stream()
                    .filter(node -> !sessions.isGone(store, node.instance(), node.session()))
                    .sorted(Comparator.comparingLong(NodeList.Entry::seenAt))
                    .forEach(node -> members.put(
                            node.nodeName(), new NodeInfo(node.nodeName(), node.release(), node.canBeMaster())));
        }
        Set<String> nodes = new TreeSet<>(members.keySet());
        holder.map(Holder::nodeName).ifPresent(nodes::add);
        return new StoreStatus(
                name(),
                settings.describePlace(),
                info.idText(),
                info.dialect(),
                info.formatVersion(),
                Stream.concat(info.warnings().stream(), incompleteness(lease).stream())
                        .toList(),
                holder.map(Holder::nodeName).orElse(""),
                lease.epoch(),
                holder.isPresent() && readable ? lease.timeLeft().toMillis() : 0,
                List.copyOf(nodes),
                List.copyOf(members.values()),
                readable,
                limits);
    }

    /** Formats a size as a setting would give it, such as 64MiB. */
    private static String inUnits(long bytes) {
        int unit = bytes == 0 ? 0 : Math.min(Long.numberOfTrailingZeros(bytes) / 10, UNITS.size() - 1);
        return (bytes >> (10 * unit)) + UNITS.get(unit);
    }

    /** Returns a warning if a journal in front of the database holds messages that these reads cannot show. */
    public Optional<String> incompleteness() {
        return incompleteness(store.leaseRow().read());
    }

    private static Optional<String> incompleteness(LeaseState lease) {
        return Optional.ofNullable(lease.mark())
                .map(mark -> "This shows the database alone, and " + mark.describe() + ".");
    }

    /** Lists the queues by name, and then the subscriptions. The time taken grows with the backlog. */
    public List<DestinationInfo> destinations() {
        return destinations(MetricsReport.NONE);
    }

    /** See {@link DestinationList#describe}. */
    public List<DestinationInfo> destinations(MetricsReport report) {
        DestinationList.Counts counts = count();
        return list().describe(counts, report);
    }

    public DestinationList list() {
        return new DestinationList(
                name(), store.destinations(), subscriptions().toList(), PauseList.in(store.register()));
    }

    public DestinationList.Counts count() {
        return new DestinationList.Counts(
                store.lanes().stream().collect(Collectors.groupingBy(LaneDepth::destination)),
                store.leaseRow().read().readAt());
    }

    public MessageSearch search() {
        return new MessageSearch(store, messages());
    }

    /** Groups the messages of the queues that dead or expired messages go to. */
    public DeadLetterGroups deadLetters() {
        return DeadLetterGroups.of(
                messages(),
                all.queuesForDeadLetters().stream()
                        .sorted()
                        .map(DestinationName::queue)
                        .filter(queue -> !store.isEmpty(queue))
                        .toList());
    }

    /** Lists the active subscriptions, by topic and name. */
    public Stream<Subscription> subscriptions() {
        return store.subscriptions().stream()
                .filter(subscription -> subscription.state() == Subscription.State.ACTIVE)
                .sorted(Comparator.comparing(
                                (Subscription durable) -> durable.topic().name())
                        .thenComparing(durable -> durable.key().toString()));
    }

    public DestinationAdmin destination(DestinationName name) {
        return new DestinationAdmin(this, name, messages().titleOf(name));
    }

    Optional<DestinationAdmin> find(Address address) {
        Optional<DestinationName> found;
        if (address.kind() == DestinationName.Kind.SUBSCRIPTION) {
            Subscription.Key key = new Subscription.Key(address.clientId(), address.name());
            found = subscriptions()
                    .filter(durable -> durable.key().equals(key))
                    .map(Subscription::queue)
                    .findFirst();
        } else {
            found = Optional.of(address.destination()).filter(this::has);
        }
        return found.map(name -> new DestinationAdmin(this, name, address.toString()));
    }

    private boolean has(DestinationName name) {
        return PauseList.in(store.register()).contains(name)
                || (name.isTopic()
                        ? subscriptions().map(Subscription::topic).anyMatch(name::equals)
                        : store.destinations().contains(name));
    }

    /** Finds a queue whose messages are all in the master's memory, its journal or its inbox. */
    Optional<DestinationAdmin> findAtMaster(Address address) {
        return master.isLive()
                ? Optional.of(destination(address.destination())).filter(DestinationAdmin::hasMessagesAtMaster)
                : Optional.empty();
    }

    /** Returns nothing if no master answers soon. A master that is frozen, or a login that may only read, must not hide what the tables say. */
    public Optional<MetricsReport> report() {
        return Optional.ofNullable(askMaster().report());
    }

    /** {@code silent} says that a master has been asked, and has not answered. */
    public record Answer(@Nullable MetricsReport report, boolean silent) {}

    public Answer askMaster() {
        boolean asked = false;
        try {
            Optional<Supplier<Optional<AdminReply>>> reply =
                    master.askIfLive(AdminTask.of(AdminTask.Verb.REPORT), REPORT_TIMEOUT);
            asked = reply.isPresent();
            return new Answer(
                    reply.flatMap(Supplier::get)
                            .map(done -> MetricsReport.in(store.register()))
                            .orElse(null),
                    false);
        } catch (StoreException e) {
            return new Answer(null, asked);
        }
    }

    void checkMayHandOver() {
        if (!store.servesStandbys()) {
            throw Refusal.wrong("A journal changes master only when its master stops. Stop that node instead.");
        }
        if (!master.isLive()) {
            throw Refusal.wrong("No node is master of %s.".formatted(settings.describeStore()));
        }
    }

    /** The returned supplier waits until another node is master. */
    public Supplier<StoreStatus> beginHandOver() {
        checkMayHandOver();
        Runnable awaitNewMaster = master.beginHandOver();
        return () -> {
            awaitNewMaster.run();
            return status();
        };
    }

    @Override
    public void close() {
        master.close();
    }
}
