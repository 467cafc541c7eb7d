package io.holdfast.internal.topics;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Subscription;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The destinations that last only as long as this node's consumers and connections. They outlive epochs, but their messages do not. */
public final class LocalDestinations {
    /** The queue of a non-durable subscription is a temporary destination too. */
    private final Set<DestinationName> temporaries = ConcurrentHashMap.newKeySet();

    private final Map<DestinationName, Subscriber> byQueue = new ConcurrentHashMap<>();
    private final TopicIndex byTopic = new TopicIndex();

    /** Every destination exists, except a temporary one that has been deleted or is another node's. */
    public boolean exists(DestinationName name) {
        return !name.isTemporary() || temporaries.contains(name);
    }

    public int size() {
        return temporaries.size();
    }

    public void addTemporary(DestinationName name) {
        temporaries.add(name);
    }

    public void removeTemporary(DestinationName name) {
        temporaries.remove(name);
    }

    /** For a non-durable subscription. */
    public void subscribe(Subscriber subscriber) {
        temporaries.add(subscriber.queue());
        byQueue.put(subscriber.queue(), subscriber);
        byTopic.add(subscriber);
    }

    public void unsubscribe(Subscription subscription) {
        temporaries.remove(subscription.queue());
        Subscriber ended = byQueue.remove(subscription.queue());
        if (ended != null) {
            byTopic.remove(ended);
        }
    }

    public List<Subscriber> subscribersOf(DestinationName topic) {
        return byTopic.subscribersOf(topic);
    }

    public Optional<Subscription> ownerOf(DestinationName queue) {
        return Optional.ofNullable(byQueue.get(queue)).map(Subscriber::subscription);
    }
}
