package io.holdfast.internal.master;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.holdfast.internal.dispatch.DeadLetters;
import io.holdfast.internal.dispatch.EpochState;
import io.holdfast.internal.dispatch.RedeliveryPolicy;
import io.holdfast.internal.memory.NonPersistentMessages;
import io.holdfast.internal.model.Body;
import io.holdfast.internal.model.Branch;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Envelope;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.model.InboxRow;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.topics.DurableSubscriptions;
import io.holdfast.internal.topics.FanOut;
import io.holdfast.internal.topics.SubscriptionRegistry;
import io.holdfast.internal.work.OrderedIds;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides, on the writer's thread and just before each write, where messages go: duplicates nowhere, and a topic's
 * messages to the subscriptions of that moment. So a standby's send and a Branch's commit are routed like any other.
 */
final class Router {
    /** A smaller body takes less room than a reference to it would. */
    private static final int LEAST_SHARED_BYTES = 256;

    private static final String NO_ROOM = "The master had no room for it under memoryLimit and tempLimit.";

    private static final System.Logger LOG = System.getLogger("io.holdfast");

    private final StoreContext context;
    private final SubscriptionRegistry subscriptions;
    private final FanOut fanOut;
    private final NonPersistentMessages memory;
    private final BodyPreloader preloader;
    private final Queues queues;
    private final Grants grants;
    private final EpochState epoch;
    private final Predicate<DestinationName> isElsewhere;
    private final OrderedIds bodyIds;

    private final List<Body> unusedBodies = new ArrayList<>();
    private boolean overflowing;

    Router(
            StoreContext context,
            EpochState epoch,
            SubscriptionRegistry subscriptions,
            FanOut fanOut,
            NonPersistentMessages memory,
            BodyPreloader preloader,
            Queues queues,
            Grants grants,
            Predicate<DestinationName> isElsewhere) {
        this.isElsewhere = isElsewhere;
        this.grants = grants;
        this.context = context;
        this.epoch = epoch;
        this.subscriptions = subscriptions;
        this.fanOut = fanOut;
        this.memory = memory;
        this.preloader = preloader;
        this.queues = queues;
        this.bodyIds =
                new OrderedIds(Body.Shared.ID_PREFIX + context.scheduler().uniqueId());
    }

    boolean fits(Change change) {
        return fanOut.fits(change);
    }

    Change route(Change change) {
        return queues.withHorizons(withoutHastyDrops(withRestored(routeAdds(grants.route(change)))));
    }

    /** The messages that a restored Branch holds go first, where they are likely to have been. */
    private Change withRestored(Change change) {
        if (change.inbox().drained().isEmpty()) {
            return change;
        }
        List<Change.Add> adds = new ArrayList<>();
        List<Branch> prepares = new ArrayList<>(change.branches().prepares());
        for (InboxRow row : change.inbox().drained()) {
            if (row.entry() instanceof InboxEntry.Restore restore) {
                List<Branch.Consumed> consumed = new ArrayList<>();
                for (Change.Add held : restore.held()) {
                    adds.add(held);
                    long sequence = epoch.lastSequence() + adds.size();
                    StoredMessage stored = new StoredMessage(
                            held.destination(), sequence, held.envelope(), held.deliveryCount(), true);
                    consumed.add(new Branch.Consumed(stored.ref(), held.deliveryCount()));
                }
                prepares.add(restore.branch().with(restore.branch().adds(), consumed));
            }
        }
        adds.addAll(change.adds());
        return change.withAdds(adds).withPrepares(prepares);
    }

    /** Drops only empty queues. Only on the writer's thread can no message come between the check and the drop. */
    private Change withoutHastyDrops(Change change) {
        return change.records().drops().isEmpty()
                ? change
                : change.withDrops(change.records().drops().stream()
                        .filter(queue -> change.adds().stream()
                                        .noneMatch(add -> add.destination().equals(queue))
                                && !memory.mayHold(queue)
                                && context.store().isEmpty(queue))
                        .toList());
    }

    private Change routeAdds(Change change) {
        unusedBodies.clear();
        List<Subscription> records = subscriptions.plan(change);
        if (records.isEmpty()
                && change.records().subscriptions().isEmpty()
                && change.adds().stream().allMatch(Router::isPlain)) {
            return change;
        }
        List<Change.DedupKey> keys = new ArrayList<>(change.records().dedupKeys());
        Set<String> seen = seenKeys(change.adds());
        // The keys that an import brings.
        keys.forEach(key -> seen.add(key.key()));
        DurableSubscriptions planned =
                records.isEmpty() ? null : subscriptions.load().after(records);
        Set<String> noRoom = withoutRoom(change);
        List<Change.Add> routed = new ArrayList<>();
        for (Change.Add add : change.adds()) {
            int first = routed.size();
            if (add.dedupKey().isEmpty() || seen.add(add.dedupKey())) {
                if (!add.dedupKey().isEmpty()) {
                    RedeliveryPolicy policy = RedeliveryPolicy.of(context.settings(), add.destination());
                    keys.add(new Change.DedupKey(add.dedupKey(), policy.dedupWindow()));
                }
                if (add.destination().isTopic() && isElsewhere.test(add.destination())) {
                    Change.Add letter = DeadLetters.ofUnsent(
                            new Change.Add(add.destination(), add.envelope().asPersistent()),
                            "The topic has been relocated to another store.");
                    place(letter, List.of(letter.destination()), routed);
                } else if (noRoom.contains(add.envelope().messageId())) {
                    placeWithoutMemory(add, queuesOf(add, planned), routed);
                } else {
                    place(add, queuesOf(add, planned), routed);
                }
            }
            if (routed.subList(first, routed.size()).stream()
                    .noneMatch(copy -> copy.envelope().persistent())) {
                unusedBodies.add(add.envelope().body());
            }
        }
        return change.withAdds(routed).withSubscriptions(records).withDedupKeys(keys);
    }

