package io.holdfast.internal.node;

import io.holdfast.internal.dispatch.QueueClaims;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.work.Futures;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Moves claimed messages to other queues, in this store or another, in one transaction. */
public final class MessageMover {
    /** A message as it is to be sent, and the store that gets it. */
    public record Copy(Broker home, Change.Add add) {}

    private MessageMover() {}

    /**
     * Completes with the number of messages that moved. A message for which the copier gives nothing is put back.
     *
     * @param commit gets the targets first, so that a target decides: no page can then be in doubt there while the next passes it
     */
    public static CompletableFuture<Integer> move(
            LocalMaster source,
            QueueClaims.Found claimed,
            Function<StoredMessage, CompletableFuture<Optional<Copy>>> copier,
            Function<List<StoreWork>, CompletableFuture<Void>> commit) {
        List<StoredMessage> rows = claimed.waiting();
        List<CompletableFuture<Optional<Copy>>> copies = rows.stream()
                .map(row -> CompletableFuture.completedFuture(row).thenCompose(copier))
                .toList();
        return Futures.onFailure(
                        Futures.all(copies.stream()),
                        () -> rows.forEach(claimed.queue().claims()::putBack))
                .thenCompose(copied -> {
                    Map<Broker, StoreWork> parts = new LinkedHashMap<>();
                    List<Copy> going = copies.stream()
                            .flatMap(copy -> copy.join().stream())
                            .toList();
                    going.forEach(copy ->
                            parts.computeIfAbsent(copy.home(), StoreWork::new).send(copy.add()));
                    for (int i = 0; i < rows.size(); i++) {
                        if (copies.get(i).join().isPresent()) {
                            parts.computeIfAbsent(source.broker(), StoreWork::new)
                                    .receive(new Receipt.Local(source, claimed.queue(), rows.get(i)));
                        } else {
                            claimed.queue().claims().putBack(rows.get(i));
                        }
                    }
                    return going.isEmpty()
                            ? CompletableFuture.completedFuture(0)
                            : commit.apply(List.copyOf(parts.values())).thenApply(committed -> going.size());
                });
    }

    /** Returns a message's body in the form that the target can take. */
    public static CompletableFuture<Body> bodyFor(Broker target, LocalMaster source, Envelope envelope) {
        if (target.equals(source.broker()) && envelope.persistent()) {
            return CompletableFuture.completedFuture(envelope.body());
        }
        return source.reader()
                .readBody(envelope.body())
                .thenCompose(bytes -> envelope.persistent() && bytes.length() > Body.MAX_INLINE_BYTES
                        ? target.bodies().stage(bytes)
                        : CompletableFuture.<Body>completedFuture(new Body.Inline(bytes)));
    }
}
