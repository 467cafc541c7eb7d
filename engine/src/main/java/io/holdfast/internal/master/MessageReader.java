package io.holdfast.internal.master;

import io.holdfast.internal.dispatch.PageReader;
import io.holdfast.internal.memory.NonPersistentMessages;
import io.holdfast.internal.memory.Spill;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.Position;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.model.Timer;
import io.holdfast.internal.store.StoredMessages;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads stored and non-persistent messages as one. A method that returns no future blocks. */
public final class MessageReader implements PageReader {
    private static final int FIRST_READ = 16;

    private final StoredMessages store;
    private final NonPersistentMessages memory;
    private final StoreContext context;

    MessageReader(StoreContext context, NonPersistentMessages memory) {
        this.store = context.store();
        this.memory = memory;
        this.context = context;
    }

    /** Runs a query on the reader's thread, after making room for what the query may bring. */
    public <T> CompletableFuture<T> submit(Supplier<T> query) {
        return context.reader().submit(() -> {
            context.budget().trim();
            return query.get();
        });
    }

    @Override
    public CompletableFuture<List<StoredMessage>> readPage(
            DestinationName queue, int lane, long after, long last, int limit, boolean mayBeStored) {
        return submit(() -> page(queue, lane, after, last, limit, mayBeStored));
    }

    @Override
    public CompletableFuture<List<StoredMessage>> readRows(List<Position> positions) {
        return submit(() -> rows(positions));
    }

    @Override
    public CompletableFuture<Long> readHorizon(DestinationName queue) {
        return submit(() -> store.horizon(queue));
    }

    @Override
    public CompletableFuture<Bytes> readBody(Body body) {
        return body instanceof Body.Staged staged
                ? context.bodies().submit(() -> body(staged))
                : context.bodies().read(body);
    }

    public CompletableFuture<Boolean> readIsEmpty(DestinationName queue) {
        return submit(() -> isEmpty(queue));
    }

    Bytes body(Body.Staged body) {
        return Spill.owns(body) ? memory.read(body) : context.store().read(body);
    }

    List<StoredMessage> page(DestinationName queue, int lane, long after, long last, int limit, boolean mayBeStored) {
        return NonPersistentMessages.merge(
                mayBeStored && !queue.isTemporary() ? store.page(queue, lane, after, last, limit) : List.of(),
                memory.page(queue, lane, after, last, limit),
                Comparator.comparingLong(StoredMessage::sequence),
                limit);
    }

    boolean isEmpty(DestinationName queue) {
        return IntStream.rangeClosed(Envelope.LOWEST_LANE, Envelope.MAX_PRIORITY)
                        .allMatch(lane ->
                                memory.page(queue, lane, 0, Long.MAX_VALUE, 1).isEmpty())
                && store.isEmpty(queue);
    }

    /** Only stored messages have an index of ids. */
    List<Position> locate(String messageId) {
        return store.locate(messageId);
    }

    /** Returns the rows that exist, in the order of the positions. */
    List<StoredMessage> rows(List<Position> positions) {
        Map<Position, StoredMessage> found = new HashMap<>();
        Map<Position, NavigableSet<Long>> byLane = new LinkedHashMap<>();
        for (Position at : positions) {
            memory.page(at.destination(), at.lane(), at.sequence() - 1, at.sequence(), 1)
                    .forEach(row -> found.put(at, row));
            if (!found.containsKey(at) && !at.destination().isTemporary()) {
                byLane.computeIfAbsent(new Position(at.destination(), at.lane(), 0), lane -> new TreeSet<>())
                        .add(at.sequence());
            }
        }
        byLane.forEach((lane, sequences) -> readStored(
                lane, sequences, row -> found.put(new Position(lane.destination(), lane.lane(), row.sequence()), row)));
        return positions.stream()
                .flatMap(at -> Stream.ofNullable(found.get(at)))
                .toList();
    }

    /** Wanted rows tend to be neighbours, so each read asks for twice as many rows as the last one found. */
    private void readStored(Position lane, NavigableSet<Long> wanted, Consumer<StoredMessage> found) {
        int limit = FIRST_READ;
        while (!wanted.isEmpty()) {
            List<StoredMessage> page =
                    store.page(lane.destination(), lane.lane(), wanted.first() - 1, wanted.last(), limit);
            List<StoredMessage> hits =
                    page.stream().filter(row -> wanted.contains(row.sequence())).toList();
            hits.forEach(found);
            wanted.headSet(
                            page.size() < limit
                                    ? wanted.last()
                                    : page.get(limit - 1).sequence(),
                            true)
                    .clear();
            limit = Math.max(1, Math.min(PAGE, 2 * hits.size()));
        }
    }

    List<Timer> timers(Timer after, int limit, boolean mayBeStored) {
        return NonPersistentMessages.merge(
                mayBeStored ? store.timers(after, limit) : List.of(), memory.timers(after, limit), Timer.ORDER, limit);
    }
}
