package io.holdfast.internal.admin;

import io.holdfast.internal.model.DestinationName;
import java.util.Map;

/**
 * A stored message, as text. Times are milliseconds since 1970, and 0 means none.
 *
 * @param key the destination's {@link DestinationName#key()}
 * @param sequence tells copies with one id apart
 * @param origin for a dead letter, the queue or subscription that a retry takes it back to; otherwise empty
 * @param propertyTypes by each property's name, its type in Java, such as {@code int} or {@code String}
 * @param state waiting, delayed or in doubt; a message that is being delivered looks like one that waits
 * @param type none, text, bytes, map, stream, object, or damaged
 * @param bodyIsCut whether the body is longer than what is shown
 */
public record MessageInfo(
        String id,
        String store,
        String destination,
        String key,
        long sequence,
        String origin,
        String state,
        String type,
        int priority,
        long sentAt,
        long dueAt,
        long expiresAt,
        int deliveryCount,
        Map<String, String> headers,
        Map<String, String> properties,
        Map<String, String> propertyTypes,
        int bodyBytes,
        String body,
        boolean bodyIsCut) {}
