package io.holdfast.internal.broker;

import io.holdfast.internal.store.DestinationName;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.Subscription;
import jakarta.jms.InvalidSelectorException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The durable subscriptions at one moment. */
final class Durables {
    static final int MAX = 10_000;

    private final Map<Subscription.Key, Route> active;
    private final Map<DestinationName, List<Route>> byTopic = new HashMap<>();
    private final Map<DestinationName, Subscription> byQueue = new HashMap<>();
    private final List<Subscription> ended;

    private Durables(Map<Subscription.Key, Route> active, List<Subscription> ended) {
        this.active = active;
        this.ended = ended;
        for (Route route : active.values()) {
            byTopic.computeIfAbsent(route.subscription().topic(), topic -> new ArrayList<>())
                    .add(route);
            byQueue.put(route.queue(), route.subscription());
        }
    }

    static Durables of(List<Subscription> records) {
        return new Durables(Map.of(), List.of()).after(records);
    }

    Durables after(List<Subscription> records) {
        Map<Subscription.Key, Route> nowActive = new LinkedHashMap<>(active);
        List<Subscription> nowEnded = new ArrayList<>(ended);
        for (Subscription record : records) {
            if (record.state() == Subscription.State.ACTIVE) {
                nowActive.put(record.key(), routeOf(record));
                continue;
            }
            nowActive.computeIfPresent(
                    record.key(), (key, route) -> route.queue().equals(record.queue()) ? null : route);
            nowEnded.removeIf(other -> other.id().equals(record.id()));
            if (record.state() == Subscription.State.ENDED) {
                nowEnded.add(record);
            }
        }
        return new Durables(nowActive, nowEnded);
    }

    private static Route routeOf(Subscription subscription) {
        try {
            return Route.of(subscription);
        } catch (InvalidSelectorException e) {
            throw new StoreException(
                    StoreException.Kind.DAMAGED,
                    "The selector of %s cannot be read. %s".formatted(subscription.key(), e.getMessage()),
                    e);
        }
    }

    Optional<Subscription> find(Subscription.Key key) {
        return Optional.ofNullable(active.get(key)).map(Route::subscription);
    }

    Optional<Subscription> ownerOf(DestinationName queue) {
        return Optional.ofNullable(byQueue.get(queue));
    }

    List<Route> routesOf(DestinationName topic) {
        return byTopic.getOrDefault(topic, List.of());
    }

    Collection<Subscription> active() {
        return byQueue.values();
    }

    List<Subscription> ended() {
        return ended;
    }

    boolean isFull() {
        return active.size() >= MAX;
    }
}
