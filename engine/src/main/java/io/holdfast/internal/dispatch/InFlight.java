package io.holdfast.internal.dispatch;

import io.holdfast.internal.memory.MemoryBudget;
import io.holdfast.internal.model.StoredMessage;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * The messages of a queue that are not waiting, and the changes to messages that a read under way would miss. A row
 * becomes a message only through a {@link Reading}, so no message is handed out twice. The queue's lock guards this
 * class.
 */
public final class InFlight {
    public enum Place {
        DELIVERED(1, 0),
        /** With a consumer on another node. The grant is on record, and outlives the epoch. */
        GRANTED(1, 0),
        /** Granted, and no longer with its consumer. Whether it was consumed is not known yet. */
        UNSETTLED(0, 1),
        /** Taken by its position, to be changed. */
        CLAIMED(0, 1),
        BACKING_OFF(0, 1),
        /** Consumed by a prepared Branch. */
        HELD(0, 1),
        /** On its way out, to nowhere or to another queue. */
        LEAVING(0, 0);

        private final int delivered;
        private final int stalled;

        public String description() {
            return switch (this) {
                case DELIVERED, GRANTED, UNSETTLED -> "it is being delivered";
                case CLAIMED -> "another transaction is changing it";
                case BACKING_OFF -> "it is being delivered, and waits for its next attempt";
                case HELD -> "it is in doubt: a prepared transaction holds it";
                case LEAVING -> "it has expired or is becoming a dead letter";
            };
        }

        Place(int delivered, int stalled) {
            this.delivered = delivered;
            this.stalled = stalled;
        }
    }

    public record Entry(StoredMessage message, Place place) {}

    /** What has happened to messages since a read began. */
    final class Reading implements AutoCloseable {
        private final Map<Long, Function<StoredMessage, Optional<StoredMessage>>> changes = new HashMap<>();

        /** Returns the message as it is now, if it is waiting. */
        Optional<StoredMessage> waiting(StoredMessage row) {
            if (out.containsKey(row.sequence())) {
                return Optional.empty();
            }
            Optional<StoredMessage> now =
                    changes.getOrDefault(row.sequence(), Optional::of).apply(row);
            if (now.isPresent() && now.get().held()) {
                put(now.get(), Place.HELD);
                return Optional.empty();
            }
            Integer count = uncounted.get(row.sequence());
            return count == null ? now : now.map(message -> message.withDeliveryCount(count));
        }

        @Override
        public void close() {
            readings.remove(this);
        }
    }

    private final MessageGroups groups;
    private final MemoryBudget budget;
    private final Map<Long, Entry> out = new HashMap<>();
    private final Map<Place, Integer> counts = new EnumMap<>(Place.class);
    private final List<Reading> readings = new ArrayList<>();

    /** Delivery counts that are not on record yet. */
    private final Map<Long, Integer> uncounted = new HashMap<>();

    private boolean ended;

    InFlight(MessageGroups groups, MemoryBudget budget) {
        this.budget = budget;
        this.groups = groups;
    }

    Reading beginReading() {
        Reading reading = new Reading();
        readings.add(reading);
        return reading;
    }

    int count(Place place) {
        return counts.getOrDefault(place, 0);
    }

    int withConsumers() {
        return count(Place.DELIVERED) + count(Place.GRANTED) + count(Place.UNSETTLED);
    }

    List<Entry> in(Place place) {
        return count(place) == 0
                ? List.of()
                : out.values().stream().filter(one -> one.place() == place).toList();
    }

    Optional<Entry> find(long sequence) {
        return Optional.ofNullable(out.get(sequence));
    }

    void put(StoredMessage message, Place place) {
        Entry before = out.put(message.sequence(), new Entry(message, place));
        // In this order, so that its group is at no moment open.
        tally(message, place, 1);
        if (before != null) {
            tally(before.message(), before.place(), -1);
        }
    }

    /** Lets a message go. {@code now} says what a row that was read before this stands for. */
    void release(long sequence, Function<StoredMessage, Optional<StoredMessage>> now) {
        readings.forEach(reading -> reading.changes.put(sequence, now));
        Entry before = out.remove(sequence);
        if (before != null) {
            tally(before.message(), before.place(), -1);
        }
    }

    void gone(long sequence) {
        uncounted.remove(sequence);
        release(sequence, row -> Optional.empty());
    }

    void counting(StoredMessage message) {
        uncounted.put(message.sequence(), message.deliveryCount());
    }

    void counted(StoredMessage message) {
        if (uncounted.remove(message.sequence(), message.deliveryCount())) {
            readings.forEach(reading -> reading.changes.putIfAbsent(
                    message.sequence(), row -> Optional.of(row.withDeliveryCount(message.deliveryCount()))));
        }
    }

    boolean isAllCounted() {
        return uncounted.isEmpty();
    }

    boolean isEmpty() {
        return out.isEmpty() && readings.isEmpty() && uncounted.isEmpty();
    }

    /** From now on the messages do not count against the node's budget. */
    void end() {
        if (!ended) {
            ended = true;
            out.values().forEach(one -> charge(one.message(), one.place(), -1));
        }
    }

    private void tally(StoredMessage message, Place place, int change) {
        if (!ended) {
            charge(message, place, change);
        }
        counts.merge(place, change, Integer::sum);
        String group = message.envelope().groupKey();
        if (group != null) {
            groups.count(group, change * place.delivered, change * place.stalled);
        }
    }

    /** What consumers hold is the application's to bound. */
    private void charge(StoredMessage message, Place place, int change) {
        if (place == Place.BACKING_OFF) {
            budget.addBackingOff(change);
        } else if (place == Place.LEAVING) {
            budget.addLeaving((long) change * message.envelope().weight());
        }
    }
}
