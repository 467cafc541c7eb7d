package io.holdfast.simulation;

import static io.holdfast.simulation.Timeline.SECOND;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.simulation.Faults.Fault;
import io.holdfast.simulation.MemoryDatabase.Commit;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Plain messages on two queues, now and then with a backlog, on a database that may lose its last commits. */
final class QueueWorkload implements Workload {
    private static final int BACKLOG = 1200;
    private static final int BURST = 30;

    final Promises promises;
    final int consumersPerQueue;

    /** Whether each queue has one consumer at a time in the whole cluster, which must then get its messages in order. */
    final boolean takesTurns;

    final boolean standbyConsumes;
    final Hands hands;
    final long consumersStartAt;
    private final World world;
    private int backlog;
    private int bursts = 2;

    QueueWorkload(World world) {
        this.world = world;
        promises = new Promises(world.ledger, world.verdict);
        consumersPerQueue = world.time.chance(0.7) ? 1 : 2;
        standbyConsumes = world.time.chance(0.9);
        takesTurns = consumersPerQueue == 1 && (!standbyConsumes || world.time.chance(0.6));
        hands = new Hands(world, Violations.Promise.EXCLUSIVE);
        backlog = world.time.chance(0.03) ? BACKLOG : 0;
        // Late, so that a backlog has to be paged from the Store.
        consumersStartAt = backlog > 0 ? 2 * SECOND : 0;
    }

    /** Returns how many messages a producer should add to its transaction: a backlog in a few runs, and now and then a burst. */
    int takeBacklog() {
        if (backlog == 0 && bursts > 0 && world.time.chance(0.03)) {
            bursts--;
            return BURST;
        }
        int taken = backlog;
        backlog = 0;
        return taken;
    }

    /** A message whose row is locked may be passed, which the check of the order does not allow for. */
    @Override
    public List<Fault> faults() {
        return Stream.of(Fault.values())
                .filter(fault -> fault != Fault.ROW_LOCKED && fault != Fault.GRANT_LOCKED)
                .toList();
    }

    @Override
    public Map<String, String> settings() {
        return Map.of("maxDeliveries", "1000000", "standbyConsumes", Boolean.toString(standbyConsumes));
    }

    @Override
    public long largestSkewMillis() {
        return Machine.HOUR_MILLIS;
    }

    @Override
    public void startClients(Node node) {
        new Client(world, this, node).produce();
        new Client(world, this, node).produce();
        for (DestinationName queue : Client.QUEUES) {
            for (int i = 0; i < consumersPerQueue; i++) {
                new Client(world, this, node).consume(queue);
            }
        }
    }

    @Override
    public void committed(Commit commit) {
        promises.committed(commit);
        world.ledger.committed(commit);
    }

    @Override
    public void answered(String call, Object answer) {
        promises.answered(call, answer, world.database.tables());
    }

    @Override
    public void afterStep() {
        promises.afterStep(world.database.tables());
    }

    @Override
    public Work probe(Node node) {
        return new Client(world, this, node).probe();
    }

    @Override
    public void atEnd() {
        promises.atEnd();
    }
}
