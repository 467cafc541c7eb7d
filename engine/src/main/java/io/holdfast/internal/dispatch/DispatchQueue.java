package io.holdfast.internal.dispatch;

import io.holdfast.internal.dispatch.InFlight.Place;
import io.holdfast.internal.memory.MemoryBudget;
import io.holdfast.internal.message.DeliveryFailure;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Clock;
import io.holdfast.internal.work.Futures;
import io.holdfast.internal.work.LockPause;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Hands a queue's messages to waiting consumers in turn, and takes back those that were not consumed. */
public final class DispatchQueue {
    /** While the node has no room for more messages that back off, a queue with this many delivers nothing. */
    private static final int FEW_BACKING_OFF = 16;

    private static final int MAX_LEAVING = 1000;

    /** A message with the count of the attempt that has failed, and what is known of that failure. */
    public record RolledBack(
            StoredMessage message, @Nullable DeliveryFailure failure) {}

    private final DestinationName name;
    private final DispatchContext context;
    private final EpochState epoch;
    private final Clock clock;
    private final QueuePager pager;
    private final InFlight inFlight;
    private final QueueConsumers consumers;
    private final Redeliveries redeliveries;
    private final QueueClaims claims;
    private final Deque<Runnable> updates = new ArrayDeque<>();
    private final Set<PendingReceive> waiting = new LinkedHashSet<>();
    private final Set<PendingReceive> beingServed = new HashSet<>();

    private volatile long usedAtNanos;
    private @Nullable RedeliveryPolicy policy;
    private boolean updating;
    private boolean dropped;
    private int suspensions;

    /** Earlier epochs may have left messages up to {@code inheritedSequence}. */
    public DispatchQueue(DestinationName name, DispatchContext context, long inheritedSequence) {
        this.name = name;
        this.context = context;
        this.epoch = context.epoch();
        this.clock = context.clock();
        this.pager = new QueuePager(this, context, inheritedSequence);
        this.inFlight = pager.inFlight();
        this.consumers = new QueueConsumers(inFlight);
        this.redeliveries = new Redeliveries(this, context, pager);
        this.claims = new QueueClaims(this, context, pager);
    }

    public DestinationName name() {
        return name;
    }

    public QueueClaims claims() {
        return claims;
    }

    /** Looks the policy up on first use, since a subscription's topic is known only once the subscriptions have been read. */
    public synchronized RedeliveryPolicy policy() {
        if (policy == null) {
            policy = context.policies().apply(name);
        }
        return policy;
    }

    /**
     * Makes a change under the lock, and then delivers whatever it has made possible. A future that is complete already
     * runs its sequel here and now, in the middle of another change, so the sequel's change waits for its turn.
     */
    synchronized void update(Runnable change) {
        try {
            updates.add(change);
        } catch (Error e) {
            epoch.markBroken();
            throw e;
        }
        if (updating) {
            return;
        }
        updating = true;
        try {
            while (!updates.isEmpty()) {
                updates.remove().run();
                if (updates.isEmpty()) {
                    dispatchOnce();
                }
            }
        } catch (Error e) {
            epoch.markBroken();
            throw e;
        } finally {
            updating = false;
        }
    }

    <T> void updateWhenDone(CompletableFuture<T> work, BiConsumer<T, Throwable> change) {
        epoch.whenDone(work, (result, failure) -> update(() -> change.accept(result, failure)));
    }

    public void dispatch() {
        update(() -> {});
    }

    public void receive(PendingReceive request) {
        request.consumer().servedBy(this);
        update(() -> {
            consumers.add(request.consumer());
            waiting.add(request);
        });
    }

    /** For when a request has been cancelled, or has stopped waiting for new messages. */
    public void reviewRequests() {
        update(() -> waiting.removeIf(PendingReceive::hasEnded));
    }

    void closed(QueueConsumer consumer) {
        update(() -> {
            consumers.remove(consumer);
            pager.closed(consumer);
        });
    }

