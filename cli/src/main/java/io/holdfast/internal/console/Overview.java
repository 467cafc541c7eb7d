package io.holdfast.internal.console;

import io.holdfast.internal.admin.DeadLetterGroups;
import io.holdfast.internal.admin.DestinationInfo;
import io.holdfast.internal.admin.Sampler.Reading;
import io.holdfast.internal.admin.StoreStatus;
import io.holdfast.internal.request.MetricsReport;
import io.holdfast.internal.store.LaneDepth;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the page shows each second. Filtering and sorting happen here, so the page's work does not grow with the queues.
 *
 * @param open the destination whose messages the page shows, wherever it is in the order
 */
record Overview(
        boolean mayChange,
        List<OfStore> stores,
        List<DestinationRow> rows,
        int offset,
        int matching,
        int total,
        @Nullable DestinationRow open) {
    private static final int PAGE_ROWS = 50;

    /** {@code master} is null unless one has answered. */
    record OfStore(
            String name,
            String place,
            Reading<StoreStatus> status,
            boolean silent,
            @Nullable OfMaster master,
            Reading<Integer> listed,
            Reading<Long> messages,
            Reading<StoreWatch.Branches> branches,
            Reading<DeadLetterGroups> deadLetters) {
        static OfStore of(StoreView store) {
            return new OfStore(
                    store.name(),
                    store.settings().describePlace(),
                    store.status(),
                    store.silent(),
                    store.report().map(report -> OfMaster.of(report, store)).orElse(null),
                    store.list().map(list -> list.stored().size()),
                    store.counts()
                            .map(counts -> counts.lanes().values().stream()
                                    .flatMap(List::stream)
                                    .mapToLong(LaneDepth::messages)
                                    .sum()),
                    store.branches(),
                    store.deadLetters());
        }
    }

    /** {@code unlistedLetters} are the queues with non-persistent dead letters, which no group can show. */
    record OfMaster(
            double batchesPerSecond,
            double batchSize,
            double commitMillis,
            long nonPersistent,
            List<DestinationInfo> unlistedLetters) {
        static OfMaster of(MetricsReport report, StoreView store) {
            return new OfMaster(
                    report.batchesPerSecond(),
                    report.batchSize(),
                    report.commitMillis(),
                    report.nonPersistent().total(),
                    report.nonPersistent().total() == 0
                            ? List.of()
                            : store.rows().stream()
                                    .filter(row ->
                                            row.deadLetters() && row.info().nonPersistent() > 0)
                                    .map(DestinationRow::info)
                                    .toList());
        }
    }

    static Overview of(List<StoreView> stores, Parameters asked, boolean mayChange) {
        List<DestinationRow> all =
                stores.stream().flatMap(store -> store.rows().stream()).toList();
        String filter = asked.text("filter").strip().toLowerCase(Locale.ROOT);
        Comparator<DestinationRow> order = DestinationRow.orderBy(asked.text("sort"));
        List<DestinationRow> matching = all.stream()
                .filter(row -> Stream.of(
                                row.info().name(),
                                row.info().topic(),
                                row.info().clientId())
                        .anyMatch(name -> name.toLowerCase(Locale.ROOT).contains(filter)))
                .sorted(asked.text("reverse").equals("true") ? order.reversed() : order)
                .toList();
        int offset =
                (int) Math.min(asked.number("offset"), Math.max(0, matching.size() - 1) / PAGE_ROWS * (long) PAGE_ROWS);
        return new Overview(
                mayChange,
                stores.stream().map(OfStore::of).toList(),
                matching.stream().skip(offset).limit(PAGE_ROWS).toList(),
                offset,
                matching.size(),
                all.size(),
                all.stream()
                        .filter(row -> row.info().store().equals(asked.text("store"))
                                && row.info().key().equals(asked.text("key")))
                        .findFirst()
                        .orElse(null));
    }
}
