package io.holdfast.internal.topics;

import io.holdfast.internal.model.DestinationName;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** Finds the subscribers of a topic, by its name and by wildcards. One thread at a time changes it, and any may read. */
final class TopicIndex {
    private record Wildcard(TopicPattern pattern, Subscriber subscriber) {}

    private final Map<DestinationName, List<Subscriber>> exact = new ConcurrentHashMap<>();
    private final Collection<Wildcard> wildcards = new ConcurrentLinkedQueue<>();

    void add(Subscriber subscriber) {
        DestinationName topic = subscriber.subscription().topic();
        if (TopicPattern.hasWildcard(topic.name())) {
            wildcards.add(new Wildcard(new TopicPattern(topic.name()), subscriber));
        } else {
            exact.computeIfAbsent(topic, unused -> new CopyOnWriteArrayList<>()).add(subscriber);
        }
    }

    void remove(Subscriber subscriber) {
        DestinationName topic = subscriber.subscription().topic();
        if (TopicPattern.hasWildcard(topic.name())) {
            wildcards.removeIf(wildcard -> wildcard.subscriber().equals(subscriber));
        } else {
            exact.computeIfPresent(topic, (same, all) -> all.remove(subscriber) && all.isEmpty() ? null : all);
        }
    }

    /** No wildcard matches a temporary topic, which only its own connection may read. */
    List<Subscriber> subscribersOf(DestinationName topic) {
        List<Subscriber> named = exact.getOrDefault(topic, List.of());
        if (wildcards.isEmpty() || topic.isTemporary() || !topic.isTopic()) {
            return named;
        }
        List<String> words = TopicPattern.wordsOf(topic.name());
        return Stream.concat(
                        named.stream(),
                        wildcards.stream()
                                .filter(wildcard -> wildcard.pattern().matches(words))
                                .map(Wildcard::subscriber))
                .toList();
    }
}
