package io.holdfast.internal.admin;

import static io.holdfast.internal.model.StoreException.Kind.OUTCOME_UNKNOWN;

import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.request.AdminReply;
import io.holdfast.internal.request.AdminRequest;
import io.holdfast.internal.request.AdminTask;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.store.JournalMark;
import io.holdfast.internal.store.LeaseState;
import io.holdfast.internal.store.NodeList;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Scheduler;
import io.holdfast.internal.write.BatchWindow;
import io.holdfast.internal.write.InboxWriter;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Sends an operator's requests to the master through the inbox, and reads the replies from the Register. */
public final class MasterClient implements AutoCloseable {
    private static final Duration SHORTEST_POLL = Duration.ofMillis(5);
    private static final Duration LONGEST_POLL = Duration.ofMillis(200);

    /** A master that has seen a request in time may take this long to say so. */
    private static final Duration GRACE = Duration.ofSeconds(1);

    /** Short, because a node that stops closes its client on the thread that reads the store. */
    private static final Duration CLOSE_WAIT = Duration.ofSeconds(1);

    private static final int MAX_MASTERS = 3;

    /** An AdminReply, and the epoch in which it was given. */
    record EpochReply(long epoch, AdminReply reply) {}

    private final Settings settings;
    private final Store store;
    private final Scheduler scheduler;
    private final TemporaryMaster temporaryMaster;
    private final Duration timeout;

    /** Long enough for a lease to run out and for the next master to answer. */
    private final Duration masterWait;

    private final Holder self;
    private final InboxWriter inboxWriter;
    private volatile boolean posted;

    MasterClient(Settings settings, Store store, Scheduler scheduler, TemporaryMaster temporaryMaster) {
        this.settings = settings;
        this.store = store;
        this.scheduler = scheduler;
        this.temporaryMaster = temporaryMaster;
        this.timeout = settings.millis(Setting.CALL_TIMEOUT_MILLIS);
        this.masterWait = settings.millis(Setting.LEASE_MILLIS).plus(timeout);
        this.self = Holder.inThisProcess("operator", scheduler.uniqueId());
        this.inboxWriter = new InboxWriter(store, self, timeout, BatchWindow.NONE, scheduler);
    }

