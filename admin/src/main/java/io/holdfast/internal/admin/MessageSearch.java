package io.holdfast.internal.admin;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Position;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.selector.Selector;
import io.holdfast.internal.selector.StoredHeaders;
import io.holdfast.internal.store.Store;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Finds stored messages by what an operator has typed or pasted. A long search goes in steps, each from the last one's cursor. */
public final class MessageSearch {
    private static final int MAX_FOUND = 100;
    private static final int MAX_TEXT = 10_000;
    private static final int LISTED_BODY_BYTES = 16 << 10;
    private static final long STEP_NANOS = TimeUnit.SECONDS.toNanos(1);

    /**
     * What one step has found.
     *
     * @param selector chooses all that the search can find, for a change to those messages
     * @param notSelector why the text is no selector, or empty
     * @param looked how many messages this step has read
     * @param cursor where the next step begins, or empty at the end
     */
    public record Found(List<MessageInfo> messages, String selector, String notSelector, long looked, String cursor) {}

    private final Store store;
    private final MessageInspector inspector;
    private final long beganNanos = System.nanoTime();
    private final List<MessageInfo> found = new ArrayList<>();
    private long looked;
    private String cursor = "";

    MessageSearch(Store store, MessageInspector inspector) {
        this.store = store;
        this.inspector = inspector;
    }

    /** Returns the copy that a list has shown, unless it has gone. */
    public Optional<MessageInfo> one(DestinationName queue, Choice choice, int maxBodyBytes) {
        return inspector
                .withId(choice.messageId())
                .filter(row -> row.destination().equals(queue) && row.sequence() == choice.sequence())
                .map(row -> inspector.describe(row, maxBodyBytes))
                .findFirst();
    }

    /**
     * The text is a message id, a correlation id or a selector. An empty text finds every message.
     *
     * @param queue null for every queue and subscription
     */
    public Found step(@Nullable DestinationName queue, String text, String from) {
        if (text.length() > MAX_TEXT) {
            throw Refusal.wrong("The search has %s characters; the limit is %s.".formatted(text.length(), MAX_TEXT));
        }
        String bare = text.strip().replaceFirst("(?s)^([\"'])(.+)\\1$", "$2");
        String id = bare.startsWith("ID:") ? bare : "ID:" + bare;
        String selector = bare.isEmpty()
                ? ""
                : "JMSMessageID = %s OR JMSCorrelationID IN (%s, %s)"
                        .formatted(Choice.literal(id), Choice.literal(bare), Choice.literal(text));
        String notSelector = "";
        try {
            selector += bare.isEmpty() ? "" : " OR (" + Choice.bySelector(text).selector() + ")";
        } catch (Refusal e) {
            notSelector = String.valueOf(e.getMessage());
        }
        // The index finds an id at once, wherever the message stands.
        if (from.isEmpty() && !bare.isEmpty()) {
            inspector
                    .withId(id)
                    .filter(row -> queue == null || row.destination().equals(queue))
                    .limit(MAX_FOUND)
                    .forEach(row -> found.add(inspector.describe(row, LISTED_BODY_BYTES)));
        }
        Selector parsed = Choice.bySelector(selector).parsed();
        scan(queue == null ? store.destinations() : List.of(queue), positionIn(from), parsed);
        return new Found(found, selector, notSelector, looked, cursor);
    }

    private void scan(List<DestinationName> queues, Optional<Position> from, Selector selector) {
        String first = from.map(at -> at.destination().key()).orElse("");
        for (DestinationName queue : queues.stream()
                .filter(one -> one.key().compareTo(first) >= 0)
                .sorted(Comparator.comparing(DestinationName::key))
                .toList()) {
            Position start = from.filter(at -> at.destination().equals(queue)).orElse(MessageInspector.startOf(queue));
            if (!queue.key().equals(first) && queues.size() > 1 && !goesOnAfter(start)) {
                return;
            }
            if (!store.isEmpty(queue) && !inspector.walk(start, row -> visit(row, selector))) {
                return;
            }
        }
    }

    private boolean visit(StoredMessage row, Selector selector) {
        looked++;
        if (new StoredHeaders(row).isKnownToMatch(selector)
                && found.stream()
                        .noneMatch(other -> other.sequence() == row.sequence()
                                && other.key().equals(row.destination().key()))) {
            found.add(inspector.describe(row, LISTED_BODY_BYTES));
        }
        return goesOnAfter(row.position());
    }

    private boolean goesOnAfter(Position at) {
        if (found.size() >= MAX_FOUND || System.nanoTime() - beganNanos > STEP_NANOS) {
            cursor = at.lane() + " " + at.sequence() + " " + at.destination().key();
        }
        return cursor.isEmpty();
    }

    private static Optional<Position> positionIn(String cursor) {
        String[] parts = cursor.split(" ", 3);
        if (cursor.isEmpty()) {
            return Optional.empty();
        }
        if (!cursor.matches("(?s)-?\\d{1,2} \\d{1,18} [QS].+")) {
            throw Refusal.wrong("The cursor is not one that a search has given.");
        }
        return Optional.of(
                new Position(DestinationName.ofKey(parts[2]), Integer.parseInt(parts[0]), Long.parseLong(parts[1])));
    }
}
