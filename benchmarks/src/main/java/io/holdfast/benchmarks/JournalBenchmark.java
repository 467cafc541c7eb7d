package io.holdfast.benchmarks;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Stream;

/** Runs each {@link JournalTrial} in a JVM of its own, with a small heap and default settings. */
final class JournalBenchmark implements Benchmark {
    @Override
    public Map<String, String> defaults() {
        return Map.of(
                "messages", "1000000", "restarts", "5", "destinations", "10000", "segments", "20", "heapMiB", "256");
    }

    @Override
    public void run(Options options) throws Exception {
        Path folder = Files.createTempDirectory("holdfast-benchmark");
        try {
            kill(start("FILL", folder.resolve("deep"), options.number("messages"), options));
            for (int restart = 0; restart < options.number("restarts"); restart++) {
                kill(start("RESTART", folder.resolve("deep"), options.number("messages"), options));
            }
            Files.delete(folder.resolve("deep/index"));
            System.out.println("With the index deleted:");
            kill(start("RESTART", folder.resolve("deep"), options.number("messages"), options));
            kill(start("DRAIN", folder.resolve("deep"), options.number("messages"), options));
            kill(start("SPREAD", folder.resolve("wide"), options.number("destinations"), options));
            kill(start("PIN", folder.resolve("sparse"), options.number("segments"), options));
        } finally {
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }

    private static Process start(String trial, Path folder, int size, Options options) throws IOException {
        return new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx" + options.number("heapMiB") + "m",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-cp",
                        System.getProperty("java.class.path"),
                        JournalTrial.class.getName(),
                        trial,
                        folder.toString(),
                        Integer.toString(size))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    /** With {@code kill -9}, as soon as it has given its result. */
    private static void kill(Process trial) throws IOException, InterruptedException {
        try {
            System.out.println(requireNonNull(trial.inputReader().readLine(), "The trial has failed"));
        } finally {
            trial.destroyForcibly().waitFor();
        }
    }
}
