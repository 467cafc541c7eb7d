package io.holdfast.simulation;

import static io.holdfast.simulation.Timeline.MILLI;
import static io.holdfast.simulation.Timeline.SECOND;
import static io.holdfast.simulation.Violations.Promise.IN_DOUBT_IS_HELD;

import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoreException.Kind;
import io.holdfast.internal.xa.Transaction;
import io.holdfast.simulation.Work.State;
import java.util.Iterator;
import java.util.List;

/** Two-phase commit with presumed abort. The Ledger stands for its log, and so outlives a crash. */
final class TransactionManager {
    private final World world;
    private final Timeline time;
    private final Ledger ledger;
    private final Node node;

    TransactionManager(World world, Node node) {
        this.world = world;
        this.time = world.time;
        this.ledger = world.ledger;
        this.node = node;
    }

    void complete(Work work, Transaction transaction, Runnable next) {
        if (transaction.isEmpty() || wantsRollback()) {
            rollBack(work, transaction);
            next.run();
        } else if (time.chance(0.6)) {
            commitOnePhase(work, transaction, next);
        } else if (work.sent.isEmpty() && transaction.hasReceived() && world.isStormy() && time.chance(0.25)) {
            commitBehind(work, transaction, next);
        } else {
            commitTwoPhase(work, transaction, () -> {
                work.left = true;
                next.run();
            });
        }
    }

    void rollBack(Work work, Transaction transaction) {
        move(work, State.ROLLED_BACK);
        transaction.rollback();
    }

    void commitOnePhase(Work work, Transaction transaction, Runnable next) {
        move(work, State.COMMITTING);
        node.machine.when(transaction.commit(), (done, failure) -> {
            if (failure == null) {
                move(work, State.COMMITTED);
            } else if (StoreException.of(failure).kind() != Kind.OUTCOME_UNKNOWN) {
                move(work, State.ROLLED_BACK);
            }
            next.run();
        });
    }

    /** Lets the consumer go on once the Branch is prepared, as it does when the second phase is left to recovery. */
    private void commitBehind(Work work, Transaction transaction, Runnable next) {
        Runnable leave = () -> work.left = true;
        prepare(
                work,
                transaction,
                () -> {
                    leave.run();
                    next.run();
                },
                () -> {
                    decideLater(work, leave);
                    next.run();
                });
    }

    private void commitTwoPhase(Work work, Transaction transaction, Runnable next) {
        prepare(work, transaction, next, () -> decideLater(work, next));
    }

    private void decideLater(Work work, Runnable next) {
        node.machine.after(time.below(time.chance(0.1) ? SECOND : 10 * MILLI), () -> {
            move(work, wantsRollback() ? State.ROLLED_BACK : State.COMMITTING);
            settle(work, next);
        });
    }

    /** Goes on, on the other node, only if the Branch was prepared. That node may die, so recovery may step in. */
    void prepareAndCommitOn(Node other, Work work, Transaction transaction, Runnable next) {
        prepare(work, transaction, () -> work.left = true, () -> {
            move(work, State.COMMITTING);
            work.left = true;
            other.machine.after(0, () -> {
                if (other.isOpen()) {
                    other.manager.settle(work, next);
                }
            });
        });
    }

    private void prepare(Work work, Transaction transaction, Runnable ifFailed, Runnable ifPrepared) {
        ledger.branches.put(work.branchId(), work);
        work.preparing = true;
        node.machine.when(transaction.prepare(work.branchId()), (done, failure) -> {
            if (failure != null) {
                move(work, State.ROLLED_BACK);
                ifFailed.run();
                return;
            }
            ledger.prepared(work);
            world.trace.add(node.name, "prepared", work);
            ifPrepared.run();
        });
    }

    private void settle(Work work, Runnable next) {
        boolean commit = work.mayCommit();
        node.machine.when(node.broker.branches().settle(work.branchId(), commit), (outcome, failure) -> {
            if (failure == null && commit) {
                move(work, State.COMMITTED);
            }
            next.run();
        });
    }

    void scheduleRecovery() {
        node.machine.after(time.below(SECOND), () -> {
            if (node.isOpen()) {
                recover();
            } else {
                scheduleRecovery();
            }
        });
    }

    private void recover() {
        List<Branch> before = List.copyOf(world.database.tables().branches.values());
        node.machine.when(
                node.broker
                        .branches()
                        .recover(id -> ledger.branches.get(id).node.name.equals(node.name)),
                (listed, failure) -> {
                    if (failure != null) {
                        scheduleRecovery();
                        return;
                    }
                    for (Branch branch : before) {
                        BranchId id = branch.id();
                        Work work = ledger.branches.get(id);
                        world.verdict.require(
                                listed.contains(id)
                                        || work.excused
                                        || !branch.equals(
                                                world.database.tables().branches.get(id)),
                                IN_DOUBT_IS_HELD,
                                "recovery was not shown a branch",
                                work);
                    }
                    settleEach(listed.stream()
                            .map(ledger.branches::get)
                            .filter(this::shouldRecover)
                            .iterator());
                });
    }

    /** Now and then it settles another node's Branch too, as that node's log says, and so races that node. */
    private boolean shouldRecover(Work work) {
        return (work.left || work.node.machine.isDead()) && (work.node.name.equals(node.name) || time.chance(0.3));
    }

    private void settleEach(Iterator<Work> works) {
        if (!works.hasNext()) {
            scheduleRecovery();
            return;
        }
        Work work = works.next();
        world.trace.add(node.name, "recovery", work);
        work.recovered = true;
        if (work.state == State.OPEN) {
            move(work, State.ROLLED_BACK);
        }
        settle(work, () -> settleEach(works));
    }

    private boolean wantsRollback() {
        return world.isStormy() && time.chance(0.1);
    }

    private void move(Work work, State state) {
        world.trace.add(node.name, state.name(), List.of(work, List.copyOf(work.sent), List.copyOf(work.received)));
        ledger.move(work, state);
    }
}
