package io.holdfast.simulation;

import static io.holdfast.simulation.Timeline.MILLI;
import static io.holdfast.simulation.Timeline.SECOND;

import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.StoredMessage;
import java.util.List;

/** Strikes nodes and the database at random while the storm lasts. FaultyWire strikes single calls. */
final class Faults {
    enum Fault {
        CRASH,
        CLEAN_STOP,
        FREEZE,
        CLOCK_JUMP,
        PARTITION,
        OUTAGE,
        SESSION_GONE,
        TAIL_LOST,
        HEAP_FULL,
        ROW_LOCKED,
        GRANT_LOCKED
    }

    private final World world;
    private final Timeline time;
    private final List<Fault> chosen;

    /** A gentle storm lets consumers on other nodes get into their stride between the faults. */
    private final long longestGap;

    /** Each run has its own mix, since a run with every fault seldom gets far with any. */
    Faults(World world) {
        this.world = world;
        this.time = world.time;
        this.longestGap = time.chance(0.3) ? 4 * SECOND : 1500 * MILLI;
        this.chosen = world.workload.faults().stream()
                .filter(fault -> fault == Fault.CLOCK_JUMP || time.chance(0.6))
                .toList();
    }

    void schedule() {
        time.after(time.below(time.chance(0.3) ? 50 * MILLI : longestGap), () -> {
            if (world.isStormy()) {
                strike(chosen.get(time.pick(chosen.size())), victim());
                schedule();
            }
        });
    }

    /** A lock that comes between a node's commit and the master's drain lets that node's later rows pass. */
    void committed(MemoryDatabase.Commit commit) {
        if (chosen.contains(Fault.GRANT_LOCKED) && world.isStormy() && commit.posted() != null) {
            commit.marked().stream()
                    .filter(row -> time.chance(row.state() == Grant.State.PREPARED ? 0.2 : 0.03))
                    .forEach(row -> lock(row.grant().id(), time.below(500 * MILLI)));
        }
    }

    private Node victim() {
        Node any = world.nodes.get(time.pick(world.nodes.size()));
        return time.chance(0.5) ? any : world.master().orElse(any);
    }

    private void strike(Fault fault, Node node) {
        if (node.isLeaving()) {
            return;
        }
        long nanos = time.below(time.chance(0.5) ? 300 * MILLI : 3 * SECOND);
        world.trace.add(node.name, fault.name(), nanos / MILLI);
        world.liveness.troubleFor(nanos);
        switch (fault) {
            case CRASH -> restart(node, nanos);
            case CLEAN_STOP -> node.stop(() -> restart(node, nanos));
            case FREEZE -> node.machine.freeze(nanos);
            case CLOCK_JUMP -> node.machine.setWallClock();
            case PARTITION -> node.wire.cut(nanos);
            case OUTAGE -> takeDatabaseDown(nanos);
            case SESSION_GONE -> endSession(node);
            case HEAP_FULL -> fillHeap(node, nanos);
            case ROW_LOCKED -> lockRow(nanos);
            case GRANT_LOCKED -> lockGrant(nanos);
            case TAIL_LOST -> {
                world.loseTail(1 + time.pick(12));
                takeDatabaseDown(time.chance(0.5) ? 0 : nanos);
            }
        }
    }

    /** A master that sleeps through the challenge, but not through its term, wakes deposed and sure that it leads. */
    private void endSession(Node node) {
        node.connection.dropSession();
        if (time.chance(0.5)) {
            long nanos = 900 * MILLI + time.below(400 * MILLI);
            world.liveness.troubleFor(nanos);
            node.machine.freeze(nanos);
        }
    }

    private void fillHeap(Node node, long nanos) {
        node.machine.heap.fill(nanos, () -> {
            world.errors++;
            world.trace.add(node.name, "error", world.errors);
            // The worker rests before its next step.
            world.liveness.troubleFor(2 * SECOND);
        });
    }

    private void lockRow(long nanos) {
        List<Long> sequences = world.database.tables().rows.values().stream()
                .filter(row -> !world.workload.mayRemain(row))
                .map(StoredMessage::sequence)
                .toList();
        if (!sequences.isEmpty()) {
            long sequence = sequences.get(time.pick(sequences.size()));
            world.database.lock(sequence);
            time.after(nanos, () -> world.database.unlock(sequence));
        }
    }

    private void lockGrant(long nanos) {
        List<Grant.Id> all = List.copyOf(world.database.tables().grants.keySet());
        List<Grant.Id> lending = all.stream()
                .filter(id -> world.database.tables().grants.get(id).grant().position() != null)
                .toList();
        List<Grant.Id> choice = lending.isEmpty() ? all : lending;
        if (!choice.isEmpty()) {
            lock(choice.get(time.pick(choice.size())), nanos);
        }
    }

    private void lock(Grant.Id grant, long nanos) {
        world.database.lock(grant);
        time.after(nanos, () -> world.database.unlock(grant));
    }

    private void takeDatabaseDown(long nanos) {
        world.databaseDownUntil = Math.max(world.databaseDownUntil, time.now() + nanos);
        world.database.sessions.clear();
    }

    private void restart(Node node, long nanos) {
        node.machine.kill();
        // After a loss of power the database does not see the session end.
        if (time.chance(0.7)) {
            node.connection.dropSession();
        }
        world.liveness.troubleFor(nanos);
        time.after(nanos, () -> {
            world.nodes.remove(node);
            world.start(node.name);
        });
    }
}
