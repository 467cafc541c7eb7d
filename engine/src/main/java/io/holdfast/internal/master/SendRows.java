package io.holdfast.internal.master;

import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.SendRow;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.store.Store;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Presents the rows that applications insert with SQL as inbox rows. This class belongs to the drain's thread. */
final class SendRows {
    private static final System.Logger LOG = System.getLogger("io.holdfast");

    private final Store store;
    private final SendRowMessages messages;
    private final Function<DestinationName, CompletableFuture<Boolean>> isHome;
    private final Map<DestinationName, CompletableFuture<Boolean>> asked = new HashMap<>();
    private boolean failing;

    /** @param isHome says whether a topic is in this store */
    SendRows(StoreContext context, Function<DestinationName, CompletableFuture<Boolean>> isHome) {
        this.store = context.store();
        this.isHome = isHome;
        this.messages = new SendRowMessages(
                context.settings(), context.scheduler().uniqueId(), context.scheduler()::currentTimeMillis);
    }

    /** Always begins at the lowest id, since a row with a low id may commit late. */
    List<InboxRow> firstPage() {
        List<InboxRow> page = new ArrayList<>();
        Map<DestinationName, Optional<Boolean>> homes = new HashMap<>();
        for (SendRow row : read()) {
            Change.Add add = messages.of(row);
            // A queue's messages are forwarded to its store, but a topic's subscriptions are known only there.
            Optional<Boolean> here = add.destination().isTopic()
                    ? homes.computeIfAbsent(add.destination(), this::knownToBeHere)
                    : Optional.of(true);
            here.map(sendable -> sendable
                            ? add
                            : messages.deadLetter(
                                    row,
                                    "The " + add.destination()
                                            + " is not in this store. Insert the row in the topic's own store."))
                    .ifPresent(message ->
                            page.add(InboxRow.of(SendRow.WRITER, row.id(), new InboxEntry.Send(List.of(message)))));
        }
        asked.keySet().retainAll(homes.keySet());
        return page;
    }

    /** A table that cannot be read must not keep the round from ending, since other nodes wait for that. */
    private List<SendRow> read() {
        try {
            List<SendRow> rows = store.inbox().sendRows(Long.MIN_VALUE);
            failing = false;
            return rows;
        } catch (StoreException e) {
            boolean news = !failing && e.kind() != StoreException.Kind.UNAVAILABLE;
            LOG.log(news ? Level.WARNING : Level.DEBUG, "The SEND table could not be read, and will be tried again", e);
            failing = true;
            return List.of();
        }
    }

    /** Returns nothing while the answer is open. The topic's rows then stay in the table. */
    private Optional<Boolean> knownToBeHere(DestinationName topic) {
        CompletableFuture<Boolean> answer = asked.computeIfAbsent(topic, isHome);
        if (!answer.isDone()) {
            return Optional.empty();
        }
        asked.remove(topic);
        return answer.handle((here, failure) -> failure == null
                        ? Optional.of(here)
                        : Optional.of(false)
                                .filter(nowhere -> StoreException.of(failure).kind() == StoreException.Kind.REJECTED))
                .join();
    }
}
