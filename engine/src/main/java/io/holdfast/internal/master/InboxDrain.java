package io.holdfast.internal.master;

import io.holdfast.internal.dispatch.ChangeWriter;
import io.holdfast.internal.memory.NonPersistentMessages;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.store.Doorbell;
import io.holdfast.internal.topics.FanOut;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.PollPause;
import io.holdfast.internal.work.Runner;
import io.holdfast.internal.work.Worker;
import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Moves what other nodes have posted into the queues, in order, for one epoch. */
final class InboxDrain {
    private static final System.Logger LOG = System.getLogger("io.holdfast");

    private static final long RECHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final StoreContext context;
    private final ChangeWriter writer;
    private final NonPersistentMessages memory;
    private final FanOut fanOut;
    private final Grants grants;
    private final SendRows sendRows;
    private final Runner runner;
    private final DrainProgress progress;
    private final PollPause pause;

    // These belong to the drain's thread.
    private final LockedRows locked;
    private @Nullable InboxRound round;
    private long roundNumber;
    private long roundBeganNanos;
    private long postedBeforeRound;
    private @Nullable InboxPage page;
    private @Nullable CompletableFuture<Void> writing;

    private boolean failing;

    InboxDrain(
            StoreContext context,
            ChangeWriter writer,
            FanOut fanOut,
            NonPersistentMessages memory,
            Grants grants,
            SendRows sendRows) {
        this.sendRows = sendRows;
        this.grants = grants;
        this.memory = memory;
        this.context = context;
        this.writer = writer;
        this.fanOut = fanOut;
        this.runner = context.scheduler().runner("inbox");
        this.progress = new DrainProgress(context, this::wake);
        this.locked = new LockedRows(context.scheduler());
        this.pause = context.pollPauseOf(Doorbell.MASTER);
    }

    void start() {
        runner.start(this::step);
    }

    DrainProgress progress() {
        return progress;
    }

    /** For a row that this node has just committed. */
    void wake() {
        pause.want();
        runner.wake();
    }

    /** For a row that is about to come, such as one that this node has written in a transaction that is still open. */
    void expectRow() {
        if (pause.traffic()) {
            runner.wake();
        }
    }

    CompletableFuture<Void> stop(String reason) {
        progress.stop(reason);
        runner.wake();
        return runner.ended();
    }

    private long step() {
        if (progress.hasStopped()) {
            return Worker.DONE;
        }
        progress.failOverdue();
        if (writing != null && !writing.isDone()) {
            return RECHECK_NANOS;
        }
        if (memory.isSpillBehind()) {
            return PollPause.SHORTEST_NANOS;
        }
        // Whatever goes wrong in this step, the next then begins anew from what the inbox holds.
        InboxRound current = round;
        InboxPage currentPage = page;
        round = null;
        page = null;
        try {
            return current == null || currentPage == null ? beginRound() : goOn(current, currentPage);
        } catch (StoreException e) {
            boolean news = !failing && e.kind() != Kind.UNAVAILABLE && e.kind() != Kind.NOT_MASTER;
            LOG.log(news ? Level.WARNING : Level.DEBUG, "The inbox could not be drained, and will be tried again", e);
            failing = true;
            pause.want();
            progress.stepped();
            return RECHECK_NANOS;
        }
    }

    private long beginRound() {
        if (!pause.isDue()) {
            return pause.next();
        }
        writing = null;
        roundNumber = progress.beginRound();
        roundBeganNanos = context.scheduler().nanoTime();
        postedBeforeRound = context.inboxWriter().recent().count();
        InboxRound next = new InboxRound(context.store().inbox(), sendRows, grants::awaitDrain);
        return advance(next, new InboxPage(context, fanOut, next, locked));
    }

    private long goOn(InboxRound current, InboxPage currentPage) {
        if (writing == null) {
            return advance(current, new InboxPage(context, fanOut, current, locked));
        }
        CompletableFuture<Void> ended = writing;
        writing = null;
        currentPage.conclude(ended);
        if (!currentPage.isDrained() || current.hasMorePages()) {
            progress.stepped();
        }
        return advance(current, currentPage);
    }

    private long advance(InboxRound current, InboxPage currentPage) {
        if (currentPage.isDrained() && !current.hasMorePages()) {
            return endRound(current);
        }
        if (!currentPage.isDrained()) {
            writing = writer.writeUnlessLocked(currentPage.next());
            Background.whenDone(writing, (written, failure) -> runner.wake());

            pause.traffic();
        }
        round = current;
        page = currentPage;
        return writing == null ? Worker.AGAIN : RECHECK_NANOS;
    }

    private long endRound(InboxRound ended) {
        failing = false;
        Set<DestinationName> heldUp = ended.heldUpFor(context.inboxWriter().node());
        progress.ended(new DrainProgress.Round(roundNumber, postedBeforeRound, heldUp, !ended.hasLeftAny()));

        // Each round reads the rows that were left again.
        if (ended.hasLeftAny()) {
            pause.want();
        }
        long took = context.scheduler().nanoTime() - roundBeganNanos;
        return ended.hasLeftAny()
                ? Math.max(PollPause.LIVELY_NANOS, Math.min(took, PollPause.IDLE_NANOS))
                : pause.next();
    }
}
