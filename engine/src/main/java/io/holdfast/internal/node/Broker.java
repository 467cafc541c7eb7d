package io.holdfast.internal.node;

import io.holdfast.internal.lease.LeaseKeeper;
import io.holdfast.internal.lease.LeasePolicy;
import io.holdfast.internal.lease.NodeStatus;
import io.holdfast.internal.lease.Role;
import io.holdfast.internal.master.InheritedGrant;
import io.holdfast.internal.master.LargeBodies;
import io.holdfast.internal.master.MasterEpoch;
import io.holdfast.internal.master.StoreContext;
import io.holdfast.internal.memory.Limits;
import io.holdfast.internal.memory.NonPersistentMessages;
import io.holdfast.internal.memory.SpillFolders;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Doorbell;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.store.NodeList;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.topics.DurableSubscriptions;
import io.holdfast.internal.topics.LocalDestinations;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Futures;
import io.holdfast.internal.work.Scheduler;
import io.holdfast.internal.work.TaskQueue;
import io.holdfast.internal.write.BatchWindow;
import io.holdfast.internal.write.InboxWriter;
import io.holdfast.internal.write.RecentEntries;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Follows the node's role on one store, and has a LocalMaster for as long as the node is its master. */
public final class Broker {

    /**
     * What ties a Broker to the rest of its node.
     *
     * @param liveNodes is told the names of the live nodes that can be master, several times in a term
     */
    public record Ties(Brokers node, Holder self, LeasePolicy leasePolicy, Consumer<Set<String>> liveNodes) {}

    private final StoreContext context;
    private final LeaseKeeper keeper;
    private final Heartbeat heartbeat;
    private final PlacementCheck placementCheck;
    private final Branches branches;
    private final RemoteMaster remote;
    private final Brokers brokers;
    private final Limits limits;
    private final StoreUpkeep upkeep;
    private final WaitingReceives receives = new WaitingReceives(this);

    private volatile NodeStatus status = new NodeStatus(Role.STARTING, "", 0, "");
    private volatile @Nullable LocalMaster master;
    private final AtomicLong takeovers = new AtomicLong();

    /** A Broker takes no thread, and does not open the Store, until it is started. */
    public Broker(Store store, Settings settings, Scheduler scheduler, Ties ties) {
        Holder self = ties.self();
        this.brokers = ties.node();
        this.keeper = new LeaseKeeper(store, self, settings, scheduler, ties.leasePolicy(), new RoleListener());
        TaskQueue reader = new TaskQueue(scheduler, "reader");
        LargeBodies bodies = new LargeBodies(store, scheduler);
        Duration timeout = settings.millis(Setting.CALL_TIMEOUT_MILLIS);
        InboxWriter inbox = new InboxWriter(store, self, timeout, BatchWindow.of(settings), scheduler);
        LocalDestinations local = brokers.consumers().local();
        this.context = new StoreContext(
                store, settings, scheduler, reader, bodies, inbox, local, brokers.budget(), new SpillFolders(settings));
        Supplier<Optional<NonPersistentMessages>> onMaster =
                () -> master().map(current -> current.epoch().nonPersistent());
        this.limits = new Limits(store, context.spillFolders(), onMaster, settings, scheduler);
        this.heartbeat = new Heartbeat(context, self, listing -> {
            ties.liveNodes()
                    .accept(listing.nodes().stream()
                            .filter(NodeList.Entry::canBeMaster)
                            .map(NodeList.Entry::nodeName)
                            .collect(Collectors.toSet()));
            master().ifPresent(current -> current.proxies().watch().listed(listing));
        });
        this.placementCheck = new PlacementCheck(context, heartbeat, ties.leasePolicy());
        this.remote = new RemoteMaster(this, context);
        this.upkeep = new StoreUpkeep(context, limits, this::status, remote::giveBackForfeited);
        this.branches =
                new Branches(this, heartbeat, new JournalFlush(this, context, self.nodeName()), self.nodeName());
    }

    /** Returns at once; the Store is opened in the background. */
    public void start() {
        context.reader().start();
        context.bodies().start();
        upkeep.start();
        keeper.start();
    }

    public Settings settings() {
        return context.settings();
    }

    /** Is empty on a node with one store. */
    public String storeName() {
        return settings().storeName();
    }

    public String nodeName() {
        return settings().text(Setting.NODE_NAME);
    }

