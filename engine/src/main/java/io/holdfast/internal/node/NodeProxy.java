package io.holdfast.internal.node;

import io.holdfast.internal.dispatch.DispatchQueue;
import io.holdfast.internal.master.Grants;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.request.ConsumerReport;
import io.holdfast.internal.request.ConsumerReport.Demand;
import io.holdfast.internal.request.ConsumerReport.Item;
import io.holdfast.internal.request.ConsumerReport.Withdrawal;
import io.holdfast.internal.request.Notice;
import io.holdfast.internal.request.NoticeCodec;
import io.holdfast.internal.text.Text;
import io.holdfast.internal.work.Background;
import jakarta.jms.InvalidSelectorException;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Another node, as its master knows it: its consumers and registrations, and the rows that answer it. The NodeProxies'
 * lock guards this class. The methods that write rows have a lock of their own, since queues call them.
 */
final class NodeProxy {
    private static final System.Logger LOG = System.getLogger("io.holdfast");

    /** The serial that no report follows. */
    private static final long DETACHED = -2;

    private final String instance;
    private final LocalMaster master;
    private final Grants grants;
    private final RegistrationProxies registrations;
    private final CallHandler calls;
    private final Map<Long, ConsumerProxy> consumers = new LinkedHashMap<>();
    private volatile String name = "";
    private long generation;
    private long serial = DETACHED;
    private long attachedAtNanos;
    private CompletableFuture<Void> takingBack = CompletableFuture.completedFuture(null);

    // These belong to this object's own lock.
    private final Deque<Grant> replies = new ArrayDeque<>();
    private long lastNumber;
    private boolean gone;

    NodeProxy(String instance, LocalMaster master) {
        this.instance = instance;
        this.master = master;
        this.grants = master.epoch().grants();
        this.registrations = new RegistrationProxies(this, master);
        this.calls = new CallHandler(this, master);
        this.attachedAtNanos = master.broker().clock().nanoTime();
    }

    String instance() {
        return instance;
    }

    String name() {
        return name.isEmpty() ? instance : name;
    }

    RegistrationProxies registrations() {
        return registrations;
    }

    ConsumerProxy consumer(long id) {
        return consumers.computeIfAbsent(id, unused -> new ConsumerProxy(id, this, master));
    }

    boolean isAttachedIn(long asked) {
        return serial != DETACHED && generation == asked;
    }

    /** A listing that began before the node last attached says nothing about the node now. */
    boolean isOlderThan(Heartbeat.Listing listing) {
        return listing.beganNanos() - attachedAtNanos >= 0;
    }

    void accept(ConsumerReport report) {
        boolean ofEpoch = report.epoch() == master.epoch().lease().epoch();
        boolean first = ofEpoch && report.serial() == 0 && report.generation() > generation;
        if (first) {
            attach(report);
        }
        for (Item item : report.items()) {
            if (item instanceof Withdrawal withdrawal) {
                consumers.values().forEach(consumer -> consumer.endCredit(withdrawal.credit()));
            }
        }
        // What a node gives back holds whichever master the report was for.
        awaitToo(master.proxies().takeBack(instance, report.items()));
        if (first) {
            awaitToo(master.proxies().takeBackAllBut(instance, Set.copyOf(report.held())));
            dropUnnamed(report);
        } else if (!ofEpoch || !isAttachedIn(report.generation())) {
            return;
        } else if (report.serial() != serial + 1) {
            detach();
            return;
        }
        serial = report.serial();
        grants.delete(takeRepliesUpTo(report.seen()));
        report.items().forEach(this::apply);
    }

    private void attach(ConsumerReport report) {
        consumers.values().forEach(ConsumerProxy::endCredit);
        name = report.nodeName();
        generation = report.generation();
        attachedAtNanos = master.broker().clock().nanoTime();
        synchronized (this) {
            lastNumber = ConsumerReport.grantsAfter(generation);
        }
    }

    private void awaitToo(CompletableFuture<Void> recall) {
        takingBack = takingBack.isDone() ? recall : CompletableFuture.allOf(takingBack, recall);
    }

    private void dropUnnamed(ConsumerReport first) {
        Set<Long> named = new HashSet<>();
        for (Item item : first.items()) {
            if (item instanceof Demand demand) {
                named.add(demand.consumer());
            } else if (item instanceof ConsumerReport.Register register) {
                named.add(register.id());
            }
        }
        List.copyOf(consumers.keySet()).stream()
                .filter(id -> !named.contains(id))
                .forEach(this::close);
        grants.delete(registrations.releaseAllBut(named));
    }