    public void added(StoredMessage message) {
        update(() -> pager.added(message));
    }

    /** For a message that an earlier epoch has granted. */
    public void inherit(StoredMessage message, QueueConsumer consumer) {
        consumer.servedBy(this);
        update(() -> {
            consumers.delivering(consumer);
            pager.deliver(message, consumer, Place.GRANTED);
        });
    }

    /** Changes the Place of a message that is in flight. */
    public void move(StoredMessage message, Place place) {
        moveIf(message, place, () -> true);
    }

    /** Like {@link #move}, on a condition that is tested under the queue's lock. */
    public void moveIf(StoredMessage message, Place place, BooleanSupplier condition) {
        update(() -> inFlight.find(message.sequence())
                .filter(out -> condition.getAsBoolean())
                .ifPresent(out -> inFlight.put(out.message(), place)));
    }

    /** Delivers nothing until the work has ended, so that no message passes those which the work brings back. */
    public void suspendUntil(CompletableFuture<?> work) {
        update(() -> suspensions++);
        updateWhenDone(work, (result, failure) -> suspensions--);
    }

    /** Counts the open consumers by the name of their node, which is empty for the master. */
    public synchronized Map<String, Integer> consumersByNode() {
        return consumers.countByNode();
    }

    /** Counts the messages that the master's own consumers have. */
    public synchronized int deliveredHere() {
        return inFlight.count(Place.DELIVERED);
    }

    /** For a message that is about to be added, and that a restored Branch holds from the start. */
    public void hold(StoredMessage message) {
        update(() -> inFlight.put(message, Place.HELD));
    }

    public synchronized boolean isDropped() {
        return dropped;
    }

    public void tidy() {
        update(pager::tidy);
    }

    /** For a queue whose destination has been deleted. */
    public void drop() {
        update(() -> dropped = true);
    }

    public void markUsed() {
        usedAtNanos = clock.nanoTime();
    }

    public long usedAtNanos() {
        return usedAtNanos;
    }

    /** Says whether the queue knows nothing that a read of the store would not tell, and no consumer is waiting. */
    public synchronized boolean isIdle() {
        return !dropped && waiting.isEmpty() && beingServed.isEmpty() && !consumers.hasOwner() && pager.isIdle();
    }

    public synchronized boolean isIdleSince(long nanos) {
        return usedAtNanos == nanos && isIdle();
    }

    public synchronized CompletableFuture<Void> withdrawHorizonIfIdle() {
        return isIdle() ? pager.withdrawHorizon() : Futures.done();
    }

    /** Keeps a queue whose horizon is not withdrawn: its successor would take the horizon for the trace of a crash. */
    public synchronized boolean dropIfIdleSince(long nanos) {
        boolean idle = isIdleSince(nanos) && pager.finalHorizon().isEmpty();
        if (idle) {
            drop();
        }
        return idle;
    }

    public synchronized OptionalLong horizonInBatch(OptionalLong asked, int arrivals) {
        return pager.horizonInBatch(asked, arrivals);
    }

    public synchronized void beforeDeletion() {
        pager.withHorizon(Horizon::beforeDeletion);
    }

    public synchronized void horizonStored(long mark) {
        pager.withHorizon(horizon -> horizon.stored(mark));
    }

    private void dispatchOnce() {
        if (!epoch.isLive() || dropped) {
            List.copyOf(waiting).forEach(PendingReceive::endForRetry);
            waiting.clear();
            if (!epoch.isLive()) {
                // An Error may have lost the step that would end these.
                List.copyOf(beingServed).forEach(PendingReceive::endForRetry);
            }
            pager.end();
            return;
        }
        // The message meant for a cancelled request is on its way back, and the next must not overtake it.
        if (waiting.isEmpty()
                || suspensions > 0
                || !epoch.isWithinLease()
                || epoch.isStoreFailing()
                || (!beingServed.isEmpty() && beingServed.stream().anyMatch(PendingReceive::hasEnded))) {
            return;
        }
        List<PendingReceive> prefetches = new ArrayList<>(0);
        for (PendingReceive request : List.copyOf(waiting)) {
            if (request.isPrefetch()) {
                prefetches.add(request);
            } else {
                offerTo(request, false);
            }
        }
        prefetches.forEach(request -> offerTo(request, true));
    }

