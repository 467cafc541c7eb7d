package io.holdfast.internal.node;

import io.holdfast.internal.dispatch.DispatchQueue;
import io.holdfast.internal.dispatch.QueueClaims;
import io.holdfast.internal.master.MasterEpoch;
import io.holdfast.internal.master.QueueScan;
import io.holdfast.internal.master.StoreContext;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.request.AdminReply;
import io.holdfast.internal.request.AdminRequest;
import io.holdfast.internal.request.AdminTask;
import io.holdfast.internal.selector.Selector;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.LeaseState;
import io.holdfast.internal.store.Register;
import io.holdfast.internal.text.Text;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Futures;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Carries out operators' requests for one epoch, and answers them. */
final class AdminRequestHandler {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    private static final int MAX_RUNNING = 16;
    private static final Duration RETRY = Duration.ofMillis(200);
    private static final long PROGRESS_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final LocalMaster master;
    private final MasterEpoch epoch;
    private final StoreContext context;
    private final AtomicInteger running = new AtomicInteger();

    AdminRequestHandler(LocalMaster master, StoreContext context) {
        this.master = master;
        this.epoch = master.epoch();
        this.context = context;
    }

    /** Whoever gave a request to an earlier master has seen the epoch end, and does not wait for this master. */
    void drained(InboxEntry.Admin entry) {
        AdminRequest request = AdminRequest.in(entry).orElse(null);
        if (request == null) {
            LOG.log(Level.WARNING, "An operator's request is of another release, and is ignored");
        } else if (request.epoch() == epoch.lease().epoch()) {
            Background.run("Taking up an operator's request", readLease().thenAccept(lease -> {
                if (lease.readAt() <= request.notAfter()) {
                    new Job(request, lease).start();
                }
            }));
        }
    }

    private CompletableFuture<LeaseState> readLease() {
        return context.reader().submit(() -> context.store().leaseRow().read());
    }

    private CompletableFuture<Void> inRegister(Consumer<Register> write) {
        return context.reader()
                .after(Duration.ZERO, () -> write.accept(context.store().register()));
    }

    private final class Job {
        private final AdminRequest request;
        private final AdminTask task;
        private final LeaseState lease;
        private volatile long done;
        private volatile long left;
        private volatile long through;
        private volatile long answeredAtNanos;

        Job(AdminRequest request, LeaseState lease) {
            this.request = request;
            this.task = request.task();
            this.lease = lease;
        }

        /** An answer comes before any change, so that with none the operator knows that nothing was done. */
        void start() {
            CompletableFuture<Void> admitted = running.incrementAndGet() > MAX_RUNNING
                    ? CompletableFuture.failedFuture(
                            StoreException.unavailable("The master is busy with " + MAX_RUNNING + " requests"))
                    : task.verb() == AdminTask.Verb.REPORT
                            ? Futures.done()
                            : reply(AdminReply.State.RUNNING, "").thenCompose(answered -> checkIsInTime());
            Background.whenDone(admitted.thenCompose(begun -> run()), (remark, failure) -> {
                running.decrementAndGet();
                end(remark, failure == null ? null : StoreException.of(failure));
            });
        }

        /** The first answer may have been so slow that the operator has given up. */
        private CompletableFuture<Void> checkIsInTime() {
            return readLease().thenAccept(now -> {
                if (now.readAt() > request.notAfter()) {
                    throw StoreException.unavailable("The request was taken up too late");
                }
            });
        }

        private void end(String remark, @Nullable StoreException failure) {
            String said = failure == null ? remark : failure.getMessage();
            AdminReply.State state = failure == null
                    ? AdminReply.State.DONE
                    : failure.kind() == Kind.REJECTED ? AdminReply.State.REFUSED : AdminReply.State.FAILED;
            if (task.verb().changesAnything()) {
                String counts =
                        task.destination() == null ? "" : ", with %s messages taken and %s left".formatted(done, left);
                String outcome = state.name().toLowerCase(Locale.ROOT);
                String line = "An operator's request to %s is %s%s. %s".formatted(task, outcome, counts, said);
                LOG.log(Level.INFO, Text.printable(line.strip()));
            }
            Background.whenDone(replyUntilHeard(state, said), (answered, unanswered) -> {
                if (task.verb() == AdminTask.Verb.HAND_OVER && !epoch.state().isDelivering()) {
                    master.broker().handOver(epoch.lease());
                }
            });
        }

        /** The operator waits for as long as this epoch lasts. */
        private CompletableFuture<Void> replyUntilHeard(AdminReply.State state, String remark) {
            return reply(state, remark)
                    .exceptionallyCompose(
                            failure -> master.isLive() && epoch.state().isDelivering()
                                    ? context.reader()
                                            .after(RETRY, () -> {})
                                            .thenCompose(waited -> replyUntilHeard(state, remark))
                                    : CompletableFuture.failedFuture(failure));
        }