    private void apply(Item item) {
        if (item instanceof Demand demand) {
            demand(demand);
        } else if (item instanceof ConsumerReport.Close close) {
            close(close.consumer());
        } else if (item instanceof ConsumerReport.Register register) {
            registrations.register(register);
        } else if (item instanceof ConsumerReport.Release release) {
            grants.delete(registrations.release(release.registration()));
        } else if (item instanceof ConsumerReport.Call call) {
            calls.answer(call, takingBack);
        }
    }

    private void demand(Demand demand) {
        Optional<ReceiveSource> source = demand.destination().isTopic()
                ? registrations.sourceOf(demand.registration())
                : Optional.of(new ReceiveSource.Fixed(demand.destination()));
        try {
            if (source.isPresent()) {
                consumer(demand.consumer()).demand(demand, source.get());
            } else if (demand.limit() > 0) {
                reply(new Notice.Failed(
                        demand.credit(), StoreException.Kind.CONFLICT, "The master has refused the subscription"));
            }
        } catch (InvalidSelectorException e) {
            reply(new Notice.Failed(demand.credit(), StoreException.Kind.REJECTED, String.valueOf(e.getMessage())));
        }
    }

    private void close(long consumer) {
        Optional.ofNullable(consumers.remove(consumer)).ifPresent(ConsumerProxy::close);
    }

    /** Grants nothing more, and has the node state everything anew. The node keeps what it has. */
    void detach() {
        if (serial != DETACHED) {
            serial = DETACHED;
            consumers.values().forEach(ConsumerProxy::endCredit);
            master.proxies().watch().detach(instance, generation);
        }
    }

    /** For a node that has died, frozen or left. Whatever it had may have been seen. */
    void evict() {
        long messages = grants.of(instance).stream()
                .filter(granted -> !master.epoch().recall().isUnderWay(granted.id()))
                .count();
        if (messages > 0) {
            LOG.log(
                    Level.WARNING,
                    "Node '%s' has gone silent. The %s messages that it had go to other consumers."
                            .formatted(Text.printable(name()), messages));
        }
        List<Grant> rows = end();
        Background.run("Taking messages back", master.proxies().takeBackAllBut(instance, Set.of()));
        grants.delete(rows);
    }

    /** Frees the node's names, and returns the rows that hold no message. */
    List<Grant> end() {
        synchronized (this) {
            gone = true;
        }
        List.copyOf(consumers.keySet()).forEach(this::close);
        List<Grant> rows = new ArrayList<>(registrations.releaseAllBut(Set.of()));
        rows.addAll(takeRepliesUpTo(Long.MAX_VALUE));
        return rows;
    }

    private synchronized List<Grant> takeRepliesUpTo(long seen) {
        List<Grant> read = new ArrayList<>();
        while (!replies.isEmpty() && replies.element().id().number() <= seen) {
            read.add(replies.remove());
        }
        return read;
    }

    /** Returns false if the node has gone, and the message is still the caller's. */
    synchronized boolean lend(Notice.Lent terms, DispatchQueue queue, StoredMessage message) {
        if (!gone) {
            Grant.Id id = new Grant.Id(instance, ++lastNumber);
            detachIfFails(
                    grants.lend(id, terms, queue, message),
                    List.of(new ConsumerReport.Return(id.number(), ConsumerReport.Outcome.UNSEEN)));
        }
        return !gone;
    }

    /** Writes a row that goes once the node has read it. */
    synchronized void reply(Notice notice) {
        write(notice).ifPresent(replies::add);
    }

    /** Returns nothing if the node has gone. */
    synchronized Optional<Grant> write(Notice notice) {
        if (gone) {
            return Optional.empty();
        }
        Grant grant = new Grant(new Grant.Id(instance, ++lastNumber), null, NoticeCodec.encode(notice));
        detachIfFails(grants.write(grant), List.of());
        return Optional.of(grant.withoutContent());
    }

    private void detachIfFails(CompletableFuture<Void> write, List<Item> unwritten) {
        master.epoch().state().whenDone(write, (written, failure) -> {
            if (failure != null) {
                master.proxies().run(() -> {
                    detach();
                    awaitToo(master.proxies().takeBack(instance, unwritten));
                });
            }
        });
    }

    static Notice failed(long id, Throwable failure) {
        StoreException cause = StoreException.of(failure);
        return new Notice.Failed(id, cause.kind(), cause.getMessage());
    }

    static StoredMessage withBody(StoredMessage message, Bytes body) {
        return new StoredMessage(
                message.destination(),
                message.sequence(),
                message.envelope().withBody(new Body.Inline(body)),
                message.deliveryCount(),
                false);
    }
}
