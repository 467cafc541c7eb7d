package io.holdfast.simulation;

import static io.holdfast.simulation.Timeline.MILLI;
import static io.holdfast.simulation.Timeline.SECOND;
import static io.holdfast.simulation.Violations.Promise.IT_COMES_BACK;

import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.MultiStoreTransaction;
import io.holdfast.simulation.MemoryDatabase.Defect;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;

/** One seed's run on several stores: faults under load, then calm, in which all must settle. */
final class RoutedWorld {
    static final List<String> STORES = List.of("a", "b", "c", "d");
    static final long TERM = 1500 * MILLI;
    private static final long STORM = 6 * SECOND;

    final Violations verdict = new Violations();
    final Timeline time;
    final Trace trace;
    final Transfers transfers = new Transfers(verdict);
    final Map<String, MemoryDatabase> databases = new TreeMap<>();
    private final Map<String, GrantPromises> grants = new TreeMap<>();
    final Map<String, Long> downUntil = new HashMap<>();
    final List<RoutedNode> nodes = new ArrayList<>();

    final boolean spread;
    private final boolean hasClientOnlyNode;
    final double lostReplyRate;
    final double stallRate;
    private final double crashRate;

    /** The node whose call the database is carrying out. */
    RoutedNode caller;

    int stalls;

    RoutedWorld(long seed) {
        time = new Timeline(seed, () -> {
            if (stalls == 0) {
                verdict.throwIfBroken();
            }
        });
        trace = new Trace(time);
        spread = time.chance(0.5);
        hasClientOnlyNode = time.chance(0.4);
        lostReplyRate = time.pick(3) * 0.01;
        stallRate = time.pick(3) * 0.01;
        crashRate = time.pick(3) * 0.01;
        for (String store : STORES) {
            GrantPromises promises = new GrantPromises(verdict, trace);
            grants.put(store, promises);
            databases.put(
                    store, new MemoryDatabase(() -> 1_700_000_000_000L + time.now() / MILLI, Defect.NONE, commit -> {
                        promises.committed(commit);
                        committed(commit);
                    }));
        }
    }

    /** Two nodes are always left that can. */
    boolean canBeMaster(String name) {
        return !(hasClientOnlyNode && name.equals("n3"));
    }

    boolean isStormy() {
        return time.now() < STORM;
    }

    private void committed(MemoryDatabase.Commit commit) {
        Set<String> steps = new TreeSet<>();
        if (commit.batch() != null) {
            Change change = commit.batch().change();
            transfers.written(change);
            change.branches().prepares().forEach(branch -> note(steps, "prepare", branch));
            change.branches()
                    .settlements()
                    .forEach(one -> note(steps, one.committed() ? "commit" : "end", one.branch()));
        } else if (commit.posted() != null) {
            commit.posted().prepares().forEach(branch -> note(steps, "prepare", branch));
            for (InboxEntry entry : commit.posted().entries()) {
                if (entry instanceof InboxEntry.Decision decision) {
                    note(steps, decision.committed() ? "commit" : "end", decision.branch());
                }
            }
        }
        if (!steps.isEmpty() && isStormy() && time.chance(crashRate)) {
            steps.forEach(step -> trace.add(caller.name, "crash after " + step, ""));
            crash(caller);
        }
    }

    private static void note(Set<String> steps, String what, Branch branch) {
        if (branch.multiStore() != null) {
            steps.add(what + " "
                    + MultiStoreTransaction.Step.of(branch.id()).map(Enum::name).orElse("XID"));
        }
    }

    private void crash(RoutedNode node) {
        if (nodes.remove(node)) {
            node.kill(time.chance(0.7));
            time.after(time.below(2 * SECOND), () -> start(node.name));
        }
    }

    private void start(String name) {
        nodes.add(new RoutedNode(this, name));
    }

    private void strike() {
        time.after(time.below(2 * SECOND), () -> {
            if (!isStormy() || nodes.isEmpty()) {
                return;
            }
            RoutedNode node = nodes.get(time.pick(nodes.size()));
            long nanos = time.below(3 * SECOND);
            switch (time.pick(3)) {
                case 0 -> crash(node);
                case 1 -> node.machine.freeze(nanos);
                default -> downUntil.put(STORES.get(time.pick(STORES.size())), time.now() + nanos);
            }
            strike();
        });
    }

    void run() {
        int count = 2 + time.pick(2);
        List.of("n1", "n2", "n3").subList(0, count).forEach(this::start);
        strike();
        time.runUntil(STORM + 3 * SECOND);
        await(() -> nodes.size() == count && stalls == 0 && isSettled(), "the stores did not settle");
        transfers.checkAtEnd();
        await(() -> grantsLeft().isEmpty(), "grants were left");
        await(this::isBalanced, "the leases are not where they belong");
        List<Long> epochs = epochs();
        time.runUntil(time.now() + 3 * TERM);
        verdict.require(epochs.equals(epochs()), IT_COMES_BACK, "a lease moved for no reason", holders());
        verdict.throwIfBroken();
    }

    private boolean isSettled() {
        return databases.values().stream()
                .map(MemoryDatabase::tables)
                .allMatch(tables -> tables.branches.isEmpty()
                        && tables.inbox.isEmpty()
                        && tables.rows.values().stream()
                                .noneMatch(row -> row.destination().name().endsWith(".in")));
    }

    private List<String> grantsLeft() {
        return STORES.stream()
                .flatMap(store -> grants.get(store)
                        .leftOver(
                                databases.get(store).tables(),
                                instance -> nodes.stream().anyMatch(node -> node.is(instance))))
                .toList();
    }

    private List<Long> epochs() {
        return databases.values().stream()
                .map(database -> database.tables().fence.epoch())
                .toList();
    }

    private List<Long> holders() {
        return nodes.stream()
                .filter(node -> canBeMaster(node.name))
                .map(RoutedNode::leases)
                .sorted()
                .toList();
    }

    private boolean isBalanced() {
        List<Long> counts = holders();
        long most = counts.get(counts.size() - 1);
        // A frozen node may still count a lease that it has lost, and so make up for one that is free.
        return databases.values().stream().allMatch(database -> database.tables().holder != null)
                && counts.stream().mapToLong(Long::longValue).sum() == STORES.size()
                && (spread ? most - counts.get(0) <= 1 : most == STORES.size());
    }

    private void await(BooleanSupplier condition, String otherwise) {
        long deadline = time.now() + 60 * SECOND;
        while (!condition.getAsBoolean()) {
            if (time.now() >= deadline) {
                verdict.require(false, IT_COMES_BACK, otherwise, List.of(holders(), grantsLeft()));
            }
            verdict.throwIfBroken();
            time.runUntil(time.now() + 100 * MILLI);
        }
    }
}
