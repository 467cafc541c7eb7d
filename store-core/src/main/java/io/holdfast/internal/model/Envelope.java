package io.holdfast.internal.model;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A message as a Store sees it: the fields that it indexes, and bytes that it does not read.
 *
 * @param sentAt milliseconds since 1970, like {@code dueAt} and {@code expiresAt}, where 0 means none
 * @param groupKey from {@link #groupKey(String)}; the group's exact name is in the headers
 * @param persistent false for a message that the master keeps to itself, whose body is never in the Store
 */
public record Envelope(
        String messageId,
        int priority,
        long sentAt,
        long dueAt,
        long expiresAt,
        @Nullable String groupKey,
        Bytes headers,
        Body body,
        boolean persistent) {

    public static final int MAX_PRIORITY = 9;
    public static final int LOWEST_LANE = -MAX_PRIORITY - 1;
    public static final int MAX_HEADER_BYTES = 256 * 1024;

    private static final int FIELD_BYTES = 200;
    private static final Pattern PLAIN_ID = Pattern.compile("ID:[0-9a-f-]{1,60}");
    private static final Pattern PLAIN_GROUP = Pattern.compile("[!-~]{1,64}");

    public Envelope {
        if (priority < 0 || priority > MAX_PRIORITY) {
            throw new IllegalArgumentException("Priority %s is not between 0 and %s".formatted(priority, MAX_PRIORITY));
        }
    }

    public Envelope(
            String messageId,
            int priority,
            long sentAt,
            long dueAt,
            long expiresAt,
            @Nullable String groupKey,
            Bytes headers,
            Body body) {
        this(messageId, priority, sentAt, dueAt, expiresAt, groupKey, headers, body, true);
    }

    /** Returns the priority, or a negative number while the message is delayed, so that no reader passes over it. */
    public int lane() {
        return dueAt == 0 ? priority : LOWEST_LANE + priority;
    }

    /** Returns when the message falls due or expires, whichever is first, or 0 for neither. */
    public long timerAt() {
        return timerAt(dueAt, expiresAt);
    }

    public static long timerAt(long dueAt, long expiresAt) {
        return dueAt == 0 || expiresAt == 0 ? dueAt + expiresAt : Math.min(dueAt, expiresAt);
    }

    public Envelope due() {
        return new Envelope(messageId, priority, sentAt, 0, expiresAt, groupKey, headers, body, persistent);
    }

    public Envelope with(Bytes otherHeaders, Body otherBody) {
        return new Envelope(
                messageId, priority, sentAt, dueAt, expiresAt, groupKey, otherHeaders, otherBody, persistent);
    }

    public Envelope withBody(Body other) {
        return with(headers, other);
    }

    public Envelope inGroup(@Nullable String key) {
        return new Envelope(messageId, priority, sentAt, dueAt, expiresAt, key, headers, body, persistent);
    }

    /** Returns a copy that no Store holds. */
    public Envelope nonPersistent(Body atHand) {
        return new Envelope(messageId, priority, sentAt, dueAt, expiresAt, groupKey, headers, atHand, false);
    }

    public Envelope asPersistent() {
        return new Envelope(messageId, priority, sentAt, dueAt, expiresAt, groupKey, headers, body, true);
    }

    /** Returns a short ASCII name as it is, so that plain SQL can read it, and any other as its digest. */
    public static String groupKey(String group) {
        return PLAIN_GROUP.matcher(group).matches() ? group : Bytes.utf8(group).digest();
    }

    /** Returns an id of Holdfast's own form as it is, and any other, such as a migrated message has, as its digest. */
    public static String idKey(String messageId) {
        return PLAIN_ID.matcher(messageId).matches()
                ? messageId
                : "ID:" + Bytes.utf8(messageId).digest();
    }

    /** Returns roughly what the message takes in memory, and in a Batch. */
    public int weight() {
        return FIELD_BYTES + headers.length() + (body instanceof Body.Staged ? 0 : body.length());
    }

    public boolean hasExpired(long now) {
        return expiresAt != 0 && expiresAt <= now;
    }

    public @Nullable String stagedBodyId() {
        return body instanceof Body.Shared shared
                ? shared.id()
                : body instanceof Body.Staged staged ? staged.id() : null;
    }
}
