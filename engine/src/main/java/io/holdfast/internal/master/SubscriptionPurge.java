package io.holdfast.internal.master;

import io.holdfast.internal.dispatch.ChangeWriter;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.topics.SubscriptionRegistry;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Clock;
import io.holdfast.internal.work.Futures;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/**
 * Deletes the messages of ended subscriptions, one subscription at a time, and then their records. Every way to end a
 * subscription leads here, so the number of its messages is always logged, even across a crash.
 */
final class SubscriptionPurge {
    private static final System.Logger LOG = System.getLogger("io.holdfast");

    private final SubscriptionRegistry subscriptions;
    private final Function<DestinationName, QueueScan> scans;
    private final Queues queues;
    private final ChangeWriter writer;
    private final Clock clock;

    /** By id. Only the first is under way. */
    private final Map<String, Subscription> waiting = new LinkedHashMap<>();

    private final Set<String> logged = ConcurrentHashMap.newKeySet();

    SubscriptionPurge(
            SubscriptionRegistry subscriptions,
            Function<DestinationName, QueueScan> scans,
            Queues queues,
            ChangeWriter writer,
            Clock clock) {
        this.subscriptions = subscriptions;
        this.scans = scans;
        this.queues = queues;
        this.writer = writer;
        this.clock = clock;
    }

    /** A subscription with messages in flight or in doubt is left for the next call. */
    void purgeEnded() {
        subscriptions.load().ended().forEach(this::enqueue);
    }

    private synchronized void enqueue(Subscription ended) {
        if (waiting.putIfAbsent(ended.id(), ended) == null && waiting.size() == 1) {
            startFirst();
        }
    }

    private synchronized void finished(Subscription ended) {
        waiting.remove(ended.id());
        startFirst();
    }

    private synchronized void startFirst() {
        if (!waiting.isEmpty()) {
            Subscription first = waiting.values().iterator().next();
            clock.later(Duration.ZERO, () -> {
                CompletableFuture<Void> purged = log(first).thenCompose(counted -> purge(first));
                Background.run(
                        "Purging an ended subscription", purged.whenComplete((done, failure) -> finished(first)));
            });
        }
    }

    private CompletableFuture<Void> log(Subscription ended) {
        if (logged.contains(ended.id())) {
            return Futures.done();
        }
        AtomicLong messages = new AtomicLong();
        return scans.apply(ended.queue())
                .look(found -> messages.addAndGet(found.rows().size()))
                .thenRun(() -> {
                    logged.add(ended.id());
                    if (messages.get() > 0) {
                        LOG.log(
                                Level.WARNING,
                                "The durable " + ended.key() + " to " + ended.topic()
                                        + " has been replaced by one with another topic, selector or noLocal, or unsubscribed."
                                        + " The messages that it held are deleted: " + messages + ".");
                    }
                });
    }

    private CompletableFuture<Void> purge(Subscription ended) {
        AtomicLong left = new AtomicLong();
        return scans.apply(ended.queue())
                .claim(found -> {
                    left.addAndGet(found.busy().size());
                    return found.queue().claims().delete(found.waiting());
                })
                .thenCompose(deleted -> left.get() > 0
                        ? Futures.done()
                        : writer.write(Change.recording(ended.in(Subscription.State.PURGED)))
                                .thenRun(() -> {
                                    queues.drop(ended.queue());
                                    logged.remove(ended.id());
                                }));
    }
}
