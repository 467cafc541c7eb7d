package io.holdfast.internal.node;

import io.holdfast.internal.dispatch.PageReader;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.Position;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.request.Notice;
import io.holdfast.internal.request.Question;
import io.holdfast.internal.selector.Selector;
import io.holdfast.internal.selector.StoredHeaders;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A walk through a queue in the order of delivery, a page at a time, that takes nothing. Any node may browse. */
public final class Browse {
    /** The next page starts in that lane, after that sequence. */
    public record Cursor(int lane, long after) {
        public static final Cursor START = new Cursor(Envelope.MAX_PRIORITY, 0);

        public static Cursor past(StoredMessage message) {
            return new Cursor(message.envelope().lane(), message.sequence());
        }
    }

    public record Page(List<StoredMessage> messages, Cursor next) {}

    private Browse() {}

    /** Reads what a consumer could get. A standby that has no master to ask sees only stored messages, and not which are in flight. */
    public static CompletableFuture<Page> waiting(
            Broker broker, DestinationName queue, Selector selector, Cursor from) {
        LocalMaster master = broker.master().orElse(null);
        if (master != null) {
            return waiting(master, queue, selector, from);
        }
        Supplier<CompletableFuture<Page>> unheld = () -> stored(broker, queue, selector, from)
                .thenApply(page -> new Page(
                        page.messages().stream().filter(row -> !row.held()).toList(), page.next()));
        if (!broker.remote().answersWithin(StoreAccess.BRIEFLY)) {
            return unheld.get();
        }
        return broker.remote()
                .call(new Question.Browse(new Position(queue, from.lane(), from.after()), selector.text()))
                .thenApply(answer -> (Notice.Page) answer.notice())
                .thenApply(page -> new Page(page.messages(), new Cursor(page.lane(), page.after())))
                .exceptionallyCompose(failure -> StoreException.of(failure).kind() == StoreException.Kind.NOT_MASTER
                        ? unheld.get()
                        : CompletableFuture.failedFuture(failure));
    }

    static CompletableFuture<Page> waiting(LocalMaster master, DestinationName queue, Selector selector, Cursor from) {
        PageReader reader = master.reader();
        return master.epoch()
                .queue(queue)
                .claims()
                .find(
                        () -> reader.readPage(queue, from.lane(), from.after(), Long.MAX_VALUE, PageReader.PAGE, true),
                        false)
                .thenApply(found -> page(found.rows(), found.waiting(), selector, from));
    }

    /** Reads what the Store holds, whether or not the messages are in flight. */
    public static CompletableFuture<Page> stored(Broker broker, DestinationName queue, Selector selector, Cursor from) {
        return broker.read(store -> store.page(queue, from.lane(), from.after(), Long.MAX_VALUE, PageReader.PAGE))
                .thenApply(rows -> page(rows, rows, selector, from));
    }

    private static Page page(List<StoredMessage> read, List<StoredMessage> visible, Selector selector, Cursor from) {
        return new Page(
                visible.stream()
                        .filter(message -> new StoredHeaders(message).matches(selector))
                        .toList(),
                read.size() < PageReader.PAGE
                        ? new Cursor(from.lane() - 1, 0)
                        : Cursor.past(read.get(read.size() - 1)));
    }
}
