package io.holdfast.internal.dispatch;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.memory.MemoryBudget;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.selector.StoredHeaders;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Futures;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Keeps a queue's SelectorWindows filled and its horizon ahead of delivery. The queue's lock guards this class. */
final class QueuePager {
    private static final System.Logger LOG = System.getLogger("io.holdfast");
    static final Duration RETRY = Duration.ofMillis(200);

    /** Past this many SelectorWindows, a window is dropped when its last consumer closes, without {@link #tidy}. */
    private static final int MAX_WINDOWS = 64;

    /** What there is for a consumer: a message, or none, or no answer until a read or a write has ended. */
    record Next(@Nullable StoredMessage message, boolean pending) {
        static final Next NONE = new Next(null, false);
        static final Next PENDING = new Next(null, true);
    }

    private final DispatchQueue queue;
    private final DispatchContext context;
    private final MessageGroups groups = new MessageGroups(this::opened);
    private final MemoryBudget budget;
    private final InFlight inFlight;
    private final List<SequenceRange> ranges;
    private final Map<SelectorWindow.Key, SelectorWindow> windows = new LinkedHashMap<>();
    private @Nullable Horizon horizon;
    private boolean readingHorizon;

    QueuePager(DispatchQueue queue, DispatchContext context, long inheritedSequence) {
        this.queue = queue;
        this.context = context;
        this.budget = context.budget();
        this.inFlight = new InFlight(groups, budget);
        this.ranges = IntStream.rangeClosed(0, Envelope.MAX_PRIORITY)
                .mapToObj(priority -> new SequenceRange(priority, inheritedSequence))
                .toList();
    }

    InFlight inFlight() {
        return inFlight;
    }

    /** Finds the consumer's next message, and leaves it in place. Otherwise starts what is needed, and dispatches after. */
    Next next(QueueConsumer consumer) {
        SelectorWindow passing = windows.get(passingKeyOf(consumer));
        return next(
                consumer, passing != null ? passing : window(new SelectorWindow.Key(consumer.selector(), false, null)));
    }

    private static SelectorWindow.Key passingKeyOf(QueueConsumer consumer) {
        return SelectorWindow.Key.passingFor(consumer.selector(), consumer.hasHadGroup() ? consumer : null);
    }

    private Next next(QueueConsumer consumer, SelectorWindow window) {
        window.used = true;
        window.lastUser = consumer;
        for (int priority = Envelope.MAX_PRIORITY; priority >= 0; priority--) {
            PriorityWindow level = window.at(priority);
            StoredMessage first = window.first(level, consumer);
            if (first != null) {
                if (level.isRunningLow()) {
                    fill(window, level, true);
                }
                return mayDeliver(first) ? new Next(first, false) : Next.PENDING;
            }
            if (level.hasUnread()) {
                if (level.isFull()) {
                    return next(consumer, window(passingKeyOf(consumer)));
                }
                fill(window, level, true);
                return Next.PENDING;
            }
        }
        return Next.NONE;
    }

    private SelectorWindow window(SelectorWindow.Key key) {
        Function<SequenceRange, PriorityWindow> newLevel = range -> new PriorityWindow(range, budget, queue);
        return windows.computeIfAbsent(
                key,
                unused -> new SelectorWindow(
                        key, groups, ranges.stream().map(newLevel).toList()));
    }

    /** A message that the horizon cannot reach may go too, but see {@link #mustCountFirst}. */
    private boolean mayDeliver(StoredMessage message) {
        if (!message.envelope().persistent()) {
            return true;
        }
        if (horizon == null) {
            readHorizon();
            return false;
        }
        if (horizon.covers(message.sequence())) {
            return true;
        }
        return !horizon.isMoving() && surveyBefore(message.sequence()) && !advanceHorizonOver(message.sequence());
    }

