package io.holdfast.simulation;

import static io.holdfast.simulation.Violations.Promise.DURABLE;
import static io.holdfast.simulation.Violations.Promise.EXACTLY_ONCE;
import static io.holdfast.simulation.Violations.Promise.MAX_DELIVERIES;
import static io.holdfast.simulation.Violations.Promise.NOT_BEFORE_DUE;
import static io.holdfast.simulation.Violations.Promise.ONE_END;
import static io.holdfast.simulation.Violations.Promise.ONE_MASTER;
import static io.holdfast.simulation.Violations.Promise.SELECTED;
import static io.holdfast.simulation.Violations.Promise.SUBSCRIBED;

import io.holdfast.internal.dispatch.DeadLetters;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.simulation.Copy.End;
import io.holdfast.simulation.MemoryDatabase.Commit;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The checks of where a DispatchWorkload's messages arrive, and of how each copy ends. */
final class StoragePromises {
    /** A takeover may count a delivery that was about to happen, and one more that it only suspects. */
    private static final int COUNTS_PER_UPSET = 2;

    private final DispatchWorkload workload;
    private final World world;
    private final Violations verdict;

    StoragePromises(DispatchWorkload workload) {
        this.workload = workload;
        this.world = workload.world;
        this.verdict = world.verdict;
    }

    /** For a master's commit. */
    void committed(Commit commit) {
        verdict.require(
                commit.before().isHeldUnder(commit.lease()), ONE_MASTER, "a deposed master wrote", commit.lease());
        Node master = world.node(commit.before().holder.nodeName());
        Set<Copy> removed = new LinkedHashSet<>();
        commit.before().rows.forEach((sequence, row) -> {
            if (!commit.after().rows.containsKey(sequence)) {
                removed.add(workload.copyIn(row));
            }
        });
        for (StoredMessage row : commit.batch().added()) {
            if (DispatchWorkload.isLetter(row)) {
                DestinationName origin =
                        DeadLetters.originOf(row.envelope()).orElseThrow().queue();
                Copy copy = workload.messageIn(row).copies().get(origin);
                verdict.require(removed.remove(copy), ONE_END, "a letter took no message's place", row.ref());
                if (copy != null) {
                    setAside(copy, row.destination(), master);
                }
            } else {
                Copy copy = workload.copyIn(row);
                boolean letIn = copy != null && copy.readyAtNanos == null && removed.remove(copy);
                stored(letIn ? copy : arrived(row), row, master);
            }
        }
        removed.forEach(copy -> end(copy, End.CONSUMED, master));
        for (Grant grant : commit.batch().change().grants().made()) {
            Optional.ofNullable(commit.after().messageOf(grant))
                    .ifPresent(row -> workload.copyIn(row).grants.add(grant.id()));
        }
    }

    /** Counts the grants that a master may have taken from a silent node, each of which counts as a delivery. */
    long lostGrants(Copy copy) {
        return copy.grants.stream()
                .filter(grant -> world.suspects.mayHaveBeenDropped(grant.node(), world.grants.epochOf(grant)))
                .count();
    }

    private Copy arrived(StoredMessage row) {
        SentMessage message = workload.messageIn(row);
        Copy copy = new Copy(message, row.destination(), upsets());
        verdict.require(
                message.copies().put(copy.queue, copy) == null, EXACTLY_ONCE, "a message was stored twice", copy);
        verdict.require(
                copy.queue.equals(message.destination())
                        || workload.subscriptions.all.stream()
                                .anyMatch(one -> copy.queue.equals(one.queue) && one.wants(message)),
                SELECTED,
                "a message reached a subscription that does not want it",
                copy);
        return copy;
    }

    private void stored(Copy copy, StoredMessage row, Node master) {
        if (row.envelope().dueAt() == 0) {
            copy.readyAtNanos = world.time.now();
            verdict.require(
                    copy.message.dueAt() <= master.machine.latestMillis(),
                    NOT_BEFORE_DUE,
                    "a message was let in early",
                    copy);
        } else {
            world.trace.add(master.name, "delayed", copy);
        }
    }

    private void setAside(Copy copy, DestinationName queue, Node master) {
        if (queue.equals(DispatchWorkload.EXPIRED)) {
            verdict.require(
                    copy.message.isExpiredAt(master.machine.latestMillis()),
                    ONE_END,
                    "a message expired before its time",
                    copy);
            end(copy, End.EXPIRED, master);
        } else {
            verdict.require(
                    copy.receivers.size() + lostGrants(copy) + COUNTS_PER_UPSET * (upsets() - copy.upsetsBefore)
                            >= DispatchWorkload.MAX_DELIVERIES,
                    MAX_DELIVERIES,
                    "a message became a dead letter too soon",
                    copy);
            end(copy, End.DEAD_LETTER, master);
        }
    }

    long upsets() {
        return world.database.tables().fence.epoch() + world.errors;
    }

    private void end(Copy copy, End end, Node master) {
        world.trace.add(master.name, end.name(), copy);
        verdict.require(copy.end == null, ONE_END, "a message ended twice", copy);
        copy.end = end;
    }

    /** For when the queues, the inbox and the Branches are empty. */
    void atEnd(SentMessage message) {
        verdict.require(
                message.copies().isEmpty() || message.sender().mayCommit(),
                EXACTLY_ONCE,
                "a send that did not commit took effect",
                message);
        if (!message.isPersistent()) {
            message.copies()
                    .values()
                    .forEach(copy -> verdict.require(
                            copy.consumptions() <= 1, EXACTLY_ONCE, "a message was consumed twice", copy));
            return;
        }
        verdict.require(
                message.destination().isTopic()
                        || !message.isOwed()
                        || !message.copies().isEmpty(),
                DURABLE,
                "a confirmed send is missing",
                message);
        for (TrackedSubscription subscription : workload.subscriptions.all) {
            verdict.require(
                    !subscription.isOwed(message) || message.copies().containsKey(subscription.queue),
                    SUBSCRIBED,
                    "a confirmed publish missed a subscription",
                    List.of(message, subscription));
        }
        message.copies().values().forEach(this::atEnd);
    }

    private void atEnd(Copy copy) {
        boolean consumed = copy.end == End.CONSUMED;
        verdict.require(copy.end != null, ONE_END, "a message is not accounted for", copy);
        verdict.require(
                copy.consumptions() <= (consumed ? 1 : 0), ONE_END, "a consumed message had another end too", copy);
        verdict.require(
                !consumed || copy.receivers.stream().anyMatch(Work::mayCommit),
                ONE_END,
                "a message went with no consumption that committed",
                copy);
    }
}