    /** Says whether the Store answered when it was last asked about the lease. */
    public boolean isInTouch() {
        return master().map(current -> current.epoch().state().isWithinLease()).orElse(status.role() == Role.STANDBY);
    }

    /** Returns what tells this run of the node from every other. */
    String instance() {
        return context.inboxWriter().node();
    }

    public RemoteMaster remote() {
        return remote;
    }

    Heartbeat heartbeat() {
        return heartbeat;
    }

    public NodeStatus status() {
        return status;
    }

    public Optional<LocalMaster> master() {
        return Optional.ofNullable(master).filter(LocalMaster::isLive);
    }

    /** This object's monitor is notified at each change of role. */
    private synchronized void announce(NodeStatus next) {
        status = next;
        notifyAll();
    }

    /** Counts the times that this node has become master. */
    public long takeovers() {
        return takeovers.get();
    }

    void resign(Lease lease, String reason) {
        keeper.resign(lease, reason);
    }

    void handOver(Lease lease) {
        keeper.handOver(lease, "an operator has asked it to hand over");
    }

    /** For calls that would hold {@link #read} up for too long. */
    public Store store() {
        return context.store();
    }

    public Limits limits() {
        return limits;
    }

    public static StoreException refusalOfTemporary(NodeStatus standby) {
        return new StoreException(
                StoreException.Kind.NOT_MASTER,
                standby.summary()
                        + ". On a journal, or with standbyConsumes=false, only the master has temporary destinations and subscribers that are not durable.");
    }

    CompletableFuture<Void> post(InboxChange change) {
        return post(change, clock().nanoTime());
    }

    private CompletableFuture<Void> post(InboxChange change, long calledNanos) {
        return refusalOfStandby()
                .map(CompletableFuture::<Void>failedFuture)
                .orElseGet(() -> context.inboxWriter()
                        .submit(change, calledNanos)
                        .thenCompose(posted -> placementCheck.afterPost()));
    }

    /** Returns why this node cannot send, if it is a standby on a Store that serves no standbys. */
    public Optional<StoreException> refusalOfStandby() {
        NodeStatus now = status;
        if (now.role() != Role.STANDBY
                || master().isPresent()
                || context.store().servesStandbys()) {
            return Optional.empty();
        }
        String message = now.summary() + ". On a journal only the master sends.";
        return Optional.of(new StoreException(StoreException.Kind.NOT_MASTER, message));
    }

    /** For a transaction whose end this node will not hear of. See {@link Inbox#postWithin}. */
    public void sendWithin(Object transaction, Change.Add add) {
        recentEntries().recordUnannounced(add.destination());
        postWithin(transaction, InboxChange.of(new InboxEntry.Send(List.of(add))));
        expectInboxRow();
    }

    void postWithin(Object transaction, InboxChange change) {
        context.inboxWriter().postWithin(transaction, change);
    }

    RecentEntries recentEntries() {
        return context.inboxWriter().recent();
    }

    void expectInboxRow() {
        master().ifPresentOrElse(
                        current -> current.epoch().expectInboxRow(),
                        () -> context.reader()
                                .later(
                                        Duration.ZERO,
                                        () -> context.store().doorbell().ifPresent(Doorbell::ringMaster)));
    }

    /** Fails unless {@link #postWithin} can send and consume in that transaction, which the caller must then roll back. */
    public void tryPostingWithin(Object transaction) {
        postWithin(transaction, InboxChange.of(new InboxEntry.Send(List.of())));
        try {
            // No grant has this number.
            postWithin(transaction, InboxChange.of(new InboxEntry.Send(List.of(), List.of(0L))));
        } catch (StoreException e) {
            e.rethrowUnless(StoreException.Kind.CONFLICT);
        }
    }

    /** Reads the durable subscription of that name. A master answers from memory, once it has passed the fence. */
    public CompletableFuture<Optional<Subscription>> subscription(Subscription.Key key) {
        Supplier<CompletableFuture<DurableSubscriptions>> stored =
                () -> read(store -> DurableSubscriptions.of(store.subscriptions()));
        return master().map(current -> unlessDeposed(
                        current.write(Change.FENCE_ONLY)
                                .thenCompose(fenced -> read(
                                        store -> current.epoch().subscriptions().load())),
                        stored))
                .orElseGet(stored)
                .thenApply(durables -> durables.find(key));
    }

    public CompletableFuture<Bytes> load(Body body) {
        return master().map(current -> current.reader().readBody(body)).orElseGet(() -> bodies().read(body));
    }

    public Branches branches() {
        return branches;
    }

