package io.holdfast.internal.dispatch;

import io.holdfast.internal.message.DeliveryFailure;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** When a queue delivers a failed message again, when it gives up, and where dead and expired messages go. */
public final class RedeliveryPolicy {
    private static final int MOST_DOUBLINGS = 30;
    private static final long PREFETCH_MARGIN_MILLIS = 10_000;

    private final Settings settings;
    private final DestinationName origin;
    private final DestinationName deadLetterQueue;
    private final int maxDeliveries;
    private final boolean disposes;
    private final boolean exclusive;

    private RedeliveryPolicy(Settings settings, DestinationName origin, boolean disposes) {
        this.settings = settings;
        this.origin = origin;
        this.disposes = disposes;
        this.exclusive = settings.flag(Setting.EXCLUSIVE);
        this.deadLetterQueue = DestinationName.queue(settings.text(Setting.DEAD_LETTER_QUEUE));
        this.maxDeliveries = settings.number(Setting.MAX_DELIVERIES);
    }

    /** A subscription follows the policy of its topic. */
    public static RedeliveryPolicy of(Settings settings, DestinationName origin) {
        return new RedeliveryPolicy(settings.forDestination(origin.isTopic(), origin.name()), origin, true);
    }

    /** Returns a policy that never gives up on a message, and lets none expire. */
    public RedeliveryPolicy keepingAll() {
        return new RedeliveryPolicy(settings, origin, false);
    }

    DestinationName origin() {
        return origin;
    }

    private DeadLetters.Origin originOf(StoredMessage message) {
        return new DeadLetters.Origin(origin, message.destination());
    }

    public Duration dedupWindow() {
        return settings.millis(Setting.DEDUP_WINDOW_MILLIS);
    }

    public boolean isDeadLetterQueue() {
        return origin.equals(deadLetterQueue) || origin.equals(DeadLetters.QUEUE);
    }

    boolean isExclusive() {
        return exclusive;
    }

    /**
     * Says whether a message may wait at a consumer's node before the application asks. If that node dies, the wait counts
     * as an attempt, so it must be neither the last attempt nor a repeated one.
     */
    boolean allowsPrefetch(StoredMessage message, long now) {
        return message.deliveryCount() == 0
                && maxDeliveries > 1
                && message.envelope().body().length() <= Body.MAX_INLINE_BYTES
                && message.envelope().weight() <= 2 * Body.MAX_INLINE_BYTES
                && !message.envelope().hasExpired(now + PREFETCH_MARGIN_MILLIS);
    }

    boolean isExhausted(StoredMessage message) {
        return message.deliveryCount() >= maxDeliveries && !isDeadLetterQueue();
    }

    Duration delay(StoredMessage message) {
        int delayedBefore = message.deliveryCount() - settings.number(Setting.IMMEDIATE_REDELIVERIES) - 1;
        if (delayedBefore < 0) {
            return Duration.ZERO;
        }
        Duration first = settings.millis(Setting.REDELIVERY_DELAY_MILLIS);
        Duration longest = Collections.max(List.of(first, settings.millis(Setting.MAX_REDELIVERY_DELAY_MILLIS)));
        return Collections.min(List.of(first.multipliedBy(1L << Math.min(delayedBefore, MOST_DOUBLINGS)), longest));
    }

    /** Returns the Change that takes a message out, if the message has expired or has had all its deliveries. */
    Optional<Change> disposalOf(StoredMessage message, @Nullable DeliveryFailure last, long now) {
        if (disposes && message.envelope().hasExpired(now)) {
            return Optional.of(expire(message));
        }
        return disposes && isExhausted(message) ? Optional.of(deadLetterExhausted(message, last)) : Optional.empty();
    }

    private Change deadLetterExhausted(StoredMessage message, @Nullable DeliveryFailure last) {
        String times = message.deliveryCount() == 1 ? "once" : message.deliveryCount() + " times";
        return deadLetter(
                message, "It was delivered %s, and maxDeliveries is %s".formatted(times, maxDeliveries), last);
    }

    public Change deadLetter(StoredMessage message, String reason) {
        return deadLetter(message, reason, null);
    }

    private Change deadLetter(StoredMessage message, String reason, @Nullable DeliveryFailure last) {
        return Change.of(
                List.of(DeadLetters.of(originOf(message), message.envelope(), reason, last, deadLetterQueue)),
                List.of(message.ref()));
    }

    public Change expire(StoredMessage message) {
        List<Change.Add> kept = settings
                .find(Setting.EXPIRY_QUEUE)
                .map(DestinationName::queue)
                .filter(queue -> !queue.equals(origin))
                .map(queue -> DeadLetters.quietly(originOf(message), message.envelope(), "It expired", null, queue))
                .stream()
                .toList();
        return Change.of(kept, List.of(message.ref()));
    }
}
