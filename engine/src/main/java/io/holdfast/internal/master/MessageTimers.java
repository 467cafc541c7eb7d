package io.holdfast.internal.master;

import io.holdfast.internal.dispatch.DispatchQueue;
import io.holdfast.internal.dispatch.EpochState;
import io.holdfast.internal.dispatch.PageReader;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Position;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.model.Timer;
import io.holdfast.internal.topics.SubscriptionRegistry;
import io.holdfast.internal.work.Futures;
import io.holdfast.internal.work.LockPause;
import io.holdfast.internal.work.Runner;
import io.holdfast.internal.work.Scheduler;
import io.holdfast.internal.work.Worker;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Lets delayed messages into their queues and sweeps expired ones, for one epoch, whether or not anybody consumes. */
final class MessageTimers {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final long RETRY_MILLIS = 1000;
    private static final long NEVER = Long.MAX_VALUE;

    /** The wall clock may jump, so no wait for a timer is longer than this. */
    private static final long LONGEST_WAIT_MILLIS = 5000;

    private final EpochState epoch;
    private final Queues queues;
    private final SubscriptionRegistry subscriptions;
    private final MessageReader reader;
    private final Scheduler scheduler;
    private final Runner runner;
    private volatile boolean started;
    private final AtomicLong nextAt = new AtomicLong();

    /** Says whether the Store may hold a Timer. Messages that are not persistent must cause it no reads. */
    private final AtomicBoolean anyStored = new AtomicBoolean(true);

    // These belong to the timers' thread.
    private @Nullable Timer cursor;
    private CompletableFuture<Void> firing = Futures.done();
    private boolean asksStore;

    MessageTimers(
            EpochState epoch,
            Queues queues,
            MessageReader reader,
            SubscriptionRegistry subscriptions,
            Scheduler scheduler) {
        this.epoch = epoch;
        this.queues = queues;
        this.reader = reader;
        this.subscriptions = subscriptions;
        this.scheduler = scheduler;
        this.runner = scheduler.runner("timers");
    }

    void start() {
        runner.start(this::step);
        started = true;
    }

    /** For an epoch that has ended. */
    CompletableFuture<Void> stop() {
        runner.wake();
        return started ? runner.ended() : Futures.done();
    }

    void added(StoredMessage message) {
        if (message.envelope().persistent()) {
            anyStored.set(true);
        }
        lookAt(message.envelope().timerAt());
    }

    private void lookAt(long time) {
        if (nextAt.getAndAccumulate(time, Math::min) > time) {
            runner.wake();
        }
    }

    /** An Error may lose the time of the next look, which only a new epoch would find again. */
    private long step() {
        try {
            return advance();
        } catch (Error e) {
            epoch.markBroken();
            throw e;
        }
    }

    private long advance() {
        if (!epoch.isLive()) {
            return Worker.DONE;
        }
        if (!firing.isDone()) {
            return Worker.IDLE;
        }
        long now = scheduler.currentTimeMillis();
        if (cursor == null) {
            long due = nextAt.get();
            if (due > now) {
                return due == NEVER
                        ? Worker.IDLE
                        : TimeUnit.MILLISECONDS.toNanos(Math.min(due - now, LONGEST_WAIT_MILLIS));
            }
            nextAt.set(NEVER);
            asksStore = anyStored.getAndSet(false);
            cursor = Timer.BEFORE_ALL;
        }
        try {
            firePage(cursor, now);
        } catch (StoreException e) {
            cursor = null;
            retry(e, now);
        }
        return Worker.AGAIN;
    }

    private void firePage(Timer after, long now) {
        List<Timer> page = reader.timers(after, PageReader.PAGE, asksStore);
        if (asksStore && !page.isEmpty()) {
            anyStored.set(true);
        }
        List<Timer> due = page.stream().takeWhile(timer -> timer.at() <= now).toList();
        if (due.size() < page.size()) {
            lookAt(page.get(due.size()).at());
        }
        cursor = due.size() == PageReader.PAGE ? due.get(due.size() - 1) : null;

        Map<DestinationName, List<Position>> byQueue = due.stream()
                .map(Timer::message)
                .collect(Collectors.groupingBy(Position::destination, LinkedHashMap::new, Collectors.toList()));
        if (byQueue.keySet().stream().anyMatch(name -> name.kind() == DestinationName.Kind.SUBSCRIPTION)) {
            // The subscriptions only say whose policy applies, so a damaged record must not hold the timers up.
            subscriptions.loadUnlessDamaged();
        }
        firing = Futures.all(
                byQueue.entrySet().stream().map(entry -> fire(queues.get(entry.getKey()), entry.getValue(), now)));
        epoch.whenDone(firing, (fired, failure) -> {
            if (failure != null && failure.getCause() instanceof Error) {
                // Messages may have been claimed that nothing will give back.
                epoch.markBroken();
            } else if (failure != null) {
                retry(failure, now);
            }
            runner.wake();
        });
    }

    private CompletableFuture<Void> fire(DispatchQueue queue, List<Position> positions, long now) {
        return queue.claims().find(() -> reader.readRows(positions), true).thenCompose(found -> {
            if (!found.busy().isEmpty()) {
                lookAt(now + RETRY_MILLIS);
            }
            // One Change each, so that a locked row holds up no other message.
            return Futures.all(found.waiting().stream().map(message -> {
                Change change =
                        message.envelope().hasExpired(now) ? queue.policy().expire(message) : letIn(message);
                return queue.claims().replace(List.of(message), change);
            }));
        });
    }

    /** A message that falls due gets a new sequence, as if it were sent now. */
    private static Change letIn(StoredMessage message) {
        return Change.of(
                List.of(new Change.Add(message.destination(), message.envelope().due())), List.of(message.ref()));
    }

    private void retry(Throwable failure, long triedAt) {
        LOG.log(Level.DEBUG, "Delayed and expired messages could not be seen to this time", failure);
        anyStored.set(true);
        long now = scheduler.currentTimeMillis();
        Duration lockPause = LockPause.after(TimeUnit.MILLISECONDS.toNanos(now - triedAt));
        lookAt(now + Math.max(RETRY_MILLIS, StoreException.of(failure).isRowLocked() ? lockPause.toMillis() : 0));
    }
}
