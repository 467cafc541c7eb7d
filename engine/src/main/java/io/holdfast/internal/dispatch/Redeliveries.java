package io.holdfast.internal.dispatch;

import io.holdfast.internal.dispatch.InFlight.Place;
import io.holdfast.internal.message.DeliveryFailure;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** What becomes of a queue's messages that were not consumed: their counts, their delays and their disposal. The queue's lock guards this class. */
final class Redeliveries {
    private static final Duration AFTER_FAILED_DISPOSAL = Duration.ofSeconds(16);

    private final DispatchQueue queue;
    private final DispatchContext context;
    private final EpochState epoch;
    private final Clock clock;
    private final QueuePager pager;
    private final InFlight inFlight;

    /** The deliveries whose counts were recorded beforehand, until they end. */
    private final Set<Long> countedFirst = new HashSet<>();

    /** For the messages that have had all their deliveries, until their dead letters are written. */
    private final Map<Long, DeliveryFailure> lastFailures = new HashMap<>();

    Redeliveries(DispatchQueue queue, DispatchContext context, QueuePager pager) {
        this.queue = queue;
        this.context = context;
        this.epoch = context.epoch();
        this.clock = context.clock();
        this.pager = pager;
        this.inFlight = pager.inFlight();
    }

    void markCountedFirst(long sequence) {
        countedFirst.add(sequence);
    }

    /** Returns whether the delivery was so marked. */
    boolean unmarkCountedFirst(long sequence) {
        return countedFirst.remove(sequence);
    }

    void forget(long sequence) {
        countedFirst.remove(sequence);
        lastFailures.remove(sequence);
    }

    void rolledBack(List<DispatchQueue.RolledBack> attempts) {
        for (DispatchQueue.RolledBack attempt : attempts) {
            if (attempt.failure() != null && queue.policy().isExhausted(attempt.message())) {
                lastFailures.put(attempt.message().sequence(), attempt.failure());
            }
        }
        List<StoredMessage> messages =
                attempts.stream().map(DispatchQueue.RolledBack::message).toList();
        // Nobody waits for the counts: if they are lost, the horizon or an earlier count flags the messages.
        recordCounts(messages);
        messages.forEach(this::redeliver);
    }

    /** For a message that cannot be read. */
    void setAside(StoredMessage message, String reason) {
        if (queue.policy().isDeadLetterQueue()) {
            backOff(message, AFTER_FAILED_DISPOSAL);
        } else {
            dispose(message, queue.policy().deadLetter(message, "It cannot be read: " + reason));
        }
    }

    boolean disposeIfSpent(StoredMessage message) {
        Optional<Change> disposal =
                queue.policy().disposalOf(message, lastFailures.get(message.sequence()), clock.currentTimeMillis());
        disposal.ifPresent(change -> dispose(message, change));
        return disposal.isPresent();
    }

    void takeBackUnseen(StoredMessage message) {
        if (countedFirst.contains(message.sequence())) {
            recordCounts(List.of(message));
        }
        pager.putBack(message);
    }

    private void recordCounts(List<StoredMessage> messages) {
        for (StoredMessage message : messages) {
            countedFirst.remove(message.sequence());
            inFlight.counting(message);
        }
        List<Change.Count> counts = messages.stream()
                .map(message -> new Change.Count(message.ref(), message.deliveryCount()))
                .toList();
        CompletableFuture<Void> written = context.writer().write(Change.counting(counts));
        Background.run(
                "Recording delivery counts",
                written.thenRun(() -> queue.update(() -> messages.forEach(inFlight::counted))));
    }

    void redeliver(StoredMessage message) {
        if (!epoch.isLive() || queue.isDropped() || disposeIfSpent(message)) {
            return;
        }
        Duration delay = queue.policy().delay(message);
        if (delay.isZero()) {
            pager.putBack(message);
        } else {
            backOff(message, delay);
        }
    }

    /** Drops the message's content for the delay, and reads it again afterwards. */
    void backOff(StoredMessage message, Duration delay) {
        StoredMessage kept = message.withoutContent();
        pager.take(kept, Place.BACKING_OFF);
        clock.later(delay, () -> reload(kept));
    }

    private void reload(StoredMessage kept) {
        if (!epoch.isLive()) {
            return;
        }
        epoch.whenDone(context.reader().readRows(List.of(kept.position())), (rows, failure) -> {
            if (failure != null) {
                clock.later(QueuePager.RETRY, () -> reload(kept));
            } else if (rows.isEmpty()) {
                queue.update(() -> inFlight.gone(kept.sequence()));
            } else {
                queue.update(() -> pager.putBack(rows.get(0).withDeliveryCount(kept.deliveryCount())));
            }
        });
    }

    private void dispose(StoredMessage message, Change disposal) {
        pager.take(message, Place.LEAVING);
        epoch.whenDone(context.writer().write(disposal), (written, failure) -> {
            if (failure != null && epoch.isLive()) {
                queue.update(() -> backOff(message, AFTER_FAILED_DISPOSAL));
            }
        });
    }
}
