package io.holdfast.internal.memory;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.MessageRef;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.model.Timer;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The non-persistent messages of one epoch that are on the heap, by destination and lane. */
final class MemoryTable {
    private static final int COPY_BYTES = 100;

    private record LaneKey(DestinationName destination, int lane) {}

    private final MemoryBudget budget;

    private final Map<LaneKey, NavigableMap<Long, StoredMessage>> lanes = new HashMap<>();
    private final NavigableSet<Timer> timers = new TreeSet<>(Timer.ORDER);

    /** A topic's subscribers share one Envelope, whose content counts once. */
    private final IdentityHashMap<Envelope, Integer> copies = new IdentityHashMap<>();

    private volatile long bytes;
    private boolean ended;

    MemoryTable(MemoryBudget budget) {
        this.budget = budget;
    }

    long bytes() {
        return bytes;
    }

    synchronized void add(StoredMessage row) {
        if (ended) {
            return;
        }
        lanes.computeIfAbsent(keyOf(row.ref()), key -> new TreeMap<>()).put(row.sequence(), row);
        if (row.envelope().timerAt() != 0) {
            timers.add(timerOf(row));
        }
        weigh(row.envelope(), 1);
    }

    /** Returns false if memory does not have the row. */
    synchronized boolean change(MessageRef ref, Function<StoredMessage, Optional<StoredMessage>> change) {
        NavigableMap<Long, StoredMessage> lane = lanes.get(keyOf(ref));
        StoredMessage row = lane == null ? null : lane.remove(ref.sequence());
        if (lane == null || row == null) {
            return false;
        }
        change.apply(row).ifPresentOrElse(changed -> lane.put(ref.sequence(), changed), () -> forget(row));
        if (lane.isEmpty()) {
            lanes.remove(keyOf(ref));
        }
        return true;
    }

    /** Frees all the table's memory. Later messages are dropped. */
    synchronized void end() {
        ended = true;
        lanes.clear();
        timers.clear();
        copies.clear();
        budget.addNonPersistent(-bytes);
        bytes = 0;
    }

    synchronized void drop(DestinationName destination) {
        for (int lane = Envelope.LOWEST_LANE; lane <= Envelope.MAX_PRIORITY; lane++) {
            Optional.ofNullable(lanes.remove(new LaneKey(destination, lane)))
                    .ifPresent(rows -> rows.values().forEach(this::forget));
        }
    }

    private synchronized void forget(StoredMessage row) {
        timers.remove(timerOf(row));
        weigh(row.envelope(), -1);
    }

    private synchronized void weigh(Envelope envelope, int change) {
        Integer left = copies.merge(envelope, change, (before, more) -> before + more == 0 ? null : before + more);
        boolean firstOrLast = left == null || (change > 0 && left == 1);
        long gain = (long) change * (firstOrLast ? envelope.weight() : COPY_BYTES);
        bytes += gain;
        budget.addNonPersistent(gain);
    }

    synchronized List<StoredMessage> page(DestinationName destination, int lane, long after, long last, int rows) {
        NavigableMap<Long, StoredMessage> found = lanes.get(new LaneKey(destination, lane));
        return found == null || after >= last
                ? List.of()
                : found.subMap(after, false, last, true).values().stream()
                        .limit(rows)
                        .toList();
    }

    synchronized List<Timer> timers(Timer after, int rows) {
        return timers.tailSet(after, false).stream().limit(rows).toList();
    }

    private static LaneKey keyOf(MessageRef ref) {
        return new LaneKey(ref.destination(), ref.lane());
    }

    private static Timer timerOf(StoredMessage row) {
        return new Timer(row.envelope().timerAt(), row.position());
    }

    synchronized boolean holds(DestinationName destination) {
        return IntStream.rangeClosed(Envelope.LOWEST_LANE, Envelope.MAX_PRIORITY)
                .anyMatch(lane -> lanes.containsKey(new LaneKey(destination, lane)));
    }

    synchronized Map<DestinationName, Long> depths() {
        Map<DestinationName, Long> depths = new HashMap<>();
        lanes.forEach((key, rows) -> depths.merge(key.destination(), (long) rows.size(), Long::sum));
        return depths;
    }
}
