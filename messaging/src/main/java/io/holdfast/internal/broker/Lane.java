package io.holdfast.internal.broker;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.store.StoredMessage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One View's messages at one priority: those in memory, and how far the queue has been read for it. */
final class Lane {
    static final int PAGE = 256;
    private static final int SMALL_PAGE = 16;
    private static final int MAX_MESSAGES = 2 * PAGE;
    private static final long MAX_BYTES = 4L << 20;
    private static final long MAX_BYTES_OF_ALL_LANES = 32L << 20;

    private final Extent extent;
    private final AtomicLong bytesOfAllLanes;
    private final NavigableMap<Long, StoredMessage> ready = new TreeMap<>();

    /** For each group that was passed over, its first message that was. */
    private final Map<String, Long> skipped = new HashMap<>();

    private long bytes;

    /** Every message up to here has been looked at. */
    private long cursor;

    private int rewinds;

    /** What has been added since the read under way began, while that is all of it and at most a page. */
    private @Nullable List<StoredMessage> late;

    Lane(Extent extent, AtomicLong bytesOfAllLanes) {
        this.extent = extent;
        this.bytesOfAllLanes = bytesOfAllLanes;
    }

    /** A stretch to read. Its end is a sequence already committed, so no write under way can fall inside it. */
    record Stretch(int priority, long after, long last, int limit, boolean mayBeStored, int rewinds) {}

    Stretch beginRead() {
        late = new ArrayList<>();
        long after = position();
        return new Stretch(
                extent.priority(),
                after,
                extent.tail(),
                hasRoom() ? PAGE : SMALL_PAGE,
                extent.hasStoredAfter(after),
                rewinds);
    }

    /**
     * Returns the rows that the cursor has now passed. They include the late ones, or a lane under a steady stream of
     * messages that it does not want would never be read to its end.
     */
    List<StoredMessage> endRead(Stretch stretch, @Nullable List<StoredMessage> page) {
        List<StoredMessage> since = requireNonNullElse(late, List.of());
        late = null;
        if (page == null || stretch.rewinds() != rewinds) {
            return List.of();
        }
        extent.learn(
                stretch.after(), page.isEmpty() ? stretch.last() : page.get(0).sequence() - 1);
        boolean toEnd = page.size() < stretch.limit();
        List<StoredMessage> rows =
                toEnd ? Stream.concat(page.stream(), since.stream()).toList() : page;
        cursor = Math.max(
                toEnd ? stretch.last() : 0,
                rows.isEmpty() ? 0 : rows.get(rows.size() - 1).sequence());
        return rows;
    }

    /** For a message that is about to become the tail. Says whether the cursor has passed it without a read. */
    boolean extend(StoredMessage message) {
        if (late != null) {
            if (late.size() < PAGE && hasRoom()) {
                late.add(message);
            } else {
                late = null;
            }
            return false;
        }
        boolean joins = !hasUnread() && (ready.isEmpty() || hasRoom());
        if (joins) {
            cursor = message.sequence();
        }
        return joins;
    }

    private long position() {
        return Math.max(cursor, extent.floor());
    }

    boolean hasPassed(long sequence) {
        return sequence <= cursor;
    }

    boolean hasUnread() {
        return position() < extent.tail();
    }

    boolean isRunningLow() {
        return hasUnread() && ready.size() <= PAGE / 2 && hasRoom();
    }

    boolean isFull() {
        return !ready.isEmpty() && !hasRoom();
    }

    private boolean hasRoom() {
        return ready.size() < MAX_MESSAGES && bytes < MAX_BYTES && bytesOfAllLanes.get() < MAX_BYTES_OF_ALL_LANES;
    }

    Collection<StoredMessage> ready() {
        return ready.values();
    }

    void put(StoredMessage message) {
        remove(message.sequence());
        ready.put(message.sequence(), message);
        weigh(message.envelope().weight());
    }

    void remove(long sequence) {
        StoredMessage removed = ready.remove(sequence);
        if (removed != null) {
            weigh(-removed.envelope().weight());
        }
    }

    void skip(StoredMessage message) {
        remove(message.sequence());
        skipped.merge(requireNonNull(message.envelope().groupKey()), message.sequence(), Math::min);
    }

    /** Goes back to where the group was first passed over, if it was. */
    void revisit(String group) {
        Long first = skipped.get(group);
        if (first != null) {
            rewindTo(first - 1);
        }
    }

    void rewindTo(long sequence) {
        cursor = sequence;
        rewinds++;
        skipped.values().removeIf(first -> first > sequence);
        List.copyOf(ready.tailMap(sequence, false).keySet()).forEach(this::remove);
    }

    private void weigh(int change) {
        bytes += change;
        bytesOfAllLanes.addAndGet(change);
    }
}
