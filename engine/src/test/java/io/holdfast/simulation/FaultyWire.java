package io.holdfast.simulation;

import static io.holdfast.simulation.Timeline.MILLI;
import static io.holdfast.simulation.Timeline.SECOND;

import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import java.util.List;
import java.util.function.Supplier;

/** Fails calls, loses replies, and stalls a call while the rest of the world goes on. */
final class FaultyWire implements Wire {
    private static final int MAX_NESTED_STALLS = 3;

    /** A node that freezes past its term, with grants that it has just read, delivers what others have by then. */
    private static final double LATE_GRANT_RATE = 0.004;

    private final World world;
    private final Timeline time;
    private final String node;
    private final Machine machine;
    private long cutUntil;

    FaultyWire(World world, String node, Machine machine) {
        this.world = world;
        this.time = world.time;
        this.node = node;
        this.machine = machine;
    }

    void cut(long nanos) {
        cutUntil = Math.max(cutUntil, time.now() + nanos);
    }

    @Override
    public <T> T call(String name, boolean commits, Supplier<T> call) {
        time.allocate();
        maybeStall(name);
        if (machine.isDead() || time.now() < Math.max(cutUntil, world.databaseDownUntil)) {
            throw new StoreException(Kind.UNAVAILABLE, "The database cannot be reached");
        }
        if (commits && strikes(world.lostReplyRate)) {
            throw loseReply("commit lost", name);
        }
        T answer = traceRefusals(name, call);
        world.trace.add(node, "call", name);
        if (name.equals("roster")) {
            world.suspects.listedBy(node);
        }
        world.workload.answered(name, answer);
        if (name.equals("grants") && !answer.equals(List.of()) && strikes(LATE_GRANT_RATE)) {
            stall(name, 2 * SECOND + time.below(SECOND), true);
        }
        maybeStall(name);
        time.allocate();
        if (commits && strikes(world.lostReplyRate)) {
            throw loseReply("reply lost", name);
        }
        return answer;
    }

    private <T> T traceRefusals(String name, Supplier<T> call) {
        try {
            return call.get();
        } catch (StoreException e) {
            if (e.isRowLocked()) {
                world.trace.add(node, world.isStormy() ? "lock met in the storm" : "lock met in the calm", name);
            } else if (e.kind() == Kind.CONFLICT && name.equals("post")) {
                world.trace.add(node, "commit refused", e.getMessage());
            }
            throw e;
        }
    }

    private StoreException loseReply(String what, String call) {
        world.trace.add(node, what, call);
        long outage = time.chance(0.15) ? time.below(3 * SECOND) : 0;
        cut(outage);
        world.liveness.troubleFor(outage);
        return new StoreException(Kind.OUTCOME_UNKNOWN, "The link broke during the commit");
    }

    private void maybeStall(String call) {
        if (strikes(world.stallRate)) {
            stall(call, time.below(time.chance(0.03) ? 3 * SECOND : 30 * MILLI), time.chance(0.5));
        }
    }

    private void stall(String call, long nanos, boolean wholeMachine) {
        if (world.stalls == MAX_NESTED_STALLS || machine.isDead()) {
            return;
        }
        world.trace.add(node, wholeMachine ? "freeze in call" : "stall in call", call);
        if (wholeMachine) {
            machine.freeze(nanos);
        }
        world.stalls++;
        try {
            for (long until = time.now() + nanos; time.now() < until; until = machine.frozenUntil()) {
                world.liveness.troubleFor(until - time.now());
                time.runUntil(until);
            }
        } finally {
            world.stalls--;
        }
    }

    private boolean strikes(double rate) {
        return world.isStormy() && time.chance(rate);
    }
}
