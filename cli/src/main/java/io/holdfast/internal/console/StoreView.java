package io.holdfast.internal.console;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.admin.DeadLetterGroups;
import io.holdfast.internal.admin.DestinationList;
import io.holdfast.internal.admin.Sampler.Reading;
import io.holdfast.internal.admin.StoreStatus;
import io.holdfast.internal.model.DestinationName;
import io.holdfast.internal.request.MetricsReport;
import io.holdfast.internal.settings.Settings;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What is known of one store at one moment.
 *
 * @param report is empty unless a master has just answered
 * @param silent says that a master has been asked, and has not answered
 */
record StoreView(
        Settings settings,
        Reading<StoreStatus> status,
        Optional<MetricsReport> report,
        boolean silent,
        Reading<StoreWatch.Branches> branches,
        Reading<DestinationList> list,
        Reading<DestinationList.Counts> counts,
        Reading<DeadLetterGroups> deadLetters) {

    String name() {
        return settings.storeName();
    }

    /** Returns nothing unless the store has just been read. */
    Optional<StoreStatus> current() {
        return status.within(StoreWatch.TRUSTED);
    }

    List<DestinationRow> rows() {
        DestinationList listed = list.value();
        if (listed == null) {
            return List.of();
        }
        MetricsReport figures = report.orElse(MetricsReport.NONE);
        Set<String> deadLetterQueues = settings.queuesForDeadLetters();
        return listed.describe(requireNonNullElse(counts.value(), DestinationList.Counts.NONE), figures).stream()
                .map(info -> DestinationRow.of(
                        info,
                        counts.value() != null,
                        figures,
                        info.isQueue() && deadLetterQueues.contains(info.name()),
                        !info.isQueue() && listed.paused().contains(DestinationName.topic(info.topic()))))
                .toList();
    }
}
