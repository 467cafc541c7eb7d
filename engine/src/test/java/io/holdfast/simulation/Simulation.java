package io.holdfast.simulation;

import io.holdfast.simulation.MemoryDatabase.Defect;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Runs one seed, with the nodes' log in its Trace rather than on the console. */
final class Simulation {
    private Simulation() {}

    static Trace run(Scenario scenario, long seed, Defect defect) {
        World world = new World(scenario, seed, defect);
        return run("SimulationTest#" + scenario.test, seed, world.trace, world::run);
    }

    static Trace runRouted(long seed) {
        RoutedWorld world = new RoutedWorld(seed);
        return run("RoutedSimulationTest", seed, world.trace, world::run);
    }

    private static Trace run(String test, long seed, Trace trace, Runnable world) {
        try {
            logging(trace, world);
            return trace;
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError(
                    """
                    Seed %d: %s
                    To replay it with its whole trace:
                      mvn test -pl engine -am -Dtest=%s -Dsurefire.failIfNoSpecifiedTests=false -Dholdfast.simulation.seed=%d
                    %s""".formatted(
                                    seed,
                                    e.getMessage(),
                                    test,
                                    seed,
                                    trace.last(Seeds.replayed() == null ? 40 : Integer.MAX_VALUE)),
                    e);
        }
    }

    static void logging(Trace trace, Runnable run) {
        Logger log = Logger.getLogger("io.holdfast");
        Handler handler = into(trace);
        boolean toParent = log.getUseParentHandlers();
        log.setUseParentHandlers(false);
        log.addHandler(handler);
        try {
            run.run();
        } finally {
            log.removeHandler(handler);
            log.setUseParentHandlers(toParent);
        }
    }

    private static String kindOf(String line) {
        return line.contains("lost commits") ? "loss reported" : line.contains("has gone silent") ? "eviction" : "line";
    }

    private static Handler into(Trace trace) {
        Thread own = Thread.currentThread();
        return new Handler() {
            @Override
            public void publish(LogRecord entry) {
                if (own.equals(Thread.currentThread())) {
                    trace.time.allocate();
                    trace.add("log", kindOf(entry.getMessage()), entry.getMessage());
                }
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
    }
}
