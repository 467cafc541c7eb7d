package io.holdfast.benchmarks;

import java.util.Map;

/** Prints its figures, and throws if a message went astray. */
public interface Benchmark {
    /** Every option that it takes. */
    Map<String, String> defaults();

    void run(Options options) throws Exception;
}
