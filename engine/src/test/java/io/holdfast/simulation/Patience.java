package io.holdfast.simulation;

import static io.holdfast.simulation.Timeline.MILLI;
import static io.holdfast.simulation.Timeline.SECOND;

import io.holdfast.internal.node.NodeInternals;
import io.holdfast.internal.node.ReceiveRequest;

/** How long a consumer rests, waits for a message, and works on it. */
final class Patience {
    private final World world;
    private final Timeline time;

    /** A fast consumer has many messages prefetched. */
    private final boolean fast;

    Patience(World world) {
        this.world = world;
        this.time = world.time;
        this.fast = time.chance(0.4);
    }

    /** Says whether the node's consumers should begin no transaction for now. */
    boolean abstains(Node node) {
        return world.masterRests && world.isStormy() && node.broker.master().isPresent();
    }

    long rest() {
        return time.below(time.chance(fast ? 0.03 : 0.1) ? 600 * MILLI : fast ? MILLI : 40 * MILLI);
    }

    /** Now and then the work outlasts a takeover. */
    long work() {
        return time.below(world.isStormy() && time.chance(fast ? 0.01 : 0.05) ? 3 * SECOND : fast ? MILLI : 20 * MILLI);
    }

    /** Lets some of the storm's requests time out, and cancels some. */
    void limit(Node node, ReceiveRequest request) {
        if (world.isStormy() && time.chance(fast ? 0.1 : 0.5)) {
            Runnable end = time.chance(0.8) ? () -> NodeInternals.timeOut(request) : request::cancel;
            node.machine.after(time.below(400 * MILLI), () -> {
                if (!request.hasEnded()) {
                    end.run();
                }
            });
        }
    }
}
