package io.holdfast.internal.node;

import io.holdfast.internal.lease.NodeStatus;
import io.holdfast.internal.master.StoreContext;
import io.holdfast.internal.memory.Limits;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.work.Runner;
import io.holdfast.internal.work.Worker;
import java.lang.System.Logger.Level;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** The thread that does a Store's background work, such as a journal's compaction, and measures the limits in between. */
final class StoreUpkeep {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final long JOURNAL_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final StoreContext context;
    private final Limits limits;
    private final Supplier<NodeStatus> status;
    private final Runnable giveBackForfeited;
    private final Runner runner;
    /** A database may end a connection that has been silent for a term. */
    private final long databasePollNanos;

    private volatile boolean stopping;
    private boolean opened;
    private boolean failing;

    StoreUpkeep(StoreContext context, Limits limits, Supplier<NodeStatus> status, Runnable giveBackForfeited) {
        this.context = context;
        this.limits = limits;
        this.status = status;
        this.giveBackForfeited = giveBackForfeited;
        this.runner = context.scheduler().runner("upkeep");
        this.databasePollNanos = context.settings().millis(Setting.LEASE_MILLIS).toNanos() / 4;
    }

    void start() {
        runner.start(this::step);
    }

    void roleChanged() {
        limits.checkDisksSoon();
        runner.wake();
    }

    CompletableFuture<Void> stop() {
        stopping = true;
        runner.wake();
        return runner.ended();
    }

    private long step() {
        boolean serving = status.get().isOpen();
        if (stopping || !(opened || serving)) {
            return stopping ? Worker.DONE : Worker.IDLE;
        }
        if (!opened) {
            opened = true;
            context.spillFolders().deleteOld();
        }
        giveBackForfeited.run();
        try {
            long pause = Math.min(limits.measure(serving), upkeep(context.store()));
            failing = false;
            return pause;
        } catch (StoreException e) {
            LOG.log(
                    failing || e.kind() == StoreException.Kind.UNAVAILABLE ? Level.DEBUG : Level.WARNING,
                    "The upkeep of the store failed, and will be tried again. " + e.getMessage());
            failing = true;
            return RETRY_NANOS;
        }
    }

    private long upkeep(Store store) {
        if (store.upkeep()) {
            return Worker.AGAIN;
        }
        return store.diskUse().isPresent() ? JOURNAL_POLL_NANOS : databasePollNanos;
    }
}
