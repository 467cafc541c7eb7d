package io.holdfast.internal.master;

import io.holdfast.internal.dispatch.DispatchQueue;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.request.ConsumerReport;
import io.holdfast.internal.request.ConsumerReport.Return;
import io.holdfast.internal.work.Futures;
import io.holdfast.internal.work.LockPause;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes granted messages back. The grant's row decides, by the same compare-and-set with which its node commits, so
 * taking back is safe at any time and for any reason.
 */
public final class GrantRecall {
    private static final Duration RETRY = Duration.ofMillis(200);
    private static final Duration DRAIN_WAIT = Duration.ofSeconds(5);

    private record Recall(GrantedMessage granted, Return why) {
        /** No node has read a grant that was never written. A grant that answers no request lends a message that the master had delivered. */
        Recall unwritten() {
            return granted.terms().id() == 0
                    ? this
                    : new Recall(granted, new Return(why.grant(), ConsumerReport.Outcome.UNSEEN));
        }
    }

    private final StoreContext context;
    private final MasterEpoch epoch;
    private final Grants grants;
    private final Set<Grant.Id> underWay = ConcurrentHashMap.newKeySet();

    GrantRecall(StoreContext context, MasterEpoch epoch, Grants grants) {
        this.context = context;
        this.epoch = epoch;
        this.grants = grants;
    }

