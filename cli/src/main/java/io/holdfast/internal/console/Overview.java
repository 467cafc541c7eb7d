package io.holdfast.internal.console;

import io.holdfast.internal.admin.Administration;
import io.holdfast.internal.admin.BranchAdmin;
import io.holdfast.internal.admin.BranchInfo;
import io.holdfast.internal.admin.ConsumersInfo;
import io.holdfast.internal.admin.DestinationInfo;
import io.holdfast.internal.admin.StoreAdmin;
import io.holdfast.internal.admin.StoreStatus;
import io.holdfast.internal.request.MetricsReport;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** All stores at about one moment. */
record Overview(long readAt, List<OfStore> stores, List<Failure> failures) {
    private static final int MAX_BRANCHES = 100;

    /** {@code counted} is null unless a master has answered. */
    record OfStore(
            StoreStatus status,
            @Nullable Counted counted,
            BranchAdmin.Doubt doubt,
            List<BranchInfo> branches,
            List<Row> destinations) {}

    record Counted(long batches, double batchesPerSecond, double batchSize, double commitMillis) {
        static Counted of(MetricsReport report) {
            return new Counted(report.batches(), report.batchesPerSecond(), report.batchSize(), report.commitMillis());
        }
    }

    record Row(DestinationInfo info, MetricsReport.Flow flow, List<ConsumersInfo> byNode, boolean deadLetters) {}

    record Failure(String store, String reason) {}

    static Overview of(Administration admin) {
        List<OfStore> stores = new ArrayList<>();
        List<Failure> failures = new ArrayList<>();
        admin.each(
                store -> stores.add(of(store)),
                (settings, failure) -> failures.add(new Failure(settings.storeName(), failure.getMessage())));
        return new Overview(System.currentTimeMillis(), stores, failures);
    }

    private static OfStore of(StoreAdmin store) {
        Optional<MetricsReport> report = store.report();
        MetricsReport figures = report.orElse(MetricsReport.NONE);
        Set<String> deadLetterQueues = store.settings().queuesForDeadLetters();
        return new OfStore(
                store.status(),
                report.map(Counted::of).orElse(null),
                store.branches().doubt(),
                store.branches().list(MAX_BRANCHES),
                store.destinations(figures).stream()
                        .map(info -> new Row(
                                info,
                                figures.flowOf(info.destination()),
                                ConsumersInfo.of(figures, info.destination()),
                                info.isQueue() && deadLetterQueues.contains(info.name())))
                        .toList());
    }
}
