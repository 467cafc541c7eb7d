package io.holdfast.internal.dispatch;

import io.holdfast.internal.memory.MemoryBudget;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.MessageRef;
import io.holdfast.internal.model.Position;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.selector.Selector;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.work.Clock;
import io.holdfast.testkit.Samples;
import jakarta.jms.InvalidSelectorException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * One queue and all that it knows of the world, in memory and on the test's thread. Time passes only when a test says
 * so. A read sees the rows as they are when it begins, and a write has its effect when it ends. Each step of a test
 * ends every call that is not stalled.
 */
final class QueueFixture implements PageReader, ChangeWriter, Clock {
    @SuppressWarnings("StaticAssignmentOfThrowable") // A scripted failure, whose stack trace nobody reads.
    static final StoreException OUTAGE = new StoreException(StoreException.Kind.UNAVAILABLE, "The store is down");

    enum Call {
        READ_PAGE,
        READ_ROWS,
        READ_HORIZON,
        READ_BODY,
        WRITE,
        WRITE_UNLESS_LOCKED
    }

    private record Pending(Call call, Runnable end) {}

    private final DestinationName name;
    private final Settings settings;
    private final List<Pending> pending = new ArrayList<>();
    private final Set<Call> stalled = EnumSet.noneOf(Call.class);
    private final Map<Call, Throwable> failing = new EnumMap<>(Call.class);
    private final Map<Call, Integer> calls = new EnumMap<>(Call.class);
    private final NavigableMap<Long, List<Runnable>> timers = new TreeMap<>();
    private long nanos = 1_000_000_000;
    private long lastSequence;

    final NavigableMap<Long, StoredMessage> rows = new TreeMap<>();
    final List<Change.Add> movedOut = new ArrayList<>();
    final MemoryBudget budget;
    final QueueConsumer anyone = consumer("");
    UnaryOperator<RedeliveryPolicy> policy = UnaryOperator.identity();
    long storedHorizon;
    int horizonWrites;
    int rowsRead;
    int heldNotices;
    EpochState epoch;
    PausedDestinations pauses;
    DispatchQueue queue;

    /** The settings are pairs of key and value. */
    QueueFixture(String... settings) {
        this(Samples.ORDERS, settings);
    }

