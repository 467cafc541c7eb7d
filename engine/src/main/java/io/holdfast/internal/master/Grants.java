package io.holdfast.internal.master;

import io.holdfast.internal.dispatch.ChangeWriter;
import io.holdfast.internal.dispatch.DispatchQueue;
import io.holdfast.internal.dispatch.EpochState;
import io.holdfast.internal.dispatch.InFlight;
import io.holdfast.internal.dispatch.QueueConsumer;
import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.MessageRef;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.request.Notice;
import io.holdfast.internal.request.NoticeCodec;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Clock;
import io.holdfast.internal.work.Futures;
import io.holdfast.internal.write.InboxWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The messages that one epoch has out under grants, and what a node's commit or prepare does to those messages. */
public final class Grants {
    private static final Duration RETRY = Duration.ofSeconds(1);

    private final EpochState epoch;
    private final ChangeWriter writer;
    private final Clock clock;
    private final PreparedGrants prepared;
    private final Map<String, NavigableMap<Long, GrantedMessage>> byNode = new TreeMap<>();
    private final Map<Long, GrantedMessage> bySequence = new HashMap<>();
    private long lastStandIn;

    Grants(EpochState epoch, ChangeWriter writer, Clock clock, PreparedGrants prepared) {
        this.epoch = epoch;
        this.writer = writer;
        this.clock = clock;
        this.prepared = prepared;
    }

    /**
     * Writes the grant of a message that its queue has in flight. The caller takes the message back if the result fails.
     * The grants of one node must be submitted in the order of their numbers.
     */
    public CompletableFuture<Void> lend(Grant.Id id, Notice.Lent terms, DispatchQueue queue, StoredMessage message) {
        Grant grant =
                new Grant(id, message.envelope().persistent() ? message.position() : null, NoticeCodec.encode(terms));
        CompletableFuture<Void> ended = new CompletableFuture<>();
        add(new GrantedMessage(grant.withoutContent(), terms.withoutContent(), queue, message, ended, () -> {}));
        return write(grant).whenComplete((written, failure) -> ended.complete(null));
    }

    /** Writes a row. A row that waited for a lock could be passed by a later row, so this fails instead. */
    public CompletableFuture<Void> write(Grant grant) {
        return writer.writeUnlessLocked(Change.NONE.withGrants(List.of(grant), List.of()));
    }

    /** Deletes rows that no longer matter, and keeps trying for as long as the epoch lasts. */
    public void delete(List<Grant> grants) {
        if (!grants.isEmpty() && epoch.isLive()) {
            Background.whenDone(
                    writer.writeUnlessLocked(Change.NONE.withGrants(List.of(), grants)), (deleted, failure) -> {
                        if (failure != null) {
                            clock.later(RETRY, () -> delete(grants));
                        }
                    });
        }
    }

    /** Keeps a message that an earlier epoch has granted, and its group or exclusive queue, from all other consumers. */
    void inherit(
            InheritedGrant row,
            Notice.Lent terms,
            QueueConsumer consumer,
            Function<DestinationName, DispatchQueue> queues) {
        StoredMessage carried = terms.carried();
        Runnable onEnd = () -> {};
        if (carried != null && !carried.destination().isTemporary()) {
            // A non-persistent message has ended with its epoch. A stand-in takes its place, under a sequence that no
            // message has.
            StoredMessage standIn =
                    new StoredMessage(carried.destination(), --lastStandIn, carried.envelope(), 0, false);
            DispatchQueue queue = queues.apply(carried.destination());
            queue.inherit(standIn, consumer);
            onEnd = () -> queue.removed(standIn.sequence(), null);
        }
        StoredMessage message = row.message();
        GrantedMessage granted = new GrantedMessage(
                row.grant(),
                terms,
                message == null ? null : queues.apply(message.destination()),
                message,
                Futures.done(),
                onEnd);
        add(granted);
        granted.inQueue(
                terms.isClaim()
                        ? (queue, stored) -> queue.claims().inherit(stored)
                        : (queue, stored) -> queue.inherit(stored, consumer));
    }

    private synchronized void add(GrantedMessage granted) {
        byNode.computeIfAbsent(granted.id().node(), node -> new TreeMap<>())
                .put(granted.id().number(), granted);
        granted.ref().forEach(ref -> bySequence.put(ref.sequence(), granted));
    }

