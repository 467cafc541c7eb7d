package io.holdfast.internal.node;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.request.Registration;
import io.holdfast.internal.routing.Placement;
import io.holdfast.internal.selector.Selector;
import io.holdfast.internal.text.Text;
import io.holdfast.internal.topics.LocalDestinations;
import io.holdfast.internal.topics.Subscriber;
import io.holdfast.internal.work.Scheduler;
import jakarta.jms.IllegalStateException;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.ResourceAllocationException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which client ids, subscriptions and temporary destinations are in use: by this node, and by the nodes that this node is master of. */
public final class ConsumerRegistry {
    static final int MAX_ENTRIES = 100_000;
    private static final String THIS_NODE = "";

    private record Name(Subscription.Key key, boolean durable) {}

    private static final class Use {
        final @Nullable Subscription subscription;
        int consumers;

        /** Those of the consumers that are on this node. */
        int own;

        Use(@Nullable Subscription subscription) {
            this.subscription = subscription;
        }
    }

    private final Brokers brokers;
    private final Scheduler scheduler;
    /** By client id, the nodes that have it, once for each store through which a node has said so. */
    private final Map<String, List<String>> clientIds = new HashMap<>();

    private final String ownPrefix;
    private long temporaries;
    private final Map<Name, Use> uses = new HashMap<>();

    private final LocalDestinations local = new LocalDestinations();
    private final Map<DestinationName, Integer> consumersOfTemporaries = new HashMap<>();

    public ConsumerRegistry(Brokers brokers, Scheduler scheduler) {
        this.brokers = brokers;
        this.scheduler = scheduler;
        this.ownPrefix = DestinationName.TEMPORARY_PREFIX + scheduler.uniqueId() + "-";
    }

    public LocalDestinations local() {
        return local;
    }

    void claimClientId(String id) throws InvalidClientIDException {
        claimClientId(id, THIS_NODE, false);
    }

    /** @param confirmed whether the node has the id already, so that a refusal would come too late */
    synchronized void claimClientId(String id, String node, boolean confirmed) throws InvalidClientIDException {
        List<String> owners = clientIds.computeIfAbsent(id, unused -> new ArrayList<>(1));
        if (!confirmed && owners.stream().anyMatch(owner -> node.equals(THIS_NODE) || !owner.equals(node))) {
            throw new InvalidClientIDException(
                    "Another connection has the client id '%s'".formatted(Text.printable(id)));
        }
        owners.add(node);
    }

    void releaseClientId(String id) {
        releaseClientId(id, THIS_NODE);
    }

    synchronized void releaseClientId(String id, String node) {
        clientIds.computeIfPresent(id, (same, owners) -> owners.remove(node) && owners.isEmpty() ? null : owners);
    }

    /** The name includes the destination's store, so that other nodes send to that store. */
    public synchronized DestinationName createTemporary(DestinationName.Kind kind, Broker home) throws JMSException {
        checkRoom();
        DestinationName name = new DestinationName(
                kind,
                temporaryId() + (home.storeName().isEmpty() ? "" : "@" + Placement.namedStoreOf(home.storeName())));
        local.addTemporary(name);
        return name;
    }

    /** Does nothing if the destination has been deleted already. */
    public void deleteTemporary(DestinationName name) throws JMSException {
        synchronized (this) {
            if (consumersOfTemporaries.containsKey(name)) {
                throw new IllegalStateException("Temporary " + name + " still has a consumer: close it first");
            }
            local.removeTemporary(name);
        }
        drop(name, name);
        brokers.all().forEach(broker -> broker.remote().release(new Registration.Temporary(name)));
    }

    synchronized void addTemporary(DestinationName name) throws JMSException {
        checkRoom();
        local.addTemporary(name);
    }

    /** Says whether this node has made a temporary destination, and so knows whether that still exists. */
    public boolean isOwn(DestinationName temporary) {
        return temporary.name().startsWith(ownPrefix);
    }

    public static String storeOfTemporary(DestinationName name) {
        return name.name().substring(name.name().indexOf('@') + 1);
    }

    private void drop(DestinationName destination, DestinationName queue) {
        brokers.knownHomeOf(destination)
                .flatMap(Broker::master)
                .ifPresent(master -> master.epoch().drop(queue));
    }

