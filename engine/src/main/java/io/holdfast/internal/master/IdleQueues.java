package io.holdfast.internal.master;

import io.holdfast.internal.dispatch.ChangeWriter;
import io.holdfast.internal.dispatch.DispatchQueue;
import io.holdfast.internal.dispatch.EpochState;
import io.holdfast.internal.dispatch.PausedDestinations;
import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.work.Background;
import io.holdfast.internal.work.Futures;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Forgets an epoch's idle queues beyond the {@link #KEPT} that were used last, and deletes the records of those that are
 * empty. So neither heap nor store grows with the names ever used. A queue comes back with its next use.
 */
final class IdleQueues {

    private static final int KEPT = 1000;

    /** The writer checks each queue of a step, while other Changes wait. */
    private static final int AT_ONCE = 50;

    private static final Duration PERIOD = Duration.ofSeconds(1);

    private record Idle(DispatchQueue queue, long usedAtNanos) {}

    private final StoreContext context;
    private final EpochState epoch;
    private final Queues queues;
    private final PausedDestinations pauses;
    private final MessageReader reader;
    private final ChangeWriter writer;
    private volatile List<Idle> leaving = List.of();
    private volatile boolean sweptInherited;

    IdleQueues(
            StoreContext context,
            EpochState epoch,
            Queues queues,
            PausedDestinations pauses,
            MessageReader reader,
            ChangeWriter writer) {
        this.context = context;
        this.epoch = epoch;
        this.queues = queues;
        this.pauses = pauses;
        this.reader = reader;
        this.writer = writer;
    }

    void start() {
        context.reader().later(PERIOD, () -> {
            if (epoch.isLive()) {
                round();
            }
        });
    }

    private void round() {
        Background.run(
                "Forgetting idle queues",
                Futures.done()
                        .thenCompose(begun -> inSteps(surplus(), this::forget))
                        .thenCompose(forgotten -> sweepInherited())
                        .whenComplete((done, failure) -> start()));
    }

    private List<Idle> surplus() {
        if (queues.all().size() <= KEPT) {
            return List.of();
        }
        List<Idle> idle = queues.all().stream()
                .filter(queue -> mayGo(queue.name()) && queue.isIdle())
                .map(queue -> new Idle(queue, queue.usedAtNanos()))
                .sorted((one, other) -> Long.signum(one.usedAtNanos() - other.usedAtNanos()))
                .toList();
        return allButTheLast(idle);
    }

    private static <T> List<T> allButTheLast(List<T> queues) {
        return queues.subList(0, Math.max(0, queues.size() - KEPT));
    }

    /** A subscription and a temporary queue go when they are ended. A paused queue keeps its MBean, which resumes it. */
    private boolean mayGo(DestinationName name) {
        return name.isTemporary()
                ? !context.local().exists(name)
                : name.kind() == DestinationName.Kind.QUEUE && !pauses.mayInclude(name);
    }

    private CompletableFuture<Void> forget(List<Idle> chosen) {
        return Futures.all(chosen.stream().map(Idle::queue).map(DispatchQueue::withdrawHorizonIfIdle))
                // Not under the lock of the queue whose horizon came last.
                .thenCompose(withdrawn -> reader.submit(() -> chosen.stream()
                        .filter(idle -> idle.queue().isIdleSince(idle.usedAtNanos()))
                        .map(idle -> idle.queue().name())
                        .toList()))
                .thenCompose(names -> {
                    leaving = chosen;
                    return dropIfEmpty(names);
                })
                .whenComplete((dropped, failure) -> leaving = List.of());
    }

    private CompletableFuture<Void> dropIfEmpty(List<DestinationName> names) {
        return names.isEmpty() ? Futures.done() : writer.write(Change.NONE.withDrops(names));
    }

    /** Runs between two Batches, so that no message arrives in a queue while the queue is being forgotten. */
    void afterBatch(Consumer<DestinationName> onForgotten) {
        for (Idle idle : leaving) {
            if (idle.queue().dropIfIdleSince(idle.usedAtNanos())) {
                queues.forget(idle.queue());
                onForgotten.accept(idle.queue().name());
            }
        }
    }

    /** Earlier masters have left records, of which this master may never hear otherwise. */
    private CompletableFuture<Void> sweepInherited() {
        if (sweptInherited || !pauses.isKnown()) {
            return Futures.done();
        }
        return reader.submit(() -> allButTheLast(context.store().destinations().stream()
                        .filter(this::isUnused)
                        .toList()))
                .thenCompose(names -> inSteps(
                        names,
                        some -> reader.submit(() -> some.stream()
                                        .filter(name -> isUnused(name) && reader.isEmpty(name))
                                        .toList())
                                .thenCompose(this::dropIfEmpty)))
                .thenRun(() -> sweptInherited = true);
    }

    private boolean isUnused(DestinationName name) {
        return mayGo(name) && queues.existing(name).isEmpty();
    }

    /** Each step begins on the reader's thread, after the step before has ended. */
    @SuppressWarnings("FutureReturnValueIgnored") // The stage that follows unwraps it.
    private <T> CompletableFuture<Void> inSteps(List<T> all, Function<List<T>, CompletableFuture<Void>> step) {
        CompletableFuture<Void> done = Futures.done();
        for (int from = 0; from < all.size(); from += AT_ONCE) {
            List<T> some = all.subList(from, Math.min(all.size(), from + AT_ONCE));
            done = done.thenCompose(before -> reader.submit(() -> step.apply(some)))
                    .thenCompose(Function.identity());
        }
        return done;
    }
}
