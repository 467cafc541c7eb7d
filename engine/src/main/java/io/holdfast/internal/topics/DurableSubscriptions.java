package io.holdfast.internal.topics;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.Subscription;
import jakarta.jms.InvalidSelectorException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The durable subscriptions at one moment. */
public final class DurableSubscriptions {
    static final int MAX = 10_000;

    private final Map<Subscription.Key, Subscriber> active;
    private final TopicIndex byTopic = new TopicIndex();
    private final Map<DestinationName, Subscription> byQueue = new HashMap<>();
    private final List<Subscription> ended;

    private DurableSubscriptions(Map<Subscription.Key, Subscriber> active, List<Subscription> ended) {
        this.active = active;
        this.ended = ended;
        for (Subscriber subscriber : active.values()) {
            byTopic.add(subscriber);
            byQueue.put(subscriber.queue(), subscriber.subscription());
        }
    }

    public static DurableSubscriptions of(List<Subscription> records) {
        return new DurableSubscriptions(Map.of(), List.of()).after(records);
    }

    public DurableSubscriptions after(List<Subscription> records) {
        Map<Subscription.Key, Subscriber> nowActive = new LinkedHashMap<>(active);
        List<Subscription> nowEnded = new ArrayList<>(ended);
        for (Subscription record : records) {
            if (record.state() == Subscription.State.ACTIVE) {
                nowActive.put(record.key(), subscriberOf(record));
                continue;
            }
            nowActive.computeIfPresent(
                    record.key(), (key, subscriber) -> subscriber.queue().equals(record.queue()) ? null : subscriber);
            nowEnded.removeIf(other -> other.id().equals(record.id()));
            if (record.state() == Subscription.State.ENDED) {
                nowEnded.add(record);
            }
        }
        return new DurableSubscriptions(nowActive, nowEnded);
    }

    private static Subscriber subscriberOf(Subscription subscription) {
        try {
            return Subscriber.of(subscription);
        } catch (InvalidSelectorException e) {
            throw new StoreException(
                    StoreException.Kind.DAMAGED,
                    "The selector of %s cannot be read. %s".formatted(subscription.key(), e.getMessage()),
                    e);
        }
    }

    public Optional<Subscription> find(Subscription.Key key) {
        return Optional.ofNullable(active.get(key)).map(Subscriber::subscription);
    }

    public Optional<Subscription> ownerOf(DestinationName queue) {
        return Optional.ofNullable(byQueue.get(queue));
    }

    List<Subscriber> subscribersOf(DestinationName topic) {
        return byTopic.subscribersOf(topic);
    }

    public Collection<Subscription> active() {
        return byQueue.values();
    }

    public List<Subscription> ended() {
        return ended;
    }

    boolean isFull() {
        return active.size() >= MAX;
    }
}
