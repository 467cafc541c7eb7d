package io.holdfast.simulation;

import java.util.ArrayList;
import java.util.List;

/** All that is known of one message. */
final class TrackedMessage {
    final String id;
    final Work sender;
    /** The last of its producer's messages to the same queue at the same priority that it must follow, or null. */
    final TrackedMessage predecessor;

    final List<Work> receivers = new ArrayList<>();
    int arrivals;
    int removals;
    boolean granted;
    /** Whether the database lost a commit that concerned it. */
    boolean excused;

    TrackedMessage(String id, Work sender, TrackedMessage predecessor) {
        this.id = id;
        this.sender = sender;
        this.predecessor = predecessor;
    }

    int receiversIn(Work.State state) {
        int count = 0;
        for (Work receiver : receivers) {
            count += receiver.state == state ? 1 : 0;
        }
        return count;
    }

    @Override
    public String toString() {
        return id;
    }
}