    public synchronized Optional<GrantedMessage> find(Grant.Id id) {
        return Optional.ofNullable(byNode.get(id.node())).map(all -> all.get(id.number()));
    }

    /** Lists a node's messages in the order of their grants. */
    public synchronized List<GrantedMessage> of(String node) {
        return List.copyOf(
                byNode.getOrDefault(node, Collections.emptyNavigableMap()).values());
    }

    /** Returns the number of the oldest grant that a node has, or 0. */
    public synchronized long oldestOf(String node) {
        NavigableMap<Long, GrantedMessage> all = byNode.get(node);
        return all == null ? 0 : all.firstKey();
    }

    /** Returns false if something else has ended the grant first. */
    boolean remove(GrantedMessage granted) {
        boolean first = forget(granted);
        if (first) {
            granted.onEnd().run();
        }
        return first;
    }

    private synchronized boolean forget(GrantedMessage granted) {
        NavigableMap<Long, GrantedMessage> all = byNode.get(granted.id().node());
        if (all == null || all.remove(granted.id().number()) == null) {
            return false;
        }
        if (all.isEmpty()) {
            byNode.remove(granted.id().node());
        }
        granted.ref().forEach(ref -> bySequence.remove(ref.sequence()));
        return true;
    }

    private List<GrantedMessage> namedIn(InboxRow row) {
        String node = InboxWriter.nodeOf(row.writer());
        return row.entry().grants().stream()
                .flatMap(number -> find(new Grant.Id(node, number)).stream())
                .toList();
    }

    /** For a row that cannot be drained now. See {@link #awaitDrain(String, List)}. */
    void awaitDrain(InboxRow row) {
        awaitDrain(InboxWriter.nodeOf(row.writer()), row.entry().grants());
    }

    /**
     * Holds up the groups of grants that their node has marked, until the row that says how has been drained. Their
     * consumer would otherwise get a group's next message while the one before may be in doubt.
     */
    public void awaitDrain(String node, List<Long> numbers) {
        numbers.forEach(number -> find(new Grant.Id(node, number)).ifPresent(this::stall));
    }

    /** A message whose grant has ended meanwhile keeps its new Place. */
    void stall(GrantedMessage granted) {
        granted.inQueue((queue, message) -> queue.moveIf(
                message, InFlight.Place.UNSETTLED, () -> find(granted.id()).isPresent()));
    }

    /** Adds to a drain the deletion of the grants that its rows name, and of the messages that were consumed. */
    Change route(Change change) {
        if (change.inbox().drained().isEmpty()) {
            return change;
        }
        List<Grant> ended = new ArrayList<>(change.grants().ended());
        List<MessageRef> removes = new ArrayList<>(change.deliveries().removes());
        for (InboxRow row : change.inbox().drained()) {
            for (GrantedMessage granted : namedIn(row)) {
                ended.add(granted.grant());
                if (row.entry() instanceof InboxEntry.Send) {
                    granted.ref().forEach(removes::add);
                }
            }
        }
        return change.withRemoves(removes).withGrants(change.grants().made(), ended);
    }

    /** Comes before the queues hear of the Change, so that a decision finds its messages held. */
    void committed(Change change) {
        for (InboxRow row : change.inbox().drained()) {
            List<GrantedMessage> named = namedIn(row);
            named.forEach(this::remove);
            if (row.entry() instanceof InboxEntry.Prepared entry) {
                named.forEach(granted -> prepared.hold(granted, entry.branch()));
            } else if (row.entry() instanceof InboxEntry.Decision decision) {
                prepared.settle(decision.branch().id(), decision.committed());
            }
        }
        for (Change.Settlement settlement : change.branches().settlements()) {
            if (!settlement.decided()) {
                prepared.settle(settlement.branch().id(), settlement.committed());
            }
            // Another node's decision may pass the row that tells of the prepare.
            settlement
                    .branch()
                    .consumed()
                    .forEach(consumed -> grantOf(consumed.ref()).ifPresent(this::endAsHeld));
        }
    }

    private synchronized Optional<GrantedMessage> grantOf(MessageRef ref) {
        return Optional.ofNullable(bySequence.get(ref.sequence()));
    }

    /** For a grant that is known to be prepared, though no inbox row has said so. */
    void endAsHeld(GrantedMessage granted) {
        if (remove(granted)) {
            prepared.hold(granted, BranchId.LOST);
            delete(List.of(granted.grant()));
        }
    }
}
