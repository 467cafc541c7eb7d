package io.holdfast.internal.node;

import io.holdfast.internal.lease.NodeStatus;
import io.holdfast.internal.lease.Role;
import io.holdfast.internal.memory.Limits;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.Position;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.request.Question;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.topics.LocalDestinations;
import io.holdfast.internal.work.Background;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;

/** The blocking face of one store's Broker. Each wait is bounded by {@code callTimeoutMillis}. */
public record StoreAccess(Broker broker, Waits waits) {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final Duration ROOM_POLL = Duration.ofMillis(2);

    /** How often a call starts anew because the master has changed. */
    static final int MAX_MASTERS = 3;

    /** How long a call waits for the master if it can do without. */
    static final Duration BRIEFLY = Duration.ofSeconds(1);

    /** Waits until the Store is open and a try for the lease has ended. */
    public NodeStatus awaitOpen() {
        return awaitRole(status -> Optional.of(status).filter(NodeStatus::isOpen));
    }

    /** Waits through a start or an outage, but not for another node's lease. */
    public LocalMaster awaitMaster(String refusalOfStandby) {
        return broker.master()
                .orElseGet(() -> awaitRole(status -> {
                    if (status.role() == Role.STANDBY && broker.master().isEmpty()) {
                        throw new StoreException(Kind.NOT_MASTER, status.summary() + ". " + refusalOfStandby);
                    }
                    return broker.master();
                }));
    }

    /** On the master, waits until what this node posted as a standby is in the queues. */
    public void awaitDrained() {
        broker.master()
                .filter(master -> !master.epoch().drain().isCaughtUp())
                .ifPresent(master -> waits.harmless(master.epoch().drain().caughtUp()));
    }

    /** On the master, waits until all that the inbox holds now is in the queues. */
    public void awaitInbox() {
        broker.master()
                .ifPresent(master -> waits.harmless(master.epoch().drain().drainedAnew(false)));
    }

    /** Lets this node see what other nodes have committed, and what it has itself, unless the master is slow or away. */
    public void catchUp() {
        broker.master()
                .filter(master -> broker.store().servesStandbys())
                .ifPresentOrElse(master -> briefly(master.epoch().drain().drainedAnew(false)), this::tellMaster);
    }

    /** On a standby, waits a moment for the master to hear what this node has closed or given back. */
    void tellMaster() {
        if (broker.remote().answersWithin(BRIEFLY)) {
            briefly(broker.remote().call(new Question.CatchUp()));
        }
    }

    /** On the master, frees the names of the nodes that have closed them or are known to have died. */
    void checkOtherNodes() {
        broker.master().filter(master -> !master.proxies().all().isEmpty()).ifPresent(master -> {
            catchUp();
            atMost(NodeWatch.SILENCE.plus(BRIEFLY), master.proxies().watch().checkAll());
        });
    }

    static void briefly(CompletableFuture<?> work) {
        atMost(BRIEFLY, work);
    }

    private static void atMost(Duration limit, CompletableFuture<?> work) {
        try {
            Waits.waitFor(work, limit);
        } catch (TimeoutException | StoreException e) {
            LOG.log(Level.DEBUG, "The master has not answered soon", e);
        }
    }

    /** Waits for a registration, or for other work that needs the master. */
    public void awaitAnswer(CompletableFuture<Void> answer) {
        if (!broker.remote().isServing()) {
            waits.write(answer);
            return;
        }
        try {
            Waits.waitFor(answer, waits.timeout());
        } catch (TimeoutException e) {
            throw new StoreException(Kind.UNAVAILABLE, waits.timedOut() + noAnswer(), e);
        }
    }

    private String noAnswer() {
        return "No master has answered. " + broker.status().summary();
    }

    /** See {@link LocalMaster#claim}. A message that is claimed too late is put back. */
    public Optional<Delivery> claim(Position position, String refusalOfStandby) {
        return atMaster(
                refusalOfStandby,
                master -> awaitClaim(master.claim(position)),
                () -> awaitClaim(broker.remote().claim(position)));
    }

    private Optional<Delivery> awaitClaim(CompletableFuture<Optional<Delivery>> claim) {
        try {
            return waits.explained(claim.copy());
        } catch (StoreException e) {
            Background.run("Claiming a message", claim.thenAccept(late -> late.ifPresent(Delivery::putBackUnseen)));
            throw e;
        }
    }

    /** Ends a durable subscription. On a standby, this fails with {@code CONFLICT} if another node has a consumer of it. */
    public void unsubscribe(Subscription subscription, String refusalOfStandby) {
        atMaster(
                refusalOfStandby,
                master -> waits.write(master.write(Change.recording(subscription.in(Subscription.State.ENDED)))
                        .thenApply(written -> true)),
                () -> waits.write(broker.remote()
                        .call(new Question.Unsubscribe(subscription))
                        .thenApply(answer -> true)));
    }

    /** Fails at once on a standby that cannot reach the master's queues. */
    public void checkReachesQueues(String refusalOfStandby) {
        if (!broker.remote().isEnabled()) {
            awaitMaster(refusalOfStandby);
        }
    }

