package io.holdfast.internal.admin;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.model.Subscription;
import io.holdfast.internal.request.MetricsReport;
import io.holdfast.internal.store.LaneDepth;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The queues and durable subscriptions that one store has on record, and which of them are paused. */
public record DestinationList(
        String storeName, List<DestinationName> stored, List<Subscription> subscriptions, Set<DestinationName> paused) {

    /** The stored messages of every destination, at a time by the store's clock. Counting takes as long as the backlog is deep. */
    public record Counts(Map<DestinationName, List<LaneDepth>> lanes, long readAt) {
        public static final Counts NONE = new Counts(Map.of(), 0);
    }

    /** Lists the queues by name, and then the subscriptions. The report adds the queues that only the master knows of. */
    public List<DestinationInfo> describe(Counts counts, MetricsReport report) {
        Stream<DestinationInfo> queues = Stream.of(
                        stored,
                        paused,
                        report.uses().keySet(),
                        report.nonPersistent().depths().keySet())
                .flatMap(Collection::stream)
                .filter(name -> name.kind() == DestinationName.Kind.QUEUE)
                .distinct()
                .sorted(Comparator.comparing(DestinationName::name))
                .map(queue -> describe(queue, null, counts, report));
        return Stream.concat(
                        queues,
                        subscriptions.stream().map(durable -> describe(durable.queue(), durable, counts, report)))
                .toList();
    }

    private DestinationInfo describe(
            DestinationName queue, @Nullable Subscription owner, Counts counts, MetricsReport report) {
        List<LaneDepth> lanes = counts.lanes().getOrDefault(queue, List.of());
        long oldest = lanes.stream()
                .filter(lane -> !lane.isDelayed() && lane.oldestSentAt() > 0)
                .mapToLong(LaneDepth::oldestSentAt)
                .min()
                .orElse(counts.readAt());
        return new DestinationInfo(
                storeName,
                queue.key(),
                owner == null ? queue.name() : owner.key().name(),
                owner == null ? "" : owner.topic().name(),
                owner == null ? "" : owner.key().clientId(),
                owner == null ? "" : owner.selector(),
                owner != null && owner.shared(),
                paused.contains(queue) || (owner != null && paused.contains(owner.topic())),
                lanes.stream().mapToLong(LaneDepth::messages).sum(),
                lanes.stream()
                        .filter(LaneDepth::isDelayed)
                        .mapToLong(LaneDepth::messages)
                        .sum(),
                lanes.stream().mapToLong(LaneDepth::held).sum(),
                Math.max(0, counts.readAt() - oldest),
                report.nonPersistent().in(queue));
    }
}
