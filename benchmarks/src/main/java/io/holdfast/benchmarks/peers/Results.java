package io.holdfast.benchmarks.peers;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The readings of all rounds. */
final class Results {
    private final Map<Trial, List<Meter.Reading>> readings = new LinkedHashMap<>();

    void add(Trial trial, Meter.Reading reading) {
        List<Meter.Reading> rounds = readings.computeIfAbsent(trial, unused -> new ArrayList<>());
        rounds.add(reading);
        rounds.sort(Comparator.comparingDouble(Meter.Reading::perSecond));
    }

    /** A Markdown table. The latencies are those of the median round. */
    String table() {
        StringBuilder table = new StringBuilder("""
                | Store | Workload | Provider | A second | Range | Median ms | 99th percentile ms | To the best peer |
                |---|---|---|---|---|---|---|---|
                """);
        readings.forEach((trial, rounds) -> table.append(String.format(
                Locale.ROOT,
                "| %s | %,.0f | %,.0f to %,.0f | %.1f | %.1f | %s |%n",
                trial.toString().replace(" ", " | "),
                median(rounds).perSecond(),
                rounds.get(0).perSecond(),
                rounds.get(rounds.size() - 1).perSecond(),
                median(rounds).median() / 1000.0,
                median(rounds).p99() / 1000.0,
                trial.contender().isPeer() ? "" : ratio(trial, median(rounds).perSecond()))));
        return table.toString();
    }

    private static Meter.Reading median(List<Meter.Reading> rounds) {
        return rounds.get((rounds.size() - 1) / 2);
    }

    private String ratio(Trial own, double perSecond) {
        return bestPeer(own.place().ofPeers(), own.workload(), own.contender().isRemote())
                .map(best -> String.format(Locale.ROOT, "%.2f×", perSecond / best))
                .orElse("");
    }

    Optional<Double> bestPeer(Place place, Workload workload, boolean remote) {
        return readings.keySet().stream()
                .filter(trial -> trial.contender().isPeer()
                        && trial.contender().isRemote() == remote
                        && trial.workload() == workload
                        && trial.place() == place)
                .flatMap(trial -> rateOf(trial).stream())
                .max(Comparator.naturalOrder());
    }

    Optional<Double> rateOf(Trial trial) {
        return Optional.ofNullable(readings.get(trial))
                .map(rounds -> median(rounds).perSecond());
    }
}