    private void offerTo(PendingReceive request, boolean prefetch) {
        QueuePager.Next next = nextFor(request.consumer());
        StoredMessage message = next.message();
        if (message != null && (!prefetch || mayPrefetch(message))) {
            beingServed.add(request);
            waiting.remove(request);
            serve(request, message);
        } else if (!prefetch
                && !next.pending()
                && request.isNoWait()
                && (epoch.isDelivering() || !request.isRemote())) {
            // A master that winds down leaves another node's request to its successor.
            request.endEmpty();
            waiting.remove(request);
        }
    }

    /** A group's next message waits here, where a rollback of the message before can still come first. */
    private boolean mayPrefetch(StoredMessage message) {
        return !pager.suspects(message)
                && !pager.hasGroupOut(message)
                && policy().allowsPrefetch(message, clock.currentTimeMillis());
    }

    private QueuePager.Next nextFor(QueueConsumer consumer) {
        QueuePager.Next hindrance = context.pauses().hindrance(this);
        if (hindrance != null) {
            return hindrance;
        }
        if (!consumers.admits(consumer, policy().isExclusive())) {
            return QueuePager.Next.NONE;
        }
        MemoryBudget budget = context.budget();
        while (epoch.isDelivering()
                && !(budget.isFullOfBackingOff() && inFlight.count(Place.BACKING_OFF) >= FEW_BACKING_OFF)) {
            if (inFlight.count(Place.LEAVING) >= (budget.isFullOfLeaving() ? 1 : MAX_LEAVING)) {
                return QueuePager.Next.PENDING;
            }
            QueuePager.Next next = pager.next(consumer);
            StoredMessage message = next.message();
            if (message == null || !redeliveries.disposeIfSpent(message)) {
                return next;
            }
        }
        return QueuePager.Next.NONE;
    }

    private void serve(PendingReceive request, StoredMessage whole) {
        StoredMessage message = whole.withoutLargeBody();
        int count = Math.max(message.deliveryCount(), pager.suspects(message) ? 1 : 0) + 1;
        boolean countFirst = !request.isRemote() && pager.mustCountFirst(message);

        long beganNanos = countFirst ? clock.nanoTime() : 0;
        consumers.delivering(request.consumer());
        pager.deliver(message, request.consumer(), request.isRemote() ? Place.GRANTED : Place.DELIVERED);
        if (countFirst) {
            redeliveries.markCountedFirst(message.sequence());
        }
        // A message in flight at a crash may have caused the crash, and a message past the horizon leaves no trace.
        Supplier<CompletableFuture<Bytes>> read =
                () -> request.isRemote() && message.envelope().persistent()
                        ? CompletableFuture.completedFuture(Bytes.EMPTY)
                        : context.reader().readBody(whole.envelope().body());
        CompletableFuture<Bytes> body =
                countFirst ? recordCount(message, count).thenCompose(recorded -> read.get()) : read.get();
        updateWhenDone(body, (bytes, failure) -> {
            if (failure != null) {
                failToServe(request, message, count, StoreException.of(failure), beganNanos);
            } else if (!request.endWith(message, count, bytes)) {
                redeliveries.takeBackUnseen(message);
            }
            beingServed.remove(request);
        });
    }

    /** Other messages may pass a redelivery whose row is locked. A first delivery keeps its place. */
    private CompletableFuture<Void> recordCount(StoredMessage message, int count) {
        Change change = Change.counting(List.of(new Change.Count(message.ref(), count)));
        return count > 1
                ? context.writer().writeUnlessLocked(change)
                : context.writer().write(change);
    }

