package io.holdfast.simulation;

import java.util.ArrayList;
import java.util.List;

/** Sends non-persistent messages from every node, when nothing is wrong. Only the end of the epoch may lose them. */
final class NonPersistentTrial {
    private static final int FROM_EACH_NODE = 3;

    private final DispatchWorkload workload;
    private final World world;

    NonPersistentTrial(DispatchWorkload workload) {
        this.workload = workload;
        this.world = workload.world;
    }

    void run() {
        long epoch = world.database.tables().fence.epoch();
        List<SentMessage> sent = new ArrayList<>();
        for (Node node : world.nodes) {
            for (int i = 0; i < FROM_EACH_NODE; i++) {
                sent.add(new DispatchProducer(workload, node).sendPlain(DispatchWorkload.FLEETING));
            }
        }
        world.await(
                () -> world.database.tables().fence.epoch() != epoch
                        || sent.stream().allMatch(NonPersistentTrial::isConsumed),
                "a non-persistent message was lost");
    }

    private static boolean isConsumed(SentMessage message) {
        return message.copies().values().stream().anyMatch(copy -> copy.consumptions() > 0);
    }
}
