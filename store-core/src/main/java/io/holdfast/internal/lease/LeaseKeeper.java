package io.holdfast.internal.lease;

import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.JournalMark;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.store.LeaseState;
import io.holdfast.internal.store.Lockers;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreInfo;
import io.holdfast.internal.work.Runner;
import io.holdfast.internal.work.Scheduler;
import io.holdfast.internal.work.Worker;
import io.holdfast.locker.Locker;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Opens the Store, tries for the lease, renews it, and gives it up. Every change of role happens here. */
public final class LeaseKeeper {
    private static final System.Logger LOG = System.getLogger("io.holdfast.lease");
    private static final Duration LONGEST_POLL = Duration.ofMillis(250);
    private static final Duration DEFERRING_POLL = Duration.ofMillis(50);
    // Slow, because a database may lock an account after a few wrong passwords.
    private static final Duration MISCONFIGURED_RETRY = Duration.ofMinutes(1);

    /** Hears of each change, on the keeper's thread. */
    public interface Listener {
        /** If this throws, the lease is given up. */
        void promoted(Lease lease);

        /** While this node is well, no other will try for the lease before that time, by the Scheduler's clock. */
        void confirmed(long untilNanos);

        /** Another node should have the lease. The listener is to wind its work down, and then resign. */
        void unwanted();

        /** Returns why the work that began with the last promotion cannot go on. The lease is then given up. */
        Optional<String> breakdown();

        /** Is called again if it throws, and may come with no promotion before it. */
        void demoted(String reason);

        void changed(NodeStatus status);
    }

    private final Store store;
    private final String place;
    private final String storeName;
    private final Function<Store, Locker> lockers;
    private final Holder self;
    private final Duration term;
    private final boolean canBeMaster;
    private final Scheduler scheduler;
    private final LeasePolicy policy;
    private final Listener listener;
    private final Runner runner;
    private final OutageLog outage;

    private final Map<Lease, String> resignations = new ConcurrentHashMap<>();
    private volatile boolean stopping;
    private volatile long abstainsInEpoch;

    private NodeStatus status;
    private @Nullable Election election;
    private @Nullable Lease lease;
    private long renewedAtNanos;
    private boolean renewalFailed;
    private boolean hasLed;
    private boolean cutShort;

    /** Throws {@link SettingException} if the locker cannot be made. */
    public LeaseKeeper(
            Store store, Holder self, Settings settings, Scheduler scheduler, LeasePolicy policy, Listener listener) {
        this.policy = policy;
        this.store = store;
        this.place = settings.describePlace();
        this.storeName = settings.storeName();
        this.lockers = Lockers.chosenBy(settings);
        this.self = self;
        this.canBeMaster = settings.flag(Setting.CAN_BE_MASTER);
        this.term = settings.millis(Setting.LEASE_MILLIS);
        this.scheduler = scheduler;
        this.listener = listener;
        this.runner = scheduler.runner("lease");
        this.outage = new OutageLog(scheduler, this::describe);
        this.status = new NodeStatus(Role.STARTING, "", 0, describe("is still opening " + place));
    }

    public void start() {
        listener.changed(status);
        runner.start(this::step);
    }

    /** Ends that lease, if it is still the current lease, and tries for the lease anew. */
    public void resign(Lease ending, String reason) {
        resignations.put(ending, reason);
        runner.wake();
    }

    /** Like {@link #resign}, but leaves the lease to the other nodes for one term. */
    public void handOver(Lease ending, String reason) {
        abstainsInEpoch = ending.epoch();
        resign(ending, reason);
    }

    /** Releases the lease and closes the Store. */
    public CompletableFuture<Void> stop() {
        stopping = true;
        runner.wake();
        return runner.ended();
    }

    private long step() {
        if (stopping) {
            giveUp("the node is stopping");
            become(Role.STOPPED, "", 0, "has stopped");
            if (election != null) {
                election.close();
            }
            store.close();
            return Worker.DONE;
        }
        // A step that threw, as on a full heap, may have left a change of role half made.
        boolean startAfresh = cutShort;
        cutShort = true;
        if (startAfresh) {
            startAfresh();
        }
        Duration pause;
        try {
            pause = lease == null ? tryToLead() : keepLeading(lease);
        } catch (StoreException e) {
            pause = survive(e);
        }
        cutShort = false;
        return pause.toNanos();
    }

