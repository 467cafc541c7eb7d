package io.holdfast.internal.node;

import io.holdfast.internal.dispatch.QueueConsumer;
import io.holdfast.internal.master.GrantedMessage;
import io.holdfast.internal.master.InheritedGrant;
import io.holdfast.internal.master.MasterEpoch;
import io.holdfast.internal.master.StoreContext;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.request.ConsumerReport;
import io.holdfast.internal.request.ConsumerReport.Item;
import io.holdfast.internal.request.ConsumerReport.Outcome;
import io.holdfast.internal.request.ConsumerReport.Return;
import io.holdfast.internal.request.Notice;
import io.holdfast.internal.request.ReportCodec;
import io.holdfast.internal.selector.Selector;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.TaskQueue;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.LongFunction;
import java.util.function.Predicate;

/** The other nodes that consume from this master, for one epoch. Their reports are applied one at a time, on one thread. */
final class NodeProxies {
    private static final System.Logger LOG = System.getLogger("io.holdfast");

    private final LocalMaster master;
    private final MasterEpoch epoch;
    private final TaskQueue tasks;
    private final NodeWatch watch;
    private final Map<String, NodeProxy> nodes = new LinkedHashMap<>();
    private boolean stopped;

    NodeProxies(LocalMaster master, StoreContext context) {
        this.master = master;
        this.epoch = master.epoch();
        this.tasks = TaskQueue.onDemand(context.scheduler(), "proxies");
        this.watch = new NodeWatch(this, master);
    }

    NodeWatch watch() {
        return watch;
    }

    /** Runs a step under this object's lock, and never on the caller's thread, which may hold a queue's lock. */
    void run(Runnable step) {
        tasks.later(Duration.ZERO, () -> {
            synchronized (this) {
                try {
                    if (!stopped && epoch.state().isLive()) {
                        step.run();
                    }
                } catch (RuntimeException | Error e) {
                    epoch.state().markBroken();
                    throw e;
                }
            }
        });
    }

    <T> void whenDone(CompletableFuture<T> work, BiConsumer<T, Throwable> step) {
        epoch.state().whenDone(work, (result, failure) -> run(() -> step.accept(result, failure)));
    }

    private NodeProxy nodeOf(String instance) {
        watch.start();
        return nodes.computeIfAbsent(instance, unused -> new NodeProxy(instance, master));
    }

    synchronized List<NodeProxy> all() {
        return List.copyOf(nodes.values());
    }

    /**
     * Takes over what earlier masters have granted, so that work on other nodes goes on and nothing is delivered twice.
     *
     * @param ownConsumers finds the consumers that this node had as a standby
     */
    synchronized void inherit(List<InheritedGrant> rows, LongFunction<Optional<QueueConsumer>> ownConsumers) {
        List<Grant> obsolete = new ArrayList<>();
        for (InheritedGrant row : rows) {
            String instance = row.grant().id().node();
            NodeProxy node = instance.equals(master.broker().instance()) ? null : nodeOf(instance);
            Notice notice = row.notice();
            if (notice instanceof Notice.Lent terms && row.state() != Grant.State.PREPARED) {
                // A master's grants to itself name no consumer, and one stand-in for all of them would span queues.
                QueueConsumer consumer = terms.consumer() == 0
                        ? closedConsumer()
                        : node != null
                                ? node.consumer(terms.consumer()).consumer()
                                : ownConsumers.apply(terms.consumer()).orElseGet(NodeProxies::closedConsumer);
                epoch.inherit(row, terms, consumer);
                if (row.state() == Grant.State.REVOKED) {
                    Background.run(
                            "Taking a message back",
                            takeBack(
                                    instance,
                                    List.of(new Return(row.grant().id().number(), Outcome.FAILED))));
                }
            } else if (!(node != null
                    && notice instanceof Notice.Registered registered
                    && node.registrations().inherit(registered, row.grant()))) {
                // The row of a message that a Branch holds says so itself.
                obsolete.add(row.grant());
            }
        }
        epoch.grants().delete(obsolete);
    }

    private static QueueConsumer closedConsumer() {
        QueueConsumer consumer = new QueueConsumer(Selector.ALL);
        consumer.close();
        return consumer;
    }

    /** Hears, on the writer's thread, of an inbox row that holds a report or is damaged. */
    void reported(String instance, InboxEntry entry) {
        if (instance.equals(master.broker().instance())) {
            return;
        }
        run(() -> {
            Optional<ConsumerReport> report =
                    entry instanceof InboxEntry.Report stored ? ReportCodec.decode(stored) : Optional.empty();
            if (report.isPresent()) {
                nodeOf(instance).accept(report.get());
            } else if (nodes.containsKey(instance)) {
                LOG.log(Level.DEBUG, "A node's row could not be read, so that node is to report anew");
                nodeOf(instance).detach();
            }
        });
    }

    /** Takes back what the items give back. Any thread may call this. */
    CompletableFuture<Void> takeBack(String instance, List<Item> items) {
        List<Return> returns = new ArrayList<>();
        Map<Long, Long> shownByCredit = new HashMap<>();
        for (Item item : items) {
            if (item instanceof Return back) {
                returns.add(back);
            } else if (item instanceof ConsumerReport.Withdrawal withdrawal) {
                shownByCredit.put(withdrawal.credit(), withdrawal.shown());
            }
        }
        if (!shownByCredit.isEmpty()) {
            returns.addAll(returning(
                    instance,
                    granted -> granted.terms().index()
                            > shownByCredit.getOrDefault(granted.terms().id(), Long.MAX_VALUE),
                    Outcome.UNSEEN));
        }
        return epoch.recall().takeBack(instance, returns);
    }

    /** Nobody knows whether the application has seen these messages, so the attempts count. */
    CompletableFuture<Void> takeBackAllBut(String instance, Set<Long> held) {
        return epoch.recall()
                .takeBack(
                        instance,
                        returning(
                                instance, granted -> !held.contains(granted.id().number()), Outcome.FAILED));
    }

    private List<Return> returning(String instance, Predicate<GrantedMessage> chosen, Outcome outcome) {
        return epoch.grants().of(instance).stream()
                .filter(chosen)
                .map(granted -> new Return(granted.id().number(), outcome))
                .toList();
    }

    /** For a step that {@link #run} has begun. */
    void evict(NodeProxy node) {
        nodes.remove(node.instance());
        node.evict();
    }

    /** Frees the other nodes' names at once. Their rows stay for the next master. */
    synchronized CompletableFuture<Void> stop() {
        stopped = true;
        nodes.values().forEach(NodeProxy::end);
        nodes.clear();
        return tasks.stop();
    }
}
