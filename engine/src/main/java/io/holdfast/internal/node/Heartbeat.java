package io.holdfast.internal.node;

import io.holdfast.internal.master.StoreContext;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.store.Holder;
import io.holdfast.internal.store.NodeList;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Futures;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps this node on the Store's node list, and tells which others are known to live. The regular beat runs on the reader's thread. */
final class Heartbeat {
    private static final System.Logger LOG = System.getLogger("io.holdfast");

    /** The live nodes, by a read that began then. */
    record Listing(long beganNanos, List<NodeList.Entry> nodes) {
        Optional<NodeList.Entry> find(String instance) {
            return nodes.stream()
                    .filter(node -> node.instance().equals(instance))
                    .findFirst();
        }
    }

    private final StoreContext context;
    private final Holder self;
    private final Duration term;
    private final Consumer<Listing> listener;
    private final Set<String> namesakes = new HashSet<>();
    private volatile boolean started;
    private volatile long beatAtNanos;
    private volatile Listing last;
    private long firstSeenAt = Long.MAX_VALUE;

    Heartbeat(StoreContext context, Holder self, Consumer<Listing> listener) {
        this.listener = listener;
        this.context = context;
        this.self = self;
        this.term = context.settings().millis(Setting.LEASE_MILLIS);
        this.beatAtNanos = now() - term.toNanos();
        this.last = new Listing(now(), List.of());
    }

    /** For once the Store is open. Only the first call counts. */
    void start() {
        if (!started) {
            context.reader().repeat(term.dividedBy(3), this::announce);
            started = true;
        }
    }

    private void announce() {
        try {
            firstSeenAt = Math.min(firstSeenAt, beat());
            last = list();
            listener.accept(last);
            othersAmong(last.nodes())
                    .filter(other -> other.nodeName().equals(self.nodeName()) && namesakes.add(other.instance()))
                    .forEach(other -> LOG.log(
                            Level.WARNING,
                            "Another live node is also called '%s'. There is still one master, but their prepared branches cannot be told apart. Give each its own nodeName."
                                    .formatted(self.nodeName())));
        } catch (StoreException e) {
            LOG.log(Level.DEBUG, "The node could not announce itself this time", e);
        }
    }

    private long now() {
        return context.scheduler().nanoTime();
    }

    private long beat() {
        long askedAtNanos = now();
        long storeTime = context.store().nodeList().announce(self, term);
        beatAtNanos = askedAtNanos;
        return storeTime;
    }

    /** For a thread that must not depend on the reader's, which a slow read may hold up. No beat is older than half a term. */
    void beatUnlessWithin(long nanos) {
        if (now() - beatAtNanos >= Math.min(nanos, term.toNanos() / 2)) {
            beat();
        }
    }

    Listing list() {
        return new Listing(now(), context.store().nodeList().live());
    }

    /** Past its term, the master may have given this node's messages to others. */
    boolean isWithinTerm() {
        return now() - listedUntilNanos() < 0;
    }

    long listedUntilNanos() {
        return beatAtNanos + term.toNanos();
    }

    boolean hasSeenOthers() {
        return last.nodes().size() > 1;
    }

    /** Says whether the master may have dropped the generation that this node recorded at that time. */
    boolean hasLapsed(long generation, long recordedAtNanos) {
        Listing listing = last;
        return !isWithinTerm()
                || (listing.beganNanos() - recordedAtNanos > 0
                        && listing.find(self.instance())
                                .filter(own -> own.generation() == generation)
                                .isEmpty());
    }

    /** An entry that has not moved since this node came may be this node's own, from its last run. */
    private Stream<NodeList.Entry> othersAmong(List<NodeList.Entry> live) {
        return live.stream().filter(entry -> !entry.instance().equals(self.instance()) && entry.seenAt() > firstSeenAt);
    }

    Set<String> otherLiveNodes() {
        return othersAmong(context.store().nodeList().live())
                .map(NodeList.Entry::nodeName)
                .collect(Collectors.toSet());
    }

    CompletableFuture<Void> leave() {
        return started
                ? context.reader().after(Duration.ZERO, () -> {
                    context.store().nodeList().leave(self);
                    Background.run("Stopping the reader", context.reader().stop());
                })
                : Futures.done();
    }
}
