package io.holdfast.internal.node;

import io.holdfast.internal.broker.Broker;
import io.holdfast.internal.broker.Delivery;
import io.holdfast.internal.broker.Limits;
import io.holdfast.internal.broker.Pull;
import io.holdfast.internal.broker.Tenure;
import io.holdfast.internal.broker.Transaction;
import io.holdfast.internal.lease.NodeStatus;
import io.holdfast.internal.lease.Role;
import io.holdfast.internal.limit.SlowAccess;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Change;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import io.holdfast.internal.store.StoreProvider;
import io.holdfast.internal.work.Scheduler;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;

/** The blocking face of a Broker. Each wait is bounded by {@code callTimeoutMillis}. */
public final class Node {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    // The writer gives its own, more exact, verdict at the time-out; this leaves it time to.
    private static final Duration VERDICT_GRACE = Duration.ofSeconds(1);
    private static final Duration ROOM_POLL = Duration.ofMillis(10);
    private static final Duration STOP_STEP = Duration.ofSeconds(3);

    private final Settings settings;
    private final Scheduler scheduler;
    private final Broker broker;
    private final Duration timeout;
    private final String idPrefix;
    private final AtomicLong ids = new AtomicLong();
    private final AtomicBoolean stopping = new AtomicBoolean();

    Node(Settings settings, Scheduler scheduler) {
        this.settings = settings;
        this.scheduler = scheduler;
        this.timeout = settings.millis(Setting.CALL_TIMEOUT_MILLIS);
        this.idPrefix = "ID:" + scheduler.uniqueId() + "-";
        this.broker = Broker.start(
                SlowAccess.around(StoreProvider.storeFor(settings), settings, scheduler::nanoTime),
                settings,
                scheduler);
    }

    public String name() {
        return settings.text(Setting.NODE_NAME);
    }