    /** The Change that was routed last has been written. */
    void committed() {
        unusedBodies.forEach(context.bodies()::abandon);
        unusedBodies.clear();
    }

    private static boolean isPlain(Change.Add add) {
        return add.isStored()
                && !add.destination().isTopic()
                && add.dedupKey().isEmpty()
                && add.envelope().dueAt() == 0
                && !add.needsStaging()
                && !(add.envelope().body() instanceof Body.Shared);
    }

    private Set<String> seenKeys(List<Change.Add> adds) {
        Set<String> keys = adds.stream()
                .map(Change.Add::dedupKey)
                .filter(key -> !key.isEmpty())
                .collect(Collectors.toSet());
        return new HashSet<>(keys.isEmpty() ? keys : context.store().rememberedDedupKeys(keys));
    }

    private List<DestinationName> queuesOf(Change.Add add, @Nullable DurableSubscriptions planned) {
        DestinationName name = add.destination();
        if (!name.isTopic()) {
            return context.local().exists(name) ? List.of(name) : List.of();
        }
        return fanOut.queuesOf(add, requireNonNullElseGet(planned, subscriptions::load));
    }

    private void place(Change.Add add, List<DestinationName> targets, List<Change.Add> routed) {
        Envelope envelope = withDelayOver(add, add.envelope());
        long storedCopies = envelope.persistent()
                ? targets.stream().filter(queue -> !queue.isTemporary()).count()
                : 0;
        FanOut.refusalOf(add, storedCopies).ifPresent(reason -> {
            throw StoreException.rejected(reason);
        });
        Envelope stored = envelope.withBody(storedBody(envelope.body(), storedCopies));
        boolean inMemory = storedCopies < targets.size();
        Envelope nonPersistent =
                inMemory ? envelope.nonPersistent(new Body.Inline(preloader.bytesOf(envelope.body()))) : null;
        for (DestinationName queue : targets) {
            Envelope copy = storedCopies == 0 || queue.isTemporary() ? nonPersistent : stored;
            routed.add(new Change.Add(queue, requireNonNull(copy), "", "", add.sequence(), add.deliveryCount()));
        }
    }

    /** The send has been confirmed, so every copy is stored. A temporary queue has no rows, so its copy is a dead letter. */
    private void placeWithoutMemory(Change.Add add, List<DestinationName> targets, List<Change.Add> routed) {
        FanOut.refusalOf(add, targets.size()).ifPresent(reason -> {
            throw StoreException.rejected(reason);
        });
        Envelope stored = add.envelope().asPersistent();
        List<DestinationName> durable =
                targets.stream().filter(queue -> !queue.isTemporary()).toList();
        Envelope shared = stored.withBody(storedBody(stored.body(), targets.size()));
        Envelope due = withDelayOver(add, shared);
        durable.forEach(queue -> routed.add(new Change.Add(queue, due, "", "", add.sequence(), add.deliveryCount())));
        targets.stream()
                .filter(DestinationName::isTemporary)
                .forEach(queue -> routed.add(DeadLetters.quietly(
                        new DeadLetters.Origin(add.destination(), queue), shared, NO_ROOM, null, DeadLetters.QUEUE)));
    }

    /** A delay may run out before the commit. A message that replaces another keeps the lane of the other. */
    private Envelope withDelayOver(Change.Add add, Envelope envelope) {
        boolean due = add.sequence() == 0
                && envelope.dueAt() != 0
                && envelope.dueAt() <= context.scheduler().currentTimeMillis();
        return due ? envelope.due() : envelope;
    }

    private Body storedBody(Body body, long copies) {
        if (body instanceof Body.Shared known) {
            // The message moves on from a subscription, so the Store has the body already.
            return new Body.Staged(known.id(), known.length());
        }
        return body instanceof Body.Inline inline
                        && (inline.length() > Body.MAX_INLINE_BYTES
                                || (copies > 1 && inline.length() >= LEAST_SHARED_BYTES))
                ? new Body.Shared(bodyIds.get(), inline.bytes())
                : body;
    }

    /** Returns the ids of messages that memory cannot take. The master refuses its own senders, but a standby cannot. */
    private Set<String> withoutRoom(Change change) {
        if (!memory.isOverflowing()) {
            overflowing = false;
            return Set.of();
        }
        Set<String> posted = change.inbox().drained().stream()
                .flatMap(row -> Change.draining(row).adds().stream())
                .map(add -> add.envelope().messageId())
                .collect(Collectors.toSet());
        if (!posted.isEmpty() && !overflowing) {
            overflowing = true;
            LOG.log(
                    Level.WARNING,
                    "Messages in memory take twice memoryLimit, so those from the inbox are being stored, or moved to the dead-letter queue if their destination is temporary");
        }
        return posted;
    }
}
