package io.holdfast.internal.node;

import io.holdfast.internal.store.NodeList;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.TaskQueue;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Finds the nodes that have gone, so that the master can take back what they had. A wrong judgement costs only a
 * redelivery, since each grant is fenced.
 */
final class NodeWatch {
    /** A node whose database session is gone has this long to show that it lives. */
    static final Duration SILENCE = Duration.ofSeconds(1);

    private static final Duration PERIOD = Duration.ofMillis(250);

    private final NodeProxies proxies;
    private final LocalMaster master;
    private final Broker broker;

    // The NodeProxies' lock guards these.
    private boolean ticking;
    private Map<String, Long> oldestGrants = Map.of();
    private Map<String, Long> unheardGenerations = Map.of();

    NodeWatch(NodeProxies proxies, LocalMaster master) {
        this.proxies = proxies;
        this.master = master;
        this.broker = master.broker();
    }

    void start() {
        if (!ticking) {
            ticking = true;
            tickLater();
        }
    }

    private void tickLater() {
        master.epoch().nodeTasks().later(PERIOD, () -> proxies.run(this::tick));
    }

    /** Asks the Store only about nodes that have kept a message since the last tick, so an idle cluster costs nothing. */
    private void tick() {
        Map<String, Long> before = oldestGrants;
        oldestGrants = new HashMap<>();
        proxies.all()
                .forEach(node -> oldestGrants.put(
                        node.instance(), master.epoch().grants().oldestOf(node.instance())));
        Set<String> slow = oldestGrants.entrySet().stream()
                .filter(oldest -> oldest.getValue() != 0 && oldest.getValue().equals(before.get(oldest.getKey())))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
        if (slow.isEmpty()) {
            tickLater();
        } else {
            Background.whenDone(check(slow::contains), (checked, failure) -> tickLater());
        }
    }

    /**
     * Completes once the nodes that are known to have died have lost their names. A node that has only just lost its
     * session first gets the rest of its {@link #SILENCE}, since its restart may be the one that asks.
     */
    CompletableFuture<Void> checkAll() {
        TaskQueue tasks = master.epoch().nodeTasks();
        return tasks.submit(this::restOfSilence)
                .thenCompose(rest -> tasks.after(rest, () -> {}))
                .exceptionally(failure -> null)
                .thenCompose(waited -> check(instance -> true));
    }

    private Duration restOfSilence() {
        return broker.heartbeat().list().nodes().stream()
                .filter(node -> node.silentMillis() <= SILENCE.toMillis() && hasLostSession(node))
                .map(node -> SILENCE.minusMillis(node.silentMillis()).plus(PERIOD))
                .max(Duration::compareTo)
                .orElse(Duration.ZERO);
    }

    private CompletableFuture<Void> check(Predicate<String> suspected) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        CompletableFuture<Heartbeat.Listing> read = master.epoch().nodeTasks().submit(() -> {
            Heartbeat.Listing all = broker.heartbeat().list();
            return new Heartbeat.Listing(
                    all.beganNanos(),
                    all.nodes().stream()
                            .filter(node -> !(suspected.test(node.instance()) && isDisconnected(node)))
                            .toList());
        });
        proxies.whenDone(read, (listing, failure) -> {
            if (failure == null) {
                evictThoseMissing(listing, () -> done.complete(null));
            } else {
                done.complete(null);
            }
        });
        return done;
    }

    /** A session that is gone is only a hint, since a pool may have replaced it. A live node soon records its next. */
    private boolean isDisconnected(NodeList.Entry node) {
        return node.silentMillis() > SILENCE.toMillis() && hasLostSession(node);
    }

    private boolean hasLostSession(NodeList.Entry node) {
        return node.session() != null && !broker.store().leaseRow().hasSession(node.session());
    }

    /** The inbox is drained first, since a node that has stopped has said there what its application never saw. */
    private void evictThoseMissing(Heartbeat.Listing listing, Runnable then) {
        if (missingFrom(listing).isEmpty()) {
            then.run();
            return;
        }
        proxies.whenDone(master.epoch().drain().drainedAnew(false), (drained, failure) -> {
            for (NodeProxy node : missingFrom(listing)) {
                node.detach();
                proxies.evict(node);
            }
            then.run();
        });
    }

    private List<NodeProxy> missingFrom(Heartbeat.Listing listing) {
        return proxies.all().stream()
                .filter(node -> listing.find(node.instance()).isEmpty() && node.isOlderThan(listing))
                .toList();
    }

    /** Takes the heartbeat's regular reading of the node list. */
    void listed(Heartbeat.Listing listing) {
        if (proxies.all().isEmpty()
                && listing.nodes().stream().allMatch(node -> node.generation() == 0 || isSelf(node))) {
            return;
        }
        proxies.run(() -> {
            evictThoseMissing(listing, () -> {});
            detachThoseUnheard(listing);
        });
    }

    private boolean isSelf(NodeList.Entry node) {
        return node.instance().equals(broker.instance());
    }

    /** A node that believes that this master knows its consumers would otherwise wait for ever. */
    private void detachThoseUnheard(Heartbeat.Listing listing) {
        Map<String, Long> before = unheardGenerations;
        unheardGenerations = new HashMap<>();
        for (NodeList.Entry node : listing.nodes()) {
            if (node.generation() != 0 && !isSelf(node) && !isHeard(node)) {
                unheardGenerations.put(node.instance(), node.generation());
                if (before.getOrDefault(node.instance(), 0L) == node.generation()) {
                    detachUnlessInInbox(node);
                }
            }
        }
    }

    private boolean isHeard(NodeList.Entry node) {
        return proxies.all().stream()
                .anyMatch(proxy -> proxy.instance().equals(node.instance()) && proxy.isAttachedIn(node.generation()));
    }

    /** Behind a slow drain, each new generation's first report would be as late as the last one's. */
    private void detachUnlessInInbox(NodeList.Entry node) {
        proxies.whenDone(master.epoch().drain().drainedAnew(false), (drained, failure) -> {
            if (failure == null && !isHeard(node)) {
                detach(node.instance(), node.generation());
            }
        });
    }

    void detach(String instance, long generation) {
        master.epoch()
                .nodeTasks()
                .later(Duration.ZERO, () -> broker.store().nodeList().detach(instance, generation));
    }
}
