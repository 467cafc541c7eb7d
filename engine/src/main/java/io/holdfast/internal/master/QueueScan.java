package io.holdfast.internal.master;

import io.holdfast.internal.dispatch.EpochState;
import io.holdfast.internal.dispatch.PageReader;
import io.holdfast.internal.dispatch.QueueClaims.Found;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.Position;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.selector.Selector;
import io.holdfast.internal.selector.StoredHeaders;
import io.holdfast.internal.work.Background;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The one way to walk through a queue: a page at a time, and past the messages that are in flight or in doubt. Delayed
 * messages come first, so a message that falls due meanwhile goes to a lane that is yet to come.
 */
public final class QueueScan {
    /** A page is what one transaction may carry. */
    private static final long MAX_PAGE_BYTES = 4 << 20;

    private final DestinationName name;
    private final Queues queues;
    private final MessageReader reader;
    private final EpochState epoch;
    private final CompletableFuture<Void> result = new CompletableFuture<>();
    private long through = Long.MAX_VALUE;
    private Predicate<StoredMessage> filter = row -> true;
    private String messageId = "";
    private boolean claims;
    private Function<Found, CompletableFuture<?>> action = found -> CompletableFuture.completedFuture(null);

    QueueScan(DestinationName name, Queues queues, MessageReader reader, EpochState epoch) {
        this.name = name;
        this.queues = queues;
        this.reader = reader;
        this.epoch = epoch;
    }

    /** Narrows the scan to the messages that match, up to a sequence. An empty id stands for any, and so does a sequence of 0. */
    public QueueScan only(Selector selector, String id, long sequence, long lastSequence) {
        filter = row -> (id.isEmpty() || row.envelope().messageId().equals(id))
                && (sequence == 0 || row.sequence() == sequence)
                && new StoredHeaders(row).isKnownToMatch(selector);
        messageId = id;
        through = lastSequence;
        return this;
    }

    /** Shows each page to the visitor, and takes nothing. */
    public CompletableFuture<Void> look(Consumer<Found> visitor) {
        action = found -> CompletableFuture.completedFuture(found).thenAccept(visitor);
        return start();
    }

    /** Claims each page's waiting messages. The action must remove each of them, or put it back. */
    public CompletableFuture<Void> claim(Function<Found, CompletableFuture<?>> onPage) {
        claims = true;
        action = onPage;
        return start();
    }

    private CompletableFuture<Void> start() {
        if (messageId.isEmpty()) {
            page(Envelope.LOWEST_LANE, 0);
        } else {
            then(reader.submit(() -> reader.locate(messageId)), this::byId);
        }
        return result;
    }

    /** A message that the index does not know may be a non-persistent one. */
    private void byId(List<Position> everywhere) {
        List<Position> here = everywhere.stream()
                .filter(at -> at.destination().equals(name) && at.sequence() <= through)
                .toList();
        if (here.isEmpty()) {
            page(Envelope.LOWEST_LANE, 0);
        } else {
            then(visit(() -> reader.rows(here)), visited -> result.complete(null));
        }
    }

    private void page(int lane, long after) {
        if (lane > Envelope.MAX_PRIORITY) {
            result.complete(null);
            return;
        }
        AtomicLong goOnAfter = new AtomicLong();
        Supplier<List<StoredMessage>> read = () -> {
            List<StoredMessage> rows = reader.page(name, lane, after, through, PageReader.PAGE, true);
            List<StoredMessage> page = leading(rows);
            if (page.size() < rows.size() || rows.size() == PageReader.PAGE) {
                goOnAfter.set(page.get(page.size() - 1).sequence());
            }
            return page;
        };
        then(visit(read), visited -> page(goOnAfter.get() == 0 ? lane + 1 : lane, goOnAfter.get()));
    }

    private static List<StoredMessage> leading(List<StoredMessage> rows) {
        int count = 0;
        for (long bytes = 0; count < rows.size() && bytes < MAX_PAGE_BYTES; count++) {
            Envelope envelope = rows.get(count).envelope();
            bytes += (long) envelope.headers().length() + envelope.body().length();
        }
        return rows.subList(0, count);
    }

    private CompletableFuture<?> visit(Supplier<List<StoredMessage>> rows) {
        if (!epoch.isLive()) {
            return CompletableFuture.failedFuture(
                    new StoreException(StoreException.Kind.NOT_MASTER, "The master has lost the lease"));
        }
        Supplier<List<StoredMessage>> chosen =
                () -> rows.get().stream().filter(filter).toList();
        return queues.get(name)
                .claims()
                .find(() -> reader.submit(chosen), claims)
                .thenCompose(found -> action.apply(found).thenApply(done -> true));
    }

    private <T> void then(CompletableFuture<T> step, Consumer<T> next) {
        Background.whenDone(step.thenAccept(next), (done, failure) -> {
            if (failure != null) {
                result.completeExceptionally(StoreException.of(failure));
            }
        });
    }
}