    private void failToServe(
            PendingReceive request, StoredMessage message, int count, StoreException failure, long beganNanos) {
        if (!epoch.isLive()) {
            request.endForRetry();
        } else if (failure.isRowLocked() && count > 1 && redeliveries.unmarkCountedFirst(message.sequence())) {
            redeliveries.backOff(message, LockPause.after(clock.nanoTime() - beganNanos));
            request.endForRetry();
        } else if (failure.kind() == StoreException.Kind.DAMAGED) {
            endOrFail(request, setAside(message, failure.getMessage()), failure);
        } else if (failure.getCause() instanceof Error cause) {
            // A body too large for the heap must reach the dead-letter queue rather than block this queue.
            rolledBack(List.of(new RolledBack(message.withDeliveryCount(count), null)));
            request.fail(
                    new StoreException(StoreException.Kind.UNAVAILABLE, "A body could not be loaded: " + cause, cause));
        } else {
            redeliveries.takeBackUnseen(message);
            // A consumer that is still waiting rides the outage out.
            Background.whenDone(
                    clock.after(QueuePager.RETRY, () -> {}),
                    (paused, stopped) -> endOrFail(request, !request.isNoWait(), failure));
        }
    }

    private static void endOrFail(PendingReceive request, boolean askAgain, StoreException failure) {
        if (askAgain) {
            request.endForRetry();
        } else {
            request.fail(failure);
        }
    }

    /** For a Delivery that the application has not seen. */
    public void undeliver(StoredMessage message) {
        update(() -> redeliveries.takeBackUnseen(message));
    }

    public boolean setAside(StoredMessage message, String reason) {
        update(() -> redeliveries.setAside(message, reason));
        return !policy().isDeadLetterQueue();
    }

    /** For a message whose row has been deleted, or replaced under the same sequence. */
    public void removed(long sequence, @Nullable StoredMessage replacement) {
        update(() -> {
            redeliveries.forget(sequence);
            inFlight.gone(sequence);
            if (replacement != null) {
                pager.putBack(replacement);
            }
        });
    }

    public void prepared(Branch.Consumed consumed) {
        update(() ->
                inFlight.find(consumed.ref().sequence()).ifPresent(out -> inFlight.put(out.message(), Place.HELD)));
    }

    public synchronized List<InFlight.Entry> held() {
        return inFlight.in(Place.HELD);
    }

    /** Says whether nothing has happened to the message since {@link #held} listed it. */
    @SuppressWarnings("ReferenceEquality") // An equal Entry may be another Branch's hold.
    public synchronized boolean isStill(InFlight.Entry out) {
        return inFlight.find(out.message().sequence()).orElse(null) == out;
    }

    /** A Branch has rolled back. If its message has not been loaded, a later read finds its state. */
    public void freed(Branch.Consumed consumed) {
        long sequence = consumed.ref().sequence();
        update(() -> {
            InFlight.Entry out = inFlight.find(sequence).orElse(null);
            if (out == null) {
                inFlight.release(sequence, row -> Optional.of(row.withDeliveryCount(consumed.deliveryCount())));
            } else if (out.place() == Place.HELD) {
                redeliveries.redeliver(out.message().withDeliveryCount(consumed.deliveryCount()));
            }
        });
    }

    /** Takes all the messages back in one step, so that they come out again in their order. */
    public void rolledBack(List<RolledBack> messages) {
        update(() -> redeliveries.rolledBack(messages));
    }

    /** Says whether the end of every delivery is on record. */
    public synchronized boolean isQuiet() {
        return inFlight.count(Place.DELIVERED) + inFlight.count(Place.CLAIMED) + inFlight.count(Place.LEAVING) == 0
                && inFlight.isAllCounted();
    }

    public synchronized Optional<Change.Horizon> finalHorizon() {
        OptionalLong horizon = pager.finalHorizon();
        return isQuiet() && horizon.isPresent()
                ? Optional.of(new Change.Horizon(name, horizon.getAsLong()))
                : Optional.empty();
    }
}
