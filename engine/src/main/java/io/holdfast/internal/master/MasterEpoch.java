package io.holdfast.internal.master;

import io.holdfast.internal.dispatch.ChangeWriter;
import io.holdfast.internal.dispatch.DispatchContext;
import io.holdfast.internal.dispatch.DispatchQueue;
import io.holdfast.internal.dispatch.EpochState;
import io.holdfast.internal.dispatch.PausedDestinations;
import io.holdfast.internal.dispatch.QueueConsumer;
import io.holdfast.internal.dispatch.RedeliveryPolicy;
import io.holdfast.internal.memory.MemoryBudget;
import io.holdfast.internal.memory.NonPersistentMessages;
import io.holdfast.internal.model.Batch;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.request.MetricsReport;
import io.holdfast.internal.request.Notice;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.topics.FanOut;
import io.holdfast.internal.topics.SubscriptionRegistry;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Clock;
import io.holdfast.internal.work.Scheduler;
import io.holdfast.internal.work.TaskQueue;
import io.holdfast.internal.write.BatchWindow;
import io.holdfast.internal.write.GroupCommit;
import io.holdfast.internal.write.InboxWriter;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * One epoch as master: its writer, and all that it holds in memory, wired together. The whole is dropped when the
 * epoch ends, so nothing learned under one lease can be acted on under another.
 */
public final class MasterEpoch implements ChangeWriter {
    private static final System.Logger LOG = System.getLogger("io.holdfast");

    /** What an epoch tells its node. The calls come on the writer's thread or the drain's, and must not block. */
    public interface Listener {
        /** The Store is not as this epoch believes, so the lease must be given up. */
        void fenced(String reason);

        void arrived(DestinationName queue);

        /** Says whether the destination belongs in this store. */
        CompletableFuture<Boolean> isHomeOf(DestinationName destination);

        /** Says whether the destination is on record in other stores only. */
        boolean isElsewhere(DestinationName destination);

        void requested(InboxEntry.Admin request);

        /** A node's row has been drained that holds a report, or that may have held one before it was damaged. */
        void reported(String node, InboxEntry entry);
    }

    private final StoreContext context;
    private final Lease lease;
    private final Maintenance maintenance;
    private final Listener listener;
    private final EpochState state;
    private final NonPersistentMessages memory;
    private final MessageReader reader;
    private final SubscriptionRegistry subscriptions;
    private final Queues queues;
    private final PreparedBranches prepared = new PreparedBranches();
    private final WriterMetrics metrics;
    private final QueueNames queueNames;
    private final BodyPreloader preloader;
    private final Router router;
    private final Grants grants;
    private final GrantRecall recall;
    private final TaskQueue nodeTasks;

    private final GroupCommit<Change> writer;
    private final InboxDrain drain;
    private final MasterSends sends;
    private final MessageTimers timers;
    private final CommitApplier applier;
    private final OrphanedMessages orphans;
    private final SubscriptionPurge purge;
    private final Housekeeping housekeeping;
    private final IdleQueues idleQueues;
    private final SpaceReclaim reclaim;
    private final long tasksLostBefore;
    private volatile long lastBatch;

