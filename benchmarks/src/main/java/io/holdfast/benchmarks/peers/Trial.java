package io.holdfast.benchmarks.peers;

import io.holdfast.testkit.DatabaseServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One cell of the table, in a new JVM and on an empty store. */
record Trial(Place place, Workload workload, Contender contender) {
    private static final long TIMEOUT_MINUTES = 15;

    /** Its log, and what the JVM's options make it record, go into the folder. */
    Meter.Reading run(@Nullable DatabaseServer server, Cell.Size size, List<String> jvmOptions, Path logs)
            throws IOException, InterruptedException {
        Stores stores = new Stores(place, server, logs);
        Site site = stores.create();
        Path log = logs.resolve(toString().replace(' ', '-') + ".log");
        // On few cores the compiler would otherwise starve among the workload's threads. Only root may raise it.
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xms1g",
                "-Xmx4g",
                "-XX:+AlwaysPreTouch",
                "-XX:ThreadPriorityPolicy=1",
                "-XX:CompilerThreadPriority=-15",
                "-Djava.library.path=" + logs));
        command.addAll(jvmOptions);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Cell.class.getName()));
        command.addAll(Cell.arguments(contender, workload, site, size));
        Process process = new ProcessBuilder(command)
                .directory(logs.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            if (!process.waitFor(TIMEOUT_MINUTES, TimeUnit.MINUTES) || process.exitValue() != 0) {
                throw new IllegalStateException("%s has failed; see %s".formatted(this, log));
            }
            return Meter.Reading.parse(Files.readString(site.folder().resolve(Cell.RESULT)));
        } finally {
            process.destroyForcibly().waitFor();
            stores.delete(site);
        }
    }

    @Override
    public String toString() {
        return (place + " " + workload + " " + contender).toLowerCase(Locale.ROOT);
    }
}