    /** Reads what waits before a sequence, at any priority and for any selector. Returns false while a first look is due. */
    private boolean surveyBefore(long sequence) {
        SelectorWindow whole = window(SelectorWindow.Key.WHOLE);
        whole.used = true;
        for (SequenceRange range : ranges) {
            PriorityWindow level = whole.at(range.priority());
            if (level.storedKnownUpTo() < sequence && level.isRunningLow()) {
                fill(whole, level, false);
                if (!range.hasBeenRead()) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Takes a message out of every SelectorWindow, or changes the Place of a message in flight. */
    void take(StoredMessage message, InFlight.Place place) {
        windows.values()
                .forEach(window -> window.at(message.envelope().priority()).remove(message.sequence()));
        inFlight.put(message, place);
    }

    void deliver(StoredMessage message, QueueConsumer consumer, InFlight.Place place) {
        String group = message.envelope().groupKey();
        if (group != null) {
            groups.assign(group, consumer);
            consumer.markGroupOwner();
        }
        take(message, place);
    }

    boolean hasGroupOut(StoredMessage message) {
        return groups.hasAnyOut(message.envelope().groupKey());
    }

    void putBack(StoredMessage message) {
        inFlight.release(message.sequence(), row -> Optional.of(message));
        if (message.envelope().dueAt() == 0) {
            StoredHeaders headers = new StoredHeaders(message);
            for (SelectorWindow window : windows.values()) {
                if (window.at(message.envelope().priority()).hasPassed(message.sequence())) {
                    window.offer(message, headers);
                }
            }
        }
    }

    void added(StoredMessage message) {
        int priority = message.envelope().priority();
        StoredHeaders headers = new StoredHeaders(message);
        for (SelectorWindow window : windows.values()) {
            // A read by position may have claimed the message between its commit and this call.
            if (window.at(priority).extend(message)
                    && inFlight.find(message.sequence()).isEmpty()) {
                window.offer(message, headers);
            }
        }
        ranges.get(priority).added(message);
    }

    private void opened(String group) {
        windows.values().forEach(window -> window.opened(group));
    }

    void closed(QueueConsumer consumer) {
        Optional.ofNullable(windows.remove(SelectorWindow.Key.passingFor(consumer.selector(), consumer)))
                .ifPresent(SelectorWindow::discard);
        if (windows.size() > MAX_WINDOWS) {
            discard(window -> consumer.equals(window.lastUser));
        }
        groups.closed(consumer);
    }

    /** Drops the SelectorWindows that have not been used since the last call. */
    void tidy() {
        discard(window -> !window.used);
        windows.values().forEach(window -> window.used = false);
    }

    /** Gives back all that counts against the node's budget. */
    void end() {
        discard(window -> true);
        inFlight.end();
    }

    boolean isIdle() {
        return inFlight.isEmpty() && groups.isEmpty() && !readingHorizon && (horizon == null || !horizon.isMoving());
    }

    private void discard(Predicate<SelectorWindow> which) {
        windows.values().stream().filter(which).forEach(SelectorWindow::discard);
        windows.values().removeIf(which);
    }

    boolean suspects(StoredMessage message) {
        return message.envelope().persistent() && requireNonNull(horizon).suspects(message.sequence());
    }

    /** Says whether a crash would leave no trace of this message's delivery. */
    boolean mustCountFirst(StoredMessage message) {
        return suspects(message) || isPastHorizon(message);
    }

    OptionalLong finalHorizon() {
        return horizon == null ? OptionalLong.empty() : horizon.withdrawn();
    }

    private void fill(SelectorWindow window, PriorityWindow level, boolean toDeliver) {
        if (window.reading) {
            return;
        }
        window.reading = true;
        PriorityWindow.Stretch stretch = level.beginRead();
        InFlight.Reading reading = inFlight.beginReading();
        CompletableFuture<List<StoredMessage>> read = stretch.readFrom(context.reader(), queue.name());
        whenDone(read, (page, succeeded) -> {
            int heldBefore = inFlight.count(InFlight.Place.HELD);
            try (reading) {
                window.reading = false;
                Consumer<StoredMessage> offer = row ->
                        reading.waiting(row).ifPresent(message -> window.offer(message, new StoredHeaders(message)));
                level.endRead(stretch, succeeded ? page : null, offer);
            }
            if (inFlight.count(InFlight.Place.HELD) > heldBefore) {
                context.onHeldMessages().run();
            }
            if (toDeliver && context.epoch().isDelivering() && horizon != null && !horizon.isMoving()) {
                level.ready().stream()
                        .filter(this::isPastHorizon)
                        .findFirst()
                        .ifPresent(first -> advanceHorizonOver(first.sequence()));
            }
        });
    }

    private boolean isPastHorizon(StoredMessage message) {
        return message.envelope().persistent() && !requireNonNull(horizon).covers(message.sequence());
    }

    private void readHorizon() {
        if (!readingHorizon) {
            readingHorizon = true;
            whenDone(context.reader().readHorizon(queue.name()), (inherited, succeeded) -> {
                readingHorizon = false;
                // A takeover leaves an open mark as it is if its row is locked.
                horizon = succeeded
                        ? new Horizon(Math.min(inherited, context.epoch().inheritedSequence()))
                        : null;
            });
        }
    }

    /** Returns how far the horizon may go if so many more messages are to fit in its window. */
    private long reach(int arrivals) {
        SelectorWindow whole = windows.get(SelectorWindow.Key.WHOLE);
        int room = Horizon.WINDOW - arrivals - inFlight.count(InFlight.Place.CLAIMED);
        if (whole == null || room < 0) {
            return 0;
        }
        whole.used = true;
        return whole.reach(room);
    }

    /** Returns false if too much is waiting before that sequence. */
    private boolean advanceHorizonOver(long sequence) {
        long reach = reach(0);
        if (reach < sequence) {
            return false;
        }
        requireNonNull(horizon).beginMove();
        Background.run("Moving a horizon", writeHorizon(reach));
        return true;
    }

    /** For a queue that is idle. */
    CompletableFuture<Void> withdrawHorizon() {
        return finalHorizon().isPresent() ? writeHorizon(requireNonNull(horizon).beginWithdrawal()) : Futures.done();
    }

    private CompletableFuture<Void> writeHorizon(long mark) {
        CompletableFuture<Void> ended = new CompletableFuture<>();
        Change change = Change.NONE.withHorizons(List.of(new Change.Horizon(queue.name(), mark)));
        whenDone(context.writer().write(change), (unused, written) -> {
            requireNonNull(horizon).endMove(written);
            ended.complete(null);
        });
        return ended;
    }

    /** See {@link Horizon#inBatch}. */
    OptionalLong horizonInBatch(OptionalLong asked, int arrivals) {
        long last = context.epoch().lastSequence();
        return horizon == null
                ? OptionalLong.empty()
                : horizon.inBatch(asked, () -> reach(arrivals) == Horizon.OPEN, () -> reach(0), last);
    }

    void withHorizon(Consumer<Horizon> action) {
        if (horizon != null) {
            action.accept(horizon);
        }
    }

    /** Runs the sequel under the queue's lock and dispatches. Pauses first after a failure, so as not to spin. */
    private <T> void whenDone(CompletableFuture<T> work, BiConsumer<T, Boolean> sequel) {
        context.epoch().whenDone(work, (result, failure) -> {
            Runnable resume = () -> queue.update(() -> sequel.accept(result, failure == null));
            if (failure == null) {
                resume.run();
            } else {
                LOG.log(Level.DEBUG, "The store did not serve " + queue.name() + " this time", failure);
                context.clock().later(RETRY, resume);
            }
        });
    }
}