    /** Returns once the change is in the inbox. */
    public void post(InboxChange change) {
        posted = true;
        try {
            inboxWriter
                    .submit(change)
                    .orTimeout(2 * timeout.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        } catch (CompletionException e) {
            throw StoreException.of(e);
        }
    }

    boolean isLive() {
        return hasMaster(readLease());
    }

    private LeaseState readLease() {
        return store.leaseRow().read();
    }

    private boolean hasMaster(LeaseState lease) {
        return lease.masterOf(store.open()).isPresent();
    }

    /** Starts the temporary master only if no running node could take the lease. */
    private LeaseState awaitMaster() {
        Optional<LeaseState> found = poll(masterWait, () -> {
            LeaseState lease = readLease();
            if (hasMaster(lease)) {
                return Optional.of(lease);
            }
            if (store.open().singleProcess()
                    || store.nodeList().live().stream().noneMatch(NodeList.Entry::canBeMaster)) {
                temporaryMaster.start();
            }
            return Optional.empty();
        });
        return found.orElseThrow(() -> {
            JournalMark mark = readLease().mark();
            String where = settings.describeStore() + (mark == null ? "" : ": " + mark.describe());
            return StoreException.unavailable("No node has become master of %s.".formatted(where));
        });
    }

    /** Waits until all that the inbox holds now is in the queues. */
    public void awaitInbox() {
        for (Inbox.End end : store.inbox().ends()) {
            Optional<Inbox.End> drained = poll(masterWait.multipliedBy(4), () -> {
                awaitMaster();
                List<InboxRow> rows = store.inbox().read(end, end.number() - 1).rows();
                return rows.isEmpty() ? Optional.of(end) : Optional.empty();
            });
            if (drained.isEmpty()) {
                throw StoreException.unavailable("The master does not drain the inbox. See its log.");
            }
        }
    }

    /** If a master loses the lease before starting the task, the next master is asked. */
    EpochReply ask(AdminTask task, LongConsumer progress) {
        for (int asked = 0; asked < MAX_MASTERS; asked++) {
            LeaseState lease = awaitMaster();
            Optional<AdminReply> reply = await(submit(task, lease, masterWait), progress);
            if (reply.isPresent()) {
                return new EpochReply(lease.epoch(), reply.get());
            }
        }
        throw StoreException.unavailable("The master keeps changing. Nothing was done.");
    }

    /** For a task that uses the sequences in an earlier reply, which mean nothing to another master. */
    AdminReply askAgain(EpochReply earlier, AdminTask task, LongConsumer progress) {
        return Optional.of(readLease())
                .filter(lease -> lease.epoch() == earlier.epoch())
                .flatMap(lease -> await(submit(task, lease, masterWait), progress))
                .orElseThrow(() -> StoreException.unavailable(
                        "The master has changed since the count. Nothing was done: try again."));
    }

    /** Never starts the temporary master. The returned supplier waits for the reply. */
    Optional<Supplier<Optional<AdminReply>>> askIfLive(AdminTask task, Duration limit) {
        return Optional.of(readLease())
                .filter(this::hasMaster)
                .map(lease -> submit(task, lease, limit))
                .map(request -> () -> await(request, done -> {}));
    }

    /** The returned action waits until another node is master. */
    Runnable beginHandOver() {
        LeaseState before = readLease();
        AdminRequest request = submit(AdminTask.of(AdminTask.Verb.HAND_OVER), before, masterWait);
        return () -> {
            await(request, done -> {});
            Predicate<LeaseState> isTaken = lease -> lease.epoch() != before.epoch() && hasMaster(lease);
            LeaseState after = poll(masterWait, () -> Optional.of(readLease()).filter(isTaken))
                    .orElseThrow(() -> StoreException.unavailable("No node has taken the lease."));
            if (Objects.equals(after.holder(), before.holder())) {
                throw StoreException.unavailable("No other node has taken the lease, so the master has it again.");
            }
        };
    }

    private AdminRequest submit(AdminTask task, LeaseState lease, Duration limit) {
        AdminRequest request =
                new AdminRequest(scheduler.uniqueId(), lease.epoch(), lease.readAt() + limit.toMillis(), task);
        post(InboxChange.of(request.toEntry()));
        return request;
    }

    /** Returns nothing if the epoch ended before the request was started. A started request has no time limit. */
    private Optional<AdminReply> await(AdminRequest request, LongConsumer progress) {
        AdminTask.Verb verb = request.task().verb();
        AdminReply last = null;
        for (Duration pause = SHORTEST_POLL; ; pause = sleep(pause)) {
            // Read the lease first: a master announces its work before its epoch ends.
            LeaseState lease = readLease();
            AdminReply reply =
                    AdminReply.find(store.register(), verb, request.id()).orElse(null);
            if (reply == null && last != null) {
                throw new StoreException(
                        OUTCOME_UNKNOWN, "Later requests have displaced the master's answer. See its log.");
            }
            if (reply != null && reply.state() != AdminReply.State.RUNNING) {
                return Optional.of(successOf(reply));
            }
            if (lease.epoch() != request.epoch()) {
                if (reply == null || !verb.changesAnything() || verb == AdminTask.Verb.HAND_OVER) {
                    return Optional.empty();
                }
                throw new StoreException(
                        OUTCOME_UNKNOWN,
                        "The master has changed in the middle, after %s or more messages. Run this again for the rest."
                                .formatted(reply.done()));
            }
            if (reply == null && lease.readAt() > request.notAfter() + GRACE.toMillis()) {
                throw StoreException.unavailable(
                        "The master has not taken the request up in time, and will now ignore it.");
            }
            if (!hasMaster(lease)) {
                if (verb == AdminTask.Verb.REPORT) {
                    return Optional.empty();
                }
                // Only the next epoch fences a master whose lease has run out.
                awaitMaster();
            }
            if (reply != null && !reply.equals(last)) {
                progress.accept(reply.done());
            }
            last = reply;
        }
    }

    private static AdminReply successOf(AdminReply reply) {
        if (reply.state() == AdminReply.State.DONE) {
            return reply;
        }
        if (reply.state() == AdminReply.State.REFUSED && reply.done() == 0) {
            throw Refusal.wrong(reply.remark());
        }
        throw StoreException.unavailable(
                "The master has stopped after %s messages. %s".formatted(reply.done(), reply.remark()));
    }

    private <T> Optional<T> poll(Duration limit, Supplier<Optional<T>> attempt) {
        long deadline = scheduler.nanoTime() + limit.toNanos();
        for (Duration pause = SHORTEST_POLL; ; pause = sleep(pause)) {
            Optional<T> found = attempt.get();
            if (found.isPresent() || scheduler.nanoTime() - deadline > 0) {
                return found;
            }
        }
    }

    /** Returns the next pause. */
    private static Duration sleep(Duration pause) {
        try {
            Thread.sleep(pause.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StoreException(OUTCOME_UNKNOWN, "The wait for the master was interrupted", e);
        }
        return Collections.min(List.of(pause.multipliedBy(3).dividedBy(2), LONGEST_POLL));
    }

    /** Stops the inbox writer, but leaves the writer's counter in the store. */
    public void stop() {
        Background.run("Stopping an inbox writer", inboxWriter.stop());
    }

    @Override
    public void close() {
        try {
            inboxWriter
                    .stop()
                    .orTimeout(CLOSE_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
            if (posted) {
                store.nodeList().leave(self);
            }
        } catch (StoreException | CompletionException e) {
            System.getLogger("io.holdfast").log(Level.DEBUG, "An inbox writer's counter stays behind", e);
        }
    }
}
