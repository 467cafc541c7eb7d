package io.holdfast.internal.broker;

import io.holdfast.internal.order.Task;
import io.holdfast.internal.store.Body;
import io.holdfast.internal.store.Change;
import io.holdfast.internal.store.DestinationName;
import io.holdfast.internal.store.Envelope;
import io.holdfast.internal.store.StoredMessage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Takes messages to the queue that an operator names, or dead letters to where they came from. */
final class Redirection {
    private record Copy(Broker home, Change.Add add) {}

    private final Tenure tenure;
    private final Brokers brokers;
    private final Task task;
    /** For one page, since a subscription may end meanwhile. */
    private final Map<DeadLetters.Origin, CompletableFuture<Optional<Broker>>> homes = new ConcurrentHashMap<>();

    Redirection(Tenure tenure, Task task) {
        this.tenure = tenure;
        this.brokers = tenure.services().node();
        this.task = task;
    }

    /** One transaction takes them out and puts them in. See {@link Sift.Action}. */
    CompletableFuture<Integer> carry(DispatchQueue queue, List<StoredMessage> claimed) {
        homes.clear();
        List<CompletableFuture<Optional<Copy>>> copies = claimed.stream()
                .map(row -> CompletableFuture.completedFuture(row).thenCompose(this::copyOf))
                .toList();
        return CompletableFuture.allOf(copies.toArray(CompletableFuture<?>[]::new))
                .whenComplete((copied, failure) -> {
                    if (failure != null) {
                        claimed.forEach(queue::returnUnseen);
                    }
                })
                .thenCompose(copied -> commit(
                        queue,
                        claimed,
                        copies.stream().map(CompletableFuture::join).toList()));
    }

    private CompletableFuture<Integer> commit(
            DispatchQueue queue, List<StoredMessage> claimed, List<Optional<Copy>> copies) {
        Map<Broker, Part> parts = new LinkedHashMap<>();
        List<Copy> going = copies.stream().flatMap(Optional::stream).toList();
        going.forEach(copy -> parts.computeIfAbsent(copy.home(), Part::new).send(copy.add()));
        for (int i = 0; i < claimed.size(); i++) {
            if (copies.get(i).isPresent()) {
                parts.computeIfAbsent(tenure.broker(), Part::new).receive(new Delivery.Receipt(queue, claimed.get(i)));
            } else {
                queue.returnUnseen(claimed.get(i));
            }
        }
        return going.isEmpty()
                ? CompletableFuture.completedFuture(0)
                : brokers.commit(List.copyOf(parts.values())).thenApply(committed -> going.size());
    }

    private CompletableFuture<Optional<Copy>> copyOf(StoredMessage row) {
        boolean retry = task.verb() == Task.Verb.RETRY;
        DeadLetters.Origin target = retry
                ? DeadLetters.originOf(row.envelope()).orElse(null)
                : new DeadLetters.Origin(DestinationName.queue(task.target()), DestinationName.queue(task.target()));
        if (target == null || target.queue().isTemporary() || target.queue().equals(row.destination())) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        Envelope envelope = DeadLetters.inGroupAgain(retry ? DeadLetters.unmarked(row.envelope()) : row.envelope());
        return homes.computeIfAbsent(target, this::homeOf)
                .thenCompose(found -> found.map(home -> bodyFor(home, envelope)
                                .thenApply(body -> Optional.of(new Copy(
                                        home,
                                        new Change.Add(target.queue(), envelope.with(envelope.headers(), body))))))
                        .orElseGet(() -> CompletableFuture.completedFuture(Optional.empty())));
    }

    private CompletableFuture<Body> bodyFor(Broker home, Envelope envelope) {
        return home.equals(tenure.broker()) && envelope.persistent()
                ? CompletableFuture.completedFuture(envelope.body())
                : Move.bodyFor(home, tenure, envelope);
    }

    /** Completes with nothing for a subscription that has ended. */
    private CompletableFuture<Optional<Broker>> homeOf(DeadLetters.Origin target) {
        return brokers.homeOf(target.destination())
                .thenCompose(home -> target.queue().kind() != DestinationName.Kind.SUBSCRIPTION
                        ? CompletableFuture.completedFuture(Optional.of(home))
                        : home.read(store -> Durables.of(store.subscriptions())
                                .ownerOf(target.queue())
                                .map(owner -> home)));
    }
}