    /** Takes the direct way if this node is master, and otherwise the inbox. The work must have received nothing. */
    CompletableFuture<Void> write(Work work) {
        long called = clock().nanoTime();
        return master().map(current ->
                        unlessDeposed(current.epoch().send(work.forMaster()), () -> post(work.forInbox(), called)))
                .orElseGet(() -> post(work.forInbox()));
    }

    private static <T> CompletableFuture<T> unlessDeposed(
            CompletableFuture<T> asMaster, Supplier<CompletableFuture<T>> asStandby) {
        return asMaster.exceptionallyCompose(
                failure -> StoreException.of(failure).kind() == StoreException.Kind.NOT_MASTER
                        ? asStandby.get()
                        : CompletableFuture.failedFuture(failure));
    }

    /** For short tasks. */
    TaskQueue clock() {
        return context.reader();
    }

    Brokers brokers() {
        return brokers;
    }

    WaitingReceives receives() {
        return receives;
    }

    public LargeBodies bodies() {
        return context.bodies();
    }

    /** Reads from the Store, which any node may do. */
    public <T> CompletableFuture<T> read(Function<Store, T> query) {
        return context.reader().submit(() -> query.apply(context.store()));
    }

    /** The first step of a clean stop. See {@link MasterEpoch#windDown}. */
    public CompletableFuture<Void> windDown(Duration timeout) {
        return master().map(current -> current.epoch().windDown(timeout)).orElseGet(() -> Futures.done());
    }

    /** Ends all work but the lease's. The result completes when no other thread uses the Store. */
    public CompletableFuture<Void> stopWork() {
        LocalMaster last = master;
        CompletableFuture<Void> epochEnded =
                last == null ? CompletableFuture.completedFuture(null) : last.end("The node is stopping");
        CompletableFuture<Void> readerEnded = remote.stop()
                .thenCompose(reported -> context.inboxWriter().stop())
                .thenCompose(posted -> heartbeat.leave())
                .exceptionally(unreachable -> null)
                .thenCompose(left -> context.reader().stop());
        return CompletableFuture.allOf(epochEnded, readerEnded, context.bodies().stop(), upkeep.stop());
    }

    /** Releases the lease and closes the Store. */
    public CompletableFuture<Void> stopLease() {
        // If a write to the inbox hung, neither its writer nor the reader has been stopped yet.
        Background.run("Stopping the inbox writer", context.inboxWriter().stop());
        Background.run("Stopping the reader", context.reader().stop());
        return keeper.stop();
    }

    private final class RoleListener implements LeaseKeeper.Listener {
        private @Nullable LocalMaster unaudited;

        @Override
        public void promoted(Lease lease) {
            List<InheritedGrant> granted = context.store().grants().all(InheritedGrant::of);
            LocalMaster next = new LocalMaster(Broker.this, context, lease, brokers.maintenance());
            try {
                next.start(granted);
                remote.promoted(next);
            } catch (RuntimeException | Error e) {
                Background.run("Ending an epoch", next.end("The node could not take up the work"));
                throw e;
            }
            master = next;
            takeovers.incrementAndGet();
        }

        @Override
        public void unwanted() {
            LocalMaster current = master().orElse(null);
            if (current != null && current.epoch().state().isDelivering()) {
                CompletableFuture<Void> resigned = current.prepareHandover()
                        .whenComplete((quiet, failure) ->
                                resign(current.epoch().lease(), "it hands the lease to another node"));
                Background.run("Handing the lease over", resigned);
            }
        }

        @Override
        public void confirmed(long untilNanos) {
            master().ifPresent(current -> current.epoch().confirmLease(untilNanos));
        }

        @Override
        public Optional<String> breakdown() {
            return Optional.ofNullable(master)
                    .filter(current -> current.epoch().isBroken())
                    .map(broken -> "an error, such as a full heap, has cut its work short");
        }

        @Override
        public void demoted(String reason) {
            remote.demoted();
            LocalMaster ending = master;
            if (ending != null) {
                Background.run("Ending an epoch", ending.end(reason));
                master = null;
                unaudited = ending;
            }
        }

        @Override
        public void changed(NodeStatus next) {
            remote.roleChanged(next);
            announce(next);
            upkeep.roleChanged();
            receives.retryParked();
            if (next.isOpen()) {
                heartbeat.start();
                if (unaudited != null) {
                    unaudited.epoch().reportLostCommits();
                    unaudited = null;
                }
            }
        }
    }
}
