package io.holdfast.internal.node;

import io.holdfast.internal.dispatch.DeadLetters;
import io.holdfast.internal.dispatch.QueueClaims;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.node.MessageMover.Copy;
import io.holdfast.internal.request.AdminTask;
import io.holdfast.internal.topics.DurableSubscriptions;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Takes messages to the queue that an operator names, or dead letters to where they came from. */
final class AdminMove {

    private final LocalMaster master;
    private final Brokers brokers;
    private final AdminTask task;
    /** For one page, since a subscription may end meanwhile. */
    private final Map<DeadLetters.Origin, CompletableFuture<Optional<Broker>>> homes = new ConcurrentHashMap<>();

    AdminMove(LocalMaster master, AdminTask task) {
        this.master = master;
        this.brokers = master.broker().brokers();
        this.task = task;
    }

    /** Completes with the number of messages that moved. */
    CompletableFuture<Integer> move(QueueClaims.Found claimed) {
        homes.clear();
        return MessageMover.move(master, claimed, this::copyOf, brokers::commit);
    }

    private CompletableFuture<Optional<Copy>> copyOf(StoredMessage row) {
        boolean retry = task.verb() == AdminTask.Verb.RETRY;
        DeadLetters.Origin target = retry
                ? DeadLetters.originOf(row.envelope()).orElse(null)
                : new DeadLetters.Origin(DestinationName.queue(task.target()), DestinationName.queue(task.target()));
        if (target == null || target.queue().isTemporary() || target.queue().equals(row.destination())) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        Envelope envelope = DeadLetters.inGroupAgain(retry ? DeadLetters.unmarked(row.envelope()) : row.envelope());
        return homes.computeIfAbsent(target, this::homeOf)
                .thenCompose(found -> found.map(home -> MessageMover.bodyFor(home, master, envelope)
                                .thenApply(body -> Optional.of(
                                        new Copy(home, new Change.Add(target.queue(), envelope.withBody(body))))))
                        .orElseGet(() -> CompletableFuture.completedFuture(Optional.empty())));
    }

    /** Completes with nothing for a subscription that has ended. */
    private CompletableFuture<Optional<Broker>> homeOf(DeadLetters.Origin target) {
        return brokers.homeOf(target.destination())
                .thenCompose(home -> target.queue().kind() != DestinationName.Kind.SUBSCRIPTION
                        ? CompletableFuture.completedFuture(Optional.of(home))
                        : home.read(store -> DurableSubscriptions.of(store.subscriptions())
                                .ownerOf(target.queue())
                                .map(owner -> home)));
    }
}
