package io.holdfast.benchmarks.peers;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;

/** A JVM that runs one workload on one contender, and writes its Reading to a file in the Site's folder. */
public final class Cell {
    static final String RESULT = "result";

    /** How long to run. {@code backlog} is for {@link Workload#DRAIN}. */
    record Size(Duration warmUp, Duration time, int backlog) {}

    private Cell() {}

    static List<String> arguments(Contender contender, Workload workload, Site site, Size size) {
        return Stream.of(
                        contender,
                        workload,
                        site.url(),
                        site.user(),
                        site.password(),
                        site.folder(),
                        size.warmUp(),
                        size.time(),
                        size.backlog())
                .map(Object::toString)
                .toList();
    }

    public static void main(String[] given) throws Exception {
        // At INFO, Artemis logs a line for each message.
        java.util.logging.Logger.getLogger("").setLevel(java.util.logging.Level.WARNING);
        // The peers' threads would keep the JVM alive after a failure.
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            System.getLogger("cell").log(System.Logger.Level.ERROR, "The cell has failed", failure);
            Runtime.getRuntime().halt(1);
        });
        Site site = new Site(given[2], given[3], given[4], Path.of(given[5]));
        Size size = new Size(Duration.parse(given[6]), Duration.parse(given[7]), Integer.parseInt(given[8]));
        Meter.Reading reading = run(Contender.valueOf(given[0]), Workload.valueOf(given[1]), site, size);
        Files.writeString(site.folder().resolve(RESULT), reading.line());
        if (FlightRecorder.isInitialized()) {
            // A halt would leave the profile's file empty.
            FlightRecorder.getFlightRecorder().getRecordings().forEach(Recording::stop);
        }
        Runtime.getRuntime().halt(0);
    }

    private static Meter.Reading run(Contender contender, Workload workload, Site site, Size size) throws Exception {
        if (contender == Contender.CEILING) {
            return Ceiling.measure(site, workload == Workload.SEND1 ? 1 : 32, Variant.PLAIN.bodyBytes(), size.time());
        }
        Traffic traffic = new Traffic(() -> contender.start(site));
        Meter.Reading reading;
        if (workload == Workload.DRAIN) {
            long warmAt = System.nanoTime() + size.warmUp().toNanos();
            do {
                traffic.drain(size.backlog());
            } while (System.nanoTime() - warmAt < 0);
            reading = traffic.drain(size.backlog());
        } else {
            reading = traffic.start(workload).measure(size.warmUp(), size.time());
        }
        traffic.check();
        return reading;
    }
}