        private CompletableFuture<Void> reply(AdminReply.State state, String remark) {
            answeredAtNanos = context.scheduler().nanoTime();
            AdminReply reply = new AdminReply(request.id(), state, done, left, through, remark);
            return inRegister(register -> reply.recordIn(register, task.verb()));
        }

        /** Completes with a remark on what is not done, if anything. */
        private CompletableFuture<String> run() {
            CompletableFuture<Void> work = switch (task.verb()) {
                case COUNT -> scan(null);
                case DELETE -> scan(this::delete);
                case MOVE, RETRY -> scan(new AdminMove(master, task)::move);
                case REMOVE -> task.queue().kind() == DestinationName.Kind.QUEUE ? scan(this::delete) : unsubscribe();
                case HAND_OVER -> windDown();
                case READ_PAUSES -> epoch.readPauses();
                case REPORT -> inRegister(register -> master.report().recordIn(register));
            };
            return work.thenCompose(worked ->
                    task.verb() == AdminTask.Verb.REMOVE && task.queue().kind() == DestinationName.Kind.QUEUE
                            ? drop()
                            : CompletableFuture.completedFuture(""));
        }

        /** With no action the scan only counts. What other nodes sent before the request counts as being in the queue. */
        private CompletableFuture<Void> scan(@Nullable Function<QueueClaims.Found, CompletableFuture<Integer>> action) {
            return epoch.drain().drainedAnew(false).thenCompose(drained -> {
                through = Math.min(task.through(), epoch.state().lastSequence());
                QueueScan scan = epoch.scan(task.queue()).only(selector(), task.messageId(), task.sequence(), through);
                return action == null
                        ? scan.look(found -> progress(found, found.waiting().size()))
                        : scan.claim(found -> action.apply(found).thenAccept(taken -> progress(found, taken)));
            });
        }

        private Selector selector() {
            try {
                return Selector.parse(task.selector());
            } catch (InvalidSelectorException e) {
                throw new StoreException(Kind.REJECTED, String.valueOf(e.getMessage()), e);
            }
        }

        private synchronized void progress(QueueClaims.Found page, int taken) {
            done += taken;
            left += page.busy().size() + page.waiting().size() - taken;
            if (context.scheduler().nanoTime() - answeredAtNanos > PROGRESS_NANOS) {
                Background.run("Reporting progress", reply(AdminReply.State.RUNNING, ""));
            }
        }

        private CompletableFuture<Integer> delete(QueueClaims.Found claimed) {
            return claimed.queue()
                    .claims()
                    .delete(claimed.waiting())
                    .thenApply(deleted -> claimed.waiting().size());
        }

        private CompletableFuture<String> drop() {
            DispatchQueue queue = epoch.queue(task.queue());
            // The read brings the spill up to date, which the writer does not do.
            return epoch.reader()
                    .readIsEmpty(task.queue())
                    .thenCompose(read -> master.write(Change.dropping(task.queue())))
                    .thenApply(written -> queue.isDropped() ? "" : "The queue stays, since it is not empty.");
        }

        /** SubscriptionPurge deletes the messages, and waits for those in doubt. */
        private CompletableFuture<Void> unsubscribe() {
            return epoch.reader()
                    .submit(() -> epoch.subscriptions()
                            .load()
                            .ownerOf(task.queue())
                            .orElseThrow(() -> StoreException.rejected("There is no such subscription")))
                    .thenCompose(subscription -> {
                        Runnable release = reserve(subscription);
                        return scan(null)
                                .thenCompose(counted ->
                                        master.write(Change.recording(subscription.in(Subscription.State.ENDED))))
                                .whenComplete((ended, failure) -> release.run());
                    });
        }

        private Runnable reserve(Subscription subscription) {
            try {
                return master.broker().brokers().consumers().reserve(subscription.key());
            } catch (JMSException e) {
                throw new StoreException(Kind.REJECTED, String.valueOf(e.getMessage()), e);
            }
        }

        private CompletableFuture<Void> windDown() {
            String self = lease.liveHolder().map(Holder::instance).orElse("");
            return master.broker().read(store -> store.nodeList().live()).thenCompose(nodes -> {
                if (nodes.stream().allMatch(node -> node.instance().equals(self) || !node.canBeMaster())) {
                    throw new StoreException(
                            Kind.REJECTED, "No other node that can be master is running, so none could take over");
                }
                return master.prepareHandover();
            });
        }
    }
}
