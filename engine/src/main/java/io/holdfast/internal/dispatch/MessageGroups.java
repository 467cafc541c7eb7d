package io.holdfast.internal.dispatch;

import static java.util.Objects.requireNonNullElseGet;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Which consumer has each of a queue's groups. A group stays with the consumer that began it until that consumer has
 * closed and its messages are settled. The queue's lock guards this class.
 */
final class MessageGroups {
    /** Past this many, the group that has been idle the longest is let go. */
    static final int MAX_REMEMBERED = 10_000;

    private static final class Group {
        @Nullable
        QueueConsumer owner;

        int delivered;

        /** The group's messages that are backing off or in doubt, which no later message may pass. */
        int stalled;

        boolean isIdle() {
            return delivered == 0 && stalled == 0;
        }
    }

    private final Map<String, Group> groups = new LinkedHashMap<>();
    private final Consumer<String> opened;

    /** {@code opened} hears of each group that may admit a consumer which it did not before. */
    MessageGroups(Consumer<String> opened) {
        this.opened = opened;
    }

    boolean admits(@Nullable String key, @Nullable QueueConsumer consumer) {
        Group group = key == null ? null : groups.get(key);
        return group == null || (group.stalled == 0 && (group.owner == null || group.owner.equals(consumer)));
    }

    boolean hasAnyOut(@Nullable String key) {
        Group group = key == null ? null : groups.get(key);
        return group != null && !group.isIdle();
    }

    boolean isEmpty() {
        return groups.isEmpty();
    }

    void assign(String key, QueueConsumer consumer) {
        Group group = requireNonNullElseGet(groups.remove(key), Group::new);
        group.owner = consumer;
        if (groups.size() >= MAX_REMEMBERED) {
            groups.entrySet().stream()
                    .filter(entry -> entry.getValue().isIdle())
                    .findFirst()
                    .map(Map.Entry::getKey)
                    .ifPresent(this::forget);
        }
        groups.put(key, group);
    }

    /** Adds to the counts of a group's messages. */
    void count(String key, int delivered, int stalled) {
        Group group = groups.computeIfAbsent(key, unused -> new Group());
        group.delivered += delivered;
        group.stalled += stalled;
        if (group.isIdle() && (group.owner == null || group.owner.isClosed())) {
            forget(key);
        } else if (stalled < 0 && group.stalled == 0) {
            opened.accept(key);
        }
    }

    void closed(QueueConsumer consumer) {
        groups.entrySet().stream()
                .filter(entry -> consumer.equals(entry.getValue().owner)
                        && entry.getValue().isIdle())
                .map(Map.Entry::getKey)
                .toList()
                .forEach(this::forget);
    }

    private void forget(String key) {
        groups.remove(key);
        opened.accept(key);
    }
}
