package io.holdfast.internal.console;

import io.holdfast.internal.admin.ConsumersInfo;
import io.holdfast.internal.admin.DestinationInfo;
import io.holdfast.internal.admin.Refusal;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.request.MetricsReport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * A queue or a subscription, with what is wrong with it.
 *
 * @param counted false if the stored messages have not been counted yet
 * @param flow null unless the master has told of this destination, and then {@code byNode} says nothing either
 */
record DestinationRow(
        DestinationInfo info,
        boolean counted,
        MetricsReport.@Nullable Flow flow,
        List<ConsumersInfo> byNode,
        boolean deadLetters,
        boolean topicPaused,
        List<Trouble> troubles) {
    private static final long OLD_MILLIS = Duration.ofMinutes(5).toMillis();
    private static final long BEHIND_MILLIS = Duration.ofSeconds(5).toMillis();
    private static final double GROWING_RATIO = 1.2;

    enum Trouble {
        PAUSED(1),
        GROWING(2),
        NO_CONSUMER(4),
        OLD(4),
        DEAD_LETTERS(16);

        private final int weight;

        Trouble(int weight) {
            this.weight = weight;
        }

        int weight() {
            return weight;
        }
    }

    static DestinationRow of(
            DestinationInfo info, boolean counted, MetricsReport report, boolean deadLetters, boolean topicPaused) {
        DestinationName name = info.destination();
        MetricsReport.Flow flow = report.covers(name) ? report.flowOf(name) : null;
        List<ConsumersInfo> byNode = ConsumersInfo.of(report, name);
        boolean waiting = info.depth() + info.nonPersistent() > info.delayed() + info.inDoubt();
        List<Trouble> troubles = new ArrayList<>();
        if (waiting && deadLetters) {
            troubles.add(Trouble.DEAD_LETTERS);
        } else if (waiting) {
            if (flow != null && byNode.stream().allMatch(use -> use.consumers() == 0)) {
                troubles.add(Trouble.NO_CONSUMER);
            }
            if (info.oldestAgeMillis() >= OLD_MILLIS) {
                troubles.add(Trouble.OLD);
            }
            if (flow != null
                    && flow.arrivedPerSecond() > GROWING_RATIO * flow.leftPerSecond()
                    && (info.oldestAgeMillis() >= BEHIND_MILLIS || info.nonPersistent() > flow.arrivedPerSecond())) {
                troubles.add(Trouble.GROWING);
            }
        }
        if (info.paused()) {
            troubles.add(Trouble.PAUSED);
        }
        return new DestinationRow(info, counted, flow, byNode, deadLetters, topicPaused, troubles);
    }

    long messages() {
        return info.depth() + info.nonPersistent();
    }

    /** Each order has its most telling rows first. */
    static Comparator<DestinationRow> orderBy(String column) {
        ToDoubleFunction<DestinationRow> figure = switch (column) {
            case "", "trouble" ->
                row -> row.troubles.stream().mapToInt(Trouble::weight).sum();
            case "name" -> row -> 0;
            case "depth" -> DestinationRow::messages;
            case "in" -> row -> row.flow == null ? 0 : row.flow.arrivedPerSecond();
            case "out" -> row -> row.flow == null ? 0 : row.flow.leftPerSecond();
            case "consumers" ->
                row -> row.byNode.stream().mapToInt(ConsumersInfo::consumers).sum();
            case "oldest" -> row -> row.info.oldestAgeMillis();
            default -> throw Refusal.wrong("There is no such column to sort by.");
        };
        return Comparator.comparingDouble(figure)
                .thenComparingLong(row -> column.equals("name") ? 0 : row.messages())
                .reversed()
                .thenComparing(row -> row.info.name(), String.CASE_INSENSITIVE_ORDER);
    }
}
