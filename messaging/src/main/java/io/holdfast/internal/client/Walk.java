package io.holdfast.internal.client;

import io.holdfast.internal.broker.Browse;
import io.holdfast.internal.selector.Selector;
import io.holdfast.internal.store.DestinationName;
import io.holdfast.internal.store.Envelope;
import io.holdfast.internal.store.StoredMessage;
import io.holdfast.jms.MessageStore;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a queue's messages one by one, without taking them. */
final class Walk {
    private static final long MAX_PAGE_BYTES = 32L << 20;
    private static final Pattern CURSOR = Pattern.compile("(-10|-?[0-9]):([0-9]{1,18})");

    private final Client client;
    private final int lowestLane;
    private final Function<Browse.Cursor, CompletableFuture<Browse.Page>> pages;
    private final Deque<StoredMessage> rows = new ArrayDeque<>();
    private Browse.Cursor cursor;

    private Walk(
            Client client,
            int lowestLane,
            Browse.Cursor cursor,
            Function<Browse.Cursor, CompletableFuture<Browse.Page>> pages) {
        this.client = client;
        this.lowestLane = lowestLane;
        this.cursor = cursor;
        this.pages = pages;
    }

    static Walk overWaiting(Client client, DestinationName queue, Selector selector) {
        return new Walk(
                client,
                0,
                Browse.Cursor.START,
                from -> Browse.waiting(client.node().broker(), queue, selector, from));
    }

    static MessageStore.Page page(
            Client client, DestinationName queue, Selector selector, @Nullable String next, int limit)
            throws JMSException {
        if (limit < 1 || limit > MessageStore.MAX_PAGE) {
            throw new JMSException(
                    "A page's limit must be from 1 to %d, not %d".formatted(MessageStore.MAX_PAGE, limit));
        }
        Walk walk = new Walk(
                client,
                Envelope.LOWEST_LANE,
                cursorOf(next),
                from -> Browse.stored(client.node().broker(), queue, selector, from));
        List<Message> messages = new ArrayList<>();
        long bytes = 0;
        for (StoredMessage row; (row = walk.nextRow()) != null; ) {
            if (messages.size() == limit || bytes > MAX_PAGE_BYTES) {
                return new MessageStore.Page(
                        messages, Optional.of(row.envelope().lane() + ":" + (row.sequence() - 1)));
            }
            client.read(row).ifPresent(messages::add);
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
            Optional<Message> message = client.read(row);
            if (message.isPresent()) {
                return message.get();
            }
        }
        return null;
    }

    private @Nullable StoredMessage nextRow() {
        while (rows.isEmpty() && cursor.lane() >= lowestLane) {
            if (cursor.equals(Browse.Cursor.START)) {
                client.node().awaitDrained();
            }
            Browse.Page page = client.node().read(() -> pages.apply(cursor));
            long now = client.node().scheduler().currentTimeMillis();
            page.messages().stream()
                    .filter(row -> !row.envelope().hasExpired(now))
                    .forEach(rows::add);
            cursor = page.next();
        }
        return rows.poll();
    }
}
