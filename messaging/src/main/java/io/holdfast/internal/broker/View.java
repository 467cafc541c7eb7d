package io.holdfast.internal.broker;

import io.holdfast.internal.selector.Selector;
import io.holdfast.internal.store.StoredMessage;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The bounded part of a queue that is in memory for one selector. Consumers share it, until it fills up with groups
 * that are not theirs: such a consumer gets a View of its own, which passes over those groups.
 */
final class View {
    /** The owner is null for a View that is shared. */
    record Key(Selector selector, @Nullable Receiver owner) {}

    private final Key key;
    private final Groups groups;
    private final List<Lane> lanes;

    boolean reading;
    boolean used = true;

    View(Key key, Groups groups, List<Extent> extents, AtomicLong bytesOfAllLanes) {
        this.key = key;
        this.groups = groups;
        this.lanes = extents.stream()
                .map(extent -> new Lane(extent, bytesOfAllLanes))
                .toList();
    }

    Lane lane(int priority) {
        return lanes.get(priority);
    }

    /** For a message that the lane's cursor has passed. */
    void offer(StoredMessage message, Candidate candidate) {
        if (candidate.matches(key.selector())) {
            Lane lane = lane(message.envelope().priority());
            if (key.owner() == null || groups.admits(message.envelope().groupKey(), key.owner())) {
                lane.put(message);
            } else {
                lane.skip(message);
            }
        }
    }

    /** Returns the first message in memory that the consumer may have. */
    @Nullable
    StoredMessage first(Lane lane, Receiver receiver) {
        for (StoredMessage message : lane.ready()) {
            if (groups.admits(message.envelope().groupKey(), receiver)) {
                return message;
            }
        }
        if (key.owner() != null) {
            List.copyOf(lane.ready()).forEach(lane::skip);
        }
        return null;
    }

    void opened(String group) {
        if (key.owner() != null && groups.admits(group, key.owner())) {
            lanes.forEach(lane -> lane.revisit(group));
        }
    }

    boolean hasUnread() {
        return lanes.stream().anyMatch(Lane::hasUnread);
    }

    /** Gives its memory back. */
    void discard() {
        lanes.forEach(lane -> lane.rewindTo(0));
    }
}
