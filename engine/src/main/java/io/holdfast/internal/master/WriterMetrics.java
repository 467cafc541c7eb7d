package io.holdfast.internal.master;

import io.holdfast.internal.model.Change;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.MessageRef;
import io.holdfast.internal.request.MetricsReport;
import io.holdfast.internal.work.Scheduler;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Counts what one epoch's writer does. */
final class WriterMetrics {
    private record Flow(RateCounter arrived, RateCounter left) {
        MetricsReport.Flow at(long second) {
            return new MetricsReport.Flow(
                    arrived.total(), left.total(), arrived.perSecond(second), left.perSecond(second));
        }
    }

    private final Scheduler scheduler;
    private final RateCounter batches;
    private final RateCounter messages;
    private final RateCounter commitNanos;
    private final Map<DestinationName, Flow> flows = new HashMap<>();

    WriterMetrics(Scheduler scheduler) {
        this.scheduler = scheduler;
        this.batches = new RateCounter(second());
        this.messages = new RateCounter(second());
        this.commitNanos = new RateCounter(second());
    }

    private long second() {
        return TimeUnit.NANOSECONDS.toSeconds(scheduler.nanoTime());
    }

    void timeWrite(Change change, Runnable write) {
        long start = scheduler.nanoTime();
        write.run();
        written(change, scheduler.nanoTime() - start);
    }

    private synchronized void written(Change change, long nanos) {
        long second = second();
        batches.add(1, second);
        messages.add(change.messageCount(), second);
        commitNanos.add(nanos, second);
    }

    synchronized void committed(Change change) {
        long second = second();
        for (Change.Add add : change.adds()) {
            if (add.envelope().dueAt() == 0 && !add.destination().isTemporary()) {
                flowOf(add.destination(), second).arrived().add(1, second);
            }
        }
        change.deliveries().removes().forEach(ref -> left(ref, second));
        for (Change.Settlement settlement : change.branches().settlements()) {
            if (settlement.committed()) {
                settlement.branch().consumed().forEach(consumed -> left(consumed.ref(), second));
            }
        }
        change.records().deletedDestinations().forEach(flows::remove);
    }

    synchronized void forget(DestinationName destination) {
        flows.remove(destination);
    }

    private void left(MessageRef ref, long second) {
        if (ref.lane() >= 0 && !ref.destination().isTemporary()) {
            flowOf(ref.destination(), second).left().add(1, second);
        }
    }

    private Flow flowOf(DestinationName destination, long second) {
        return flows.computeIfAbsent(destination, unused -> new Flow(new RateCounter(second), new RateCounter(second)));
    }

    synchronized MetricsReport report(Map<DestinationName, Long> nonPersistent) {
        long second = second();
        double rate = batches.perSecond(second);
        Map<DestinationName, MetricsReport.Flow> counted = new HashMap<>();
        flows.forEach((name, flow) -> counted.put(name, flow.at(second)));
        double batchSize = rate == 0 ? 0 : messages.perSecond(second) / rate;
        double commitMillis = rate == 0 ? 0 : commitNanos.perSecond(second) / rate / 1e6;
        return new MetricsReport(
                batches.total(),
                rate,
                batchSize,
                commitMillis,
                counted,
                Map.of(),
                MetricsReport.NonPersistent.of(nonPersistent),
                true);
    }
}
