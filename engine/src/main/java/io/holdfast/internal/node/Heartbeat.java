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
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps this node on the Store's node list, and tells which others are known to live. Runs on the reader's thread. */
final class Heartbeat {
    private static final System.Logger LOG = System.getLogger("io.holdfast");

    private final StoreContext context;
    private final Holder self;
    private final Duration term;
    private final Consumer<Set<String>> listener;
    private final Set<String> namesakes = new HashSet<>();
    private volatile boolean started;
    private long firstSeenAt = Long.MAX_VALUE;

    Heartbeat(StoreContext context, Holder self, Consumer<Set<String>> listener) {
        this.listener = listener;
        this.context = context;
        this.self = self;
        this.term = context.settings().millis(Setting.LEASE_MILLIS);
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
            firstSeenAt = Math.min(firstSeenAt, context.store().nodeList().announce(self, term));
            List<NodeList.Entry> live = context.store().nodeList().live();
            listener.accept(live.stream().map(NodeList.Entry::nodeName).collect(Collectors.toSet()));
            othersAmong(live)
                    .filter(other -> other.nodeName().equals(self.nodeName()) && namesakes.add(other.instance()))
                    .forEach(other -> LOG.log(
                            Level.WARNING,
                            "Another live node is also called '%s'. There is still one master, but their prepared branches cannot be told apart. Give each its own nodeName."
                                    .formatted(self.nodeName())));
        } catch (StoreException e) {
            LOG.log(Level.DEBUG, "The node could not announce itself this time", e);
        }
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
