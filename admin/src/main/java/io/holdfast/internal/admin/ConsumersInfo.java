package io.holdfast.internal.admin;

import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.request.MetricsReport;
import java.util.List;

/**
 * One node's consumers of one queue or subscription.
 *
 * @param inFlight the messages that those consumers have received or prefetched, and have neither settled nor prepared
 */
public record ConsumersInfo(String node, int consumers, int inFlight) {
    /** Lists the nodes that have a consumer or a message of the destination, by name. */
    public static List<ConsumersInfo> of(MetricsReport report, DestinationName destination) {
        return report.usesOf(destination).entrySet().stream()
                .map(use -> new ConsumersInfo(
                        use.getKey(), use.getValue().consumers(), use.getValue().inFlight()))
                .toList();
    }
}