    public MasterEpoch(StoreContext context, Lease lease, Maintenance maintenance, Listener listener) {
        this.context = context;
        this.lease = lease;
        this.maintenance = maintenance;
        this.listener = listener;
        Store store = context.store();
        Settings settings = context.settings();
        Scheduler scheduler = context.scheduler();
        Clock clock = context.reader();
        MemoryBudget budget = context.budget();
        lastBatch = lease.lastBatch();
        tasksLostBefore = context.reader().lostTasks();
        state = new EpochState(clock, lease.lastSequence());

        long memoryLimit = settings.bytes(Setting.MEMORY_LIMIT);
        memory = new NonPersistentMessages(memoryLimit, budget, context.spillFolders(), scheduler, state::markBroken);
        reader = new MessageReader(context, memory);
        subscriptions = new SubscriptionRegistry(store::subscriptions);
        PausedDestinations pauses = new PausedDestinations();
        DispatchContext dispatch =
                new DispatchContext(state, reader, this, clock, budget, pauses, this::policyOf, this::checkOrphans);
        queues = new Queues(dispatch, memory);

        FanOut fanOut = new FanOut(subscriptions, context.local(), memory::isOverflowing);
        metrics = new WriterMetrics(scheduler);
        preloader = new BodyPreloader(fanOut, context, reader::body);
        PreparedGrants preparedGrants = new PreparedGrants(context, this, () -> drain().drainedAnew(true));
        nodeTasks = TaskQueue.onDemand(scheduler, "nodes");
        grants = new Grants(state, this, clock, preparedGrants);
        recall = new GrantRecall(context, this, grants);
        router = new Router(
                context, state, subscriptions, fanOut, memory, preloader, queues, grants, listener::isElsewhere);
        EpochSink sink = new EpochSink(store, lease, state, router, metrics);
        Duration timeout = settings.millis(Setting.CALL_TIMEOUT_MILLIS);
        BatchWindow window = BatchWindow.of(settings);
        writer = new GroupCommit<>(
                sink, lease.lastBatch(), lease.lastSequence(), timeout, window, scheduler, new WriterListener());
        drain = new InboxDrain(context, this, fanOut, memory, grants, new SendRows(context, listener::isHomeOf));
        sends = new MasterSends(context, this, drain.progress(), subscriptions, fanOut);

        timers = new MessageTimers(state, queues, reader, subscriptions, scheduler);
        applier = new CommitApplier(context, queues, prepared, memory, timers, listener::arrived);
        queueNames = new QueueNames(context, subscriptions);
        orphans = new OrphanedMessages(store, queues, this::scan, prepared, reader, this, drain.progress());
        purge = new SubscriptionPurge(subscriptions, this::scan, queues, this, clock);
        housekeeping = new Housekeeping(context, state, queues, pauses, orphans, purge, preparedGrants);
        idleQueues = new IdleQueues(context, state, queues, pauses, reader, this);
        reclaim = new SpaceReclaim(scheduler, () -> lastBatch);
    }

    public void start() {
        writer.start();
        drain.start();
        maintenance.start(this);
        housekeeping.start();
    }

    void startTimedWork() {
        timers.start();
        idleQueues.start();
        context.store().reclaimer().ifPresent(reclaim::start);
    }

    private RedeliveryPolicy policyOf(DestinationName queue) {
        Optional<Subscription> owner = context.local()
                .ownerOf(queue)
                .or(() -> subscriptions.ifLoaded().flatMap(known -> known.ownerOf(queue)));
        return maintenance.adapt(RedeliveryPolicy.of(
                context.settings(), owner.map(Subscription::topic).orElse(queue)));
    }

    private void checkOrphans() {
        orphans.check();
    }

    public Lease lease() {
        return lease;
    }

    public EpochState state() {
        return state;
    }

    public MessageReader reader() {
        return reader;
    }

    public SubscriptionRegistry subscriptions() {
        return subscriptions;
    }

    public NonPersistentMessages nonPersistent() {
        return memory;
    }

    public DrainProgress drain() {
        return drain.progress();
    }

    public Grants grants() {
        return grants;
    }

    public GrantRecall recall() {
        return recall;
    }

    /** Returns the thread for store calls that concern other nodes. */
    public TaskQueue nodeTasks() {
        return nodeTasks;
    }

    /** See {@link Grants#inherit}. This must come before {@link #start}. */
    public void inherit(InheritedGrant row, Notice.Lent terms, QueueConsumer consumer) {
        grants.inherit(row, terms, consumer, name -> {
            if (name.kind() == DestinationName.Kind.SUBSCRIPTION) {
                // The subscription says whose policy applies.
                subscriptions.loadUnlessDamaged();
            }
            return queue(name);
        });
    }

    public Collection<DispatchQueue> queues() {
        return queues.all();
    }

    public DispatchQueue queue(DestinationName name) {
        return queues.get(name);
    }

    public QueueScan scan(DestinationName queue) {
        return new QueueScan(queue, queues, reader, state);
    }

    /** See {@link Queues#drop}. */
    public void drop(DestinationName name) {
        queues.drop(name);
    }

    /** Returns a Branch that was prepared in this epoch, which spares a read. Other Branches are only in the Store. */
    public Optional<Branch> prepared(BranchId id) {
        return prepared.latest(id);
    }

    /** See {@link QueueNames#list}. */
    public Map<DestinationName, Optional<Subscription>> destinations() {
        return queueNames.list();
    }

