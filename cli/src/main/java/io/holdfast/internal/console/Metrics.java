package io.holdfast.internal.console;

import io.holdfast.internal.admin.ConsumersInfo;
import io.holdfast.internal.admin.DestinationInfo;
import io.holdfast.internal.admin.NodeInfo;
import io.holdfast.internal.admin.StoreStatus;
import io.holdfast.internal.request.MetricsReport;
import io.holdfast.internal.text.Text;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The stores in Prometheus's text format. A figure that is not known has no sample, since a 0 would be a claim. */
final class Metrics {
    /** The lines of each metric, which must stand together. */
    private final Map<String, StringBuilder> families = new LinkedHashMap<>();

    private Metrics() {}

    static String of(List<StoreView> stores) {
        Metrics metrics = new Metrics();
        stores.forEach(metrics::add);
        return String.join("", metrics.families.values());
    }

    private void add(StoreView store) {
        String labels = label("store", store.name());
        StoreStatus status = store.current().orElse(null);
        sample("store_up", "Whether the store has just been read.", labels, status != null);
        if (status == null) {
            return;
        }
        addLease(status, labels);
        if (!status.master().isEmpty() && (store.silent() || store.report().isPresent())) {
            sample("store_master_answers", "Whether the master has answered the console.", labels, !store.silent());
        }
        store.report().ifPresent(report -> addMaster(report, labels));
        store.branches()
                .within(StoreWatch.TRUSTED)
                .map(StoreWatch.Branches::doubt)
                .ifPresent(doubt -> {
                    sample("store_branches_in_doubt", "Prepared branches.", labels, doubt.branches());
                    sample(
                            "store_oldest_in_doubt_seconds",
                            "The age of the oldest prepared branch.",
                            labels,
                            doubt.oldestAgeMillis() / 1e3);
                });
        List<DestinationRow> rows = store.rows();
        if (store.counts().value() != null && store.list().value() != null) {
            sample(
                    "store_count_age_seconds",
                    "Since the stored messages were counted.",
                    labels,
                    store.counts().ageMillis() / 1e3);
            long letters = rows.stream()
                    .filter(DestinationRow::deadLetters)
                    .mapToLong(DestinationRow::messages)
                    .sum();
            sample("store_dead_letters", "Messages in the queues for dead or expired messages.", labels, (double)
                    letters);
        }
        rows.forEach(row -> addDestination(row, labels + "," + labelsOf(row.info())));
    }

    private void addLease(StoreStatus status, String labels) {
        sample(
                "store_has_master",
                "Whether a connected node holds the lease.",
                labels,
                !status.master().isEmpty());
        sample("store_takeovers_total", "How often a node has become master.", labels, (double) status.epoch());
        sample("store_lease_left_seconds", "Until the lease runs out.", labels, status.leaseMillisLeft() / 1e3);
        for (String node : status.nodes()) {
            sample(
                    "node_master",
                    "1 for the master, and 0 for another live node.",
                    labels + "," + label("node", node),
                    node.equals(status.master()));
        }
        for (NodeInfo node : status.members()) {
            String own = labels + "," + label("node", node.name());
            sample("node_can_be_master", "Whether the live node may take the lease.", own, node.canBeMaster());
            sample(
                    "node_info",
                    "Always 1, with the live node's release as a label.",
                    own + "," + label("release", node.release()),
                    1);
        }
    }

    private void addMaster(MetricsReport report, String labels) {
        sample("store_batches_total", "Commits of the present master.", labels, (double) report.batches());
        sample("store_batch_size", "Messages in a commit, over ten seconds.", labels, report.batchSize());
        sample("store_commit_seconds", "The time of a commit, over ten seconds.", labels, report.commitMillis() / 1e3);
        sample("store_non_persistent", "Messages that only the master has.", labels, (double)
                report.nonPersistent().total());
    }

    private void addDestination(DestinationRow row, String labels) {
        DestinationInfo info = row.info();
        sample("destination_paused", "Whether delivery is paused.", labels, info.paused());
        sample("destination_for_dead_letters", "Whether dead or expired messages go here.", labels, row.deadLetters());
        if (row.counted()) {
            sample("destination_depth", "Stored messages.", labels, (double) info.depth());
            sample("destination_delayed", "Stored messages that are not due.", labels, (double) info.delayed());
            sample("destination_in_doubt", "Messages that prepared branches hold.", labels, (double) info.inDoubt());
            sample(
                    "destination_oldest_seconds",
                    "Since the oldest message that is due was sent.",
                    labels,
                    info.oldestAgeMillis() / 1e3);
        }
        MetricsReport.Flow flow = row.flow();
        if (flow != null) {
            sample("destination_non_persistent", "Messages that only the master has.", labels, (double)
                    info.nonPersistent());
            sample(
                    "destination_arrived_total",
                    "Messages that became deliverable under the present master.",
                    labels,
                    (double) flow.arrived());
            sample("destination_left_total", "Messages that were taken out under the present master.", labels, (double)
                    flow.left());
        }
        for (ConsumersInfo use : row.byNode()) {
            String own = labels + "," + label("node", use.node());
            sample("destination_consumers", "A node's open consumers.", own, use.consumers());
            sample(
                    "destination_in_flight",
                    "Messages that a node's consumers have received or prefetched, and not settled.",
                    own,
                    use.inFlight());
        }
    }

    private void sample(String name, String help, String labels, boolean value) {
        sample(name, help, labels, value ? 1 : 0);
    }

    private void sample(String name, String help, String labels, double value) {
        families.computeIfAbsent(
                        name,
                        first -> new StringBuilder("# HELP holdfast_%1$s %2$s\n# TYPE holdfast_%1$s %3$s\n"
                                .formatted(name, help, name.endsWith("_total") ? "counter" : "gauge")))
                .append("holdfast_" + name + "{" + labels + "} "
                        + BigDecimal.valueOf(value).stripTrailingZeros().toPlainString() + "\n");
    }

    private static String labelsOf(DestinationInfo info) {
        return info.isQueue()
                ? label("queue", info.name())
                : label("topic", info.topic()) + "," + label("client_id", info.clientId()) + ","
                        + label("subscription", info.name());
    }

    private static String label(String name, String value) {
        return name + "=\"" + Text.printable(value).replace("\\", "\\\\").replace("\"", "\\\"") + "\"";
    }
}
