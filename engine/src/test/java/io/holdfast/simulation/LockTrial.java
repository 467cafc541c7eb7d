package io.holdfast.simulation;

import static io.holdfast.simulation.Timeline.MILLI;
import static io.holdfast.simulation.Timeline.SECOND;
import static io.holdfast.simulation.Violations.Promise.ONE_ROW_STUCK;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.xa.Transaction;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Has another session lock a row that a commit needs, when nothing else is wrong. Every node's sends to another queue
 * must then still get there.
 */
final class LockTrial {
    private static final DestinationName QUEUE = DestinationName.queue("locked");
    private static final long LONGEST_SEND = SECOND;

    private final DispatchWorkload workload;
    private final World world;
    private final Timeline time;

    LockTrial(DispatchWorkload workload) {
        this.workload = workload;
        this.world = workload.world;
        this.time = world.time;
    }

    void run() {
        Node master = world.master().orElseThrow();
        Node node = time.chance(0.5) ? master : otherThan(master);
        new DispatchProducer(workload, master).sendPlain(QUEUE);
        DispatchConsumer consumer = DispatchConsumer.ofQueue(workload, node, QUEUE, Filter.ALL);
        Work work = world.ledger.begin(node);
        Transaction transaction = node.newTransaction();
        CompletableFuture<Optional<StoredMessage>> received = consumer.receiveInto(work, transaction);
        world.await(received::isDone, "a receive did not return");
        StoredMessage row = received.join().orElseThrow();
        List<Grant.Id> grants = workload.copyIn(row).grants;
        if (!grants.isEmpty() && time.chance(0.5)) {
            Grant.Id grant = grants.get(grants.size() - 1);
            world.trace.add(node.name, "grant locked before a commit", work);
            world.database.lock(grant);
            node.manager.commitOnePhase(work, transaction, () -> {});
            checkOtherSends();
            world.database.unlock(grant);
        } else {
            commitUnderLock(work, transaction, row.sequence());
            checkOtherSends();
            world.database.unlock(row.sequence());
        }
        consumer.consume();
    }

    private Node otherThan(Node node) {
        return world.nodes.stream()
                .filter(other -> !other.equals(node))
                .findFirst()
                .orElseThrow();
    }

    private void commitUnderLock(Work work, Transaction transaction, long sequence) {
        Node node = work.node;
        if (time.chance(0.5)) {
            world.trace.add(node.name, "lock before a commit", work);
            world.database.lock(sequence);
            node.manager.commitOnePhase(work, transaction, () -> {});
            return;
        }
        Node other = otherThan(node);
        node.manager.prepareAndCommitOn(other, work, transaction, () -> {});
        world.await(() -> work.prepared, "a prepare did not succeed");
        world.trace.add(other.name, "lock before a posted decision", work);
        world.database.lock(sequence);
    }

    private void checkOtherSends() {
        time.runUntil(time.now() + time.below(400 * MILLI));
        List<SentMessage> sends = world.nodes.stream()
                .map(node -> new DispatchProducer(workload, node).sendPlain(DispatchWorkload.SELECTED))
                .toList();
        time.runUntil(time.now() + LONGEST_SEND);
        for (SentMessage message : sends) {
            world.verdict.require(
                    message.sender().state == Work.State.COMMITTED
                            && !message.copies().isEmpty(),
                    ONE_ROW_STUCK,
                    "a locked row held up another queue",
                    message);
        }
    }
}
