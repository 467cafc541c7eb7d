package io.holdfast.internal.master;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.dispatch.ChangeWriter;
import io.holdfast.internal.memory.Spill;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.topics.FanOut;
import io.holdfast.internal.topics.SubscriptionRegistry;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/**
 * Writes the transactions of the master's own producers. Two kinds of message go into an inbox row in that same Batch,
 * rather than into their queues: those that would overtake a row of this node's, and those that a topic's subscriptions
 * would multiply past what a Batch may hold. So a send never waits for more than one Batch of the drain.
 */
record MasterSends(
        StoreContext context,
        ChangeWriter writer,
        DrainProgress drain,
        SubscriptionRegistry subscriptions,
        FanOut fanOut) {

    /** The result is as for {@link ChangeWriter#write}. */
    CompletableFuture<Void> write(Change change) {
        if (change.adds().isEmpty()) {
            return writer.write(change);
        }
        if (subscriptions.ifLoaded().isEmpty() && FanOut.publishes(change)) {
            // The caller's thread must not read the Store.
            return context.reader().submit(subscriptions::load).thenCompose(loaded -> write(change));
        }
        // A Branch's commit cannot be refused, so a message of the Branch that no Batch can hold is left to the drain.
        Optional<String> refusal = change.branches().settlements().isEmpty()
                ? change.adds().stream()
                        .flatMap(add -> fanOut.refusalOf(add).stream())
                        .findFirst()
                : Optional.empty();
        if (refusal.isPresent()) {
            return CompletableFuture.failedFuture(StoreException.rejected(refusal.get()));
        }
        if (drain.isClearFor(change.adds())) {
            return writer.write(bounded(change));
        }
        Set<DestinationName> destinations =
                change.adds().stream().map(Change.Add::destination).collect(Collectors.toSet());
        return drain.briefly(destinations).thenCompose(waited -> writer.write(bounded(inOrder(change, destinations))));
    }

    private Change inOrder(Change change, Set<DestinationName> destinations) {
        Set<DestinationName> behind =
                destinations.stream().filter(drain::isBehind).collect(Collectors.toSet());
        // A message that replaces another keeps the place of the other.
        Map<Boolean, List<Change.Add>> waits = change.adds().stream()
                .collect(Collectors.partitioningBy(add -> add.sequence() == 0 && behind.contains(add.destination())));
        return deferring(change, requireNonNull(waits.get(false)), requireNonNull(waits.get(true)));
    }

    private Change bounded(Change change) {
        FanOut.Split split =
                fanOut.split(change, change.branches().settlements().isEmpty());
        return deferring(change, split.now(), split.later());
    }

    private Change deferring(Change change, List<Change.Add> now, List<Change.Add> later) {
        if (!later.stream().allMatch(MasterSends::fitsInboxRow)) {
            return change;
        }
        Change deferring = change;
        for (InboxEntry.Send part : InboxEntry.Send.inParts(later)) {
            deferring = deferring.deferring(now, context.inboxWriter().defer(part));
        }
        return deferring;
    }

    /** A message that an operator moves may have a body that only this epoch's memory can resolve. */
    private static boolean fitsInboxRow(Change.Add add) {
        Body body = add.envelope().body();
        return body instanceof Body.Inline || (body instanceof Body.Staged staged && !Spill.owns(staged));
    }
}