    /** Lists the durable subscriptions as their consumers have asked for them. */
    public synchronized List<Subscription> durablesInUse() {
        return uses.entrySet().stream()
                .filter(use -> use.getKey().durable())
                .flatMap(use -> Stream.ofNullable(use.getValue().subscription))
                .toList();
    }

    public synchronized Receiver receive(DestinationName queue, Selector selector) throws JMSException {
        enter(queue);
        return new Receiver(brokers, queue, new ReceiveSource.Fixed(queue), selector, null, () -> leave(queue));
    }

    /** The id of {@code wanted} does not count. A subscription that is neither durable nor shared needs no name. */
    public Receiver subscribe(Subscription wanted, boolean durable) throws JMSException {
        return subscribe(wanted, durable, true);
    }

    /** One application's beans run on several nodes, so each node may have a consumer even if the subscription is not shared. */
    Receiver subscribeForOtherNode(Registration.Subscriber wanted) throws JMSException {
        return subscribe(wanted.subscription(), wanted.durable(), false);
    }

    private synchronized Receiver subscribe(Subscription wanted, boolean durable, boolean own) throws JMSException {
        String id = temporaryId();
        Name name = new Name(durable || wanted.shared() ? wanted.key() : new Subscription.Key("", id), durable);
        Use use = uses.get(name);
        if (use == null) {
            checkRoom();
            use = new Use(wanted.withId(id));
            begin(name, use);
        } else if (use.subscription == null
                || (own && use.own > 0 && !wanted.shared())
                || !use.subscription.isLike(wanted)) {
            throw new IllegalStateException(
                    "The %s is in use. Only a shared one takes more consumers, and only with the same topic and selector."
                            .formatted(wanted.key()));
        }
        use.consumers++;
        use.own += own ? 1 : 0;
        Subscription subscription = requireNonNull(use.subscription);
        ReceiveSource source = durable
                ? new ReceiveSource.Durable(subscription, scheduler::uniqueId)
                : new ReceiveSource.Fixed(subscription.queue());
        Registration registration = own ? new Registration.Subscriber(wanted.withId(id), durable) : null;
        return new Receiver(brokers, wanted.topic(), source, Selector.ALL, registration, () -> end(name, own));
    }

    private void begin(Name name, Use use) throws JMSException {
        Subscription subscription = requireNonNull(use.subscription);
        Subscriber subscriber = Subscriber.of(subscription);
        enter(subscription.topic());
        uses.put(name, use);
        if (!name.durable()) {
            local.subscribe(subscriber);
        }
    }

    private void end(Name name, boolean own) {
        Subscription ended;
        synchronized (this) {
            Use use = requireNonNull(uses.get(name));
            use.own -= own ? 1 : 0;
            if (--use.consumers > 0) {
                return;
            }
            uses.remove(name);
            ended = use.subscription;
            if (ended == null || name.durable()) {
                return;
            }
            leave(ended.topic());
            local.unsubscribe(ended);
        }
        drop(ended.topic(), ended.queue());
    }

    /** Keeps consumers off a durable subscription until the result is run. */
    public synchronized Runnable reserve(Subscription.Key key) throws JMSException {
        Name name = new Name(key, true);
        if (uses.putIfAbsent(name, new Use(null)) != null) {
            throw new IllegalStateException("The %s still has a consumer: close it first".formatted(key));
        }
        return () -> end(name, false);
    }

    private void enter(DestinationName name) throws JMSException {
        if (!local.exists(name)) {
            throw new InvalidDestinationException("Temporary " + name + " has been deleted");
        }
        if (name.isTemporary()) {
            consumersOfTemporaries.merge(name, 1, Integer::sum);
        }
    }

    private synchronized void leave(DestinationName name) {
        consumersOfTemporaries.computeIfPresent(name, (same, consumers) -> consumers == 1 ? null : consumers - 1);
    }

    private void checkRoom() throws JMSException {
        if (local.size() >= MAX_ENTRIES) {
            throw new ResourceAllocationException(
                    "This node has %s temporary destinations and subscribers already. Close some."
                            .formatted(MAX_ENTRIES));
        }
    }

    private String temporaryId() {
        return ownPrefix + ++temporaries;
    }
}
