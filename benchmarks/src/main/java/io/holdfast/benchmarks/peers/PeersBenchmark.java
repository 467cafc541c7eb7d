package io.holdfast.benchmarks.peers;

import io.holdfast.benchmarks.Benchmark;
import io.holdfast.benchmarks.Options;
import io.holdfast.testkit.DatabaseServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Runs each contender on each workload and kind of store, in interleaved rounds. */
public final class PeersBenchmark implements Benchmark {
    @Override
    public Map<String, String> defaults() {
        return Map.of(
                "stores", "postgresql,file,derby,mysql,sqlite",
                "workloads", "send1,send32,pipe,xa,drain",
                "contenders",
                        "holdfast,holdfast_journaled,holdfast_standby,classic,classic_serial,classic_tcp,artemis,artemis_nio,artemis_tcp,ceiling",
                "rounds", "3",
                "warmUpSeconds", "20",
                "seconds", "5",
                "backlog", "20000",
                "profile", "false");
    }

    @Override
    public void run(Options options) throws Exception {
        Path logs = Files.createDirectories(Path.of("logs", "peers").toAbsolutePath());
        Cell.Size size = new Cell.Size(
                Duration.ofSeconds(options.number("warmUpSeconds")),
                Duration.ofSeconds(options.number("seconds")),
                options.number("backlog"));
        List<Trial> trials = trials(options);
        Artemis.unpackLibrary(logs);
        Results results = new Results();
        Map<Place, DatabaseServer> servers = new EnumMap<>(Place.class);
        try {
            for (Place place : options.choices("stores", Place.class)) {
                place.product().ifPresent(product -> servers.put(place, product.start()));
            }
            for (int round = 1; round <= options.number("rounds"); round++) {
                for (Trial trial : trials) {
                    List<String> jvmOptions = options.flag("profile")
                            ? List.of(
                                    "-XX:+UnlockDiagnosticVMOptions",
                                    "-XX:+DebugNonSafepoints",
                                    "-XX:StartFlightRecording=settings=profile,filename="
                                            + trial.toString().replace(' ', '-') + ".jfr")
                            : List.of();
                    Meter.Reading reading = trial.run(servers.get(trial.place()), size, jvmOptions, logs);
                    System.out.printf(
                            Locale.ROOT, "round %d  %-40s %,7.0f a second%n", round, trial, reading.perSecond());
                    results.add(trial, reading);
                }
            }
        } finally {
            servers.values().forEach(DatabaseServer::close);
        }
        System.out.print(results.table());
        Files.writeString(logs.resolve("chart.svg"), Chart.of(results));
    }

    private static List<Trial> trials(Options options) {
        List<Trial> trials = new ArrayList<>();
        for (Place place : options.choices("stores", Place.class)) {
            for (Workload workload : options.choices("workloads", Workload.class)) {
                options.choices("contenders", Contender.class).stream()
                        .filter(contender -> place.runs(workload) && contender.runsOn(place, workload))
                        .forEach(contender -> trials.add(new Trial(place, workload, contender)));
            }
        }
        return trials;
    }
}
