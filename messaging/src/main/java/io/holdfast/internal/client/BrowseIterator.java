package io.holdfast.internal.client;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.node.Broker;
import io.holdfast.internal.node.Browse;
import io.holdfast.internal.node.StoreAccess;
import io.holdfast.internal.selector.Selector;
import io.holdfast.jms.MessageStore;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a queue's messages one by one, without taking them. */
final class BrowseIterator {
    private static final int MAX_PAGE = 10_000;
    private static final long MAX_PAGE_BYTES = 32L << 20;
    private static final Pattern CURSOR = Pattern.compile("(-10|-?[0-9]):([0-9]{1,18})");

    private final Client client;
    private final DestinationName queue;
    private final int lowestLane;
    private final BiFunction<Broker, Browse.Cursor, CompletableFuture<Browse.Page>> pages;
    private final Deque<StoredMessage> rows = new ArrayDeque<>();
    private Browse.Cursor cursor;

    private BrowseIterator(
            Client client,
            DestinationName queue,
            int lowestLane,
            Browse.Cursor cursor,
            BiFunction<Broker, Browse.Cursor, CompletableFuture<Browse.Page>> pages) {
        this.client = client;
        this.queue = queue;
        this.lowestLane = lowestLane;
        this.cursor = cursor;
        this.pages = pages;
    }

    static BrowseIterator overWaiting(Client client, DestinationName queue, Selector selector) {
        return new BrowseIterator(
                client, queue, 0, Browse.Cursor.START, (broker, from) -> Browse.waiting(broker, queue, selector, from));
    }

    static MessageStore.Page page(
            Client client, DestinationName queue, Selector selector, @Nullable String next, int limit)
            throws JMSException {
        if (limit < 1 || limit > MAX_PAGE) {
            throw new JMSException("A page's limit must be from 1 to %s, not %s".formatted(MAX_PAGE, limit));
        }
        BrowseIterator iterator = new BrowseIterator(
                client,
                queue,
                Envelope.LOWEST_LANE,
                cursorOf(next),
                (broker, from) -> Browse.stored(broker, queue, selector, from));
        List<Message> messages = new ArrayList<>();
        long bytes = 0;
        for (StoredMessage row; (row = iterator.nextRow()) != null; ) {
            if (messages.size() == limit || bytes > MAX_PAGE_BYTES) {
                return new MessageStore.Page(
                        messages, Optional.of(row.envelope().lane() + ":" + (row.sequence() - 1)));
            }
            client.loader().read(row).ifPresent(messages::add);
            bytes += row.envelope().headers().length() + row.envelope().body().length();
        }
        return new MessageStore.Page(messages, Optional.empty());
    }

    private static Browse.Cursor cursorOf(@Nullable String next) throws JMSException {
        if (next == null) {
            return Browse.Cursor.START;
        }
        Matcher parts = CURSOR.matcher(next);
        if (!parts.matches()) {
            throw new JMSException("That is not the 'next' of an earlier page");
        }
        return new Browse.Cursor(Integer.parseInt(parts.group(1)), Long.parseLong(parts.group(2)));
    }

    /** Returns null at the end. */
    @Nullable
    Message next() throws JMSException {
        for (StoredMessage row; (row = nextRow()) != null; ) {
            Optional<Message> message = client.loader().read(row);
            if (message.isPresent()) {
                return message.get();
            }
        }
        return null;
    }

    private @Nullable StoredMessage nextRow() throws JMSException {
        StoreAccess home = client.homeOf(queue);
        while (rows.isEmpty() && cursor.lane() >= lowestLane) {
            if (cursor.equals(Browse.Cursor.START)) {
                home.awaitDrained();
                home.catchUp();
            }
            Browse.Page page = home.read(broker -> pages.apply(broker, cursor));
            long now = client.node().scheduler().currentTimeMillis();
            page.messages().stream()
                    .filter(row -> !row.envelope().hasExpired(now))
                    .forEach(rows::add);
            cursor = page.next();
        }
        return rows.poll();
    }
}