    public MetricsReport report() {
        return metrics.report(memory.depths());
    }

    public CompletableFuture<Void> readPauses() {
        return housekeeping.readPauses();
    }

    @Override
    public CompletableFuture<Void> write(Change change) {
        return preloader.submit(change, writer::submit);
    }

    @Override
    public CompletableFuture<Void> writeUnlessLocked(Change change) {
        return preloader.submit(change, writer::submitUnlessLocked);
    }

    /** Like {@link #write}, for a producer's messages. See {@link MasterSends}. */
    public CompletableFuture<Void> send(Change change) {
        return sends.write(change);
    }

    /** See {@link InboxDrain#expectRow}. */
    public void expectInboxRow() {
        drain.expectRow();
    }

    public void confirmLease(long untilNanos) {
        if (state.confirmLease(untilNanos)) {
            queues.dispatchAll();
        }
    }

    /** Says whether this epoch cannot go on, though its lease may be sound. */
    public boolean isBroken() {
        return state.isBroken() || context.reader().lostTasks() != tasksLostBefore;
    }

    /** See {@link Handover#windDown}. */
    public CompletableFuture<Void> windDown(Duration timeout) {
        return new Handover(state, queues, prepared, this, context.reader()).windDown(timeout);
    }

    /** The result completes when no thread of this epoch uses the Store. */
    public CompletableFuture<Void> end(String reason) {
        state.end();
        writer.stop(reason);
        reclaim.stop();

        CompletableFuture<Void> ended = CompletableFuture.allOf(
                writer.ended(), drain.stop(reason), timers.stop(), memory.end(), nodeTasks.stop());
        queues.dispatchAll();
        // Open transactions and timed tasks may refer to this object for long.
        return ended.whenComplete((stopped, failure) -> {
            queues.all().clear();
            prepared.clear();
        });
    }

    /** For an epoch that has ended, once the Store is back: a database that failed over may have lost its last commits. */
    public void reportLostCommits() {
        long confirmed = lastBatch;
        context.reader().later(Duration.ZERO, () -> {
            if (confirmed != lease.lastBatch() && !context.store().wasWritten(lease, confirmed)) {
                LOG.log(
                        Level.ERROR,
                        "The database has lost commits: it confirmed batch %s of epoch %s, and does not have it now. Messages may be missing or come again."
                                .formatted(confirmed, lease.epoch()));
            }
        });
    }

    private final class WriterListener implements GroupCommit.Listener<Change> {
        @Override
        public void committed(long batchNumber, long previousRow, Change change) {
            // First, since the order of this node's later sends rests on this record, in the next epoch too.
            List<InboxRow> deferred = change.inbox().deferred();
            if (!deferred.isEmpty()) {
                List<InboxEntry> entries =
                        deferred.stream().map(InboxRow::entry).toList();
                context.inboxWriter().recent().record(entries);
            }
            Batch batch = new Batch(batchNumber, previousRow, change);
            lastBatch = batchNumber;
            state.committedUpTo(batch.lastSequence());
            metrics.committed(change);
            queueNames.committed(change);
            router.committed();
            if (!change.records().subscriptions().isEmpty()) {
                subscriptions.committed(change.records().subscriptions());
                purge.purgeEnded();
            }
            grants.committed(change);
            applier.committed(batch);
            idleQueues.afterBatch(metrics::forget);
            for (InboxRow row : change.inbox().drained()) {
                if (row.entry() instanceof InboxEntry.Report || row.entry() instanceof InboxEntry.Unreadable) {
                    listener.reported(InboxWriter.nodeOf(row.writer()), row.entry());
                }
                if (row.entry() instanceof InboxEntry.Admin request) {
                    listener.requested(request);
                } else if (OrphanedMessages.mayComeOf(row.entry())) {
                    orphans.search();
                }
            }
            if (!deferred.isEmpty()) {
                drain.wake();
            }
        }

        @Override
        public void waitingForStore(boolean waiting) {
            state.setStoreFailing(waiting);
            if (!waiting) {
                queues.dispatchAll();
            }
        }

        @Override
        public void fenced(String reason) {
            try {
                Background.run("Ending an epoch", end(reason));
            } finally {
                listener.fenced(reason);
            }
        }
    }
}
