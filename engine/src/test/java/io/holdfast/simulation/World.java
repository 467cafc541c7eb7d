package io.holdfast.simulation;

import static io.holdfast.simulation.Timeline.MILLI;
import static io.holdfast.simulation.Timeline.SECOND;
import static io.holdfast.simulation.Violations.Promise.IT_COMES_BACK;
import static io.holdfast.simulation.Violations.Promise.ONE_MASTER;

import io.holdfast.internal.store.Holder;
import io.holdfast.simulation.MemoryDatabase.Commit;
import io.holdfast.simulation.MemoryDatabase.Defect;
import io.holdfast.simulation.Work.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** One seed's run: a storm of faults under load, then calm, in which everything must drain. */
final class World {
    private static final long STORM = 8 * SECOND;
    // A message may rest for 16 s before its next delivery.
    private static final long LONGEST_DRAIN = 60 * SECOND;

    final Violations verdict = new Violations();
    final Ledger ledger = new Ledger();

    final Liveness liveness = new Liveness(this);
    final Suspects suspects = new Suspects(this);
    final List<Node> nodes = new ArrayList<>();
    final Timeline time;
    final Trace trace;
    final MemoryDatabase database;
    final GrantPromises grants;
    final double lostReplyRate;
    final double stallRate;
    final int callTimeoutMillis;
    final Workload workload;
    private final Faults faults;
    private final boolean hasClientOnlyNode;

    /** Whether the master leaves the storm's messages to the others, so that most go through grants. */
    final boolean masterRests;

    long databaseDownUntil;
    int stalls;
    boolean hasLostCommits;
    private Tables undrained;
    /** Counts the Errors that full heaps have thrown. */
    int errors;

    World(Scenario scenario, long seed, Defect defect) {
        time = new Timeline(seed, this::afterStep);
        trace = new Trace(time);
        database = new MemoryDatabase(() -> 1_700_000_000_000L + time.now() / MILLI, defect, this::committed);
        grants = new GrantPromises(verdict, trace);
        hasClientOnlyNode = time.chance(0.4);
        masterRests = time.chance(0.5);
        lostReplyRate = time.pick(3) * 0.01;
        stallRate = time.pick(3) * 0.02;
        callTimeoutMillis = time.chance(0.5) ? 500 : 2500;
        workload = scenario.workloadIn(this);
        faults = new Faults(this);
    }

    void run() {
        List.of("a", "b", "c").subList(0, 2 + time.pick(2)).forEach(this::start);
        faults.schedule();
        time.runUntil(STORM);
        await(liveness::hasRecovered, "the nodes did not come back");
        // A master that only renews cannot tell that the database has lost its tail. Its next write can.
        probe();
        liveness.troubleFor(0);
        workload.inCalm();
        awaitDrained();
        workload.atEnd();
        verdict.throwIfBroken();
    }

    void start(String name) {
        Node node = new Node(this, name);
        nodes.add(node);
        node.manager.scheduleRecovery();
        workload.startClients(node);
    }

    /** Two nodes are always left that can. */
    boolean canBeMaster(String name) {
        return !(hasClientOnlyNode && name.equals("c"));
    }

    boolean isStormy() {
        return time.now() < STORM;
    }

    Optional<Node> master() {
        return nodes.stream().filter(Node::isMaster).findFirst();
    }

    Node node(String name) {
        return nodes.stream().filter(node -> node.name.equals(name)).findFirst().orElseThrow();
    }

    private void committed(Commit commit) {
        Holder holder = commit.after().holder;
        verdict.require(
                holder == null || canBeMaster(holder.nodeName()),
                ONE_MASTER,
                "a node took a lease that it must not",
                holder);
        suspects.committed(commit);
        faults.committed(commit);
        grants.committed(commit);
        workload.committed(commit);
    }

    void loseTail(int commits) {
        for (Commit commit : database.loseTail(commits)) {
            ledger.lost(commit);
            grants.lost(commit);
        }
        hasLostCommits = true;
    }

    private void probe() {
        liveness.troubleFor(0);
        List<Work> probes = nodes.stream().map(workload::probe).toList();
        await(() -> probes.stream().noneMatch(work -> work.state == State.COMMITTING), "a send did not return");
        probes.forEach(work ->
                verdict.require(work.state == State.COMMITTED, IT_COMES_BACK, "a send failed in the calm", work));
    }

    void awaitDrained() {
        await(this::isDrained, "the store did not drain");
    }

    private boolean isDrained() {
        // Most steps commit nothing.
        if (!database.tables().equals(undrained) && leftOver().findAny().isEmpty()) {
            return true;
        }
        undrained = database.tables();
        return false;
    }

    private Stream<String> leftOver() {
        Tables tables = database.tables();
        return Stream.of(
                        tables.rows.values().stream()
                                .filter(row -> !workload.mayRemain(row))
                                .map(row -> row.envelope().messageId()
                                        + (row.held() ? " held in " : " in ")
                                        + row.destination()),
                        tables.inbox.stream().map(row -> "inbox row " + row.number() + " of " + row.writer()),
                        tables.branches.keySet().stream().map(id -> "branch " + ledger.branches.get(id)),
                        grants.leftOver(
                                tables,
                                instance -> nodes.stream()
                                        .anyMatch(node -> node.instance().equals(instance))))
                .flatMap(lines -> lines);
    }

    /** Returns right after the step that has made the condition true. */
    void await(BooleanSupplier condition, String otherwise) {
        long deadline = time.now() + LONGEST_DRAIN;
        while (!condition.getAsBoolean()) {
            if (time.now() >= deadline) {
                verdict.require(
                        false, IT_COMES_BACK, otherwise, leftOver().limit(10).toList());
            }
            verdict.throwIfBroken();
            time.step();
        }
    }

    private void afterStep() {
        workload.afterStep();
        if (stalls > 0 || nodes.stream().anyMatch(Node::isLeaving)) {
            liveness.troubleFor(0);
        }
        liveness.afterStep();
        // Inside a stalled call, the code under test would catch the error.
        if (stalls == 0) {
            verdict.throwIfBroken();
        }
    }
}