    private <T> T atMaster(String refusalOfStandby, Function<LocalMaster, T> here, Supplier<T> elsewhere) {
        if (!broker.remote().isEnabled()) {
            return here.apply(awaitMaster(refusalOfStandby));
        }
        for (int attempt = 1; ; attempt++) {
            try {
                LocalMaster master = awaitRole(status ->
                                broker.master().isPresent() || broker.remote().isServing()
                                        ? Optional.of(broker.master())
                                        : Optional.empty())
                        .orElse(null);
                return master != null ? here.apply(master) : elsewhere.get();
            } catch (StoreException e) {
                if (e.kind() != Kind.NOT_MASTER || attempt == MAX_MASTERS) {
                    throw e;
                }
            }
        }
    }

    private <T> T awaitRole(Function<NodeStatus, Optional<T>> reached) {
        long deadline = System.nanoTime() + waits.timeout().toNanos();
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
                    throw StoreException.unavailable(waits.timedOut() + status.summary());
                }
                try {
                    TimeUnit.NANOSECONDS.timedWait(broker, left);
                } catch (InterruptedException e) {
                    throw StoreException.interrupted(e);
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
        LocalDestinations local = broker.brokers().consumers().local();
        boolean inMemory =
                !add.isStored() || !local.subscribersOf(add.destination()).isEmpty();
        long start = System.nanoTime();
        while (inMemory && limits.isSpillBehind()) {
            if (System.nanoTime() - start >= waits.timeout().toNanos()) {
                throw new StoreException(
                        Kind.FULL, waits.timedOut() + "The disk of tempDirectory takes no more messages.");
            }
            pauseForRoom();
        }
        for (Optional<String> refusal = limits.admit(add, inMemory, consuming);
                refusal.isPresent();
                refusal = limits.admit(add, inMemory, consuming)) {
            Duration timeout = broker.settings().millis(Setting.LIMIT_WAIT_MILLIS);
            if (System.nanoTime() - start >= timeout.toNanos()) {
                throw new StoreException(
                        Kind.FULL,
                        "There was no room for a message to %s within limitWaitMillis (%s ms). %s."
                                .formatted(add.destination(), timeout.toMillis(), refusal.get()));
            }
            pauseForRoom();
        }
    }

    private void pauseForRoom() {
        checkMayWrite();
        try {
            Thread.sleep(ROOM_POLL.toMillis());
        } catch (InterruptedException e) {
            throw StoreException.interrupted(e);
        }
    }

    private static void refuseIfUnable(NodeStatus status) {
        switch (status.role()) {
            case MISCONFIGURED -> throw StoreException.misconfigured(status.summary());
            case STOPPED -> throw StoreException.unavailable(status.summary());
            default -> {}
        }
    }

    public <T> T read(Function<Broker, CompletableFuture<T>> query) {
        awaitOpen();
        return waits.harmless(query.apply(broker));
    }

    public <T> T query(Function<Store, T> query) {
        return read(open -> open.read(query));
    }

    public void refuseTemporariesOnStandby() {
        NodeStatus status = awaitOpen();
        if (status.role() == Role.STANDBY && !broker.remote().isEnabled()) {
            throw Broker.refusalOfTemporary(status);
        }
    }

    /**
     * Waits that long for a new message, and then for as long as it takes to fetch a message that is in the Store
     * already. An outage is an error rather than an empty queue.
     */
    Optional<Delivery> awaitDelivery(ReceiveRequest request, long nanos, boolean timed) {
        Role role = broker.status().role();
        if (role == Role.MISCONFIGURED || role == Role.STOPPED) {
            request.abandon();
            refuseIfUnable(broker.status());
            return Optional.empty();
        }
        try {
            if (nanos > 0) {
                return request.result().get(nanos, TimeUnit.NANOSECONDS);
            }
        } catch (TimeoutException e) {
            LOG.log(Level.TRACE, "No new message came in time");
        } catch (ExecutionException e) {
            throw StoreException.of(e);
        } catch (InterruptedException e) {
            request.abandon();
            throw StoreException.interrupted(e);
        }
        return awaitLastLook(request, timed);
    }

    private Optional<Delivery> awaitLastLook(ReceiveRequest request, boolean timedOut) {
        try {
            if (broker.status().role() == Role.UNAVAILABLE) {
                throw StoreException.unavailable(broker.status().summary());
            }
            if (broker.status().role() == Role.STARTING) {
                awaitOpen();
            }
            if (timedOut) {
                request.timeOut();
            } else {
                request.endWhenEmpty();
            }
            return Waits.waitFor(request.result(), waits.timeout());
        } catch (StoreException e) {
            request.abandon();
            throw e;
        } catch (TimeoutException e) {
            request.abandon();
            throw new StoreException(
                    Kind.UNAVAILABLE,
                    waits.timedOut()
                            + (broker.remote().isServing()
                                    ? noAnswer()
                                    : "The store has not yielded the next message."),
                    e);
        }
    }
}
