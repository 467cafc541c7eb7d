package io.holdfast.internal.node;

import io.holdfast.internal.master.StoreContext;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.work.PollPause;
import io.holdfast.internal.work.Runner;
import io.holdfast.internal.work.Worker;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The thread that reads a standby's grants, and keeps the node on the node list while it consumes. */
final class GrantPoller {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    /** While a node holds messages it shows this often that it lives, well within {@link NodeWatch#SILENCE}. */
    private static final long BUSY_BEAT_NANOS = TimeUnit.MILLISECONDS.toNanos(300);

    private final RemoteMaster remote;
    private final Broker broker;
    private final StoreContext context;
    private final Runner runner;
    private volatile boolean started;
    private volatile boolean stopping;
    private final PollPause pause;

    // These belong to the poller's thread.
    private long generation;
    private long attachedAtNanos;
    private long checkedAtNanos;
    private boolean failing;

    GrantPoller(RemoteMaster remote, Broker broker, StoreContext context) {
        this.remote = remote;
        this.broker = broker;
        this.context = context;
        this.pause = context.pollPauseOf(broker.instance());
        this.runner = context.scheduler().runner("grants");
    }

    /** A node that never consumes as a standby never takes the thread. */
    void wake() {
        if (!started) {
            start();
        }
        runner.wake();
    }

    /** Records the start last, so that the next call tries again after an Error. */
    private synchronized void start() {
        if (!started && !stopping) {
            checkedAtNanos = now();
            runner.start(this::step);
            started = true;
        }
    }

    void expectAnswer() {
        if (pause.traffic()) {
            runner.wake();
        }
    }

    synchronized CompletableFuture<Void> stop() {
        stopping = true;
        runner.wake();
        return started ? runner.ended() : CompletableFuture.completedFuture(null);
    }

    private long now() {
        return context.scheduler().nanoTime();
    }

    private long step() {
        if (stopping) {
            return Worker.DONE;
        }
        try {
            long next = advance();
            failing = false;
            return next;
        } catch (StoreException e) {
            boolean news = !failing
                    && e.kind() != StoreException.Kind.UNAVAILABLE
                    && e.kind() != StoreException.Kind.OUTCOME_UNKNOWN;
            LOG.log(
                    news ? Level.WARNING : Level.DEBUG,
                    "This node's grants could not be read, and will be tried again",
                    e);
            failing = true;
            // A database that has failed over may have lost this node's last reports and commits.
            remote.detach();
            return RETRY_NANOS;
        } catch (RuntimeException | Error e) {
            // The step may have lost a grant that it had read.
            remote.detach();
            throw e;
        }
    }

    private long advance() {
        Heartbeat heartbeat = broker.heartbeat();
        if (context.inboxWriter().takeDoubt()
                || (generation != 0 && heartbeat.hasLapsed(generation, attachedAtNanos))) {
            remote.detach();
        }
        boolean checkTime = now() - checkedAtNanos >= PollPause.LIVELY_NANOS;
        checkedAtNanos = checkTime ? now() : checkedAtNanos;
        RemoteMaster.Plan plan = remote.plan(checkTime);
        if (!plan.attached()) {
            attach(heartbeat);
            return PollPause.IDLE_NANOS;
        }
        heartbeat.beatUnlessWithin(plan.holdsGrants() ? BUSY_BEAT_NANOS : Long.MAX_VALUE);
        if (plan.awaitsGrants() && pause.isDue()) {
            List<Grant.Row> rows = context.store().grants().read(broker.instance(), plan.seen());
            if (!rows.isEmpty()) {
                pause.traffic();
                remote.arrived(rows);
            }
        }
        return pause.next();
    }

    private void attach(Heartbeat heartbeat) {
        generation = 0;
        long next = remote.beginAttaching();
        if (next != 0) {
            heartbeat.beatUnlessWithin(0);
            context.store().nodeList().attach(broker.instance(), next);
            generation = next;
            attachedAtNanos = now();

            remote.attach(next);
        }
    }
}