    private void startAfresh() {
        if (lease == null) {
            listener.changed(status);
        } else {
            giveUp("an error, such as a full heap, has cut its work short");
        }
    }

    private Duration tryToLead() {
        String master = election == null ? policy.standsBehind().orElse(null) : null;
        if (master != null) {
            if (!master.isEmpty()) {
                become(Role.STANDBY, master, 0, "is a standby: the master is '" + master + "'");
            }
            return DEFERRING_POLL;
        }
        if (!canBeMaster && !store.servesStandbys()) {
            throw new StoreException(
                    StoreException.Kind.MISCONFIGURED,
                    "Setting canBeMaster is false, but only one process can use a journal, and that process must be its master. Use a database.");
        }
        Election contest = election();
        LeaseState seen = store.leaseRow().read();
        // Asked on every node, since the policy also refuses a store that the node must no longer use.
        boolean wanted = policy.wants(seen);
        if (!canBeMaster) {
            standBy(seen);
            return poll();
        }
        if (!wanted) {
            // A node that is starting is no standby yet: it may well be the one to take the lease.
            if (status.role() != Role.STARTING) {
                standBy(seen);
            }
            return DEFERRING_POLL;
        }
        long askedAt = scheduler.nanoTime();
        // Two nodes that a Locker elects at once would otherwise depose each other faster than either can commit.
        boolean yields = hasLed
                && askedAt - renewedAtNanos < term.toNanos()
                && (contest.isTaken(seen) || seen.epoch() == abstainsInEpoch);
        Lease won = yields ? null : contest.tryAcquire(seen, term).orElse(null);
        if (won == null) {
            // A lease that looked free has gone to another node, or the Locker prefers one that has yet to claim it.
            standBy(seen.liveHolder().isPresent() ? seen : store.leaseRow().read());
            // The next look comes just as the lease runs out.
            return seen.liveHolder().isPresent()
                    ? Collections.min(List.of(poll(), seen.timeLeft().plusMillis(1)))
                    : poll();
        }
        lease = won;
        hasLed = true;
        try {
            listener.promoted(won);
        } catch (RuntimeException | Error e) {
            giveUp("it could not take up the work: " + e);
            become(Role.UNAVAILABLE, "", 0, "won the lease but could not take up the work: " + e);
            return e instanceof StoreException known && known.kind() == StoreException.Kind.UNAVAILABLE ? poll() : term;
        }
        Duration untilRenewal = confirm(askedAt);
        become(Role.MASTER, self.nodeName(), won.epoch(), "is master of %s in epoch %s".formatted(place, won.epoch()));
        return untilRenewal;
    }

    /** Counts from before the question was sent, since the answer may have been long on its way. */
    private Duration confirm(long askedAtNanos) {
        renewedAtNanos = askedAtNanos;
        listener.confirmed(askedAtNanos + term.toNanos());
        renewalFailed = false;
        if (!policy.keeps()) {
            listener.unwanted();
        }
        return untilRenewal().isNegative() ? Duration.ZERO : poll();
    }

    private Duration untilRenewal() {
        return renewalPeriod().minusNanos(scheduler.nanoTime() - renewedAtNanos);
    }

    private void standBy(LeaseState state) {
        long epoch = state.epoch();
        Holder master = state.liveHolder().orElse(null);
        if (master == null) {
            JournalMark mark = state.mark();
            String why = mark == null
                    ? ""
                    : ". It will not take over, since " + mark.describe()
                            + ". Start that node again, or one that has its journal.";
            become(Role.STANDBY, "", epoch, "is a standby, and no node is master" + why);
            return;
        }
        String name = master.nodeName();
        String hint = name.equals(self.nodeName())
                ? " (either this node's last run, whose lease will run out, or another node with the same nodeName)"
                : "";
        become(Role.STANDBY, name, epoch, "is a standby: the master is '" + name + "'" + hint);
    }

    private Duration keepLeading(Lease held) {
        String resignation = Optional.ofNullable(resignations.get(held))
                .or(listener::breakdown)
                .orElse(null);
        if (resignation != null) {
            giveUp(resignation);
            return Duration.ZERO;
        }
        Duration due = untilRenewal();
        if (due.compareTo(Duration.ZERO) > 0 && !renewalFailed && !election().isChallenged(held, term)) {
            return Collections.min(List.of(due, poll()));
        }
        long askedAt = scheduler.nanoTime();
        if (!election().renew(held, term)) {
            giveUp("another node has taken the lease, or the locker has withdrawn it");
            return Duration.ZERO;
        }
        outage.end()
                .ifPresent(seconds -> LOG.log(
                        Level.INFO, describe("has its store back after %s s, and is still master".formatted(seconds))));
        return confirm(askedAt);
    }

