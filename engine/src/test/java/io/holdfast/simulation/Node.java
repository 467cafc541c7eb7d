package io.holdfast.simulation;

import static io.holdfast.simulation.Timeline.MILLI;
import static io.holdfast.simulation.Timeline.SECOND;

import io.holdfast.internal.lease.Role;
import io.holdfast.internal.master.Maintenance;
import io.holdfast.internal.memory.TransactionBudget;
import io.holdfast.internal.node.Broker;
import io.holdfast.internal.node.NodeInternals;
import io.holdfast.internal.node.SingleStore;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.store.Lease;
import io.holdfast.internal.xa.Transaction;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** One run of a node: the real Broker on a Machine, and its clients. */
final class Node {
    static final int LEASE_MILLIS = 1500;
    private static final long STOP_STEP = SECOND;

    final String name;
    final Machine machine;
    final FaultyWire wire;
    final Connection connection;
    final SingleStore brokers;
    final Broker broker;
    final TransactionManager manager;
    private final World world;
    private final MemoryStore store;
    private boolean stopping;

    Node(World world, String name) {
        this.world = world;
        this.name = name;
        this.machine = new Machine(world.time, world.verdict, world.workload.largestSkewMillis());
        this.wire = new FaultyWire(world, name, machine);
        this.connection = new Connection(world.database, wire);

        Map<String, String> settings = new HashMap<>(world.workload.settings());
        settings.put("storeUrl", "memory:simulation");
        settings.put("nodeName", name);
        settings.put("leaseMillis", Integer.toString(LEASE_MILLIS));
        settings.put("callTimeoutMillis", Integer.toString(world.callTimeoutMillis));
        settings.put("canBeMaster", Boolean.toString(world.canBeMaster(name)));
        this.store = new MemoryStore(connection, Settings.of(settings));
        this.brokers = SingleStore.start(store, Settings.of(settings), machine, Maintenance.FULL);
        this.broker = brokers.broker();
        this.manager = new TransactionManager(world, this);
    }

    String instance() {
        return NodeInternals.instanceOf(broker);
    }

    Transaction newTransaction() {
        return new Transaction(brokers, new TransactionBudget(Long.MAX_VALUE));
    }

    /** Returns the lease of its present LocalMaster, which the database may have given to another node since. */
    Optional<Lease> lease() {
        return broker.master().map(master -> store.leaseRow().lastClaimed());
    }

    boolean isMaster() {
        return !machine.isDead()
                && lease().filter(world.database.tables()::isHeldUnder).isPresent();
    }

    /** Says whether it has lost the lease, and does not know yet. */
    boolean isDeposed() {
        return broker.master().isPresent() && !isMaster();
    }

    /** As in the blocking API, work begins only once the Store is open. */
    boolean isOpen() {
        Role role = broker.status().role();
        return !stopping && (role == Role.MASTER || role == Role.STANDBY);
    }

    boolean isLeaving() {
        return stopping || machine.isDead();
    }

    /** Takes the steps of a real node's stop, each for a bounded time. */
    void stop(Runnable stopped) {
        stopping = true;

        Runnable end = () -> within(broker.stopWork(), () -> within(broker.stopLease(), stopped));
        Duration grace = Duration.ofNanos(world.time.below(100 * MILLI));
        machine.after(0, () -> within(broker.windDown(grace), end));
    }

    private void within(CompletableFuture<Void> step, Runnable next) {
        CompletableFuture<Void> bounded = step.copy();
        machine.after(STOP_STEP, () -> bounded.complete(null));
        machine.when(bounded, (done, failure) -> next.run());
    }
}