    Settings settings() {
        return settings;
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    public Duration timeout() {
        return timeout;
    }

    public Broker broker() {
        return broker;
    }

    public String newMessageId() {
        return idPrefix + ids.incrementAndGet();
    }

    /** Waits until the Store is open and a try for the lease has ended. */
    public NodeStatus awaitOpen() {
        return awaitRole(status ->
                Optional.of(status).filter(unused -> status.role() == Role.STANDBY || status.role() == Role.MASTER));
    }

    /** Waits through a start or an outage, but not for another node's lease. */
    public Tenure awaitMaster(String refusalOfStandby) {
        return broker.tenure()
                .orElseGet(() -> awaitRole(status -> {
                    if (status.role() == Role.STANDBY && broker.tenure().isEmpty()) {
                        throw new StoreException(Kind.NOT_MASTER, status.summary() + ". " + refusalOfStandby);
                    }
                    return broker.tenure();
                }));
    }

    /** On the master, waits until what this node posted as a standby is in the queues. */
    public void awaitDrained() {
        broker.tenure().filter(tenure -> !tenure.isCaughtUp()).ifPresent(tenure -> awaitHarmless(tenure.caughtUp()));
    }

    /** On the master, waits until all that the inbox holds now is in the queues. */
    public void awaitInbox() {
        broker.tenure().ifPresent(tenure -> awaitHarmless(tenure.drainedAnew()));
    }

    /** A message that is claimed too late is put back. */
    public Optional<Delivery> awaitClaim(CompletableFuture<Optional<Delivery>> claim) {
        try {
            return awaitHarmless(claim.copy());
        } catch (StoreException e) {
            var unused = claim.thenAccept(late -> late.ifPresent(Delivery::putBackUnseen));
            throw e;
        }
    }

    private <T> T awaitRole(Function<NodeStatus, Optional<T>> reached) {
        long deadline = System.nanoTime() + timeout.toNanos();
        synchronized (broker) {
            while (true) {
                NodeStatus status = broker.status();
                Optional<T> result = reached.apply(status);
                if (result.isPresent()) {
                    return result.get();
                }
                refuseIfUnable(status);
                long left = deadline - System.nanoTime();
                if (left <= 0) {
                    throw new StoreException(Kind.UNAVAILABLE, timedOut() + status.summary());
                }
                try {
                    TimeUnit.NANOSECONDS.timedWait(broker, left);
                } catch (InterruptedException e) {
                    throw interrupted(e);
                }
            }
        }
    }

    /** Fails at once, rather than at commit, if waiting would not let this node write. */
    public void checkMayWrite() {
        refuseIfUnable(broker.status());
        broker.refusalOfStandby().ifPresent(refusal -> {
            throw refusal;
        });
    }

    /** Waits up to {@code limitWaitMillis} for room for the message. See {@link Limits#admit}. */
    public void awaitRoom(Change.Add add, boolean consuming) {
        Limits limits = broker.limits();
        while (add.envelope().persistent() && !consuming && !limits.isMeasured()) {
            pauseForRoom();
        }
        long start = System.nanoTime();
        for (Optional<String> refusal = limits.admit(add, consuming);
                refusal.isPresent();
                refusal = limits.admit(add, consuming)) {
            Duration patience = settings.millis(Setting.LIMIT_WAIT_MILLIS);
            if (System.nanoTime() - start >= patience.toNanos()) {
                throw new StoreException(
                        Kind.FULL,
                        "There was no room for a message to %s within limitWaitMillis (%d ms). %s."
                                .formatted(add.destination(), patience.toMillis(), refusal.get()));
            }
            pauseForRoom();
        }
    }

    private void pauseForRoom() {
        checkMayWrite();
        try {
            Thread.sleep(ROOM_POLL.toMillis());
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    private static void refuseIfUnable(NodeStatus status) {
        switch (status.role()) {
            case MISCONFIGURED -> throw new StoreException(Kind.MISCONFIGURED, status.summary());
            case STOPPED -> throw new StoreException(Kind.UNAVAILABLE, status.summary());
            default -> {}
        }
    }

    public void commit(Transaction transaction) {
        awaitReadyFor(transaction);
        awaitWrite(transaction.commit());
    }

    /** Rolls the work back if the Store cannot be reached. What has received needs its own epoch, and so does not wait. */
    void awaitReadyFor(Transaction transaction) {
        try {
            if (broker.tenure().isEmpty() && !transaction.isEmpty() && !transaction.hasReceived()) {
                awaitOpen();
            }
            for (Change.Add add : transaction.unstaged()) {
                transaction.amend(add, staged(add));
            }
        } catch (StoreException e) {
            transaction.rollback();
            throw e;
        }
    }

    /** An interrupt does not cut this short, since the caller would then not know the outcome. */
    public <T> T awaitWrite(CompletableFuture<T> write) {
        try {
            return waitFor(write, timeout.plus(VERDICT_GRACE));
        } catch (TimeoutException e) {
            throw new StoreException(
                    Kind.OUTCOME_UNKNOWN,
                    timedOut() + "The store has not answered, so the write may or may not take effect.",
                    e);
        }
    }

    public <T> T read(Supplier<CompletableFuture<T>> query) {
        awaitOpen();
        return awaitHarmless(query.get());
    }

    /** Stores a large body ahead of its Batch, so that the Batch stays small. */
    public Change.Add staged(Change.Add add) {
        return add.needsStaging() ? add.stagedBy(bytes -> read(() -> broker.stage(bytes))) : add;
    }

    private <T> T awaitHarmless(CompletableFuture<T> work) {
        try {
            return waitFor(work, timeout);
        } catch (TimeoutException e) {
            work.cancel(false);
            throw new StoreException(Kind.UNAVAILABLE, timedOut() + "The store has not answered.", e);
        }
    }

    /**
     * Waits that long for a new message, and then for as long as it takes to fetch one that is in the Store already.
     * An outage is an error rather than an empty queue.
     */
    public Optional<Delivery> awaitDelivery(Pull pull, long nanos) {
        Role role = broker.status().role();
        if (role == Role.MISCONFIGURED || role == Role.STOPPED) {
            pull.abandon();
            refuseIfUnable(broker.status());
            return Optional.empty();
        }
        try {
            if (nanos > 0) {
                return pull.result().get(nanos, TimeUnit.NANOSECONDS);
            }
        } catch (TimeoutException e) {
            LOG.log(Level.TRACE, "No new message came in time");
        } catch (ExecutionException e) {
            throw StoreException.of(e);
        } catch (InterruptedException e) {
            pull.abandon();
            throw interrupted(e);
        }
        return awaitLastLook(pull);
    }

    private Optional<Delivery> awaitLastLook(Pull pull) {
        try {
            if (broker.status().role() == Role.UNAVAILABLE) {
                throw new StoreException(Kind.UNAVAILABLE, broker.status().summary());
            }
            if (broker.status().role() == Role.STARTING) {
                awaitOpen();
            }
            pull.endWhenEmpty();
            return waitFor(pull.result(), timeout);
        } catch (StoreException e) {
            pull.abandon();
            throw e;
        } catch (TimeoutException e) {
            pull.abandon();
            throw new StoreException(Kind.UNAVAILABLE, timedOut() + "The store has not yielded the next message.", e);
        }
    }

    /** Lets work in flight end, releases the lease and closes the Store. Each of its four steps is bounded. */
    void stop() {
        if (stopping.getAndSet(true)) {
            return;
        }
        broker.tenure().ifPresent(tenure -> {
            tenure.stopDelivering();
            long deadline = System.nanoTime() + STOP_STEP.toNanos();
            while (tenure.isLive() && !tenure.isQuiet() && System.nanoTime() - deadline < 0) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
            }
            finish(tenure.withdrawHorizons(), "record its clean stop");
        });
        finish(broker.stopWork(), "end its work");
        finish(broker.stopLease(), "release its lease and close its store");
    }

    private void finish(CompletableFuture<Void> step, String what) {
        try {
            waitFor(step, STOP_STEP);
        } catch (TimeoutException | StoreException e) {
            LOG.log(Level.WARNING, "Holdfast node '%s' could not %s in time: %s".formatted(name(), what, e));
        }
    }

    private static <T> T waitFor(CompletableFuture<T> future, Duration limit) throws TimeoutException {
        long deadline = System.nanoTime() + limit.toNanos();
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return future.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
                } catch (InterruptedException e) {
                    interrupted = true;
                } catch (ExecutionException e) {
                    throw StoreException.of(e);
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private String timedOut() {
        return "Gave up after callTimeoutMillis (%d ms). ".formatted(timeout.toMillis());
    }

    private static StoreException interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new StoreException(Kind.UNAVAILABLE, "The thread was interrupted while it waited", cause);
    }
}