    /**
     * The messages' queues deliver nothing until the result completes, which it does once the store has answered. A message
     * whose row was locked is tried again later, and holds up only its group.
     */
    public CompletableFuture<Void> takeBack(String node, List<Return> returns) {
        List<Recall> recalls = new ArrayList<>();
        for (Return why : returns) {
            grants.find(new Grant.Id(node, why.grant()))
                    .filter(granted -> underWay.add(granted.id()))
                    .ifPresent(granted -> recalls.add(new Recall(granted, why)));
        }
        if (recalls.isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        CompletableFuture<Void> tried = new CompletableFuture<>();
        recalls.stream()
                .flatMap(recall -> Stream.ofNullable(recall.granted().queue()))
                .distinct()
                .forEach(queue -> queue.suspendUntil(tried));
        CompletableFuture<Void> written =
                Futures.all(recalls.stream().map(recall -> recall.granted().written()));
        epoch.state().whenDone(written.thenCompose(all -> attempt(recalls)), (done, failure) -> {
            breakOn(failure);
            tried.complete(null);
        });
        return tried;
    }

    /**
     * For grants that the master's own node has marked. If the database loses that commit, no inbox row ends the grants, and
     * the master posts no report that would show the loss.
     */
    public void takeBackUnlessDrained(String node, List<Long> numbers) {
        List<Return> returns = numbers.stream()
                .map(number -> new Return(number, ConsumerReport.Outcome.FAILED))
                .toList();
        later(DRAIN_WAIT, () -> takeBack(node, returns));
    }

    /** Every step tries again after a failure of the Store, so any other failure leaves a recall that nothing would finish. */
    private void breakOn(@Nullable Throwable failure) {
        if (failure != null) {
            epoch.state().markBroken();
        }
    }

    /** Says whether that grant is being taken back already. */
    public boolean isUnderWay(Grant.Id id) {
        return underWay.contains(id);
    }

    private CompletableFuture<Void> attempt(List<Recall> recalls) {
        if (!epoch.state().isLive()) {
            return CompletableFuture.completedFuture(null);
        }
        long beganNanos = context.scheduler().nanoTime();
        List<Grant.Id> ids =
                recalls.stream().map(recall -> recall.granted().id()).toList();
        return epoch.nodeTasks()
                .submit(() -> context.store().grants().revoke(ids))
                .thenCompose(states -> conclude(recalls, states))
                .exceptionallyCompose(failure -> {
                    boolean locked = StoreException.of(failure).isRowLocked();
                    if (locked && recalls.size() > 1) {
                        int half = recalls.size() / 2;
                        return CompletableFuture.allOf(
                                attempt(recalls.subList(0, half)), attempt(recalls.subList(half, recalls.size())));
                    }
                    if (!locked && isOutage(failure)) {
                        return context.reader().after(RETRY, () -> {}).thenCompose(waited -> attempt(recalls));
                    }
                    stall(recalls);
                    later(
                            locked ? LockPause.after(context.scheduler().nanoTime() - beganNanos) : RETRY,
                            () -> attempt(recalls));
                    return CompletableFuture.completedFuture(null);
                });
    }

    private static boolean isOutage(Throwable failure) {
        StoreException.Kind kind = StoreException.of(failure).kind();
        return kind == StoreException.Kind.UNAVAILABLE || kind == StoreException.Kind.OUTCOME_UNKNOWN;
    }

    private void later(Duration delay, Supplier<CompletableFuture<Void>> step) {
        context.reader().later(delay, () -> {
            if (epoch.state().isLive()) {
                epoch.state().whenDone(step.get(), (done, failure) -> breakOn(failure));
            }
        });
    }

    private void stall(List<Recall> recalls) {
        recalls.forEach(recall -> grants.stall(recall.granted()));
    }

    private boolean isOut(Recall recall) {
        return grants.find(recall.granted().id()).isPresent();
    }

    /** A row that is gone was never written, or a Batch has deleted it. That Batch is applied before this method's own. */
    private CompletableFuture<Void> conclude(List<Recall> recalls, Map<Grant.Id, Grant.State> states) {
        List<Recall> revoked = new ArrayList<>();
        Map<Recall, Grant.State> settled = new LinkedHashMap<>();
        for (Recall recall : recalls) {
            Grant.State state = states.getOrDefault(recall.granted().id(), Grant.State.REVOKED);
            if (state == Grant.State.REVOKED) {
                revoked.add(states.containsKey(recall.granted().id()) ? recall : recall.unwritten());
            } else {
                settled.put(recall, state);
            }
        }
        // The row is the only trace of the attempt, so the count goes with its deletion.
        List<Change.Count> counts = revoked.stream()
                .filter(recall -> recall.why().outcome() == ConsumerReport.Outcome.FAILED
                        && states.containsKey(recall.granted().id()))
                .flatMap(recall -> recall.granted()
                        .ref()
                        .map(ref ->
                                new Change.Count(ref, recall.granted().terms().count())))
                .toList();
        List<Grant> rows =
                revoked.stream().map(recall -> recall.granted().grant()).toList();
        CompletableFuture<Void> ended = rows.isEmpty()
                ? CompletableFuture.completedFuture(null)
                : epoch.writeUnlessLocked(Change.counting(counts).withGrants(List.of(), rows));
        return ended.thenRun(() -> {
            putBack(revoked);
            if (!settled.isEmpty()) {
                stall(List.copyOf(settled.keySet()));
                later(Duration.ZERO, () -> awaitInboxRows(settled));
            }
        });
    }

    private void putBack(List<Recall> revoked) {
        Map<DispatchQueue, List<DispatchQueue.RolledBack>> failed = new LinkedHashMap<>();
        for (Recall recall : revoked) {
            GrantedMessage granted = recall.granted();
            if (grants.remove(granted)) {
                granted.inQueue((queue, message) -> {
                    switch (recall.why().outcome()) {
                        case UNSEEN -> queue.claims().putBack(message);
                        case UNREADABLE -> queue.setAside(message, recall.why().reason());
                        case FAILED ->
                            failed.computeIfAbsent(queue, unused -> new ArrayList<>())
                                    .add(new DispatchQueue.RolledBack(
                                            message.withDeliveryCount(
                                                    granted.terms().count()),
                                            recall.why().failure()));
                    }
                });
            }
            underWay.remove(granted.id());
        }
        failed.forEach(DispatchQueue::rolledBack);
    }

    /** The node was quicker, and its inbox row ends the grant. If that row was damaged, the grant's state still tells. */
    private CompletableFuture<Void> awaitInboxRows(Map<Recall, Grant.State> settled) {
        return epoch.drain()
                .drainedAnew(true)
                .thenCompose(drained ->
                        Futures.all(settled.entrySet().stream().map(entry -> end(entry.getKey(), entry.getValue()))))
                .exceptionally(failure -> {
                    later(RETRY, () -> awaitInboxRows(settled));
                    return null;
                });
    }

    private CompletableFuture<Void> end(Recall recall, Grant.State state) {
        GrantedMessage granted = recall.granted();
        CompletableFuture<Void> ended = CompletableFuture.completedFuture(null);
        if (state == Grant.State.PREPARED) {
            grants.endAsHeld(granted);
        } else if (isOut(recall)) {
            Change removal =
                    Change.of(List.of(), granted.ref().toList()).withGrants(List.of(), List.of(granted.grant()));
            ended = epoch.writeUnlessLocked(removal).thenRun(() -> grants.remove(granted));
        }
        return ended.thenRun(() -> underWay.remove(granted.id()));
    }
}
