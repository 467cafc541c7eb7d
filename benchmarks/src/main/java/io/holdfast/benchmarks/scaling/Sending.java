package io.holdfast.benchmarks.scaling;

import io.holdfast.jms.HoldfastQueue;
import jakarta.jms.Queue;
import java.util.List;

/** What the producers of one store do on the node that masters it. */
enum Sending {
    /** Each send commits by itself. */
    OWN_STORE(0),
    /** The same to the next store, and so through its inbox if another node has that. */
    NEXT_STORE(1),
    /** A transaction sends to both. */
    BOTH_STORES(0, 1);

    @SuppressWarnings("ImmutableEnumChecker") // The list cannot be changed.
    private final List<Integer> offsets;

    Sending(Integer... offsets) {
        this.offsets = List.of(offsets);
    }

    /** Each queue has the name of its store. */
    List<Queue> queuesFrom(int store, int stores) {
        return offsets.stream()
                .<Queue>map(offset -> new HoldfastQueue("s" + (store + offset) % stores))
                .toList();
    }

    int messagesPerCommit() {
        return offsets.size();
    }
}
