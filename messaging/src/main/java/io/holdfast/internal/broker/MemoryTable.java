package io.holdfast.internal.broker;

import io.holdfast.internal.store.DestinationName;
import io.holdfast.internal.store.Envelope;
import io.holdfast.internal.store.MessageRef;
import io.holdfast.internal.store.StoredMessage;
import io.holdfast.internal.store.Timer;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;

/** The rows of one Tenure that are not persistent. They are read as the Store's are, and changed by the same Batches. */
final class MemoryTable {
    private static final int COPY_BYTES = 100;

    private record LaneKey(DestinationName destination, int lane) {}

    private final long limit;
    private final Map<LaneKey, NavigableMap<Long, StoredMessage>> lanes = new HashMap<>();
    private final NavigableSet<Timer> timers = new TreeSet<>(Timer.ORDER);

    /** A topic's subscribers share one Envelope, whose content counts once. */
    private final IdentityHashMap<Envelope, Integer> copies = new IdentityHashMap<>();

    private volatile long bytes;

    MemoryTable(long limit) {
        this.limit = limit;
    }

    boolean isFull() {
        return bytes >= limit;
    }

    boolean isOverflowing() {
        return bytes >= 2 * limit;
    }

    synchronized void add(StoredMessage row) {
        lanes.computeIfAbsent(keyOf(row.ref()), key -> new TreeMap<>()).put(row.sequence(), row);
        if (row.envelope().timerAt() != 0) {
            timers.add(timerOf(row));
        }
        weigh(row.envelope(), 1);
    }

    synchronized void count(MessageRef ref, int count) {
        NavigableMap<Long, StoredMessage> lane = lanes.get(keyOf(ref));
        if (lane != null) {
            lane.computeIfPresent(ref.sequence(), (sequence, row) -> row.withDeliveryCount(count));
        }
    }

    synchronized void remove(MessageRef ref) {
        lanes.computeIfPresent(keyOf(ref), (key, lane) -> {
            Optional.ofNullable(lane.remove(ref.sequence())).ifPresent(this::forget);
            return lane.isEmpty() ? null : lane;
        });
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
        bytes += (long) change * (firstOrLast ? envelope.weight() : COPY_BYTES);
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
}
