package io.holdfast.internal.console;

import io.holdfast.internal.admin.ConsumersInfo;
import io.holdfast.internal.admin.DestinationInfo;
import io.holdfast.internal.admin.NodeInfo;
import io.holdfast.internal.admin.StoreStatus;
import io.holdfast.internal.request.MetricsReport.Flow;
import io.holdfast.internal.text.Text;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/** An Overview in Prometheus's text format. */
final class Metrics {
    private final Overview overview;
    private final StringBuilder text = new StringBuilder();

    private Metrics(Overview overview) {
        this.overview = overview;
    }

    static String of(Overview overview) {
        Metrics metrics = new Metrics(overview);
        metrics.addStores();
        metrics.addNodes();
        metrics.addDestinations();
        return metrics.text.toString();
    }

    private void addStores() {
        ofStores("store_up", "Whether the store could be read.", store -> 1);
        overview.failures().forEach(failure -> sample("store_up", label("store", failure.store()), 0));
        ofStatus(
                "store_has_master",
                "Whether a node holds the lease.",
                status -> status.master().isEmpty() ? 0 : 1);
        ofStatus("store_takeovers_total", "How often a node has become master.", StoreStatus::epoch);
        ofStatus("store_lease_left_seconds", "Until the lease runs out.", status -> status.leaseMillisLeft() / 1e3);
        ofStores(
                "store_branches_in_doubt",
                "Prepared branches.",
                store -> store.doubt().branches());
        ofStores(
                "store_oldest_in_doubt_seconds",
                "The age of the oldest prepared branch.",
                store -> store.doubt().oldestAgeMillis() / 1e3);
        ofMasters("store_batches_total", "Commits of the present master.", Overview.Counted::batches);
        ofMasters("store_batch_size", "Messages in a commit, over ten seconds.", Overview.Counted::batchSize);
        ofMasters(
                "store_commit_seconds",
                "The time of a commit, over ten seconds.",
                counted -> counted.commitMillis() / 1e3);
    }

    private void addNodes() {
        family("node_master", "1 for the master, and 0 for another live node.");
        for (Overview.OfStore store : overview.stores()) {
            for (String node : store.status().nodes()) {
                boolean master = node.equals(store.status().master());
                sample("node_master", labelOf(store) + "," + label("node", node), master ? 1 : 0);
            }
        }
        ofMembers(
                "node_can_be_master",
                "Whether the live node may take the lease.",
                node -> "",
                node -> node.canBeMaster() ? 1 : 0);
        ofMembers(
                "node_info",
                "Always 1, with the live node's release as a label.",
                node -> "," + label("release", node.release()),
                node -> 1);
    }

    private void addDestinations() {
        ofDestinations("destination_depth", "Stored messages.", DestinationInfo::depth);
        ofDestinations("destination_delayed", "Stored messages that are not due.", DestinationInfo::delayed);
        ofDestinations("destination_in_doubt", "Messages that prepared branches hold.", DestinationInfo::inDoubt);
        ofDestinations(
                "destination_oldest_seconds",
                "Since the oldest message that is due was sent.",
                info -> info.oldestAgeMillis() / 1e3);
        ofDestinations("destination_paused", "Whether delivery is paused.", info -> info.paused() ? 1 : 0);
        ofFlows(
                "destination_arrived_total",
                "Messages that became deliverable under the present master.",
                Flow::arrived);
        ofFlows("destination_left_total", "Messages that were taken out under the present master.", Flow::left);
        ofConsumers("destination_consumers", "A node's open consumers.", ConsumersInfo::consumers);
        ofConsumers(
                "destination_in_flight",
                "Messages that a node's consumers have received or prefetched, and not settled.",
                ConsumersInfo::inFlight);
    }

    private void ofStatus(String name, String help, ToDoubleFunction<StoreStatus> value) {
        ofStores(name, help, store -> value.applyAsDouble(store.status()));
    }

    private void ofStores(String name, String help, ToDoubleFunction<Overview.OfStore> value) {
        family(name, help);
        overview.stores().forEach(store -> sample(name, labelOf(store), value.applyAsDouble(store)));
    }

    private void ofMasters(String name, String help, ToDoubleFunction<Overview.Counted> value) {
        family(name, help);
        overview.stores()
                .forEach(store -> Optional.ofNullable(store.counted())
                        .ifPresent(counted -> sample(name, labelOf(store), value.applyAsDouble(counted))));
    }

    private void ofMembers(
            String name, String help, Function<NodeInfo, String> moreLabels, ToDoubleFunction<NodeInfo> value) {
        family(name, help);
        for (Overview.OfStore store : overview.stores()) {
            for (NodeInfo node : store.status().members()) {
                sample(
                        name,
                        labelOf(store) + "," + label("node", node.name()) + moreLabels.apply(node),
                        value.applyAsDouble(node));
            }
        }
    }

    private void ofConsumers(String name, String help, ToDoubleFunction<ConsumersInfo> value) {
        family(name, help);
        for (Overview.OfStore store : overview.stores()) {
            for (Overview.Row row : store.destinations()) {
                String labels = labelOf(store) + "," + labelsOf(row.info()) + ",";
                row.byNode().forEach(use -> sample(name, labels + label("node", use.node()), value.applyAsDouble(use)));
            }
        }
    }

    private void ofDestinations(String name, String help, ToDoubleFunction<DestinationInfo> value) {
        ofRows(name, help, store -> true, row -> value.applyAsDouble(row.info()));
    }

    /** A counter that no master has reported is left out, since a 0 would look like a restart. */
    private void ofFlows(String name, String help, ToDoubleFunction<Flow> value) {
        ofRows(name, help, store -> store.counted() != null, row -> value.applyAsDouble(row.flow()));
    }

    private void ofRows(
            String name, String help, Predicate<Overview.OfStore> included, ToDoubleFunction<Overview.Row> value) {
        family(name, help);
        for (Overview.OfStore store :
                overview.stores().stream().filter(included).toList()) {
            for (Overview.Row row : store.destinations()) {
                sample(name, labelOf(store) + "," + labelsOf(row.info()), value.applyAsDouble(row));
            }
        }
    }

    private void family(String name, String help) {
        text.append("# HELP holdfast_%1$s %2$s\n# TYPE holdfast_%1$s %3$s\n"
                .formatted(name, help, name.endsWith("_total") ? "counter" : "gauge"));
    }

    private void sample(String name, String labels, double value) {
        text.append("holdfast_" + name + "{" + labels + "} "
                + BigDecimal.valueOf(value).stripTrailingZeros().toPlainString() + "\n");
    }

    private static String labelOf(Overview.OfStore store) {
        return label("store", store.status().name());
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