    private Duration survive(StoreException failure) {
        policy.unreachable();
        if (lease != null) {
            outage.failed("has lost touch with its store, and keeps trying.", failure);
            renewalFailed = true;
            if (scheduler.nanoTime() - renewedAtNanos < term.toNanos()) {
                // This node's database session may be gone, and a standby that notices does not wait for the term.
                listener.confirmed(scheduler.nanoTime());
                return poll();
            }
            demote("the lease could not be renewed within leaseMillis");
            election().abandon();
        }
        if (failure.kind() == StoreException.Kind.MISCONFIGURED || failure.kind() == StoreException.Kind.DAMAGED) {
            become(Role.MISCONFIGURED, "", 0, "cannot run. " + failure.getMessage());
            return MISCONFIGURED_RETRY;
        }
        String doing = "cannot use its store, and keeps trying.";
        outage.failed(doing, failure);
        announce(new NodeStatus(Role.UNAVAILABLE, "", 0, describe(doing + " " + failure.getMessage())));
        return poll();
    }

    private void giveUp(String reason) {
        Lease held = lease;
        if (held == null) {
            return;
        }
        demote(reason);
        try {
            election().release(held);
        } catch (StoreException e) {
            LOG.log(Level.WARNING, describe("could not release the lease, which will run out. " + e.getMessage()));
        }
    }

    private void demote(String reason) {
        resignations.clear();
        String summary = describe("is no longer master: " + reason);
        LOG.log(stopping ? Level.DEBUG : Level.WARNING, summary);
        listener.demoted(summary);
        status = new NodeStatus(Role.STARTING, "", 0, summary);
        lease = null;
        listener.changed(status);
    }

    private void become(Role role, String master, long epoch, String doing) {
        NodeStatus next = new NodeStatus(role, master, epoch, describe(doing));
        if (next.equals(status)) {
            return;
        }
        OptionalLong lasted = role == Role.UNAVAILABLE ? OptionalLong.empty() : outage.end();
        // A promotion that keeps failing gets one line, however its errors vary.
        if (role != Role.UNAVAILABLE || status.role() != Role.UNAVAILABLE) {
            Level level = switch (role) {
                case MISCONFIGURED -> Level.ERROR;
                case UNAVAILABLE -> Level.WARNING;
                default -> Level.INFO;
            };
            LOG.log(
                    level,
                    next.summary()
                            + (lasted.isPresent() && next.isOpen()
                                    ? ". It has its store back after %s s.".formatted(lasted.getAsLong())
                                    : ""));
        }
        announce(next);
    }

    private void announce(NodeStatus next) {
        if (!next.equals(status)) {
            status = next;
            listener.changed(next);
        }
    }

    private Election election() {
        if (election == null) {
            StoreInfo info = store.openAndUpgrade();
            Locker locker = lockers.apply(store);
            Election.ask(() -> {
                locker.open(self.nodeName(), info.id(), term);
                return true;
            });
            warnOf(info);
            election = new Election(store.leaseRow(), locker, self, info.singleProcess(), scheduler::uniqueId);
        }
        return election;
    }

    private void warnOf(StoreInfo info) {
        info.warnings()
                .forEach(warning -> System.getLogger("io.holdfast").log(Level.WARNING, "At " + place + ": " + warning));
        if (!info.outlastsFreezes()) {
            LOG.log(
                    Level.WARNING,
                    "At %s: If a node freezes inside a transaction, it can hold up a takeover or the inbox until it wakes, dies, or has its database session ended."
                            .formatted(place));
        }
    }

    private Duration renewalPeriod() {
        return term.dividedBy(4);
    }

    private Duration poll() {
        return Collections.min(List.of(renewalPeriod(), LONGEST_POLL));
    }

    private String describe(String doing) {
        return "Holdfast node '" + self.nodeName() + "' " + (storeName.isEmpty() ? "" : "on store '" + storeName + "' ")
                + doing;
    }
}
