package io.holdfast.internal.topics;

import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.selector.StoredHeaders;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Bounds what the subscriptions of topics add to one Batch. Calls may read the Store, until the subscriptions are known.
 *
 * @param memoryIsFull says whether copies that would live in memory may be stored instead
 */
public record FanOut(SubscriptionRegistry subscriptions, LocalDestinations local, BooleanSupplier memoryIsFull) {
    /** The most that stored copies beyond each message's first may add. */
    private static final long MAX_EXTRA_BYTES = 4L << 20;

    /** A row costs the database this much however small it is, so a Batch also gains at most 4,096 rows. */
    private static final int LEAST_ROW_BYTES = 1024;

    /** The copies of one message always share a Batch. */
    private static final long MAX_BYTES_OF_ONE_MESSAGE = 128L << 20;

    /** The messages for this Batch, and those for a later Batch. Each destination's messages keep their order. */
    public record Split(List<Change.Add> now, List<Change.Add> later) {}

    public static boolean publishes(Change change) {
        return change.adds().stream().anyMatch(add -> add.destination().isTopic());
    }

    public boolean fits(Change change) {
        return split(change, false).later().isEmpty();
    }

    /** With {@code atLeastOne}, the first message to a topic is for this Batch, however many copies it has. */
    public Split split(Change change, boolean atLeastOne) {
        DurableSubscriptions durables = publishes(change) ? subscriptions.loadUnlessDamaged() : null;
        if (durables == null) {
            return new Split(change.adds(), List.of());
        }
        List<InboxRow> drained = change.inbox().drained();
        long arriving = change.records().subscriptions().size()
                + drained.stream()
                        .filter(row -> row.entry() instanceof InboxEntry.Subscribe)
                        .count();
        // Putting the rest of a larger row back costs as much as the row weighs, so smaller steps would save nothing.
        long room = Math.max(
                MAX_EXTRA_BYTES, drained.size() == 1 ? drained.get(0).content().length() : 0);
        long atMost = change.adds().stream()
                .mapToLong(add -> extraBytes(add, arriving + mostCopies(add, durables)))
                .sum();
        if (atMost <= room) {
            return new Split(change.adds(), List.of());
        }
        Split split = new Split(new ArrayList<>(), new ArrayList<>());
        boolean owed = atLeastOne;
        for (Change.Add add : change.adds()) {
            boolean topic = add.destination().isTopic();
            if (topic && room >= 0) {
                room -= extraBytes(add, arriving + storedCopies(add, durables));
            }
            (!topic || owed || room >= 0 ? split.now() : split.later()).add(add);
            owed &= !topic;
        }
        return split;
    }

    private boolean isStoredPublish(Change.Add add) {
        return add.destination().isTopic() && (add.envelope().persistent() || memoryIsFull.getAsBoolean());
    }

    private long extraBytes(Change.Add add, long copies) {
        if (!isStoredPublish(add)) {
            return 0;
        }
        // Subscribers that are not durable share a copy in memory, for which the body is read back.
        boolean readBack = add.envelope().body() instanceof Body.Staged
                && !local.subscribersOf(add.destination()).isEmpty();
        return Math.max(0, copies - 1) * rowBytes(add)
                + (readBack ? add.envelope().body().length() : 0);
    }

    /** Evaluates no selector. */
    private long mostCopies(Change.Add add, DurableSubscriptions durables) {
        int others = memoryIsFull.getAsBoolean()
                ? local.subscribersOf(add.destination()).size()
                : 0;
        return isStoredPublish(add) ? durables.subscribersOf(add.destination()).size() + others : 0;
    }

    private long storedCopies(Change.Add add, DurableSubscriptions durables) {
        List<DestinationName> queues = isStoredPublish(add) ? queuesOf(add, durables) : List.of();
        return queues.stream()
                .filter(queue -> !queue.isTemporary() || memoryIsFull.getAsBoolean())
                .count();
    }

    /** Says why no Batch could hold the copies of a message, if that is so. */
    public Optional<String> refusalOf(Change.Add add) {
        DurableSubscriptions durables = isStoredPublish(add) ? subscriptions.loadUnlessDamaged() : null;
        return durables == null || refusalOf(add, mostCopies(add, durables)).isEmpty()
                ? Optional.empty()
                : refusalOf(add, storedCopies(add, durables));
    }

    /** Returns the queues of the subscriptions that want a topic's message. */
    public List<DestinationName> queuesOf(Change.Add add, DurableSubscriptions durables) {
        StoredHeaders message = new StoredHeaders(add.envelope(), 0);
        return Stream.concat(
                        durables.subscribersOf(add.destination()).stream(),
                        local.subscribersOf(add.destination()).stream())
                .filter(subscriber -> subscriber.wants(add.publisher(), message))
                .map(Subscriber::queue)
                .toList();
    }

    public static Optional<String> refusalOf(Change.Add add, long copies) {
        return copies * rowBytes(add) <= MAX_BYTES_OF_ONE_MESSAGE
                ? Optional.empty()
                : Optional.of(
                        "The headers and properties of a message to " + add.destination() + " would be stored " + copies
                                + " times, which is more than " + (MAX_BYTES_OF_ONE_MESSAGE >> 20)
                                + " MiB. Move what is large from the properties to the body, which is stored once.");
    }

    /** A body is shared, or too small to matter. */
    private static long rowBytes(Change.Add add) {
        return Math.max(LEAST_ROW_BYTES, add.envelope().headers().length());
    }

    /** Says whether a copy of the message will live in memory, and so needs the body's bytes. */
    public boolean hasCopyInMemory(Change.Add add) {
        StoredHeaders headers = new StoredHeaders(add.envelope(), 0);
        return !add.isStored()
                || local.subscribersOf(add.destination()).stream()
                        .anyMatch(subscriber -> subscriber.wants(add.publisher(), headers));
    }
}
