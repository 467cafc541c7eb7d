package io.holdfast.internal.write;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.InboxEntry;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Counts the Batches in which this node has added inbox rows, and knows the last such Batch for each recent destination. */
public final class RecentEntries {
    private static final int MAX_DESTINATIONS = 1000;

    private final Map<DestinationName, Long> lastByDestination = new LinkedHashMap<>(16, 0.75f, true);
    private final Map<DestinationName, Integer> open = new ConcurrentHashMap<>();
    private final Set<DestinationName> unannounced = ConcurrentHashMap.newKeySet();
    private volatile long count;

    /** Stands for every destination that has been forgotten. */
    private long lastOfOthers;

    /** For a Batch that has committed, before any of its callers is told so. */
    public void record(List<InboxEntry> entries) {
        record(entries.stream().flatMap(entry -> entry.destinations().stream()));
    }

    private synchronized void record(Stream<DestinationName> destinations) {
        count++;
        destinations.forEach(destination -> lastByDestination.put(destination, count));
        for (Iterator<Long> oldest = lastByDestination.values().iterator();
                lastByDestination.size() > MAX_DESTINATIONS; ) {
            lastOfOthers = Math.max(lastOfOthers, oldest.next());
            oldest.remove();
        }
    }

    /** For rows in a transaction that may commit a moment before this node hears of it, by {@link #closed}. */
    public void opened(Set<DestinationName> destinations) {
        destinations.forEach(destination -> open.merge(destination, 1, Integer::sum));
    }

    /** The transaction may have committed or not. */
    public void closed(Set<DestinationName> destinations) {
        record(destinations.stream());
        destinations.forEach(
                destination -> open.computeIfPresent(destination, (unused, rows) -> rows == 1 ? null : rows - 1));
    }

    public long count() {
        return count;
    }

    /** Returns a {@link #count} that covers all of this node's rows for the destination. */
    public synchronized long lastFor(DestinationName destination) {
        return lastByDestination.getOrDefault(destination, lastOfOthers);
    }

    /** For a row in a transaction whose end this node never hears of. Such a row may appear at any later time. */
    public void recordUnannounced(DestinationName destination) {
        if (unannounced.size() <= MAX_DESTINATIONS) {
            unannounced.add(destination);
        }
    }

    public boolean mayHaveUnannounced(DestinationName destination) {
        return unannounced.size() > MAX_DESTINATIONS
                || unannounced.contains(destination)
                || open.containsKey(destination);
    }
}