    QueueFixture(DestinationName name, String... pairs) {
        Map<String, String> given = new HashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            given.put(pairs[i], pairs[i + 1]);
        }
        this.name = name;
        this.settings = Settings.of(given);
        this.budget = new MemoryBudget(settings);
        beginEpoch();
        pauses.update(Set.of());
    }

    private void beginEpoch() {
        epoch = new EpochState(this, lastSequence);
        epoch.confirmLease(nanos + Duration.ofDays(1).toNanos());
        pauses = new PausedDestinations();
        queue = new DispatchQueue(
                name,
                new DispatchContext(
                        epoch,
                        this,
                        this,
                        this,
                        budget,
                        pauses,
                        origin -> policy.apply(RedeliveryPolicy.of(settings, origin)),
                        () -> heldNotices++),
                lastSequence);
    }

    /** Loses all but the stored rows and the horizon, which stays open if it was, as it does when its row is locked. */
    void crashAndForgetPauses() {
        endEpoch();
        pending.clear();
        timers.clear();
        stalled.clear();
        failing.clear();
        calls.clear();
        rowsRead = 0;
        rows.values().removeIf(row -> !row.envelope().persistent());
        beginEpoch();
    }

    void crash() {
        crashAndForgetPauses();
        pauses.update(Set.of());
    }

    void endEpoch() {
        epoch.end();
        queue.dispatch();
    }

    static QueueConsumer consumer(String selector) {
        try {
            return new QueueConsumer(Selector.parse(selector));
        } catch (InvalidSelectorException e) {
            throw new AssertionError(e);
        }
    }

    static QueueConsumer exclusiveConsumer() {
        QueueConsumer consumer = consumer("");
        consumer.describe(Selector.ALL, true, "");
        return consumer;
    }

    void send(String... texts) {
        send(Stream.of(texts).map(Draft::text));
    }

    void send(Draft... drafts) {
        send(Stream.of(drafts));
    }

    void sendNumbers(int last) {
        send(Draft.numbers(last).stream().map(Draft::text));
    }

    void send(Stream<Draft> drafts) {
        commit(Change.of(
                drafts.map(draft -> new Change.Add(name, draft.envelope())).toList(), List.of()));
        settle();
    }

    Request receive() {
        return receive(anyone);
    }

    Request receive(QueueConsumer consumer) {
        return ask(new Request(consumer, false));
    }

    Request receiveNoWait() {
        return receiveNoWait(anyone);
    }

    Request receiveNoWait(QueueConsumer consumer) {
        return ask(new Request(consumer, true));
    }

    Request receiveRemotely(QueueConsumer consumer) {
        return ask(new Request(consumer, false, Request.Kind.REMOTE));
    }

    Request prefetch(QueueConsumer consumer) {
        return ask(new Request(consumer, false, Request.Kind.PREFETCH));
    }

    /** Does what a new master does for a grant of the message with that sequence. */
    void inherit(long sequence, QueueConsumer consumer) {
        queue.inherit(rows.get(sequence), consumer);
        settle();
    }

    private Request ask(Request request) {
        queue.receive(request);
        settle();
        return request;
    }

    void acknowledge(Request request) {
        commit(Samples.removing(request.message));
        settle();
    }

    void rollBack(Request... requests) {
        queue.rolledBack(Stream.of(requests)
                .map(request -> new DispatchQueue.RolledBack(request.message, null))
                .toList());
        settle();
    }

    List<String> drain() {
        return drain(anyone);
    }

    /** Consumes until the queue is empty for that consumer. Any other end is the last item. */
    List<String> drain(QueueConsumer consumer) {
        List<String> outcomes = new ArrayList<>();
        Request request = receiveNoWait(consumer);
        while (request.message != null) {
            outcomes.add(request.outcome());
            acknowledge(request);
            request = receiveNoWait(consumer);
        }
        if (!request.outcome().equals(Request.EMPTY)) {
            outcomes.add(request.outcome());
        }
        return outcomes;
    }

    CompletableFuture<QueueClaims.Found> find(boolean claim, long... sequences) {
        List<Position> positions = LongStream.of(sequences)
                .mapToObj(sequence -> new Position(name, 4, sequence))
                .toList();
        CompletableFuture<QueueClaims.Found> found = queue.claims().find(() -> readRows(positions), claim);
        settle();
        return found;
    }

    void pass(long millis) {
        long until = nanos + Duration.ofMillis(millis).toNanos();
        while (!timers.isEmpty() && timers.firstKey() <= until) {
            nanos = timers.firstKey();
            timers.remove(nanos).forEach(Runnable::run);
            settle();
        }
        nanos = until;
    }

    void stall(Call call) {
        stalled.add(call);
    }

    void fail(Call call, Throwable failure) {
        failing.put(call, failure);
    }

    void mend(Call call) {
        failing.remove(call);
        resume(call);
    }

    void resume(Call call) {
        stalled.remove(call);
        settle();
    }

    /** Returns how many such calls have begun in this epoch. */
    int count(Call call) {
        return calls.getOrDefault(call, 0);
    }

    /** Returns what the windows hold, to within 4 bytes. It shows in what a crowded budget leaves for each. */
    long windowBytes() {
        List<MemoryBudget.Window> crowd =
                Stream.<MemoryBudget.Window>generate(Bystander::new).limit(64).toList();
        crowd.forEach(window -> budget.changed(window, 256 << 10, false));
        long held = 4 * (MemoryBudget.MAX_LANE_BYTES - budget.laneBytes());
        crowd.forEach(window -> budget.changed(window, -(256 << 10), true));
        return held;
    }

    /** Leaves each window about 256 KiB, as a node with many busy queues does. */
    void crowdTheBudget() {
        Stream.generate(Bystander::new).limit(64).forEach(window -> budget.changed(window, 512 << 10, false));
    }

    /** Has another queue take the node's whole budget for a moment. */
    void evictWindows() {
        MemoryBudget.Window other = new Bystander();
        budget.changed(other, 32 << 20, false);
        budget.trim();
        budget.changed(other, -(32 << 20), true);
    }

    private static final class Bystander implements MemoryBudget.Window {
        @Override
        public void evict() {
            throw new AssertionError("The queue's windows did not give their memory back");
        }
    }

    void settle() {
        for (int steps = 0; steps < 10_000; steps++) {
            Pending next = pending.stream()
                    .filter(one -> !stalled.contains(one.call()))
                    .findFirst()
                    .orElse(null);
            if (next == null) {
                return;
            }
            pending.remove(next);
            next.end().run();
        }
        throw new AssertionError("The queue calls the store without end");
    }

    private <T> CompletableFuture<T> begin(Call call, Supplier<T> end) {
        CompletableFuture<T> result = new CompletableFuture<>();
        calls.merge(call, 1, Integer::sum);
        pending.add(new Pending(call, () -> {
            if (failing.containsKey(call)) {
                result.completeExceptionally(failing.get(call));
            } else {
                result.complete(end.get());
            }
        }));
        return result;
    }

    /** Does for one queue what the Router, the Store and the CommitApplier do. */
    private Void commit(Change change) {
        List<Change.Add> arriving = change.adds().stream()
                .filter(add -> add.destination().equals(name))
                .toList();
        int stored = (int)
                arriving.stream().filter(add -> add.envelope().persistent()).count();
        OptionalLong asked = change.deliveries().horizons().stream()
                .mapToLong(Change.Horizon::sequence)
                .findFirst();
        OptionalLong mark = asked.isPresent() || stored > 0 ? queue.horizonInBatch(asked, stored) : asked;
        long sequence = lastSequence;
        lastSequence += arriving.size();
        epoch.committedUpTo(lastSequence);
        if (mark.isPresent()) {
            horizonWrites++;
            storedHorizon = mark.getAsLong();
            queue.horizonStored(storedHorizon);
        }
        change.deliveries()
                .counts()
                .forEach(count -> rows.computeIfPresent(
                        count.ref().sequence(), (key, row) -> row.withDeliveryCount(count.deliveryCount())));
        for (MessageRef ref : change.deliveries().removes()) {
            rows.remove(ref.sequence());
            queue.removed(ref.sequence(), null);
        }
        change.adds().stream().filter(add -> !add.destination().equals(name)).forEach(movedOut::add);
        for (Change.Add add : arriving) {
            StoredMessage row = new StoredMessage(name, ++sequence, add.envelope(), 0, false);
            rows.put(sequence, row);
            queue.added(row);
        }
        return null;
    }

    @Override
    public CompletableFuture<List<StoredMessage>> readPage(
            DestinationName of, int lane, long after, long last, int limit, boolean mayBeStored) {
        List<StoredMessage> page = rows.subMap(after, false, Math.max(after, last), true).values().stream()
                .filter(row -> row.envelope().lane() == lane
                        && (mayBeStored || !row.envelope().persistent()))
                .limit(limit)
                .toList();
        rowsRead += page.size();
        return begin(Call.READ_PAGE, () -> page);
    }

    @Override
    public CompletableFuture<List<StoredMessage>> readRows(List<Position> positions) {
        List<StoredMessage> found = positions.stream()
                .map(at -> rows.get(at.sequence()))
                .filter(Objects::nonNull)
                .toList();
        return begin(Call.READ_ROWS, () -> found);
    }

    @Override
    public CompletableFuture<Long> readHorizon(DestinationName of) {
        return begin(Call.READ_HORIZON, () -> storedHorizon);
    }

    @Override
    public CompletableFuture<Bytes> readBody(Body body) {
        return begin(Call.READ_BODY, ((Body.Inline) body)::bytes);
    }

    @Override
    public CompletableFuture<Void> write(Change change) {
        return begin(Call.WRITE, () -> commit(change));
    }

    @Override
    public CompletableFuture<Void> writeUnlessLocked(Change change) {
        return begin(Call.WRITE_UNLESS_LOCKED, () -> commit(change));
    }

    @Override
    public long nanoTime() {
        return nanos;
    }

    @Override
    public long currentTimeMillis() {
        return nanos / 1_000_000;
    }

    @Override
    public CompletableFuture<Void> after(Duration delay, Runnable task) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        timers.computeIfAbsent(nanos + delay.toNanos(), at -> new ArrayList<>()).add(() -> {
            task.run();
            done.complete(null);
        });
        return done;
    }
}
